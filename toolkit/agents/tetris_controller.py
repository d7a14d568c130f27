"""The published Tetris controllers, which play the placement with the best weighted features."""

from functools import partial
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from custom_envs.afterstates import AfterstateSpace
from custom_envs.tetris.features import WEIGHTS, placement_features
from toolkit.errors import UsageError


class TetrisController:
    """A linear controller. It reads the board and the piece from an afterstate observation.

    `weights` has one for each feature, or a row of them for each game of a batch.
    """

    preference_name = "rating"

    def __init__(self, space: gymnasium.Space, weights: ArrayLike, num_timesteps: int = 0) -> None:
        if not isinstance(space, AfterstateSpace):
            raise UsageError("The Tetris controllers need env.obs_type=afterstates.")
        self._space, self.weights, self.num_timesteps = (
            space,
            np.array(weights, float),
            num_timesteps,
        )

    def predict(
        self,
        observation: np.ndarray,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = True,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        return self.preferences(observation, state, action_masks).argmax(axis=-1), state

    def preferences(
        self, observation: np.ndarray, state: Any, masks: np.ndarray | None
    ) -> np.ndarray:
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
        if masks is not None:
            legal &= np.asarray(masks, bool)
        scores = np.where(legal, (features @ self.weights[..., None])[..., 0], -np.inf)
        return scores.reshape(*observation.shape[:-1], -1)


dellacherie = partial(TetrisController, weights=WEIGHTS["dellacherie"])
bcts = partial(TetrisController, weights=WEIGHTS["bcts"])
dt10 = partial(TetrisController, weights=WEIGHTS["dt10"])
