"""From settings to a finished run folder."""

from collections.abc import Callable, Mapping
from contextlib import closing
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from toolkit.config import zoo
from toolkit.config.resolve import chosen_algorithm, resolve
from toolkit.config.schema import Config, algorithm_class, describe_options
from toolkit.demos import read_log
from toolkit.envs import make_env
from toolkit.errors import UsageError
from toolkit.folders import check_unused
from toolkit.monitor import RunMonitor
from toolkit.progress import TrainingDisplay
from toolkit.registry import ALGORITHMS, agent_folder, short_name
from toolkit.runs import Run
from toolkit.scores import Evaluation
from toolkit.trainer import Trainer


def train(
    env: str,
    algo: str | None = None,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    seeds: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
    device: str | None = None,
    config: str | PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    init_from: str | PathLike[str] | None = None,
    demos: str | PathLike[str] | None = None,
    out: str | PathLike[str] | None = None,
    progress: bool = True,
) -> Any:
    """Train an agent on a short name or a Gymnasium id, and return its `Run`.

    Settings come from the preset, then `config` (a YAML file, ours or RL Zoo's), then `overrides`
    (such as `{"algo.gamma": 0.9}`), then the other arguments.

    :param minutes: of training alone; start-up and evaluations are not counted.
    :param seeds: train so many, from `seed` up, and return their `Experiment`.
    :param workers: seeds at once. By default one a core, or on Ray one a GPU if it has any.
    :param ray: the address of a cluster to train the seeds on.
    :param demos: a log of games to learn from first.
    :param init_from: a run to fine-tune. Its best agent and its settings are the starting point.
    :param out: the run folder, which must be new or empty. By default a fresh one under `runs/`.
    :param progress: report on stderr.
    """
    flags: dict[str, Any] = {
        "algo": algo,
        "steps": steps,
        "minutes": minutes,
        "seed": seed,
        "device": device,
    }
    flags |= {"init_from": init_from and fspath(init_from), "demos": demos and fspath(demos)}
    layers = [
        dict(overrides or {}),
        {key: value for key, value in flags.items() if value is not None},
    ]
    if config:
        layers.insert(0, zoo.read_config(Path(config).expanduser(), env, layers))
    if init_from:
        source = Run(agent_folder(init_from))
        layers.insert(0, _inherited(source.config, env, chosen_algorithm(*layers)))
    settings = resolve(env, *layers)
    # What can be checked without PyTorch comes first, for a quick answer.
    folder = None if out is None else Path(out).expanduser()
    if folder:
        check_unused(folder)
    check_fit(settings)
    if settings.demos:
        read_log(settings)
    if seeds is not None:
        from toolkit.seeding import SeedSettings, train_seeds

        parallel = SeedSettings.checked({"seeds": seeds, "workers": workers, "ray": ray})
        return train_seeds(settings, parallel, folder, progress)
    if workers is not None or ray:
        raise UsageError("--workers and --ray are for several seeds. Add --seeds.")
    return train_config(settings, folder, progress)


def check_fit(config: Config) -> None:
    """Raise unless every env of the config can be made, and the algorithm suits them."""
    for variant in config.envs:
        with closing(make_env(variant, flatten=False)) as env:
            if reason := config.algo.misfit(env):
                fitting = [name for name in ALGORITHMS if not algorithm_class(name).misfit(env)]
                raise UsageError(
                    f"{config.algo.name} does not fit {variant.id}: {reason}. "
                    f"These do: {', '.join(fitting)}."
                )


def train_config(
    config: Config,
    out: Path | None,
    progress: bool,
    on_evaluation: Callable[[Evaluation], None] | None = None,
) -> Run:
    """Train from a resolved config. `on_evaluation` may raise to abandon the run."""
    with closing(config.algo.trainer(config)) as trainer:
        initialise(trainer)
        run, display = Run.create(out, config, trainer.device), TrainingDisplay(progress)
        with run.locked():
            display.say(introduction("Training", run, trainer))
            RunMonitor(run, trainer, display, on_evaluation).supervise()
    return run


def initialise(trainer: Trainer) -> None:
    if trainer.config.init_from:
        source = Run(agent_folder(trainer.config.init_from))
        ours, theirs = trainer.config.algo, source.config.algo
        if ours.agent_file != theirs.agent_file:
            raise UsageError(
                f"{ours.name} cannot start from {source.path}, which is {theirs.name}."
            )
        trainer.start_from(source)
    if trainer.config.demos:
        trainer.read_demos()


def introduction(verb: str, run: Run, trainer: Trainer) -> str:
    config = trainer.config
    budget = (
        f"{config.minutes:g} min" if config.minutes else f"{config.steps:,} {config.algo.step_name}"
    )
    limit = "for" if config.algo.step_name == "steps" else "for at most"
    aids = f" (with {describe_options(config.train_env)})" if config.train_env else ""
    return (
        f"{verb} {config.algo.name} on {config.env.id}{aids} {limit} {budget} "
        f"on {trainer.device}, into {run.path}"
    )


def _inherited(source: Config, env: str, algo: str | None) -> dict[str, Any]:
    """The settings that made an agent, as far as they apply to this env and algorithm."""
    same_env, same_algorithm = source.env.id == short_name(env), algo in (None, source.algo.name)
    keys = {"env": same_env, "train_env": same_env and same_algorithm, "algo": same_algorithm}
    keys["n_envs"] = same_algorithm
    settings = source.model_dump(include={key for key, applies in keys.items() if applies})
    if "train_env" in settings:  # an aid that it did without stays off
        aids = resolve(env, {"algo": source.algo.name, "env": settings["env"]}).train_env
        settings["train_env"] = dict.fromkeys(aids) | settings["train_env"]
    return settings
