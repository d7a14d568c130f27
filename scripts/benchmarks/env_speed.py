"""Env steps a second on one core, under random actions, resets included."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import flatdim
from timing import Comparison, rate

import custom_envs  # noqa: F401

BATCH = 256


def vector_rate(env_id: str, seconds: float, count: int = BATCH, **options: Any) -> float:
    envs = gymnasium.make_vec(env_id, count, **options)
    envs.reset(seed=0)
    plan = np.random.default_rng(0).integers(flatdim(envs.single_action_space), size=(200, count))

    def work() -> int:
        for actions in plan:
            envs.step(actions)
        return plan.size

    return rate(work, seconds)


def single_rate(env: gymnasium.Env, seconds: float, steps: int = 2000) -> float:
    env.reset(seed=0)
    plan = np.random.default_rng(0).integers(flatdim(env.action_space), size=steps).tolist()

    def work() -> int:
        for action in plan:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return rate(work, seconds)


def grouped_tetris_rate(seconds: float) -> float:
    """Tetris-Gymnasium with one action a piece and the board that each would leave."""
    from tetris_gymnasium.envs import Tetris
    from tetris_gymnasium.wrappers.grouped import GroupedActionsObservations

    env = GroupedActionsObservations(Tetris(gravity=False), terminate_on_illegal_action=False)
    generator = np.random.default_rng(0)

    def work() -> int:
        env.reset(seed=int(generator.integers(1, 2**31)))
        steps, over = 0, False
        while not over:
            over = env.step(generator.choice(np.flatnonzero(env.legal_actions_mask)))[2]
            steps += 1
        return steps

    return rate(work, seconds)


def compare(seconds: float) -> list[Comparison]:
    tetris = "rlcade/Tetris-v0"
    grouped = "Tetris-Gymnasium, grouped actions", grouped_tetris_rate(seconds)
    lake = "FrozenLake-v1", single_rate(gymnasium.make("FrozenLake-v1"), seconds)
    return [
        Comparison(
            f"tetris, all afterstates, {BATCH} envs", vector_rate(tetris, seconds), *grouped
        ),
        Comparison("tetris, all afterstates, 32 envs", vector_rate(tetris, seconds, 32), *grouped),
        Comparison("tetris, one env", single_rate(gymnasium.make(tetris), seconds), *lake),
    ]
