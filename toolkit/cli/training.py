"""The commands that train."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import toolkit
from toolkit.cli.arguments import (
    Assignments,
    command_line,
    count,
    overrides_of,
)


def train(
    env: Annotated[str, Argument(metavar="ENV", help="A short name or a Gymnasium id.")],
    algo: Annotated[str | None, Option(help="The algorithm. Each game has a default.")] = None,
    steps: Annotated[int | None, count("The budget in env steps.")] = None,
    minutes: Annotated[float | None, Option(help="The budget in minutes of training.")] = None,
    seed: Annotated[int | None, count("Seeds the whole run.  [default: 0]")] = None,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="A YAML file of settings.")] = None,
    assignments: Assignments = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The new run folder.")] = None,
    film: Annotated[bool, Option("--record", help="Then film the best agent.")] = False,
) -> None:
    """Train an agent, and draw its learning curve."""
    run = toolkit.train(
        env,
        algo,
        steps=steps,
        minutes=minutes,
        seed=seed,
        device=device,
        config=config,
        overrides=overrides_of(assignments),
        out=out,
    )
    print(f"Saved the agent in {run.path}.")
    print(f"Wrote {toolkit.plot(run, run.path / 'curve.png')}.")
    if film:
        print(toolkit.record(run, run.path / "replay.mp4", env=env, device=run.config.device))
    agent = [str(run.path), *(["--env", env] if ":" in run.config.env.id else [])]
    print("\nNext:")
    print(" ", command_line("rlcade", "evaluate", *agent))
    print(" ", command_line("rlcade", "record", *agent, "--out", str(run.path / "replay.gif")))
    print(" ", command_line("rlcade", "watch", *agent))
    print(" ", command_line("tensorboard", "--logdir", str(run.path)))
