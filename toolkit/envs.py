"""Making the env that a config names."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv

import custom_envs  # noqa: F401  (registers the games)
from toolkit.config.schema import EnvConfig
from toolkit.errors import UsageError, unknown
from toolkit.registry import GAMES, find_game
from toolkit.wrappers import standardise

LONGEST_GAME = 10_000  # steps, for an env with no limit of its own


def make_env(config: EnvConfig, render_mode: str | None = None) -> gymnasium.Env:
    options = _arguments(config)
    if render_mode:
        options["render_mode"] = render_mode
    with _explained(config):
        env = gymnasium.make(find_game(config.id).id, **options)
    if not isinstance(env.action_space, gymnasium.spaces.Discrete):
        raise UsageError(f"rlcade needs discrete actions, and {config.id} has {env.action_space}.")
    return standardise(env)


def make_envs(config: EnvConfig, count: int) -> VectorEnv:
    """A vector env with same-step autoreset: the game's own, or else Gymnasium's."""
    if not find_game(config.id).native:
        makers = [lambda: make_env(config)] * count
        return SyncVectorEnv(makers, autoreset_mode=AutoresetMode.SAME_STEP)
    with _explained(config):
        return gymnasium.make_vec(find_game(config.id).id, count, **_arguments(config))


def time_limit(config: EnvConfig) -> int:
    """The env's own limit on an episode's steps, or `LONGEST_GAME` if it has none."""
    with closing(make_env(config)) as env:
        return (env.spec and env.spec.max_episode_steps) or LONGEST_GAME


def _arguments(config: EnvConfig) -> dict[str, Any]:
    return {**find_game(config.id).options, **config.options}


@contextmanager
def _explained(config: EnvConfig) -> Iterator[None]:
    """Word an env's refusal to be made as the user's mistake that it is."""
    try:
        yield
    except gymnasium.error.UnregisteredEnv as error:
        raise unknown("env", config.id, [*GAMES, *gymnasium.registry], "`rlcade list`") from error
    except (gymnasium.error.Error, ImportError, KeyError, TypeError, ValueError) as error:
        # Gymnasium appends the whole spec to a TypeError.
        cause = str(error).partition(" was raised from")[0]
        if "unexpected keyword argument" in cause:
            cause = f"it has no option {cause.partition('unexpected keyword argument ')[2]}"
        raise UsageError(f"Cannot make {config.id}: {cause.rstrip('.')}.") from error
