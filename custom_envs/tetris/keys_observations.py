"""What an agent sees of key-press Tetris. Each kernel fills `out[i]` from the game `which[i]`."""

import numpy as np
from numba import njit

from custom_envs.tetris.keys_rules import HEIGHT, WIDTH, ghost_row, stamp
from custom_envs.tetris.observations import (
    BLOCK_SHADE,
    HEADER_ROWS,
    PIECE_SHADE,
    magnify,
    shade_blocks,
)

PLANES, SCALE, GHOST_SHADE = 4, 4, 64


@njit(cache=True)
def planes(boards: np.ndarray, games: np.ndarray, which: np.ndarray, out: np.ndarray) -> None:
    """One pixel a cell, with planes for the blocks, the piece, its ghost and the preview."""
    blocks, images = boards.reshape(len(boards), -1), out.reshape(len(out), -1)
    for slot, index in enumerate(which):
        board, game = boards[index], games[index]
        for cell in range(HEIGHT * WIDTH):  # a loop of known length, which is vectorised
            images[slot, cell] = 255 if blocks[index, cell] else 0
        stamp(out[slot, 1], game.piece, game.rotation, game.row, game.column, 255)
        stamp(out[slot, 2], game.piece, game.rotation, ghost_row(board, game), game.column, 255)
        stamp(out[slot, 3], game.next_piece, 0, 0, 0, 255)


@njit(cache=True)
def pixels(boards: np.ndarray, games: np.ndarray, which: np.ndarray, out: np.ndarray) -> None:
    """A grey picture of the same, with the preview above the board."""
    cells = np.empty((HEADER_ROWS + HEIGHT, WIDTH), np.uint8)
    well = cells[HEADER_ROWS:]
    for slot, index in enumerate(which):
        board, game = boards[index], games[index]
        cells[:HEADER_ROWS] = 0
        stamp(cells, game.next_piece, 0, 0, 0, PIECE_SHADE)
        shade_blocks(board, well, BLOCK_SHADE)
        stamp(well, game.piece, game.rotation, ghost_row(board, game), game.column, GHOST_SHADE)
        stamp(well, game.piece, game.rotation, game.row, game.column, PIECE_SHADE)
        magnify(cells, out[slot, 0])
