"""Turning a user's seed into the seeds of games."""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    """Each has its own games, so a score is never taken on those that trained or chose an agent."""

    TRAINING = 0
    SELECTION = 1
    EVALUATION = 2


def game_seeds(seed: int, purpose: Purpose, count: int) -> list[int]:
    """Hashed, because with `seed + i` the seeds 0 and 1 would share all games but one.

    Asking for more leaves the first ones as they were.
    """
    return (np.random.SeedSequence([seed, purpose]).generate_state(count) >> 1).tolist()
