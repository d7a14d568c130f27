"""Saving the state of a Gymnasium env, which has no way of its own to do that."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.spaces import flatten

LONGEST_REPLAY = 100_000  # steps


class Rewindable(gymnasium.Wrapper):
    """Remembers the env's generator as of the last reset, and the actions since then."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self._seed: int | None = None
        self._generator: Any = None
        self._actions: list[int] = []
        self._observation: Any = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._seed, self._generator, self._actions = seed, self.np_random.bit_generator.state, []
        self._observation, info = self.env.reset(seed=seed, options=options)
        return self._observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        if len(self._actions) <= LONGEST_REPLAY:
            self._actions.append(action)
        result = self.env.step(action)
        self._observation = result[0]
        return result

    def history(self) -> dict[str, Any]:
        """Plain data from which `replay` rebuilds this episode."""
        return {
            "seed": self._seed,
            "generator": self._generator,
            "actions": np.array(self._actions, np.int64),
            "observation": flatten(self.observation_space, self._observation),
        }

    def replay(self, history: dict[str, Any]) -> bool:
        """Play an episode again, and return whether that led to the same observation."""
        if len(history["actions"]) > LONGEST_REPLAY:
            return False
        self.np_random.bit_generator.state = history["generator"]
        _, info = self.reset(seed=history["seed"])
        for action in history["actions"].tolist():
            if "action_mask" in info and not info["action_mask"][action]:
                return False
            *_, terminated, truncated, info = self.step(action)
            if terminated or truncated:
                return False
        return np.array_equal(self.history()["observation"], history["observation"])
