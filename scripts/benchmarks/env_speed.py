"""Env steps a second under random actions, resets included."""

from functools import partial

import gymnasium
import numpy as np
from gymnasium.spaces import flatdim
from timing import Comparison, rate, show

import custom_envs  # noqa: F401
from toolkit.registry import GAMES, short_name

BATCH = 256


def vector_rate(env_id: str, seconds: float, batch: int = BATCH) -> float:
    envs = gymnasium.make_vec(env_id, batch)
    envs.reset(seed=0)
    plan = np.random.default_rng(0).integers(flatdim(envs.single_action_space), size=(200, batch))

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


def jax_tetris_rate(seconds: float) -> float:
    """Tetris-Gymnasium's JAX env by key press, compiled once and restarted every 50 steps."""
    import jax
    from tetris_gymnasium.envs.tetris_fn import batched_reset, batched_step
    from tetris_gymnasium.functional.core import EnvConfig
    from tetris_gymnasium.functional.tetrominoes import TETROMINOES

    config = EnvConfig(width=10, height=20, padding=4, queue_size=7)
    keys = jax.random.split(jax.random.PRNGKey(0), BATCH)
    _, start, _ = batched_reset(TETROMINOES, keys, config=config, batch_size=BATCH)
    step = jax.jit(partial(batched_step, TETROMINOES, config=config))
    plan = list(jax.random.randint(keys[0], (50, BATCH), 0, 7))

    def work() -> int:
        states = start
        for actions in plan:
            states = step(states, actions)[0]
        jax.block_until_ready(states)
        return len(plan) * BATCH

    return rate(work, seconds)


def measure(seconds: float) -> None:
    from minatar.gym import BaseEnv

    tetris, keys, breakout = (GAMES[name].id for name in ["tetris", "tetris-keys", "breakout"])
    grouped = "Tetris-Gymnasium, grouped actions", grouped_tetris_rate(seconds)
    jax = f"Tetris-Gymnasium, JAX, {BATCH} envs", jax_tetris_rate(seconds)
    minatar = (
        "MinAtar Breakout",
        single_rate(BaseEnv("breakout", use_minimal_action_set=True), seconds),
    )
    lake = "FrozenLake-v1", single_rate(gymnasium.make("FrozenLake-v1"), seconds)
    rows = [
        Comparison(f"tetris, {BATCH} envs", vector_rate(tetris, seconds), *grouped),
        Comparison(f"tetris-keys, {BATCH} envs", vector_rate(keys, seconds), *jax),
        Comparison(f"breakout, {BATCH} envs", vector_rate(breakout, seconds), *minatar),
        Comparison("breakout, 1,024 envs", vector_rate(breakout, seconds, 1024), *minatar),
        *(
            Comparison(
                f"{short_name(env)}, one env", single_rate(gymnasium.make(env), seconds), *lake
            )
            for env in [tetris, keys, breakout, GAMES["windy"].id]
        ),
    ]
    show("Env steps a second", rows)
