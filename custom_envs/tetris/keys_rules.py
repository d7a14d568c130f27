"""Tetris by key press under MaTris's rules, as compiled steps over a batch of games.

A piece turns inside a square box. `row` and `column` are the box's top left.
"""

import numpy as np
from numba import njit

from custom_envs.randomness import random_below
from custom_envs.tetris.bitboard import clear, inlined
from custom_envs.tetris.pieces import BOX_CELLS, NAMES, PIECES, ROTATIONS

HEIGHT, WIDTH, HIDDEN_ROWS = 22, 10, 2
FRAMES_PER_SECOND = 30
SOFT_DROP_FACTOR = 10
KICKS = (0, 1, -1, 2, -2)
O_PIECE = NAMES.index("O")

NOTHING, LEFT, RIGHT, ROTATE, SOFT_DROP, HARD_DROP = range(6)

GAME = np.dtype(
    [
        ("generator", np.uint64),
        ("piece", np.int64),
        ("next_piece", np.int64),
        ("rotation", np.int64),
        ("row", np.int64),
        ("column", np.int64),
        ("fall", np.float64),  # the share of a row that gravity has built up
        ("gravity", np.float64),  # rows a frame
        ("last_rotation", np.int64),  # where the piece before this one locked
        ("last_column", np.int64),
        ("pieces", np.int64),
        ("lines", np.int64),
        ("level", np.int64),
        ("combo", np.int64),
        ("points", np.int64),
        ("over", np.bool_),
    ],
    align=True,
)


@inlined
def inside(piece: int, rotation: int, row: int, column: int) -> bool:
    for cell in range(4):
        down, across = BOX_CELLS[piece, rotation, cell, 0], BOX_CELLS[piece, rotation, cell, 1]
        if row + down >= HEIGHT or not 0 <= column + across < WIDTH:
            return False
    return True


@inlined
def fits(board: np.ndarray, piece: int, rotation: int, row: int, column: int) -> bool:
    if not inside(piece, rotation, row, column):
        return False
    blocks = 0
    for cell in range(4):
        down, across = BOX_CELLS[piece, rotation, cell, 0], BOX_CELLS[piece, rotation, cell, 1]
        blocks |= board[row + down, column + across]
    return blocks == 0


@njit(cache=True)
def ghost_row(board: np.ndarray, game: np.record) -> int:
    """The row where the piece would land."""
    distance = HEIGHT
    for cell in range(4):
        row = game.row + BOX_CELLS[game.piece, game.rotation, cell, 0]
        column = game.column + BOX_CELLS[game.piece, game.rotation, cell, 1]
        distance = min(distance, HEIGHT - 1 - row)
        for free in range(distance):
            if board[np.uint64(row + free + 1), np.uint64(column)]:  # unsigned indices are faster
                distance = free
                break
    return game.row + distance


@inlined
def stamp(cells: np.ndarray, piece: int, rotation: int, row: int, column: int, value: int) -> None:
    """Set the piece's four cells to `value`."""
    for cell in range(4):
        down, across = BOX_CELLS[piece, rotation, cell, 0], BOX_CELLS[piece, rotation, cell, 1]
        cells[row + down, column + across] = value


@njit(cache=True)
def spawn(board: np.ndarray, game: np.record) -> None:
    game.piece, game.next_piece = game.next_piece, random_below(game, PIECES)
    game.rotation, game.row, game.column = 0, 0, 4 if game.piece == O_PIECE else 3
    game.fall = 0
    game.level = 1 + game.lines // 10
    game.gravity = 1 / (FRAMES_PER_SECOND * 0.4 ** (1 + game.level / 10))
    game.over = not fits(board, game.piece, game.rotation, game.row, game.column)


@njit(cache=True)
def lock(board: np.ndarray, game: np.record) -> None:
    stamp(board, game.piece, game.rotation, game.row, game.column, 1 + game.piece)
    lines = 0
    for row in range(game.row, min(game.row + 4, HEIGHT)):
        lines += clear(board, row, int(board[row].all()))
    game.points += 100 * lines**2 * game.combo
    game.combo = game.combo + 1 if lines else 1
    game.lines += lines
    game.pieces += 1
    game.last_rotation, game.last_column = game.rotation, game.column
    spawn(board, game)


@inlined
def rotate(board: np.ndarray, game: np.record) -> None:
    """Walls push a turning piece aside, and blocks do not."""
    rotation = (game.rotation + 1) % ROTATIONS
    for kick in KICKS:
        if inside(game.piece, rotation, game.row, game.column + kick):
            if fits(board, game.piece, rotation, game.row, game.column + kick):
                game.rotation, game.column = rotation, game.column + kick
            break


@inlined
def press(board: np.ndarray, game: np.record, key: int) -> None:
    if key in (LEFT, RIGHT):
        column = game.column + (1 if key == RIGHT else -1)
        if fits(board, game.piece, game.rotation, game.row, column):
            game.column = column
    elif key == ROTATE:
        rotate(board, game)
    elif key == HARD_DROP:
        row = ghost_row(board, game)
        game.points += 10 * (row - game.row)
        game.row = row
        lock(board, game)


@njit(cache=True)
def reset(boards: np.ndarray, games: np.ndarray, which: np.ndarray) -> None:
    for index in which:
        game = games[index]
        boards[index] = 0
        game.pieces = game.lines = game.points = 0
        game.combo, game.next_piece = 1, random_below(game, PIECES)
        spawn(boards[index], game)


@njit(cache=True)
def step(
    boards: np.ndarray,
    games: np.ndarray,
    keys: np.ndarray,
    frames: int,
    rewards: np.ndarray,
    terminated: np.ndarray,
) -> None:
    """Press a key once, or hold soft drop, while gravity runs for some frames."""
    for index in range(len(games)):
        board, game, key = boards[index], games[index], keys[index]
        lines = game.lines
        if not game.over:
            press(board, game, key)
        for _ in range(frames):
            game.fall += game.gravity * (SOFT_DROP_FACTOR if key == SOFT_DROP else 1)
            while game.fall >= 1 and not game.over:
                game.fall -= 1
                if fits(board, game.piece, game.rotation, game.row + 1, game.column):
                    game.row += 1
                else:
                    lock(board, game)
        rewards[index], terminated[index] = game.lines - lines, game.over
