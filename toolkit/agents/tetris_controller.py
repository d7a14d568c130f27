"""The published Tetris controllers, which play the placement with the best weighted features."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from custom_envs.afterstates import AfterstateSpace
from toolkit.agents.tetris_features import placement_features
from toolkit.errors import UsageError


class TetrisController:
    """A linear controller. It reads the board and the piece from an afterstate observation."""

    def __init__(self, space: gymnasium.Space, weights: Sequence[float]) -> None:
        if not isinstance(space, AfterstateSpace):
            raise UsageError("The Tetris controllers need env.obs_type=afterstates.")
        self._space, self._weights = space, np.array(weights, float)

    def predict(
        self,
        observation: np.ndarray,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = True,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        if observation.shape[-1:] != self._space.shape:
            raise UsageError(
                f"This controller was loaded for a {self._space.width}×{self._space.height} board "
                "with afterstates, and the observation is from another env."
            )
        parts = self._space.split(np.atleast_2d(observation))
        legal = parts.legal != 0
        features = placement_features(
            parts.board.astype(np.int64), parts.piece.astype(np.int64), legal, self._space.width
        )
        if action_masks is not None:
            legal &= np.asarray(action_masks, bool)
        scores = np.where(legal, features @ self._weights, -np.inf)
        return scores.argmax(axis=1).reshape(observation.shape[:-1]), state


# The weights are in the order of `FEATURES`. BCTS is from Thiery and Scherrer (2009). DT-10 is from
# Gabillon, Ghavamzadeh and Scherrer (2013), quoted second-hand.
dellacherie = partial(TetrisController, weights=(-1, 1, -1, -1, -4, -1, 0, 0, 0))
bcts = partial(
    TetrisController, weights=(-12.63, 6.60, -9.22, -19.77, -13.08, -10.49, -1.61, -24.04, 0)
)
dt10 = partial(
    TetrisController, weights=(-2.18, 2.42, -2.17, -3.31, 0.95, -2.22, -0.81, -9.65, 1.27)
)
