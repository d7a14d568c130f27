"""Tetris as people see it: coloured pieces that fall, in the placement game and the key game."""

from collections.abc import Iterator

import numpy as np

from custom_envs.canvas import to_array
from custom_envs.tetris.keys_rules import HIDDEN_ROWS, ghost_row
from custom_envs.tetris.pieces import boxed, shape
from custom_envs.tetris.rules import landing, paint
from custom_envs.tetris.scene import Scene

SKY_ROWS = 4  # above the well, where a piece waits
ROWS_PER_FRAME, FLASH_FRAMES = 3, 3


def still(board: np.ndarray, game: np.record, preview: bool, over: bool) -> np.ndarray:
    """The position, with the piece waiting above the well."""
    scene = _placement_scene(board, game, preview)
    cells = shape(game["piece"])
    scene.add_piece(game["piece"], cells, -len(cells) - 1, (board.shape[1] - cells.shape[1]) // 2)
    if over:
        scene.add_banner("GAME OVER")
    return to_array(scene.surface)


def move(board: np.ndarray, game: np.record, preview: bool, action: int) -> Iterator[np.ndarray]:
    """The piece falling to where `action` puts it, and a flash of the lines that it fills."""
    piece = int(game["piece"])
    rows, surface = (np.empty(length, np.int32) for length in board.shape)
    rotation, row, column = landing(board, rows, surface, piece, action)
    cells = shape(piece, rotation)
    scene = _placement_scene(board, game, preview)
    scene.add_piece(piece, cells, row, column, ghost=True)
    backdrop = scene.surface
    for falling_row in [*range(-len(cells), row, ROWS_PER_FRAME), row]:
        scene.surface = backdrop.copy()
        scene.add_piece(piece, cells, falling_row, column)
        yield to_array(scene.surface)

    if row >= 0:
        locked = board.copy()
        paint(locked, piece, rotation, row, column, 1)
        full_rows = np.flatnonzero(locked.all(axis=1)).tolist()
        for _ in range(FLASH_FRAMES if len(full_rows) else 0):
            for full_row in full_rows:
                scene.brighten(full_row)
            yield to_array(scene.surface)


def falling(board: np.ndarray, game: np.record) -> np.ndarray:
    """The key game: the piece where it is, and its ghost."""
    figures = {"lines": game["lines"], "score": game["points"], "level": game["level"]}
    scene = Scene(board[HIDDEN_ROWS:], HIDDEN_ROWS, figures, game["next_piece"])
    piece, column = game["piece"], game["column"]
    cells = boxed(piece, game["rotation"])
    if game["over"]:
        scene.add_banner("GAME OVER")
    else:
        scene.add_piece(piece, cells, ghost_row(board, game) - HIDDEN_ROWS, column, ghost=True)
        scene.add_piece(piece, cells, game["row"] - HIDDEN_ROWS, column)
    return to_array(scene.surface)


def _placement_scene(board: np.ndarray, game: np.record, preview: bool) -> Scene:
    figures = {name: game[name] for name in ["lines", "score", "pieces"]}
    return Scene(board, SKY_ROWS, figures, game["next_piece"] if preview else None)
