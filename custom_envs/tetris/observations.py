"""What an agent sees of a batch of games. Each kernel fills `out[i]` from the game `which[i]`."""

import numpy as np
from numba import njit

from custom_envs.tetris.bitboard import clear, find_surface, inlined, landing_row, lock, pack
from custom_envs.tetris.pieces import DISTINCT_ROTATIONS, NO_PIECE, WIDTH
from custom_envs.tetris.rules import paint

HEADER_ROWS = 3  # in the pixel observation, a piece's two rows and a gap
BLOCK_SHADE, PIECE_SHADE = 128, 255


@inlined
def shade_blocks(board: np.ndarray, cells: np.ndarray, shade: int) -> None:
    filled, shaded = board.ravel(), cells.ravel()
    for cell in range(len(filled)):
        shaded[cell] = shade if filled[cell] else 0


@njit(cache=True)
def magnify(cells: np.ndarray, image: np.ndarray) -> None:
    """Draw each cell as a square on a black image."""
    scale = len(image) // len(cells)
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            if cells[row, column]:
                top, left = row * scale, column * scale
                image[top : top + scale, left : left + scale] = cells[row, column]


@njit(cache=True)
def afterstates(
    boards: np.ndarray, games: np.ndarray, preview: bool, which: np.ndarray, out: np.ndarray
) -> None:
    """The layout of `AfterstateSpace`."""
    _, height, width = boards.shape
    surface = np.empty(width, np.int32)
    for slot, index in enumerate(which):
        observation, piece = out[slot], games[index].piece
        rows = observation[:height]
        pack(boards[index], rows)
        find_surface(rows, surface)
        observation[height] = piece
        observation[height + 1] = games[index].next_piece if preview else NO_PIECE
        for rotation in range(DISTINCT_ROTATIONS[piece]):
            for column in range(width - WIDTH[piece, rotation] + 1):
                row = landing_row(surface, piece, rotation, column)
                if row < 0:
                    continue
                after = observation[(1 + rotation * width + column) * (height + 2) :]
                for copied in range(height):
                    after[copied] = rows[copied]
                full = lock(after, width, piece, rotation, row, column)
                after[height] = clear(after, row, full)
                after[height + 1] = 1


@njit(cache=True)
def planes(
    boards: np.ndarray, games: np.ndarray, preview: bool, which: np.ndarray, out: np.ndarray
) -> None:
    """One pixel a cell: a plane for the board, one for the piece and one for the preview."""
    for slot, index in enumerate(which):
        shade_blocks(boards[index], out[slot, 0], 255)
        paint(out[slot, 1], games[index].piece, 0, 0, 0, 255)
        if preview:
            paint(out[slot, 2], games[index].next_piece, 0, 0, 0, 255)


@njit(cache=True)
def pixels(
    boards: np.ndarray, games: np.ndarray, preview: bool, which: np.ndarray, out: np.ndarray
) -> None:
    """A grey picture of the board, with the piece above it and the preview above that."""
    _, height, width = boards.shape
    header = HEADER_ROWS * (1 + preview)
    cells = np.empty((header + height, width), np.uint8)
    for slot, index in enumerate(which):
        cells[:header] = 0
        shade_blocks(boards[index], cells[header:], BLOCK_SHADE)
        paint(cells, games[index].piece, 0, header - HEADER_ROWS, 0, PIECE_SHADE)
        if preview:
            paint(cells, games[index].next_piece, 0, 0, 0, PIECE_SHADE)
        magnify(cells, out[slot, 0])
