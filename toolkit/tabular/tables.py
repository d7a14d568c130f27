"""Finding an env's table of transitions, and deciding whether it is the whole truth."""

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers

from custom_envs.table import TransitionTable
from toolkit.errors import UsageError
from toolkit.wrappers import PublishMasks

HARMLESS_WRAPPERS = (
    *(wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker),
    *(wrappers.RecordEpisodeStatistics, PublishMasks),
)
# Their `reset` and `step` do nothing but draw from their tables.
FAITHFUL_MODULES = {
    "custom_envs.batch",
    *(f"gymnasium.envs.toy_text.{name}" for name in ["cliffwalking", "frozen_lake", "taxi"]),
}
TRIAL_STEPS = 2000


def has_table(env: gymnasium.Env) -> bool:
    numbered = (
        isinstance(env.observation_space, spaces.Discrete) and not env.observation_space.start
    )
    return numbered and env.has_wrapper_attr("P")


def table_for_learning(env: gymnasium.Env, trusted: bool | None) -> TransitionTable | None:
    """A table to play in place of the env. Stepping is always right, so any doubt means none."""
    if not has_table(env) or trusted is False:
        return None
    if not (trusted or (_faithful(env.unwrapped) and not _interference(env))):
        return None
    table = _table_of(env)
    return table if table.starts.any() else None


def table_for_planning(env: gymnasium.Env, trusted: bool | None) -> TransitionTable:
    """The env's table, unless there is a reason to think that the env does something else."""
    if not has_table(env):
        raise UsageError("Planning needs the env's table of transitions, P, and this has none.")
    table = _table_of(env)
    if not trusted:
        doubt = _interference(env) or (
            None if _faithful(env.unwrapped) else _discrepancy(env, table)
        )
        if doubt:
            raise UsageError(
                f"The table P is not the whole of this env: {doubt}. Use a learner such as "
                "q-learning, or set algo.use_table=true to plan on the table alone."
            )
    return table


def step_limit(env: gymnasium.Env) -> int | None:
    limits = [
        layer._max_episode_steps for layer in _layers(env) if isinstance(layer, wrappers.TimeLimit)
    ]
    return min(limits, default=None)


def _table_of(env: gymnasium.Env) -> TransitionTable:
    if isinstance(lists := env.get_wrapper_attr("P"), TransitionTable):
        return lists
    states, actions = map(spaces.flatdim, (env.observation_space, env.action_space))
    starts = getattr(env.unwrapped, "initial_state_distrib", None)
    try:
        return TransitionTable.from_lists(lists, states, actions, starts)
    except (IndexError, TypeError, ValueError) as error:
        raise UsageError(
            f"P must list (probability, next state, reward, terminated), and {error}."
        ) from error


def _layers(env: gymnasium.Env) -> list[gymnasium.Wrapper]:
    return [env, *_layers(env.env)] if isinstance(env, gymnasium.Wrapper) else []


def _faithful(env: gymnasium.Env) -> bool:
    return all(
        getattr(method, "__module__", "") in FAITHFUL_MODULES for method in (env.reset, env.step)
    )


def _interference(env: gymnasium.Env) -> str | None:
    for layer in _layers(env):
        if type(layer) not in HARMLESS_WRAPPERS:
            return f"its wrapper {type(layer).__name__} may change what happens"
    if getattr(env.unwrapped, "fickle_passenger", False):
        return "its passenger may change destination"
    return None


def _discrepancy(env: gymnasium.Env, table: TransitionTable) -> str | None:
    """Play at random, and describe the first step that the table does not allow."""
    generator, legal = np.random.default_rng(0), table.legal
    state, _ = env.reset(seed=0)
    for _ in range(TRIAL_STEPS):
        action = generator.choice(np.flatnonzero(legal[state]))
        after, reward, terminated, truncated, _ = env.step(action)
        if not any(
            (listed, ends) == (after, terminated) and np.isclose(paid, float(reward))
            for _, listed, paid, ends in table[state][action]
        ):
            return f"action {action} in state {state} led to state {after} with reward {reward}"
        state = env.reset()[0] if terminated or truncated else after
    return None
