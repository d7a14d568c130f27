"""Making the env that a config names."""

import inspect
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import gymnasium
from gymnasium.envs.registration import load_env_creator
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv

import custom_envs  # noqa: F401  (registers the games)
from toolkit.config.schema import EnvConfig
from toolkit.errors import UsageError, suggestion, unknown
from toolkit.memory import NotEnoughMemoryError
from toolkit.registry import GAMES, find_game
from toolkit.rewinding import Rewindable
from toolkit.wrappers import standardise

LONGEST_GAME = 10_000  # steps, for an env with no limit of its own


def make_env(
    config: EnvConfig, render_mode: str | None = None, flatten: bool = True
) -> gymnasium.Env:
    options = _arguments(config)
    if render_mode:
        options["render_mode"] = render_mode
    with _explained(config):
        env = gymnasium.make(find_game(config.id).id, **options)
    if not isinstance(env.action_space, gymnasium.spaces.Discrete):
        raise UsageError(f"rlcade needs discrete actions, and {config.id} has {env.action_space}.")
    return standardise(env, flatten)


def make_envs(config: EnvConfig, count: int, flatten: bool = True) -> VectorEnv:
    """A vector env with same-step autoreset: the game's own, or else Gymnasium's."""
    if not find_game(config.id).native:
        makers = [lambda: Rewindable(make_env(config, flatten=flatten))] * count
        return SyncVectorEnv(makers, autoreset_mode=AutoresetMode.SAME_STEP)
    with _explained(config):
        return gymnasium.make_vec(find_game(config.id).id, count, **_arguments(config))


def time_limit(config: EnvConfig) -> int:
    """The env's own limit on an episode's steps, or a cap of ours if it has none."""
    with closing(make_env(config)) as env:
        limit = env.spec and env.spec.max_episode_steps
        if not limit and find_game(config.id).is_grid:
            return patience(gymnasium.spaces.flatdim(env.observation_space))
        return limit or LONGEST_GAME


def patience(states: int) -> int:
    """The steps after which a walk among so many states is taken to be going round in circles."""
    return min(max(200, 2 * states), 2 * LONGEST_GAME)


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
        if option := re.search(r"unexpected keyword argument '(.*?)'", cause):
            cause = f"it has no option {option[1]!r}. {suggestion(option[1], _options(config))}"
        kind = NotEnoughMemoryError if isinstance(error, MemoryError) else UsageError
        raise kind(
            f"Cannot make {config.id}: {cause if cause[-1:] in '.?' else cause + '.'}"
        ) from error


def _options(config: EnvConfig) -> set[str]:
    """The arguments that an env takes, as far as its signatures tell."""
    maker: Any = gymnasium.spec(find_game(config.id).id.rpartition(":")[2]).entry_point
    maker = load_env_creator(maker) if isinstance(maker, str) else maker
    takers = [maker, *getattr(maker, "passes_options_to", ())]
    named = {
        name
        for taker in takers
        for name, parameter in inspect.signature(taker).parameters.items()
        if parameter.default is not parameter.empty and not name.startswith("_")
    }
    return (named | {"max_episode_steps"}) - {"render_mode", "num_envs"}
