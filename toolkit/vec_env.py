"""The one adapter from a Gymnasium vector env to a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import flatdim
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from toolkit.errors import UsageError


class GymnasiumVecEnv(VecEnv):
    """Steps all envs in one call, and reports episodes and action masks the way SB3 expects.

    A reported episode is a whole game with its own score: an env that shapes its rewards gives
    that as `info["game_score"]`, and one that ends an episode in mid-game says so with
    `info["game_over"] = False`.
    """

    saved = ("_returns", "_lengths", "_masks")

    def __init__(self, envs: VectorEnv) -> None:
        if envs.metadata.get("autoreset_mode") != AutoresetMode.SAME_STEP:
            raise UsageError("SB3 needs a vector env with autoreset_mode=AutoresetMode.SAME_STEP.")
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self._masks = np.ones((self.num_envs, flatdim(self.action_space)), bool)
        self._actions = np.zeros(self.num_envs, np.int64)
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._start = time.monotonic()

    def reset(self) -> Any:
        # Gymnasium gives env i the seed `seed + i`, as `VecEnv.seed` does.
        observations, info = self.envs.reset(seed=self._seeds[0], options=self._options[0] or None)
        self._note_masks(info)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = _per_env(info, self.num_envs)
        self._returns[:] = self._lengths[:] = 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        self._note_masks(info)
        self._returns += rewards
        self._lengths += 1
        dones = terminated | truncated
        infos = _per_env(info, self.num_envs)
        for index in np.flatnonzero(dones).tolist():
            self.reset_infos[index] = first = infos[index]
            infos[index] = last = first.pop("final_info", {})
            last["terminal_observation"] = first.pop("final_obs")
            last["TimeLimit.truncated"] = not terminated[index]
            if last.get("game_over", True):
                score = last.get("game_score", self._returns[index])
                seconds = time.monotonic() - self._start
                last.setdefault("episode", {"r": score, "l": self._lengths[index], "t": seconds})
                self._returns[index] = self._lengths[index] = 0
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> np.ndarray:
        """The legal actions of every env. An env without masks allows them all."""
        return self._masks

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[Any]:
        return self.envs.render() or []

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks" or super().has_attr(attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        inner = self.envs.unwrapped
        if hasattr(inner, "get_attr"):
            return self._select(inner.get_attr(attr_name), indices)
        return self._select([getattr(inner, attr_name)] * self.envs.num_envs, indices)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._as_whole("set_attr", indices)(attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks":
            return self._select(self.action_masks(), indices)
        return list(self._as_whole("call", indices)(method_name, *args, **kwargs))

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]  # we do its work

    def _note_masks(self, info: dict[str, Any]) -> None:
        if "action_mask" in info:
            self._masks = np.asarray(info["action_mask"], bool)

    def _select(self, values: Any, indices: VecEnvIndices) -> list[Any]:
        return [values[index] for index in self._get_indices(indices)]

    def _as_whole(self, method: str, indices: VecEnvIndices) -> Any:
        if indices is not None or not hasattr(self.envs.unwrapped, method):
            raise NotImplementedError(f"{self.envs} cannot address its envs one by one")
        return getattr(self.envs.unwrapped, method)


def _per_env(info: dict[str, Any], count: int) -> list[dict[str, Any]]:
    """Turn Gymnasium's dict of arrays, where `_key` says which envs have `key`, into dicts."""
    infos: list[dict[str, Any]] = [{} for _ in range(count)]
    for key, values in info.items():
        if not key.startswith("_"):
            values = _per_env(values, count) if isinstance(values, dict) else values
            present = info.get(f"_{key}")
            if isinstance(values, np.ndarray) and values.ndim == 1:
                values = values.tolist()
            for index in range(count) if present is None else np.flatnonzero(present).tolist():
                infos[index][key] = values[index]
    return infos
