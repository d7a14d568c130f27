"""Timing a piece of work, and printing it beside its peer."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

from rich.console import Console
from rich.table import Table


class Comparison(NamedTuple):
    what: str
    ours: float
    peer: str
    theirs: float


def rate(work: Callable[[], int], seconds: float, repeats: int = 3) -> float:
    """Steps a second, as a median. `work` returns the steps that it did, and is warmed up first."""
    work()
    rates = []
    for _ in range(repeats):
        steps, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds / repeats:
            steps += work()
        rates.append(steps / elapsed)
    return statistics.median(rates)


def show(title: str, rows: list[Comparison]) -> None:
    table = Table("What", "rlcade", "Peer", "Peer's", "Ratio", title=title, box=None)
    for what, ours, peer, theirs in rows:
        table.add_row(what, f"{ours:,.0f}", peer, f"{theirs:,.0f}", f"{ours / theirs:,.2f}×")
    Console(width=130).print(table, "")
