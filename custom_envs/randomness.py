"""A random generator small enough to be a field of a game's state (SplitMix64).

Each game in a batch owns one, so its course depends on its seed alone, not on its neighbours.
"""

import numpy as np
from numba import njit


@njit(cache=True)
def random_share(game: np.record) -> float:
    """Draw uniformly from [0, 1), and advance the game's `generator` field."""
    game.generator += np.uint64(0x9E3779B97F4A7C15)
    bits = game.generator
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return float(bits >> np.uint64(32)) / 2**32


@njit(cache=True)
def random_below(game: np.record, bound: int) -> int:
    return int(random_share(game) * bound)


@njit(cache=True)
def random_between(game: np.record, low: float, high: float) -> float:
    return low + random_share(game) * (high - low)
