"""Wrappers that give any Gymnasium env with discrete actions the shape that the agents expect."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.wrappers import FlattenObservation, TransformAction


class PublishMasks(gymnasium.Wrapper):
    """Offers an env's masks in both usual ways: `action_masks()` and `info["action_mask"]`."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self._has_method = env.has_wrapper_attr("action_masks")
        self._mask = np.ones(spaces.flatdim(env.action_space), bool)

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(**kwargs)
        return observation, self._publish(info)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated, truncated, self._publish(info)

    def action_masks(self) -> np.ndarray:
        return self._mask

    def _publish(self, info: dict[str, Any]) -> dict[str, Any]:
        if self._has_method:
            self._mask = np.array(self.env.get_wrapper_attr("action_masks")(), bool)
        elif "action_mask" in info:
            self._mask = np.array(info["action_mask"], bool)
        else:
            return info
        return {**info, "action_mask": self._mask}


def standardise(env: gymnasium.Env, flatten: bool = True) -> gymnasium.Env:
    """Number the actions from 0, flatten observations that SB3 cannot take, and publish masks."""
    actions = env.action_space
    if not isinstance(actions, spaces.Discrete):
        return env
    if actions.start:
        env = TransformAction(
            env, lambda action: action + actions.start, spaces.Discrete(actions.n)
        )
    observations = env.observation_space
    parts = observations.values() if isinstance(observations, spaces.Dict) else [observations]
    if flatten and not all(map(_suits_sb3, parts)):
        env = FlattenObservation(env)
    return PublishMasks(env)


def _suits_sb3(space: gymnasium.Space) -> bool:
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        return not np.any(space.start) and len(space.shape or ()) <= 1
    return isinstance(space, spaces.Box | spaces.MultiBinary)
