"""How much of a run's steps or minutes is spent."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Budget:
    """A budget in steps or in minutes, with a clock that runs only while the agent trains."""

    def __init__(self, steps: int | None, minutes: float | None) -> None:
        self.steps, self.minutes = steps, minutes
        self.start()

    def start(self) -> None:
        self._origin = time.perf_counter()
        self._stopped_at: float | None = None

    @property
    def seconds(self) -> float:
        return (self._stopped_at or time.perf_counter()) - self._origin

    def spent(self, steps: int) -> float:
        """The share used, from 0 to 1."""
        share = self.seconds / (60 * self.minutes) if self.minutes else steps / (self.steps or 1)
        return min(share, 1.0)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._stopped_at = stopped_at = time.perf_counter()
        try:
            yield
        finally:
            self._origin += time.perf_counter() - stopped_at
            self._stopped_at = None
