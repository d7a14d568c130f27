"""How much of a run's steps or minutes is spent."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Budget:
    """A budget in steps or in minutes, with a clock that runs only while the agent trains."""

    def __init__(self, steps: int | None, minutes: float | None) -> None:
        self.steps, self.minutes = steps, minutes
        # The share that an earlier, smaller budget had reached. Exploration does not go back on it.
        self.explored = 0.0
        self._banked = 0.0
        self._running_since: float | None = None

    @property
    def seconds(self) -> float:
        running = self._running_since is not None
        return self._banked + (time.perf_counter() - (self._running_since or 0) if running else 0)

    def spent(self, steps: int) -> float:
        """The share used, from 0 to 1."""
        share = self.seconds / (60 * self.minutes) if self.minutes else steps / (self.steps or 1)
        return min(share, 1.0)

    def start(self) -> None:
        self._banked, self._running_since = self.seconds, time.perf_counter()

    def stop(self) -> None:
        self._banked, self._running_since = self.seconds, None

    @contextmanager
    def paused(self) -> Iterator[None]:
        running = self._running_since is not None
        self.stop()
        yield
        if running:
            self.start()

    def take_state(self) -> dict[str, Any]:
        return {
            "size": [self.steps, self.minutes],
            "seconds": self.seconds,
            "explored": self.explored,
        }

    def carry_over(self, state: dict[str, Any], steps: int) -> bool:
        """Go on from a saved budget, `steps` into it. Return whether the size has changed."""
        earlier = Budget(*state["size"])
        self._banked = earlier._banked = float(state["seconds"])
        changed = state["size"] != [self.steps, self.minutes]
        self.explored = max(float(state["explored"]), earlier.spent(steps) if changed else 0)
        return changed
