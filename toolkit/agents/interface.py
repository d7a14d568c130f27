"""What evaluation and video need of an agent."""

from typing import Any, Protocol, runtime_checkable

import numpy as np


@runtime_checkable
class Agent(Protocol):
    """SB3's `predict` with MaskablePPO's `action_masks`, for one observation or a batch.

    For `--overlay`, an agent also has `preferences(observation, state, masks)`, which gives a
    figure for each action, and says what they are in `preference_name`.
    """

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = True,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]: ...


def act(
    agent: Agent, observation: Any, masks: np.ndarray | None, state: Any
) -> tuple[np.ndarray, Any]:
    """The agent's best actions, and its memory. Masks are passed only if the env has them."""
    if masks is None:
        return agent.predict(observation, state, deterministic=True)
    return agent.predict(observation, state, deterministic=True, action_masks=masks)
