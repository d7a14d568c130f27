"""Continuing a run from its checkpoint."""

from contextlib import closing
from os import PathLike

from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.loading import trusted_task
from toolkit.monitor import RunMonitor
from toolkit.progress import TrainingDisplay
from toolkit.runs import Run
from toolkit.training import initialise, introduction


def resume(
    run: str | PathLike[str],
    *,
    steps: int | None = None,
    minutes: float | None = None,
    env: str | None = None,
    device: str | None = None,
    progress: bool = True,
) -> Run:
    """Continue a run against its budget, or against a new total in `steps` or `minutes`.

    :param env: the env's id. A run on `my_module:MyEnv-v0` imports that module only if named here.
    :param device: where to go on, if not where the run's settings say.
    """
    opened, display = Run(run), TrainingDisplay(progress)
    if trusted_task(opened.config.env, env).id != opened.config.env.id:
        raise UsageError(
            f"{opened.path} is a run on {opened.config.env.id}. To carry its agent over to {env}, "
            "use train --init-from."
        )
    values = opened.config.model_dump() | ({"device": device} if device else {})
    if steps is not None or minutes is not None:
        values |= {"steps": steps, "minutes": minutes}
    config = Config.checked(values)
    same_budget = (config.steps, config.minutes) == (opened.config.steps, opened.config.minutes)

    with opened.locked():
        if same_budget and opened.info["status"] == "finished":
            display.say(f"{opened.path} is finished. A larger --steps or --minutes extends it.")
            return opened
        has_checkpoint = _has_checkpoint(opened)
        with closing(config.algo.trainer(config)) as trainer:
            monitor = RunMonitor(opened, trainer, display)
            if has_checkpoint:
                monitor.restore()
            else:
                initialise(trainer)
            if not same_budget and monitor.budget.spent(trainer.steps) == 1:
                raise UsageError(
                    f"The budget is the run's total, and {opened.path} has already had "
                    f"{trainer.steps:,} steps in {monitor.budget.seconds / 60:.3g} minutes."
                )
            opened.reconfigure(config, trainer.device)
            display.say(
                introduction("Resuming", opened, trainer) + f", from step {trainer.steps:,}"
            )
            monitor.supervise()
    return opened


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
