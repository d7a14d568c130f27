"""What several seeds' scores say. Each sample is one training run's mean score."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

RESAMPLES = 9999
LEVEL = 0.05
FEWEST_FOR_INTERVAL = 3


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None  # 95%, by the percentile bootstrap


def mean(scores: Sequence[float]) -> Estimate:
    return _estimate(scores, np.mean)


def interquartile_mean(scores: Sequence[float]) -> Estimate:
    """The mean without the best and the worst quarter, which one lucky seed cannot move."""
    return _estimate(scores, lambda sample, axis: stats.trim_mean(sample, 0.25, axis))


def p_value(first: Sequence[float], second: Sequence[float]) -> float:
    """How often shuffling the seeds between two agents gives so large a gap between the means.

    It assumes nothing of the scores' distribution, which in RL is seldom normal.
    """

    def gap(first: np.ndarray, second: np.ndarray, axis: int) -> Any:
        return abs(first.mean(axis) - second.mean(axis))

    samples = np.array(first), np.array(second)
    test = stats.permutation_test(
        samples, gap, n_resamples=RESAMPLES, alternative="greater", random_state=0
    )
    return float(test.pvalue)


def smallest_p_value(first: int, second: int) -> float:
    """Of so many seeds, when every one of an agent's beats every one of the other's."""
    return (
        1 if min(first, second) < 2 else (1 + (first == second)) / math.comb(first + second, first)
    )


def _estimate(scores: Sequence[float], statistic: Callable[..., Any]) -> Estimate:
    sample = np.array(scores, float)
    value = float(statistic(sample, axis=0))
    if len(sample) < FEWEST_FOR_INTERVAL:
        return Estimate(value, None)
    draws = np.random.default_rng(0).choice(sample, (RESAMPLES, len(sample)))
    low, high = np.quantile(statistic(draws, axis=1), [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    return Estimate(value, (low, high))
