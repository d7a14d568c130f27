"""`rlcade/Tetris-v0`: Tetris by placement."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from custom_envs.afterstates import AfterstateSpace
from custom_envs.batch import GameBatch, SingleGameEnv, VectorGameEnv
from custom_envs.options import check_choice, check_flag, check_integer
from custom_envs.tetris import observations, rules
from custom_envs.tetris.pieces import NAMES, PIECES, ROTATIONS, as_text

OBSERVERS = {
    "afterstates": observations.afterstates,
    "board": observations.planes,
    "pixels": observations.pixels,
}
SMALLEST_IMAGE = 36  # what SB3's NatureCNN needs


class TetrisBatch(GameBatch):
    """Games of Tetris by placement. `TetrisEnv` describes the options."""

    observation_space: spaces.Box
    saved = ("games", "boards", "masks")
    ranges = {"piece": (0, PIECES - 1), "next_piece": (0, PIECES - 1), "dealt": (0, 2**PIECES - 1)}

    def __init__(
        self,
        size: int,
        *,
        height: int = 20,
        width: int = 10,
        obs_type: str = "afterstates",
        preview: bool = False,
        bag: bool = False,
    ) -> None:
        check_integer("height", height, 4, 200)
        check_integer("width", width, 4, 30)
        check_choice("obs_type", obs_type, OBSERVERS)
        check_flag("preview", preview)
        check_flag("bag", bag)

        self.preview = bool(preview)
        self.action_space = spaces.Discrete(ROTATIONS * width)
        self.observation_space = _observation_space(obs_type, height, width, self.preview)
        self.boards = np.zeros((size, height, width), np.uint8)
        self.masks = np.zeros((size, ROTATIONS * width), bool)
        self.games = np.zeros(size, rules.GAME)
        self.games["uses_bag"] = bag
        self._observer = OBSERVERS[obs_type]

    def check_state(self) -> None:
        super().check_state()
        if self.boards.all(axis=2).any():
            raise ValueError("a full row has not been cleared")

    def reset(self, which: np.ndarray) -> None:
        rules.reset(self.boards, self.games, self.masks, which)

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rewards, terminated = np.empty(len(actions)), np.empty(len(actions), bool)
        rules.step(self.boards, self.games, self.masks, actions, rewards, terminated)
        return rewards, terminated

    def observe(self, which: np.ndarray) -> np.ndarray:
        space = self.observation_space
        out = np.zeros((len(which), *space.shape), space.dtype)
        self._observer(self.boards, self.games, self.preview, which, out)
        return out

    def info(self) -> dict[str, np.ndarray]:
        return {"action_mask": self.masks, "lines": self.games["lines"]}

    def draw(self, index: int) -> np.ndarray:
        from custom_envs.tetris import drawing

        over = not self.masks[index].any()
        return drawing.still(self.boards[index], self.games[index], self.preview, over)

    def draw_move(self, index: int, action: int) -> Iterator[np.ndarray]:
        from custom_envs.tetris import drawing

        return drawing.move(self.boards[index], self.games[index], self.preview, action)

    def text(self, index: int) -> str:
        game = self.games[index]
        heading = f"piece {NAMES[game['piece']]}  lines {game['lines']}"
        if self.preview:
            heading += f"  next {NAMES[game['next_piece']]}"
        return as_text(heading, self.boards[index])


def _observation_space(obs_type: str, height: int, width: int, preview: bool) -> spaces.Box:
    if obs_type == "afterstates":
        return AfterstateSpace(height, width, ROTATIONS * width, PIECES, 4, preview)
    if obs_type == "board":
        return spaces.Box(0, 255, (2 + preview, height, width), np.uint8)
    rows = height + observations.HEADER_ROWS * (1 + preview)
    scale = max(4, math.ceil(SMALLEST_IMAGE / min(rows, width)))
    return spaces.Box(0, 255, (1, rows * scale, width * scale), np.uint8)


class TetrisEnv(SingleGameEnv):
    """Tetris under the rules of the research literature: one action places one piece.

    ## Actions
    `rotation * width + column`: clockwise quarter turns, and the column of the piece's left edge.
    The piece drops straight down. `action_masks()` and `info["action_mask"]` mark the distinct
    placements that fit under the top. A duplicate rotation or a column past the wall plays the
    nearest real placement.

    ## Observations
    - `"afterstates"`: the board, the piece, and the board that each action leaves
      (see `AfterstateSpace`).
    - `"board"`: a uint8 image with one pixel a cell, and planes for the board and the piece.
    - `"pixels"`: a grey uint8 image, channel first, that SB3's `CnnPolicy` accepts.

    ## Rewards
    The lines cleared. `info["lines"]` is the game's total.

    ## Start
    An empty board.

    ## End
    The piece has no legal placement, or is placed so that it sticks out of the top before lines
    clear. There is no time limit.

    ## Arguments
    - `height` (20), `width` (10): the board.
    - `obs_type` (`"afterstates"`).
    - `preview` (False): show the next piece.
    - `bag` (False): deal shuffled sets of all seven pieces, not independent draws.
    """

    batch: TetrisBatch
    passes_options_to = (TetrisBatch,)

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        super().__init__(TetrisBatch(1, **options), render_mode)

    @property
    def board(self) -> np.ndarray:
        """The cells, with row 0 on top: 0 where empty, else 1 + the piece that filled it."""
        return self.batch.boards[0]

    def action_masks(self) -> np.ndarray:
        return self.batch.masks[0].copy()

    def get_action_meanings(self) -> list[str]:
        turns_and_columns = np.ndindex(ROTATIONS, self.board.shape[1])
        return [f"{90 * turns}°, column {column}" for turns, column in turns_and_columns]


class TetrisVectorEnv(VectorGameEnv):
    """`num_envs` games of `TetrisEnv`, advanced by one compiled call."""

    batch: TetrisBatch

    batch_class = TetrisBatch

    def action_masks(self) -> np.ndarray:
        return self.batch.masks.copy()
