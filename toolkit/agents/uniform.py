"""The baseline that every agent must beat."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces


class RandomAgent:
    """Picks uniformly among the legal actions."""

    preference_name = "probability"

    def __init__(self, observation_space: gymnasium.Space, actions: int, seed: int) -> None:
        self._observation_space, self._actions = observation_space, actions
        self._generator = np.random.default_rng(seed)

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = True,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        draws = self._generator.random(
            (*_batch_shape(observation, self._observation_space), self._actions)
        )
        if action_masks is not None:
            draws += action_masks
        return draws.argmax(axis=-1), state

    def preferences(self, observation: Any, state: Any, masks: np.ndarray | None) -> np.ndarray:
        legal = np.ones(self._actions) if masks is None else masks
        return legal / legal.sum(axis=-1, keepdims=True)


def _batch_shape(observation: Any, space: gymnasium.Space) -> tuple[int, ...]:
    if isinstance(space, spaces.Dict):
        key = next(iter(space))
        return _batch_shape(observation[key], space[key])
    return np.shape(observation)[: np.ndim(observation) - len(space.shape or ())]
