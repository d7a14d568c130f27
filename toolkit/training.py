"""From settings to a finished run folder."""

from collections.abc import Callable, Mapping
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

from toolkit.budget import Budget
from toolkit.config import yaml_text
from toolkit.config.resolve import resolve
from toolkit.config.schema import Config, describe_options
from toolkit.envs import make_env, make_envs
from toolkit.evaluation import Evaluation
from toolkit.progress import TrainingDisplay
from toolkit.runs import Run, check_unused
from toolkit.seeds import Purpose, game_seeds


def train(
    env: str,
    algo: str | None = None,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    device: str | None = None,
    config: str | PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    out: str | PathLike[str] | None = None,
    progress: bool = True,
) -> Run:
    """Train an agent on a short name or a Gymnasium id, and return its run.

    Settings come from the preset, then `config` (a YAML file), then `overrides` (such as
    `{"algo.gamma": 0.9}`), then the other arguments.

    :param minutes: of training alone; start-up and evaluations are not counted.
    :param out: the run folder, which must be new or empty. By default a fresh one under `runs/`.
    :param progress: report on stderr.
    """
    flags = {"algo": algo, "steps": steps, "minutes": minutes, "seed": seed, "device": device}
    settings = resolve(
        env,
        yaml_text.read(Path(config).expanduser()) if config else {},
        overrides or {},
        {key: value for key, value in flags.items() if value is not None},
    )
    # What can be checked without PyTorch comes first, for a quick answer.
    folder = None if out is None else Path(out).expanduser()
    if folder:
        check_unused(folder)
    make_env(settings.env).close()
    return train_config(settings, folder, progress)


def train_config(
    config: Config,
    out: Path | None,
    progress: bool,
    on_evaluation: Callable[[Evaluation], None] | None = None,
) -> Run:
    """Train from a resolved config. `on_evaluation` may raise to abandon the run."""
    with closing(make_envs(config.env.with_options(config.train_env), config.n_envs)) as envs:
        from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat

        from toolkit.deep.hardware import choose_device, cpu_threads, describe
        from toolkit.monitor import RunMonitor
        from toolkit.selection import Selector

        model = config.algo.build(envs, choose_device(config.device), config.seed)
        assert model.env is not None
        model.env.seed(game_seeds(config.seed, Purpose.TRAINING, 1)[0])
        selector = Selector(config, model)

        run = Run.create(out, config, describe(model.device))
        model.set_logger(Logger(None, [TensorBoardOutputFormat(str(run.path / "tensorboard"))]))
        budget, display = Budget(config.steps, config.minutes), TrainingDisplay(progress)
        monitor = RunMonitor(run, budget, selector, display, on_evaluation)
        model.progress = lambda: monitor.spent
        display.say(_introduction(run))
        status = "failed"
        try:
            with display, cpu_threads(config.threads, model.policy):
                model.learn(config.steps or 2**62, monitor, log_interval=None)  # type: ignore[arg-type]
            status = "finished"
        except KeyboardInterrupt:
            status = "interrupted"
            selector.save_unscored(run)
            display.say(f"Interrupted. The agent so far is in {run.path}.")
            raise
        finally:
            monitor.flush_episodes()
            model.logger.close()
            run.update_info(status=status, steps=model.num_timesteps)
    return run


def _introduction(run: Run) -> str:
    config = run.config
    budget = f"{config.minutes:g} min" if config.minutes else f"{config.steps:,} steps"
    aids = f" (with {describe_options(config.train_env)})" if config.train_env else ""
    return (
        f"Training {config.algo.name} on {config.env.id}{aids} for {budget} "
        f"on {run.info['device']}, into {run.path}"
    )
