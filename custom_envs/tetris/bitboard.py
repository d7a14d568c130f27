"""Dropping a piece on a board whose rows are integers: row 0 is on top, and bit c is column c."""

import numpy as np
from numba import njit

from custom_envs.tetris.pieces import DEPTH, DISTINCT_ROTATIONS, HEIGHT, ROW_BITS, WIDTH

# Inlining spares these small functions Numba's reference counting of their array arguments.
inlined = njit(cache=True, inline="always")


@inlined
def pack(board: np.ndarray, rows: np.ndarray) -> None:
    """Write a board of cells into `rows`."""
    for row in range(board.shape[0]):
        bits = 0
        for column in range(board.shape[1]):
            bits |= (board[row, column] != 0) << column
        rows[row] = bits


@inlined
def find_surface(rows: np.ndarray, surface: np.ndarray) -> None:
    """Write into `surface` how many empty cells each column has above its highest block."""
    surface[:] = 0
    covered = 0
    for bits in rows:
        covered |= bits
        for column in range(len(surface)):
            surface[column] += ~covered >> column & 1


@inlined
def nearest_placement(piece: int, action: int, width: int) -> tuple[int, int]:
    """The rotation and left column that an action plays."""
    rotation = action // width % DISTINCT_ROTATIONS[piece]
    return rotation, min(action % width, width - WIDTH[piece, rotation])


@inlined
def landing_row(surface: np.ndarray, piece: int, rotation: int, column: int) -> int:
    """The row where the piece's top comes to rest. It is negative if the piece sticks out."""
    row = surface[column] - DEPTH[piece, rotation, 0]
    for offset in range(1, WIDTH[piece, rotation]):
        row = min(row, surface[column + offset] - DEPTH[piece, rotation, offset])
    return row


@inlined
def find_legal(surface: np.ndarray, piece: int, legal: np.ndarray) -> bool:
    """Mark in `legal` each action that is a distinct placement and fits. Return whether any is."""
    width = len(surface)
    legal[:] = False
    found = False
    for rotation in range(DISTINCT_ROTATIONS[piece]):
        for column in range(width - WIDTH[piece, rotation] + 1):
            fits = landing_row(surface, piece, rotation, column) >= 0
            legal[rotation * width + column] = fits
            found |= fits
    return found


@inlined
def lock(rows: np.ndarray, width: int, piece: int, rotation: int, row: int, column: int) -> int:
    """Add the piece to `rows`. Return the rows that it fills, as bits counted from its top row."""
    full = 0
    for offset in range(HEIGHT[piece, rotation]):
        rows[row + offset] |= ROW_BITS[piece, rotation, offset] << column
        full |= (rows[row + offset] == (1 << width) - 1) << offset
    return full


@inlined
def clear(rows: np.ndarray, row: int, full: int) -> int:
    """Remove the rows that `lock` reported, and return their number. Rows may be bits or cells."""
    lines = 0
    while full:
        if full & 1:
            for below in range(row, 0, -1):
                rows[below] = rows[below - 1]
            rows[0] = 0
            lines += 1
        full >>= 1
        row += 1
    return lines
