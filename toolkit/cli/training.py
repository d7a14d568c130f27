"""The commands that train."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import toolkit
from toolkit.cli.arguments import (
    Assignments,
    EnvId,
    Ray,
    Workers,
    command_line,
    count,
    overrides_of,
)

if TYPE_CHECKING:
    from toolkit.experiments import Experiment
    from toolkit.runs import Run


def train(
    env: Annotated[str, Argument(metavar="ENV", help="A short name or a Gymnasium id.")],
    algo: Annotated[str | None, Option(help="The algorithm. Each game has a default.")] = None,
    steps: Annotated[int | None, count("The budget in env steps.")] = None,
    minutes: Annotated[float | None, Option(help="The budget in minutes of training.")] = None,
    seed: Annotated[int | None, count("Seeds the whole run.  [default: 0]")] = None,
    seeds: Annotated[int | None, count("Train so many seeds, as one experiment.")] = None,
    workers: Workers = None,
    ray: Ray = None,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="A YAML file of settings.")] = None,
    assignments: Assignments = None,
    init_from: Annotated[str | None, Option(metavar="RUN", help="A run to fine-tune.")] = None,
    demos: Annotated[
        str | None, Option(metavar="FILE", help="A log of games to learn from.")
    ] = None,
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
        seeds=seeds,
        workers=workers,
        ray=ray,
        device=device,
        config=config,
        overrides=overrides_of(assignments),
        init_from=init_from,
        demos=demos,
        out=out,
    )
    _present(run, film)


def resume(
    run: Annotated[Path, Argument(metavar="RUN", help="A run or an experiment.")],
    steps: Annotated[int | None, count("A new total budget in env steps.")] = None,
    minutes: Annotated[float | None, Option(help="A new total budget in minutes.")] = None,
    env: EnvId = None,
    workers: Workers = None,
    ray: Ray = None,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N.")] = None,
    film: Annotated[bool, Option("--record", help="Then film the best agent.")] = False,
) -> None:
    """Continue a run from its checkpoint, or extend it."""
    resumed = toolkit.resume(
        run, steps=steps, minutes=minutes, env=env, device=device, workers=workers, ray=ray
    )
    _present(resumed, film)


def _present(run: "Run | Experiment", film: bool) -> None:
    from toolkit.showing import is_grid

    env, folder = run.config.env.id, str(run.path)
    alone = isinstance(run, toolkit.Run)
    grid = isinstance(run, toolkit.Run) and is_grid(run)
    print(f"Saved the agent{'s' * (not alone)} in {run.path}.")
    print(f"Wrote {toolkit.plot(run, run.path / 'curve.png')}.")
    if grid:
        print(f"Wrote {toolkit.draw(run, run.path / 'values.png')}.")
    if film:
        device = run.config.device if alone else "auto"  # seeds may have trained elsewhere
        print(toolkit.record(run, run.path / "replay.mp4", env=env, device=device))
    agent = [folder, *(["--env", env] if ":" in env else [])]
    commands = [
        (True, ["evaluate", *agent]),
        (True, ["record", *agent, "--out", str(run.path / "replay.gif")]),
        (alone, ["watch", *agent]),
        (not alone, ["report", *agent, "--out", str(run.path / "report.html")]),
        ((run.path / "q_values.csv").exists(), ["show", folder]),
        (grid, ["show", folder, "--out", str(run.path / "values.gif")]),
    ]
    print("\nNext:")
    for applies, arguments in commands:
        if applies:
            print(" ", command_line("rlcade", *arguments))
    print(" ", command_line("tensorboard", "--logdir", folder))
