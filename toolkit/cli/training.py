"""The commands that train."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import toolkit
from toolkit.cli.arguments import (
    Assignments,
    EnvId,
    command_line,
    count,
    overrides_of,
)

if TYPE_CHECKING:
    from toolkit.runs import Run


def train(
    env: Annotated[str, Argument(metavar="ENV", help="A short name or a Gymnasium id.")],
    algo: Annotated[str | None, Option(help="The algorithm. Each game has a default.")] = None,
    steps: Annotated[int | None, count("The budget in env steps.")] = None,
    minutes: Annotated[float | None, Option(help="The budget in minutes of training.")] = None,
    seed: Annotated[int | None, count("Seeds the whole run.  [default: 0]")] = None,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="A YAML file of settings.")] = None,
    assignments: Assignments = None,
    init_from: Annotated[str | None, Option(metavar="RUN", help="A run to fine-tune.")] = None,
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
        init_from=init_from,
        out=out,
    )
    _present(run, film)


def resume(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    steps: Annotated[int | None, count("A new total budget in env steps.")] = None,
    minutes: Annotated[float | None, Option(help="A new total budget in minutes.")] = None,
    env: EnvId = None,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N.")] = None,
    film: Annotated[bool, Option("--record", help="Then film the best agent.")] = False,
) -> None:
    """Continue a run from its checkpoint, or extend it."""
    _present(toolkit.resume(run, steps=steps, minutes=minutes, env=env, device=device), film)


def _present(run: "Run", film: bool) -> None:
    from toolkit.showing import is_grid

    env, grid = run.config.env.id, is_grid(run)
    print(f"Saved the agent in {run.path}.")
    print(f"Wrote {toolkit.plot(run, run.path / 'curve.png')}.")
    if grid:
        print(f"Wrote {toolkit.draw(run, run.path / 'values.png')}.")
    if film:
        print(toolkit.record(run, run.path / "replay.mp4", env=env, device=run.config.device))
    agent = [str(run.path), *(["--env", env] if ":" in env else [])]
    print("\nNext:")
    print(" ", command_line("rlcade", "evaluate", *agent))
    print(" ", command_line("rlcade", "record", *agent, "--out", str(run.path / "replay.gif")))
    print(" ", command_line("rlcade", "watch", *agent))
    if (run.path / "q_values.csv").exists():
        print(" ", command_line("rlcade", "show", str(run.path)))
    if grid:
        print(
            " ",
            command_line("rlcade", "show", str(run.path), "--out", str(run.path / "values.gif")),
        )
    print(" ", command_line("tensorboard", "--logdir", str(run.path)))
