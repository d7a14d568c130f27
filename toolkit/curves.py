"""A run's logs as curves against steps, episodes or time, and several seeds' as one."""

import warnings
from typing import NamedTuple

import numpy as np

from toolkit.runs import TABLES, Run

BINS = 60


class Curve(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    low: np.ndarray  # NaN where there is no spread to show
    high: np.ndarray
    capped: np.ndarray  # where some games were cut short
    partial: np.ndarray  # where some seeds have no figure yet

    @classmethod
    def of(
        cls,
        x: np.ndarray,
        y: np.ndarray,
        error: np.ndarray | float = np.nan,
        capped: np.ndarray | bool = False,
    ) -> "Curve":
        known = np.isfinite(x) & np.isfinite(y)
        columns = np.broadcast_arrays(x, y, y - error, y + error, capped, False)
        return cls(*(column[known] for column in columns))


class Logs:
    """A run's tables, read once. The run may still be training."""

    def __init__(self, run: Run) -> None:
        self._tables = {name: run.table(name) for name in TABLES}

    def curve(self, metric: str, x: str) -> Curve:
        if metric in ("evaluation", "probe"):
            table, prefix = self._tables["evaluations"], "probe_" * (metric == "probe")
            y, error, cut = (table[prefix + name] for name in ("mean", "stderr", "truncated"))
            return Curve.of(self._axis(table, x), y, error, cut > 0)
        games = self._tables["episodes"]
        if metric == "episodes":
            some = np.unique(np.linspace(0, len(games["step"]), 400, endpoint=False).astype(int))
            some = np.append(some, -1) if len(games["step"]) else some[:0]
            return Curve.of(games["step"][some], games["episode"][some])
        if metric == "reward":  # the mean of the games that ended in each stretch of the run
            counts, edges = np.histogram(ends := self._axis(games, x), BINS)
            totals, _ = np.histogram(ends, edges, weights=games["return"])
            places, _ = np.histogram(ends, edges, weights=ends)
            return Curve.of(*np.array([places, totals])[:, counts > 0] / counts[counts > 0])
        table = self._tables["progress"]
        return Curve.of(self._axis(table, x), table[metric.replace("-", "_")])

    def _axis(self, table: dict[str, np.ndarray], x: str) -> np.ndarray:
        if x != "episodes":
            return table["step"] if x == "steps" else table["seconds"]
        games = self._tables["episodes"]
        ended = np.searchsorted(games["step"], table["step"], side="right")
        return table["episode"] if table is games else np.append(0, games["episode"])[ended]


def over_seeds(curves: list[Curve]) -> Curve:
    """The mean, from the lowest seed to the highest, at the points of the longest curve."""
    grid = max((curve.x for curve in curves), key=lambda x: x.max(initial=-1))
    slack = 0.02 * np.ptp(grid) if len(grid) else 0  # seeds on a clock do not end on the same step
    values, capped = np.full((2, len(curves), len(grid)), np.nan)
    for row, curve in enumerate(curves):
        if len(curve.x):
            covered = (curve.x[0] - slack <= grid) & (grid <= curve.x[-1] + slack)
            values[row, covered] = np.interp(grid[covered], curve.x, curve.y)
            capped[row, covered] = np.interp(grid[covered], curve.x, curve.capped)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        mean, low, high = np.nanmean(values, 0), np.nanmin(values, 0), np.nanmax(values, 0)
    return Curve(grid, mean, low, high, (capped >= 0.5).any(axis=0), np.isnan(values).any(axis=0))
