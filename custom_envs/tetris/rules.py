"""The research rules of Tetris, as compiled steps over a batch of games.

A batch is three arrays: `boards` (a cell is 0, or 1 + the piece that filled it), `games` (records
of type `GAME`) and `masks` (the legal actions).
"""

import numpy as np
from numba import njit

from custom_envs.randomness import random_below
from custom_envs.tetris.bitboard import (
    clear,
    find_legal,
    find_surface,
    inlined,
    landing_row,
    lock,
    nearest_placement,
    pack,
)
from custom_envs.tetris.pieces import HEIGHT, PIECES, ROW_BITS, WIDTH

GAME = np.dtype(
    [
        ("generator", np.uint64),
        ("piece", np.int64),
        ("next_piece", np.int64),
        ("uses_bag", np.bool_),
        ("dealt", np.int64),  # bit p is set once piece p has left the current bag
        ("lines", np.int64),
        ("score", np.int64),
        ("pieces", np.int64),
    ],
    align=True,
)

# For the screen only: the reward is the lines.
POINTS_FOR_LINES = np.array([0, 100, 400, 900, 1600])


@njit(cache=True)
def deal(game: np.record) -> None:
    """Bring the next piece into play, and draw the one after it."""
    piece = random_below(game, PIECES)
    if game.uses_bag:
        if game.dealt == (1 << PIECES) - 1:
            game.dealt = 0
        while game.dealt >> piece & 1:
            piece = random_below(game, PIECES)
        game.dealt |= 1 << piece
    game.piece, game.next_piece = game.next_piece, piece


@njit(cache=True)
def paint(board: np.ndarray, piece: int, rotation: int, row: int, column: int, value: int) -> None:
    """Set the piece's four cells to `value`."""
    for down in range(HEIGHT[piece, rotation]):
        for across in range(WIDTH[piece, rotation]):
            if ROW_BITS[piece, rotation, down] >> across & 1:
                board[row + down, column + across] = value


@inlined
def landing(
    board: np.ndarray, rows: np.ndarray, surface: np.ndarray, piece: int, action: int
) -> tuple[int, int, int]:
    """The rotation, top row and left column of a move. Fills in `rows` and `surface` as well."""
    pack(board, rows)
    find_surface(rows, surface)
    rotation, column = nearest_placement(piece, action, len(surface))
    return rotation, landing_row(surface, piece, rotation, column), column


@njit(cache=True)
def reset(boards: np.ndarray, games: np.ndarray, masks: np.ndarray, which: np.ndarray) -> None:
    """Start a new game at each index in `which`."""
    _, height, width = boards.shape
    surface = np.full(width, height, np.int32)
    for index in which:
        game = games[index]
        boards[index] = 0
        game.dealt = game.lines = game.score = game.pieces = 0
        deal(game)
        deal(game)
        find_legal(surface, game.piece, masks[index])


@njit(cache=True)
def step(
    boards: np.ndarray,
    games: np.ndarray,
    masks: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
    terminated: np.ndarray,
) -> None:
    """Place one piece in every game, and write the lines cleared and whether the game ended."""
    _, height, width = boards.shape
    rows, surface = np.empty(height, np.int32), np.empty(width, np.int32)
    for index in range(len(games)):
        board, game = boards[index], games[index]
        rotation, row, column = landing(board, rows, surface, game.piece, actions[index])
        if row < 0:
            masks[index] = False
            rewards[index], terminated[index] = 0, True
            continue

        paint(board, game.piece, rotation, row, column, 1 + game.piece)
        full = lock(rows, width, game.piece, rotation, row, column)
        lines = clear(rows, row, full)
        clear(board, row, full)
        game.lines += lines
        game.score += POINTS_FOR_LINES[lines]
        game.pieces += 1

        deal(game)
        find_surface(rows, surface)
        rewards[index] = lines
        terminated[index] = not find_legal(surface, game.piece, masks[index])
