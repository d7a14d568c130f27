"""Progress on stderr: a live bar on a terminal, and plain lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

REFRESH_SECONDS = 0.25


@contextmanager
def counting(label: str, shown: bool) -> Iterator[Callable[[float], None]]:
    """A bar that vanishes when the work is done. Yields a function to call with the share done."""
    console = Console(stderr=True)
    columns = TextColumn(label), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    hidden = not (shown and console.is_terminal)
    with Progress(*columns, console=console, transient=True, disable=hidden) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.update(task, completed=share)


class TrainingDisplay:
    """Shows a run's progress, speed, score and time left. Use it as a context manager."""

    def __init__(self, shown: bool) -> None:
        self._console = Console(stderr=True, quiet=not shown, highlight=False, markup=False)
        self._bar = Progress(
            BarColumn(bar_width=None),
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            auto_refresh=False,
            redirect_stdout=False,
            disable=not (shown and (self._console.is_terminal or self._console.is_jupyter)),
        )
        self._task = self._bar.add_task("", total=1)
        self._drawn = 0.0
        self._status = ""

    def __enter__(self) -> "TrainingDisplay":
        self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    @property
    def due(self) -> bool:
        return time.monotonic() - self._drawn > REFRESH_SECONDS

    def update(self, share: float, steps: int, unit: str, seconds: float, score: str) -> None:
        left = timedelta(seconds=round(seconds * (1 - share) / share)) if share else "-:--:--"
        speed = steps / max(seconds, 1e-9)
        self._status = f"{steps:,} {unit}  {speed:,.0f}/s  {score}  {left} left"
        self._bar.update(self._task, completed=share, description=self._status, refresh=True)
        self._drawn = time.monotonic()

    def say(self, text: str) -> None:
        self._console.print(text, soft_wrap=True)

    def announce(self, share: float, text: str) -> None:
        """A line that stays. Where there is no bar, it carries the bar's figures."""
        self.say(f"{share:4.0%}  {text}" + (f"  |  {self._status}" if self._bar.disable else ""))
