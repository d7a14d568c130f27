"""A shaped reward for key-press Tetris: how well each key serves a placement controller's plan.

The controller rates every placement of the piece, and a key costs `KEY_COST` of that rating. So a
position is worth its best placement less the keys to get there, and a key's regret is the worth
that it throws away. The reward is 1 for a key with no regret, and 1 less for each key's worth.
Locking a piece earns a bonus too. Without it an unsure agent puts off the drop, and dithers.
"""

import numpy as np
from numba import njit

from custom_envs.tetris.bitboard import find_legal, find_surface, nearest_placement, pack
from custom_envs.tetris.features import WEIGHTS, placement_features
from custom_envs.tetris.keys_rules import HEIGHT, WIDTH, inside
from custom_envs.tetris.pieces import BOX_CELLS, ROTATIONS

KEY_COST, WORST_REWARD, PIECE_BONUS = 1.0, -5.0, 2.0
OVERHANG = 2  # the columns by which a piece's box can stick out to the left
UNREACHABLE = -1e6
DELLACHERIE = np.array(WEIGHTS["dellacherie"], float)


def blank_ratings(size: int) -> np.ndarray:
    return np.zeros((size, ROTATIONS, OVERHANG + WIDTH))


@njit(cache=True)
def rate(board: np.ndarray, piece: int, ratings: np.ndarray) -> None:
    """Write the controller's rating for each rotation and column of the piece's box."""
    rows, surface = np.empty((1, HEIGHT), np.int64), np.empty(WIDTH, np.int32)
    legal = np.empty((1, ROTATIONS * WIDTH), np.bool_)
    pack(board, rows[0])
    find_surface(rows[0], surface)
    find_legal(surface, piece, legal[0])
    features = placement_features(rows, np.array([piece]), legal, WIDTH)[0]
    ratings[:] = UNREACHABLE
    for rotation in range(ROTATIONS):
        margin = BOX_CELLS[piece, rotation, :, 1].min()
        for column in range(-OVERHANG, WIDTH):
            if inside(piece, rotation, 0, column):
                turns, left = nearest_placement(piece, rotation * WIDTH + column + margin, WIDTH)
                if legal[0, turns * WIDTH + left]:
                    rating = (features[turns * WIDTH + left] * DELLACHERIE).sum()
                    ratings[rotation, OVERHANG + column] = rating


@njit(cache=True)
def worth(game: np.record, ratings: np.ndarray) -> float:
    best = -np.inf
    for rotation in range(ROTATIONS):
        for column in range(-OVERHANG, WIDTH):
            keys = (rotation - game.rotation) % ROTATIONS + abs(column - game.column)
            best = max(best, ratings[rotation, OVERHANG + column] - KEY_COST * keys)
    return best


@njit(cache=True)
def rate_games(
    boards: np.ndarray, games: np.ndarray, ratings: np.ndarray, which: np.ndarray
) -> None:
    for index in which:
        rate(boards[index], games[index].piece, ratings[index])


@njit(cache=True)
def judge(
    boards: np.ndarray,
    before: np.ndarray,
    games: np.ndarray,
    ratings: np.ndarray,
    rewards: np.ndarray,
) -> None:
    """Write the reward for the step from `before` to `games`, and rate each new piece."""
    for index in range(len(games)):
        game, table = games[index], ratings[index]
        regret = worth(before[index], table)
        locked = game.pieces > before[index].pieces
        if not locked:
            regret -= worth(game, table) - KEY_COST
        else:
            regret -= table[game.last_rotation, OVERHANG + game.last_column]
            rate(boards[index], game.piece, table)
        reward = max(1 - regret / KEY_COST, WORST_REWARD) + PIECE_BONUS * locked
        rewards[index] = WORST_REWARD if game.over else reward
