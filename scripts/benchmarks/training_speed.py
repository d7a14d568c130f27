"""Training steps a second beside stock SB3, with the same network, settings and updates a step.

As it comes, SB3 has its own policy where one fits the game, and PyTorch's threads. At its best,
it has rlcade's policy class, a fused or batched optimiser, and the faster of one thread and all.
"""

from typing import Any

import gymnasium
import stable_baselines3
import torch as th
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.env_util import make_vec_env
from timing import Comparison, rate, show

import toolkit
from toolkit.config.schema import EnvConfig
from toolkit.deep.extractors import policy_for
from toolkit.deep.hardware import cpu_threads
from toolkit.envs import make_envs
from toolkit.registry import find_game

N_ENVS = 32
DQN = {"buffer_size": 20_000, "batch_size": 64, "train_freq": 1}
EXTRAS_OFF = {"DQN": {"double_q": False, "dueling": False}, "A2C": {}}
TASKS: list[tuple[str, str, dict[str, Any]]] = [
    ("DQN", "tetris", {"height": 7}),
    ("DQN", "tetris-keys", {}),
    ("DQN", "breakout", {}),
    ("DQN", "breakout", {"obs_type": "state"}),
    ("DQN", "CartPole-v1", {}),
    ("A2C", "tetris-keys", {}),
    ("A2C", "breakout", {}),
    ("A2C", "breakout", {"obs_type": "state"}),
    ("A2C", "CartPole-v1", {}),
]
FASTEST_OPTIMISER = {
    "DQN": {"optimizer_kwargs": {"fused": True}},
    "A2C": {
        "optimizer_class": th.optim.RMSprop,
        "optimizer_kwargs": {"alpha": 0.99, "eps": 1e-5, "foreach": True},
    },
}


def steps_a_second(model: BaseAlgorithm, seconds: float, threads: int | None) -> float:
    def work() -> int:
        before = model.num_timesteps
        model.learn(1280, reset_num_timesteps=False)
        return model.num_timesteps - before

    with cpu_threads(threads, model.policy):
        return rate(work, seconds)


def compare(
    algorithm: str, name: str, options: dict[str, Any], seconds: float, device: str
) -> list[Comparison]:
    settings = (DQN if algorithm == "DQN" else {}) | {"device": device, "seed": 0}
    envs = make_envs(EnvConfig(id=name, **options), N_ENVS)
    policy, cores = policy_for(envs.single_observation_space), th.get_num_threads()
    ours = getattr(toolkit, algorithm)(policy, envs, **EXTRAS_OFF[algorithm], **settings)

    def stock(policy: Any, threads: int, **extras: Any) -> float:
        dummy = make_vec_env(gymnasium.spec(find_game(name).id).make, N_ENVS, env_kwargs=options)
        model = getattr(stable_baselines3, algorithm)(policy, dummy, **settings, **extras)
        return steps_a_second(model, seconds, threads)

    speed = steps_a_second(ours, seconds, None)
    usual = stock(ours.policy_class if name.startswith("tetris") else policy, cores)
    fastest = FASTEST_OPTIMISER[algorithm]
    best = max(usual, *(stock(ours.policy_class, n, policy_kwargs=fastest) for n in {1, cores}))
    return [
        Comparison(
            f"{algorithm}, {EnvConfig(id=name, **options)}", speed, "SB3 as it comes", usual
        ),
        Comparison("", speed, "SB3 at its best", best),
    ]


def measure(seconds: float, device: str) -> None:
    rows = [row for task in TASKS for row in compare(*task, seconds, device)]
    show(f"Training steps a second on {device}", rows)
