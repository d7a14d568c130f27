"""Numbering the observations of a finite space."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from toolkit.errors import UsageError

MOST_STATES = 2**31 - 1
MOST_PARTS = 32


class States:
    """An observation is some whole numbers, its parts. Its state is those read as one number."""

    def __init__(self, space: spaces.Space) -> None:
        if (ranges := ranges_of(space)) is None:
            raise UsageError(f"A table needs a finite number of states, and {space} has too many.")
        self._space = space
        self.lows = [part.start for part in ranges]
        self.sizes = [len(part) for part in ranges]
        self.count = math.prod(self.sizes)

    def of(self, observation: Any) -> Any:
        """The state of one observation, or those of a batch."""
        try:
            parts = zip(_parts(self._space, observation), self.lows, strict=True)
            return np.ravel_multi_index([part - low for part, low in parts], self.sizes)
        except (TypeError, ValueError) as error:
            raise UsageError(f"The observation {observation} is not in {self._space}.") from error


def ranges_of(space: spaces.Space) -> list[range] | None:
    """The values that each part can take, or None if they are too many for a table."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        ranges = []
        for inner in space.values() if isinstance(space, spaces.Dict) else space:
            if (more := ranges_of(inner)) is None:
                return None
            ranges += more
    else:
        if isinstance(space, spaces.Discrete):
            low, high = space.start, space.start + space.n - 1
        elif isinstance(space, spaces.MultiDiscrete):
            low, high = space.start, space.start + space.nvec - 1
        elif isinstance(space, spaces.MultiBinary):
            low, high = np.zeros(space.shape), np.ones(space.shape)
        elif isinstance(space, spaces.Box) and space.dtype.kind in "iub":
            low, high = space.low, space.high
        else:
            return None
        ranges = [range(int(a), int(b) + 1) for a, b in np.broadcast(low, high)]
    few = len(ranges) <= MOST_PARTS and math.prod(r.stop - r.start for r in ranges) <= MOST_STATES
    return ranges if few else None


def _parts(space: spaces.Space, observation: Any) -> list[Any]:
    if isinstance(space, spaces.Discrete):
        return [observation]
    if isinstance(space, spaces.Tuple):
        return [part for pair in zip(space, observation, strict=True) for part in _parts(*pair)]
    if isinstance(space, spaces.Dict):
        return [part for key in space for part in _parts(space[key], observation[key])]
    numbers = np.asarray(observation, np.int64)
    batch = numbers.shape[: numbers.ndim - len(space.shape or ())]
    return list(np.moveaxis(numbers.reshape(*batch, -1), -1, 0))
