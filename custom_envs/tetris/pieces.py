"""The seven tetrominoes, and tables of their rotations for the compiled rules."""

import numpy as np

_DRAWINGS = {
    "I": ["####"],
    "O": ["##", "##"],
    "T": [".#.", "###"],
    "S": [".##", "##."],
    "Z": ["##.", ".##"],
    "J": ["#..", "###"],
    "L": ["..#", "###"],
}

NAMES = "".join(_DRAWINGS)
PIECES = len(NAMES)
NO_PIECE = PIECES
ROTATIONS = 4


def shape(piece: int, rotation: int = 0) -> np.ndarray:
    """The piece's cells after `rotation` clockwise quarter turns, trimmed to their bounding box."""
    cells = np.array([[mark == "#" for mark in row] for row in _DRAWINGS[NAMES[piece]]])
    return np.rot90(cells, -rotation)


def boxed(piece: int, rotation: int = 0) -> np.ndarray:
    """The piece in the square box in which it turns when it is played by key."""
    cells = shape(piece)
    height, width = cells.shape
    above = int(height == 1)  # the I lies on its box's second row
    return np.rot90(np.pad(cells, [(above, width - height - above), (0, 0)]), -rotation)


def as_text(heading: str, board: np.ndarray) -> str:
    rows = ["".join(f".{NAMES}"[cell] for cell in row) for row in board]
    return "\n".join([heading, *rows]) + "\n"


# Each table is indexed by [piece, rotation].
HEIGHT = np.zeros((PIECES, ROTATIONS), np.int64)
WIDTH = np.zeros((PIECES, ROTATIONS), np.int64)
ROW_BITS = np.zeros((PIECES, ROTATIONS, 4), np.int64)  # per row from the top; bit c is column c
DEPTH = np.zeros((PIECES, ROTATIONS, 4), np.int64)  # per column, the rows down to its lowest cell
BOX_CELLS = np.zeros((PIECES, ROTATIONS, 4, 2), np.int64)  # each cell's row and column in the box

for _piece, _rotation in np.ndindex(PIECES, ROTATIONS):
    _cells = shape(_piece, _rotation)
    _height, _width = _cells.shape
    HEIGHT[_piece, _rotation], WIDTH[_piece, _rotation] = _height, _width
    ROW_BITS[_piece, _rotation, :_height] = _cells @ (1 << np.arange(_width))
    DEPTH[_piece, _rotation, :_width] = _height - _cells[::-1].argmax(axis=0)
    BOX_CELLS[_piece, _rotation] = np.argwhere(boxed(_piece, _rotation))

DISTINCT_ROTATIONS = np.array([len({bits.tobytes() for bits in turns}) for turns in ROW_BITS])
