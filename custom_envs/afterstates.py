"""The observation space of a board game that shows the board which each action would leave."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces


class Afterstates(NamedTuple):
    """Views of an observation's parts, with its batch axes in front.

    A board is one integer a row: row 0 is on top, and bit c is set where column c is filled.
    """

    board: Any  # (height,) the board now
    piece: Any  # () the piece to place
    next_piece: Any  # () the piece after it, or the number of pieces where that is hidden
    boards: Any  # (actions, height) the board that each action leaves; 0 where it is not legal
    rewards: Any  # (actions,) what each action earns
    legal: Any  # (actions,) the action mask, as 0 and 1


class AfterstateSpace(spaces.Box):
    """A flat integer vector that `split` takes apart. Flat is what every library can store."""

    def __init__(
        self, height: int, width: int, actions: int, pieces: int, max_reward: int, preview: bool
    ) -> None:
        self.height, self.width, self.actions = height, width, actions
        self.pieces, self.preview = pieces, preview
        dtype = np.int16 if width < 16 else np.int32
        high: np.ndarray = np.full(height + 2 + actions * (height + 2), 2**width - 1, dtype)
        parts = self.split(high)
        parts.piece[...] = parts.next_piece[...] = pieces
        parts.rewards[...], parts.legal[...] = max_reward, 1
        super().__init__(np.zeros_like(high), high, dtype=dtype)

    def split(self, observation: Any) -> Afterstates:
        """Name the parts of one observation or a batch, as a NumPy array or a tensor."""
        height = self.height
        table = observation[..., height + 2 :]
        table = table.reshape(*observation.shape[:-1], self.actions, height + 2)
        return Afterstates(
            board=observation[..., :height],
            piece=observation[..., height],
            next_piece=observation[..., height + 1],
            boards=table[..., :height],
            rewards=table[..., height],
            legal=table[..., height + 1],
        )
