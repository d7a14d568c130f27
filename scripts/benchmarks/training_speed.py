"""Training steps a second beside stock SB3, with the same network, settings and updates a step."""

from typing import Any

import gymnasium
import stable_baselines3
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.env_util import make_vec_env
from timing import Comparison, rate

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
    ("DQN", "CartPole-v1", {}),
    ("A2C", "tetris-keys", {}),
    ("A2C", "breakout", {}),
    ("A2C", "CartPole-v1", {}),
]


def steps_a_second(model: BaseAlgorithm, seconds: float) -> float:
    def work() -> int:
        before = model.num_timesteps
        model.learn(1280, reset_num_timesteps=False)
        return model.num_timesteps - before

    with cpu_threads(None, model.policy):
        return rate(work, seconds)


def compare(seconds: float, device: str) -> list[Comparison]:
    rows = []
    for algorithm, name, options in TASKS:
        settings = (DQN if algorithm == "DQN" else {}) | {"device": device, "seed": 0}
        envs = make_envs(EnvConfig(id=name, **options), N_ENVS)
        policy = policy_for(envs.single_observation_space)
        ours = getattr(toolkit, algorithm)(policy, envs, **EXTRAS_OFF[algorithm], **settings)
        dummy = make_vec_env(gymnasium.spec(find_game(name).id).make, N_ENVS, env_kwargs=options)
        stock = getattr(stable_baselines3, algorithm)(ours.policy_class, dummy, **settings)
        speeds = [steps_a_second(model, seconds) for model in (ours, stock)]
        rows.append(Comparison(f"{algorithm}, {name}", speeds[0], "SB3, DummyVecEnv", speeds[1]))
    return rows
