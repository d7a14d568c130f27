"""`rlcade/TetrisKeys-v0`: Tetris by key press."""

from collections.abc import Set
from typing import Any

import numpy as np
from gymnasium import spaces

from custom_envs.batch import SingleGameEnv, VectorGameEnv
from custom_envs.options import check_choice
from custom_envs.realtime import RealTimeBatch
from custom_envs.tetris import keys_observations as observations
from custom_envs.tetris import keys_rules as rules
from custom_envs.tetris import teacher
from custom_envs.tetris.observations import HEADER_ROWS
from custom_envs.tetris.pieces import PIECES, ROTATIONS, as_text

KEYS = {"left": rules.LEFT, "right": rules.RIGHT, "up": rules.ROTATE, "space": rules.HARD_DROP}


class TetrisKeysBatch(RealTimeBatch):
    """Games of Tetris by key press. `TetrisKeysEnv` describes the options."""

    saved = (*RealTimeBatch.saved, "boards", "_ratings")
    ranges = {
        **dict.fromkeys(["piece", "next_piece"], (0, PIECES - 1)),
        **dict.fromkeys(["rotation", "last_rotation"], (0, ROTATIONS - 1)),
        **dict.fromkeys(["column", "last_column"], (-teacher.OVERHANG, rules.WIDTH - 1)),
        "row": (0, rules.HEIGHT - 1),
    }

    def __init__(
        self,
        size: int,
        *,
        obs_type: str = "board",
        frame_skip: int = 3,
        frame_stack: int = 1,
        reward: str = "lines",
    ) -> None:
        check_choice("obs_type", obs_type, ["board", "pixels"])
        check_choice("reward", reward, ["lines", "teacher"])
        if obs_type == "board":
            self._observer = observations.planes
            shape = observations.PLANES, rules.HEIGHT, rules.WIDTH
        else:
            self._observer, scale = observations.pixels, observations.SCALE
            shape = 1, (HEADER_ROWS + rules.HEIGHT) * scale, rules.WIDTH * scale
        super().__init__(size, spaces.Box(0, 255, shape, np.uint8), frame_skip, frame_stack)
        self.action_space = spaces.Discrete(6)
        self.boards = np.zeros((size, rules.HEIGHT, rules.WIDTH), np.uint8)
        self.games = np.zeros(size, rules.GAME)
        self._ratings = teacher.blank_ratings(size) if reward == "teacher" else None

    def check_state(self) -> None:
        super().check_state()
        places = self.games[["piece", "rotation", "row", "column"]].tolist()
        if not all(rules.inside(*place) for place in places):
            raise ValueError("a piece is outside its board")

    def start(self, which: np.ndarray) -> None:
        rules.reset(self.boards, self.games, which)
        if self._ratings is not None:
            teacher.rate_games(self.boards, self.games, self._ratings, which)

    def advance(
        self, actions: np.ndarray, frames: int, rewards: np.ndarray, terminated: np.ndarray
    ) -> None:
        before = self.games if self._ratings is None else self.games.copy()
        rules.step(self.boards, self.games, actions, frames, rewards, terminated)
        if self._ratings is not None:
            teacher.judge(self.boards, before, self.games, self._ratings, rewards)

    def held(self, action: int) -> int:
        return action if action == rules.SOFT_DROP else rules.NOTHING

    def look(self, which: np.ndarray, out: np.ndarray) -> None:
        self._observer(self.boards, self.games, which, out)

    def info(self) -> dict[str, np.ndarray]:
        lines = self.games["lines"]
        return {"game_score": lines, "lines": lines, "points": self.games["points"]}

    def draw(self, index: int) -> np.ndarray:
        from custom_envs.tetris import drawing

        return drawing.falling(self.boards[index], self.games[index])

    def text(self, index: int) -> str:
        game, cells = self.games[index], self.boards[index].copy()
        place = (game[field] for field in ["piece", "rotation", "row", "column"])
        rules.stamp(cells, *place, 1 + game["piece"])  # type: ignore[call-arg]
        return as_text(f"lines {game['lines']}  points {game['points']}", cells)


class TetrisKeysEnv(SingleGameEnv):
    """Tetris under MaTris's rules: 10×22, with gravity, a preview and a ghost.

    ## Actions
    0 nothing, 1 left, 2 right, 3 rotate clockwise, 4 soft drop, 5 hard drop. A key is pressed once
    a step, and soft drop is held. A step is `frame_skip` frames of 1/30 s.

    ## Observations
    - `"board"`: a uint8 image with one pixel a cell, and planes for the blocks, the piece, its
      ghost and the preview.
    - `"pixels"`: a grey uint8 image, channel first, that SB3's `CnnPolicy` accepts.

    ## Rewards
    The lines cleared. `info["lines"]` and `info["game_score"]` are the game's total, which no
    option shapes, and `info["points"]` is MaTris's score.

    ## Start
    An empty board, at level 1.

    ## End
    A new piece overlaps a block. There is no time limit.

    ## Arguments
    - `obs_type` (`"board"`), `frame_skip` (3), `frame_stack` (1).
    - A training aid: `reward="teacher"` pays for keys that lead to a good placement, as rated by
      Dellacherie's controller (see `custom_envs.tetris.teacher`).
    """

    batch: TetrisKeysBatch
    controls = "Arrows or WASD move, rotate (up) and soft drop (down). Space drops."

    passes_options_to = (TetrisKeysBatch,)

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        super().__init__(TetrisKeysBatch(1, **options), render_mode)

    @property
    def board(self) -> np.ndarray:
        """The locked cells, with row 0 on top: 0 where empty, else 1 + the piece."""
        return self.batch.boards[0]

    def get_action_meanings(self) -> list[str]:
        return ["nothing", "left", "right", "rotate", "soft drop", "hard drop"]

    def keyboard_action(self, held: Set[str], pressed: str | None) -> int:
        return KEYS.get(pressed or "", rules.SOFT_DROP if "down" in held else rules.NOTHING)


class TetrisKeysVectorEnv(VectorGameEnv):
    """`num_envs` games of `TetrisKeysEnv`, advanced by one compiled call."""

    batch_class = TetrisKeysBatch
