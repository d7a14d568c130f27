"""The nine hand-made features by which the published Tetris controllers score a placement."""

import numpy as np
from numba import njit

from custom_envs.tetris.bitboard import (
    clear,
    find_surface,
    inlined,
    landing_row,
    lock,
    nearest_placement,
)
from custom_envs.tetris.pieces import HEIGHT, ROW_BITS

FEATURES = (
    "landing_height",
    "eroded_cells",
    "row_transitions",
    "column_transitions",
    "holes",
    "wells",
    "hole_depth",
    "rows_with_holes",
    "diversity",
)

# BCTS is from Thiery and Scherrer (2009). DT-10 is from Gabillon, Ghavamzadeh and Scherrer (2013),
# quoted second-hand.
WEIGHTS = {
    "dellacherie": (-1, 1, -1, -1, -4, -1, 0, 0, 0),
    "bcts": (-12.63, 6.60, -9.22, -19.77, -13.08, -10.49, -1.61, -24.04, 0),
    "dt10": (-2.18, 2.42, -2.17, -3.31, 0.95, -2.22, -0.81, -9.65, 1.27),
}


@inlined
def count(bits: int) -> int:
    """The number of set bits. The compiler knows this loop, and emits one instruction for it."""
    total = 0
    while bits:
        bits &= bits - 1
        total += 1
    return total


@inlined
def transitions(rows: np.ndarray, width: int) -> tuple[int, int]:
    """Changes between filled and empty along rows, and down columns. Walls and floor are filled."""
    full = (1 << width) - 1
    across = down = above = 0
    for bits in rows:
        across += count((bits << 1 | 1) ^ (bits | 1 << width))
        down += count(bits ^ above)
        above = bits
    return across, down + count(above ^ full)


@inlined
def holes(rows: np.ndarray) -> tuple[int, int, int]:
    """Empty cells under a filled one, filled cells over such a hole, and rows with a hole."""
    cells = rows_with_holes = covered = 0
    for bits in rows:
        cells += count(covered & ~bits)
        rows_with_holes += covered & ~bits != 0
        covered |= bits
    depth = empty_below = 0
    for row in range(len(rows) - 1, -1, -1):
        depth += count(rows[row] & empty_below)
        empty_below |= ~rows[row]
    return cells, depth, rows_with_holes


@inlined
def wells(rows: np.ndarray, width: int) -> int:
    """For each empty cell between two filled ones, 1 + the run of empty cells below it."""
    total = 0
    for row, bits in enumerate(rows):
        shafts = (bits << 1 | 1) & (bits >> 1 | 1 << width - 1) & (1 << width) - 1
        for below in range(row, len(rows)):
            shafts &= ~rows[below]
            if not shafts:
                break
            total += count(shafts)
    return total


@inlined
def diversity(surface: np.ndarray) -> int:
    """How many of -2 to 2 occur as the step between neighbouring columns."""
    seen = 0
    for column in range(len(surface) - 1):
        step = surface[column] - surface[column + 1]
        if abs(step) <= 2:
            seen |= 1 << step + 2
    return count(seen)


@njit(cache=True)
def placement_features(
    boards: np.ndarray, pieces: np.ndarray, legal: np.ndarray, width: int
) -> np.ndarray:
    """`FEATURES` for every legal action of every game, as (games, actions, features).

    `boards` has one integer a row. All but the first two describe the board after lines clear.
    """
    games, height = boards.shape
    features = np.zeros((games, legal.shape[1], len(FEATURES)))
    after = np.empty(height, np.int64)
    surface, surface_after = np.empty(width, np.int32), np.empty(width, np.int32)
    for game in range(games):
        piece = pieces[game]
        find_surface(boards[game], surface)
        for action in np.flatnonzero(legal[game]):
            rotation, column = nearest_placement(piece, int(action), width)
            row = landing_row(surface, piece, rotation, column)
            for copied in range(height):
                after[copied] = boards[game, copied]
            full = lock(after, width, piece, rotation, row, column)
            own_cells = 0
            for offset in range(HEIGHT[piece, rotation]):
                own_cells += (full >> offset & 1) * count(ROW_BITS[piece, rotation, offset])
            lines = clear(after, row, full)
            find_surface(after, surface_after)

            landing_height = height - row - (HEIGHT[piece, rotation] + 1) / 2
            row_transitions, column_transitions = transitions(after, width)
            hole_cells, hole_depth, rows_with_holes = holes(after)
            counts = (
                lines * own_cells,
                row_transitions,
                column_transitions,
                hole_cells,
                wells(after, width),
                hole_depth,
                rows_with_holes,
                diversity(surface_after),
            )
            features[game, action, 0] = landing_height
            for feature, value in enumerate(counts, 1):
                features[game, action, feature] = value
    return features
