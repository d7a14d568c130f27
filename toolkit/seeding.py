"""Training and resuming an experiment's seeds, several at a time."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from pydantic import PositiveInt

from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.experiments import MANIFEST, Experiment
from toolkit.folders import claim_folder, lock_folder, write_config
from toolkit.parallel import work_in_parallel
from toolkit.progress import TrainingDisplay
from toolkit.resuming import resume_config
from toolkit.runs import Run
from toolkit.scores import Evaluation
from toolkit.training import train_config
from toolkit.workers import WorkerSettings


class SeedSettings(WorkerSettings):
    seeds: PositiveInt


def train_seeds(
    config: Config, settings: SeedSettings, out: Path | None, progress: bool
) -> Experiment:
    """Train the seeds from `config.seed` up, into `out/seed-N`."""
    _with_seed(config, config.seed + settings.seeds - 1)
    folder = claim_folder(out, f"{config.env.id}-{config.algo.name}")
    made = [path for path in [folder, *folder.parents] if not path.exists()] if out else []
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with lock_folder(folder):
            experiment = Experiment.create(folder, config, settings.seeds)
            return _complete(experiment, config, settings, progress)
    except UsageError:
        if not any(folder.glob("seed-*")):  # a mistake that only building an agent could show
            for name in ("config.yaml", MANIFEST, ".lock"):
                (folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                for path in made if out else [folder, folder.parent]:
                    path.rmdir()
        raise


def resume_seeds(
    experiment: Experiment, config: Config, settings: WorkerSettings, progress: bool
) -> Experiment:
    with lock_folder(experiment.path):
        return _complete(experiment, config, settings, progress)


def _complete(
    experiment: Experiment, config: Config, settings: WorkerSettings, progress: bool
) -> Experiment:
    say, runs = TrainingDisplay(progress).say, experiment.runs
    done = {run.config.seed for run in runs if run.has_finished(config)}
    work = {
        experiment.folder_of(seed): partial(_see_through, _with_seed(config, seed))
        for seed in experiment.seeds
        if seed not in done
    }
    if not work:
        say(f"{experiment.path} is finished. A larger --steps or --minutes extends it.")
    try:
        work_in_parallel(
            work, config, workers=settings.workers, ray=settings.ray, progress=progress
        )
    except (KeyboardInterrupt, SystemExit):
        say(f"Interrupted. `rlcade resume` continues {experiment.path}.")
        raise
    finally:  # a new budget stands once a run has accepted it
        if any(run.config.budget == config.budget for run in experiment.runs):
            write_config(experiment.path, config)
    return Experiment(experiment.path)


def _with_seed(config: Config, seed: int) -> Config:
    return Config.checked(config.model_dump() | {"seed": seed})


def _see_through(config: Config, folder: Path, on_evaluation: Callable[[Evaluation], None]) -> None:
    if not (folder / "run.json").exists():
        train_config(config, folder, False, on_evaluation)
    elif (run := Run(folder)).config.env != config.env:
        raise UsageError(f"{folder} is a run on another env than its experiment.")
    else:
        changes = config.model_dump(include={"steps", "minutes", "device"})
        resume_config(run, Config.checked(run.config.model_dump() | changes), False, on_evaluation)
