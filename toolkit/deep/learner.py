"""What every deep agent adds to its Stable-Baselines3 class."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import gymnasium
import numpy as np
import torch as th
from gymnasium.spaces import flatdim
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.type_aliases import GymEnv
from stable_baselines3.common.vec_env import VecEnv, VecTransposeImage

from custom_envs.realtime import FrameStackSpace
from toolkit.deep.allocator import keep_freed_memory
from toolkit.deep.hardware import cpu_threads
from toolkit.vec_env import GymnasiumVecEnv
from toolkit.wrappers import standardise


class Learner(BaseAlgorithm):
    """Gymnasium vector envs, their masks, and schedules that can follow a clock."""

    # The share of the budget spent, where that is not a share of `total_timesteps`.
    progress: Callable[[], float] | None = None

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = True,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        """The best action. An algorithm that knows no masks plays as it trained, without them."""
        return super().predict(observation, state, episode_start, deterministic)

    def limit_threads(self, count: int | None = None) -> AbstractContextManager[None]:
        """Keep to `count` CPU threads, or to as many as help this network."""
        return cpu_threads(count, self.policy)

    def record_statistics(self) -> None:
        """Give the logger whatever has been kept on the device since the last call."""

    def _setup_model(self) -> None:
        keep_freed_memory()
        super()._setup_model()  # type: ignore[safe-super]

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        spent = self.progress() if self.progress else num_timesteps / max(total_timesteps, 1)
        self._current_progress_remaining = max(0.0, 1 - spent)  # the last step may overshoot

    def _action_masks(self) -> np.ndarray:
        """The legal actions of the training envs."""
        assert self.env is not None
        if isinstance(self.env, GymnasiumVecEnv):
            return self.env.action_masks()
        if self.env.has_attr("action_masks"):
            return np.array(self.env.env_method("action_masks"), bool)
        return np.ones((self.n_envs, flatdim(self.action_space)), bool)

    def _evaluate(
        self, network: Callable[..., th.Tensor], observation: Any, masks: np.ndarray | None
    ) -> np.ndarray:
        """`network(observations, masks)` for one observation or a batch, from and to NumPy."""
        if self.policy.training:
            self.policy.set_training_mode(False)
        tensor, batched = self.policy.obs_to_tensor(observation)
        legal = None
        if masks is not None:
            legal = th.tensor(np.atleast_2d(masks), dtype=th.bool, device=self.device)
        with th.no_grad():
            outputs = network(tensor, legal).cpu().numpy()
        return outputs if batched else outputs[0]

    @staticmethod
    def _wrap_env(env: GymEnv, verbose: int = 0, monitor_wrapper: bool = True) -> VecEnv:
        if isinstance(env, gymnasium.vector.VectorEnv):
            env = GymnasiumVecEnv(env)
        elif isinstance(env, gymnasium.Env):
            env = standardise(env)
        wrapped = BaseAlgorithm._wrap_env(env, verbose, monitor_wrapper)
        # SB3 takes the shortest axis for the channels, which would transpose a (12, 22, 10) stack.
        guessed = isinstance(wrapped, VecTransposeImage) and wrapped is not env
        if guessed and isinstance(env.observation_space, FrameStackSpace):
            return wrapped.venv  # type: ignore[attr-defined]
        return wrapped

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "progress"]
