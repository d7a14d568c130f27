"""Tetris and its features written the obvious way, cell by cell, to check the compiled code."""

from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

# Every distinct rotation, clockwise, written out so that it owes nothing to the engine's tables.
SHAPES = [
    ["####", "#/#/#/#"],
    ["##/##"],
    [".#./###", "#./##/#.", "###/.#.", ".#/##/.#"],
    [".##/##.", "#./##/.#"],
    ["##./.##", ".#/##/#."],
    ["#../###", "##/#./#.", "###/..#", ".#/.#/##"],
    ["..#/###", "#./#./##", "###/#..", "##/.#/.#"],
]


def grid(text):
    return np.array([[mark == "#" for mark in row] for row in text.split("/")], np.uint8)


def unpack(rows, width):
    return np.asarray(rows)[..., None] >> np.arange(width) & 1


def drop(board, piece, action):
    """The cells where the piece comes to rest, and whether the action names them exactly."""
    height, width = board.shape
    rotation, column = divmod(action, width)
    shape = grid(SHAPES[piece][rotation % len(SHAPES[piece])])
    left = min(column, width - shape.shape[1])
    cells = [(row - len(shape), left + across) for row, across in np.argwhere(shape).tolist()]
    while all(row + 1 < 0 or (row + 1 < height and not board[row + 1, c]) for row, c in cells):
        cells = [(row + 1, c) for row, c in cells]
    return cells, rotation < len(SHAPES[piece]) and left == column


def place(board, piece, action):
    """The board afterwards and the rows cleared, or None if the piece sticks out of the top."""
    cells, _ = drop(board, piece, action)
    if min(row for row, _ in cells) < 0:
        return None
    locked = board.copy()
    for cell in cells:
        locked[cell] = 1 + piece
    full = [row for row in range(len(board)) if locked[row].all()]
    empty = np.zeros((len(full), board.shape[1]), board.dtype)
    return np.vstack([empty, np.delete(locked, full, axis=0)]), full


def mask(board, piece):
    drops = [drop(board, piece, action) for action in range(4 * board.shape[1])]
    return np.array([exact and min(cells)[0] >= 0 for cells, exact in drops])


def features(board, piece, action):
    height, width = board.shape
    cells, _ = drop(board, piece, action)
    after, full = place(board, piece, action)
    filled = after != 0

    def at(row, column):
        return row >= 0 and (row == height or column in (-1, width) or bool(filled[row, column]))

    def empty_run(row, column):
        return 0 if at(row, column) else 1 + empty_run(row + 1, column)

    everywhere = list(np.ndindex(height, width))
    holes = [(r, c) for r, c in everywhere if not at(r, c) and filled[:r, c].any()]
    tops = [next(r for r in range(height + 1) if at(r, c)) for c in range(width)]
    levels = [height - 1 - row for row, _ in cells]
    return [
        (min(levels) + max(levels)) / 2,
        len(full) * sum(row in full for row, _ in cells),
        sum(at(r, c) != at(r, c + 1) for r in range(height) for c in range(-1, width)),
        sum(at(r, c) != at(r + 1, c) for r in range(-1, height) for c in range(width)),
        len(holes),
        sum(empty_run(r, c) for r, c in everywhere if at(r, c - 1) and at(r, c + 1)),
        sum(at(r, c) and any(hc == c and hr > r for hr, hc in holes) for r, c in everywhere),
        len({row for row, _ in holes}),
        len({a - b for a, b in pairwise(tops) if abs(a - b) <= 2}),
    ]


@st.composite
def boards(draw, height, width):
    """Ragged boards with no full row. Most have a shaft, so that placements clear lines."""
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    stack, density = draw(st.integers(0, height)), draw(st.sampled_from([0.4, 0.9, 1.0]))
    board = generator.integers(1, 8, (height, width), np.uint8)
    board *= generator.random((height, width)) < density
    board[: height - stack] = 0
    if draw(st.integers(0, 3)):
        shaft = generator.integers(width)
        board[:, shaft : shaft + generator.integers(1, 4)] = 0
    for row in np.flatnonzero(board.all(axis=1)):
        board[row, generator.integers(width)] = 0
    return board
