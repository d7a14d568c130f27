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
from custom_envs.grid.layout import read_layout
from toolkit.config.schema import EnvConfig
from toolkit.errors import UsageError, suggestion, unknown
from toolkit.memory import NotEnoughMemoryError
from toolkit.registry import GAMES, find_game
from toolkit.saving.rewinding import Rewindable
from toolkit.wrappers import standardise

VIEW_OPTIONS = ("obs_type", "frame_stack", "sound")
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


def rules_of(config: EnvConfig) -> EnvConfig:
    """The task without what only changes the agent's view, or repeats a default."""
    make_env(config).close()  # which registers it
    defaults, options = _defaults(config), config.options
    if find_game(config.id).is_grid and defaults["layout"]:
        defaults["layout"] = str(read_layout(defaults["layout"]))
    rules = {
        key: options[key]
        for key in sorted(options)
        if key not in VIEW_OPTIONS and (key not in defaults or options[key] != defaults[key])
    }
    return EnvConfig(id=config.id).with_options(rules)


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
    return {*_defaults(config), "max_episode_steps"} - {"render_mode", "num_envs"}


def _defaults(config: EnvConfig) -> dict[str, Any]:
    """The arguments that an env takes, as far as its signatures tell."""
    spec = gymnasium.spec(find_game(config.id).id.rpartition(":")[2])
    maker: Any = spec.entry_point
    maker = load_env_creator(maker) if isinstance(maker, str) else maker
    takers = [maker, *getattr(maker, "passes_options_to", ())]
    named = {
        name: parameter.default
        for taker in takers
        for name, parameter in inspect.signature(taker).parameters.items()
        if parameter.default is not parameter.empty and not name.startswith("_")
    }
    return named | getattr(maker, "own_defaults", {}) | spec.kwargs
