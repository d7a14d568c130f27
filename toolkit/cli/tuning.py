"""The command that tunes."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import toolkit
from toolkit.cli.arguments import Assignments, command_line, count, overrides_of
from tuning.errors import StudyError


def tune(
    env: Annotated[str, Argument(metavar="ENV", help="A short name or a Gymnasium id.")],
    algo: Annotated[str | None, Option(help="The algorithm. Each game has a default.")] = None,
    trials: Annotated[int | None, count("The study's total of trials.  [default: 40]")] = None,
    minutes: Annotated[float | None, Option(help="Start trials for this long instead.")] = None,
    steps: Annotated[int | None, count("Env steps in each trial.")] = None,
    space: Annotated[Path | None, Option(metavar="FILE", help="A YAML search space.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings to start from.")] = None,
    assignments: Assignments = None,
    seed: Annotated[int | None, count("Seeds the whole study.  [default: 0]")] = None,
    seeds: Annotated[int, count("Seeds that each trial averages over.")] = 1,
    finalists: Annotated[int, count("The best trials that are trained again.")] = 3,
    final_seeds: Annotated[int, count("Fresh seeds for each of those.")] = 5,
    prune: Annotated[bool, Option(help="Stop trials that fall behind.")] = True,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N.")] = None,
    workers: Annotated[int | None, count("Trials at once.  [default: 1, or all of Ray]")] = None,
    storage: Annotated[str | None, Option(metavar="URL", help="postgresql://… to share.")] = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Run trials on a cluster.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The study's folder.")] = None,
    film: Annotated[bool, Option("--record", help="Then train and film the winner.")] = False,
) -> None:
    """Search for better settings, and write them to best.yaml."""
    try:
        result = toolkit.tune(
            env,
            algo,
            trials=trials,
            minutes=minutes,
            steps=steps,
            space=space,
            config=config,
            overrides=overrides_of(assignments),
            seed=seed,
            seeds=seeds,
            finalists=finalists,
            final_seeds=final_seeds,
            prune=prune,
            device=device,
            workers=workers,
            storage=storage,
            ray=ray,
            out=out,
            record=film,
        )
    except StudyError as error:  # it holds the traceback that matters, which is the worker's
        sys.exit(f"Error: {error}")
    print(f"\n{result}\n")
    print(f"Wrote {result.best_path}, with history.png, importance.png and trials.csv beside it.")
    if result.run:
        print(f"Trained the winner in {result.run.path}, and filmed it in replay.mp4 there.")
    train, full = ["train", env, "--config", str(result.best_path)], result.full_config
    if (full.steps, full.minutes) != (result.config.steps, result.config.minutes):
        train += ["--steps", str(full.steps)] if full.steps else ["--minutes", f"{full.minutes:g}"]
    print("\nNext:")
    print(" ", command_line("rlcade", *train))
    print(" ", command_line("optuna-dashboard", result.storage))
