"""Starting the workers that tune, or that train several runs at once."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec, load_env_creator
from pydantic import PositiveInt

from toolkit.config.schema import Config, Section
from toolkit.errors import UsageError
from toolkit.registry import find_game
from tuning.errors import SetupError
from tuning.workers import cluster, local
from tuning.workers.pool import Pool


class WorkerSettings(Section):
    workers: PositiveInt | None = None
    ray: str | None = None


@contextmanager
def worker_pool(
    config: Config, settings: WorkerSettings, most: int = sys.maxsize
) -> Iterator[Pool]:
    """Up to `most` workers for runs like `config`: by default, all that there is room for."""
    shares_gpus = config.device in ("auto", "cuda")
    with as_usage_errors(), ExitStack() as stack:
        if settings.ray:
            if config.device.startswith("cuda:"):
                raise UsageError(f"Ray chooses the GPUs. Use cuda, not {config.device}.")
            nodes = stack.enter_context(cluster.connected(settings.ray))
            launchers = cluster.launchers(cluster.place(nodes, settings.workers, most, shares_gpus))
        else:
            room = max(1, local.usable_cores() // (config.threads or 1))
            count = min(settings.workers or room, most)
            launchers = local.launchers(count, shares_gpus, config.threads)
        yield stack.enter_context(Pool(launchers, remote=bool(settings.ray)))


@contextmanager
def as_usage_errors() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise UsageError(str(error)) from None


@dataclass(frozen=True)
class Registration:
    """Carries an env that was registered in a script or a notebook to a worker."""

    spec: EnvSpec | None

    @classmethod
    def of(cls, config: Config) -> "Registration":
        game = find_game(config.env.id)
        spec = None if game.native else gymnasium.registry.get(game.id)
        if spec and str(spec.entry_point).startswith("__main__:"):
            creator: Any = load_env_creator(str(spec.entry_point))
            spec = replace(spec, entry_point=creator)
        return cls(spec)

    def apply(self) -> None:
        if self.spec:
            gymnasium.registry.setdefault(self.spec.id, self.spec)
