"""A scripted player of key-press Tetris, which steers each piece to Dellacherie's placement."""

from typing import Any

import gymnasium
import numpy as np

from custom_envs.tetris import pieces
from custom_envs.tetris.bitboard import find_legal, find_surface
from custom_envs.tetris.features import WEIGHTS, placement_features
from custom_envs.tetris.keys_observations import PLANES
from custom_envs.tetris.keys_rules import HARD_DROP, HEIGHT, LEFT, RIGHT, ROTATE, WIDTH
from toolkit.errors import UsageError

SHAPES = {
    tuple(pieces.ROW_BITS[piece, rotation]): (piece, rotation)
    for piece in range(pieces.PIECES)
    for rotation in range(pieces.DISTINCT_ROTATIONS[piece])
}


class KeysController:
    """It turns the piece, moves it and drops it. It reads only the image, so it can be copied."""

    def __init__(self, space: gymnasium.Space) -> None:
        if (space.shape or ())[1:] != (HEIGHT, WIDTH):
            raise UsageError("This controller needs env.obs_type=board.")

    def predict(
        self,
        observation: np.ndarray,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = True,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        newest = observation[..., -PLANES:, :, :].reshape(-1, PLANES, HEIGHT, WIDTH)
        rows = (newest[:, :2] != 0) @ (1 << np.arange(WIDTH))
        return np.reshape([_key(*game) for game in rows], observation.shape[:-3]), state


def _key(blocks: np.ndarray, falling: np.ndarray) -> int:
    """Both are rows of bits."""
    rows = falling[falling != 0].tolist()
    left = min((bits & -bits).bit_length() - 1 for bits in rows)
    piece, rotation = SHAPES[(*(bits >> left for bits in rows), *[0] * (4 - len(rows)))]

    surface, legal = np.empty(WIDTH, np.int32), np.empty((1, pieces.ROTATIONS * WIDTH), bool)
    find_surface(blocks, surface)
    find_legal(surface, piece, legal[0])
    features = placement_features(blocks[None], np.array([piece]), legal, WIDTH)[0]
    ratings = np.where(legal[0], features @ WEIGHTS["dellacherie"], -np.inf)
    wanted, column = divmod(int(ratings.argmax()), WIDTH)
    if rotation != wanted:
        return ROTATE
    return HARD_DROP if left == column else LEFT if column < left else RIGHT
