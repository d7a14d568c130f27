"""What a worker does with an objective."""

import math
import statistics
from collections.abc import Callable
from typing import Any

from tuning.errors import TrialError
from tuning.workers.serving import Ask

Settings = dict[str, Any]
Report = Callable[[int, float], None]
"""Takes the per cent of training done, and the score at that point. It raises to prune."""
Objective = Callable[[Settings, int, Report], float]
"""Takes the settings to change, a seed and a `Report`. Higher results are better."""


class _PrunedError(Exception):
    pass


def mean_score(
    objective: Objective, settings: Settings, seeds: list[int], ask: Ask
) -> float | None:
    """The mean over the seeds, or None if the answer to a report was False."""
    scores: list[float] = []

    def report(percent: int, score: float) -> None:
        if ask((100 * len(scores) + percent, statistics.fmean([*scores, _finite(score)]))) is False:
            raise _PrunedError

    try:
        for seed in seeds:
            scores.append(_finite(objective(settings, seed, report)))
    except _PrunedError:
        return None
    return statistics.fmean(scores)


def _finite(score: float) -> float:
    if not math.isfinite(score):
        raise TrialError(f"its score was {score}")
    return score
