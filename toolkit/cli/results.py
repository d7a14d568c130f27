"""The commands that present runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import toolkit
from toolkit.cli.arguments import Latest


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
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .png, .svg or .pdf.")],
) -> None:
    """Draw the learning curves of runs."""
    print(f"Wrote {toolkit.plot(runs, out)}.")
