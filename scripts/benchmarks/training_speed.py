"""Training steps a second beside stock SB3, with the same network, settings and updates a step."""

from typing import Any

import gymnasium
import stable_baselines3
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.env_util import make_vec_env
from timing import Comparison, rate

import toolkit
from toolkit.config.schema import EnvConfig
from toolkit.deep import policies
from toolkit.deep.hardware import cpu_threads
from toolkit.envs import make_envs
from toolkit.registry import find_game

N_ENVS = 32
DQN_SETTINGS = {"buffer_size": 20_000, "batch_size": 64, "train_freq": 1, "seed": 0}
TASKS: list[tuple[str, dict[str, Any], str]] = [
    ("tetris", {"height": 7}, "AfterstatePolicy"),
    ("tetris", {"obs_type": "board"}, "CnnPolicy"),
    ("tetris", {"obs_type": "pixels"}, "CnnPolicy"),
    ("CartPole-v1", {}, "MlpPolicy"),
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
    for name, options, policy in TASKS:
        settings: dict[str, Any] = DQN_SETTINGS | {"device": device}
        envs = make_envs(EnvConfig(id=name, **options), N_ENVS)
        ours = toolkit.DQN(policy, envs, double_q=False, dueling=False, **settings)
        spec = gymnasium.spec(find_game(name).id)
        dummy = make_vec_env(spec.make, N_ENVS, env_kwargs=options)
        stock = stable_baselines3.DQN(getattr(policies, policy), dummy, **settings)
        speeds = [steps_a_second(model, seconds) for model in (ours, stock)]
        what = f"DQN, {name} {options.get('obs_type', '')}".strip() + f", {policy}"
        rows.append(Comparison(what, speeds[0], "stock SB3, DummyVecEnv", speeds[1]))
    return rows
