import numpy as np
import pytest
from scipy import stats

from toolkit import significance

SCORES = [12.0, 15.0, 9.0, 400.0, 14.0, 11.0, -80.0, 13.0]


def test_the_iqm_drops_the_best_and_the_worst_quarter():
    assert significance.interquartile_mean(SCORES).value == (11 + 12 + 13 + 14) / 4
    assert significance.mean(SCORES).value == sum(SCORES) / 8


@pytest.mark.parametrize(
    ("ours", "statistic"),
    [
        (significance.mean, np.mean),
        (significance.interquartile_mean, lambda x, axis: stats.trim_mean(x, 0.25, axis)),
    ],
)
def test_the_intervals_are_scipys(ours, statistic):
    sample = np.random.default_rng(1).lognormal(3, 1, 20)
    theirs = stats.bootstrap(
        [sample], statistic, method="percentile", n_resamples=50_000, random_state=2
    )
    assert ours(sample).interval == pytest.approx(tuple(theirs.confidence_interval), rel=0.03)


def test_two_seeds_get_no_interval_and_equal_ones_a_point():
    assert significance.mean([1, 2]).interval is None
    assert significance.mean([3, 3, 3]).interval == (3, 3)


@pytest.mark.parametrize(("first", "second"), [(2, 2), (3, 3), (4, 4), (3, 5), (5, 5)])
def test_a_clean_sweep_has_the_smallest_p(first, second):
    p = significance.p_value(10 + np.arange(first) / 9, np.arange(second) / 9)
    assert p == pytest.approx(significance.smallest_p_value(first, second))


def test_p_is_near_students_for_normal_scores():
    first, second = np.random.default_rng(0).normal([[0], [0.7]], 1, (2, 25))
    assert significance.p_value(first, second) == pytest.approx(
        stats.ttest_ind(first, second).pvalue, abs=0.005
    )
