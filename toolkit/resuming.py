"""Continuing a run from its checkpoint."""

from collections.abc import Callable
from contextlib import closing
from os import PathLike

from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.experiments import Experiment, open_folder
from toolkit.loading import trusted_task
from toolkit.monitor import RunMonitor
from toolkit.progress import TrainingDisplay
from toolkit.runs import Run
from toolkit.scores import Evaluation
from toolkit.training import initialise, introduction


def resume(
    run: str | PathLike[str],
    *,
    steps: int | None = None,
    minutes: float | None = None,
    env: str | None = None,
    device: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool = True,
) -> Run | Experiment:
    """Continue a run or an experiment against its budget, or a new total in `steps` or `minutes`.

    :param env: the env's id. A run on `my_module:MyEnv-v0` imports that module only if named here.
    :param device: where to go on, if not where the run's settings say.

    `train` describes the other arguments.
    """
    opened = open_folder(run)
    if trusted_task(opened.config.env, env).id != opened.config.env.id:
        raise UsageError(
            f"{opened.path} is a run on {opened.config.env.id}. To carry its agent over to {env}, "
            "use train --init-from."
        )
    values = opened.config.model_dump() | ({"device": device} if device else {})
    if steps is not None or minutes is not None:
        values |= {"steps": steps, "minutes": minutes}
    config = Config.checked(values)
    if isinstance(opened, Experiment):
        from toolkit.seeding import WorkerSettings, resume_seeds

        settings = WorkerSettings.checked({"workers": workers, "ray": ray})
        return resume_seeds(opened, config, settings, progress)
    if workers is not None or ray:
        raise UsageError(f"--workers and --ray are for several seeds, and {opened.path} is one.")
    return resume_config(opened, config, progress)


def resume_config(
    run: Run,
    config: Config,
    progress: bool,
    on_evaluation: Callable[[Evaluation], None] | None = None,
) -> Run:
    """`config` is the run's own, but for its budget and device."""
    display = TrainingDisplay(progress)
    with run.locked():
        if run.has_finished(config):
            display.say(f"{run.path} is finished. A larger --steps or --minutes extends it.")
            return run
        has_checkpoint = _has_checkpoint(run)
        with closing(config.algo.trainer(config)) as trainer:
            monitor = RunMonitor(run, trainer, display, on_evaluation)
            if has_checkpoint:
                monitor.restore()
            else:
                initialise(trainer)
            if config.budget != run.config.budget and monitor.budget.spent(trainer.steps) == 1:
                raise UsageError(
                    f"The budget is the run's total, and {run.path} has already had "
                    f"{trainer.steps:,} steps in {monitor.budget.seconds / 60:.3g} minutes."
                )
            run.reconfigure(config, trainer.device)
            display.say(introduction("Resuming", run, trainer) + f", from step {trainer.steps:,}")
            monitor.supervise()
    return run


def _has_checkpoint(run: Run) -> bool:
    """A run that died before its first starts again. Any other would lose its agent by that."""
    if (run.checkpoint_folder / "state.npz").exists():
        return True
    info = run.info
    if info["format"] < 2 or not run.config.checkpoint_minutes or info.get("checkpointed"):
        raise UsageError(
            f"{run.checkpoint_folder / 'state.npz'} does not exist, so the run cannot be resumed. "
            "train --init-from goes on from its agent."
        )
    return False
