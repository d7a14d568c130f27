"""The commands that present runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import toolkit
from toolkit.cli.arguments import Axis, Device, EnvId, Folders, Latest, Seed, count


def show(
    run: Annotated[Path, Argument(metavar="RUN", help="A tabular run.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A picture (.png, .svg, .pdf) or an animation (.gif, .mp4)."),
    ] = None,
    latest: Latest = False,
) -> None:
    """Print a table's policy, values and Q-values, or draw them."""
    print(
        f"Wrote {toolkit.draw(run, out, latest=latest)}."
        if out
        else toolkit.show(run, latest=latest)
    )


def plot(
    runs: Folders,
    out: Annotated[Path, Option(metavar="FILE", help="A .png, .svg or .pdf.")],
    x: Axis = "steps",
    metrics: Annotated[
        list[str] | None,
        Option("--metric", metavar="NAME", help="A panel, such as reward or max-q. Repeatable."),
    ] = None,
) -> None:
    """Draw the learning curves of runs and experiments."""
    print(f"Wrote {toolkit.plot(runs, out, x=x, metrics=metrics)}.")


def report(
    runs: Folders,
    out: Annotated[Path, Option(metavar="FILE", help="An .html.")],
    episodes: Annotated[int, count("Games for each seed's agent.")] = 20,
    max_steps: Annotated[int | None, count("The cap on a game. Each game has a default.")] = None,
    seed: Seed = 0,
    x: Axis = "steps",
    env: EnvId = None,
    device: Device = "auto",
) -> None:
    """Compare runs and experiments in one page, with scores, curves and videos."""
    page = toolkit.report(
        runs, out, episodes=episodes, max_steps=max_steps, seed=seed, x=x, env=env, device=device
    )
    print(f"Wrote {page}.")
