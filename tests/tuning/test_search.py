import math
import os
import signal
import time
from functools import partial

import optuna
import pytest

from tests import toy_objectives as toys
from tests.toy_studies import searched, study_of_x, when_stalled
from tuning.errors import SetupError, StudyError
from tuning.final import hold_final
from tuning.search import search
from tuning.spaces import Range, Space
from tuning.trials import ranked


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path / 'study.db'}"


def test_tpe_closes_in_prunes_the_weak_and_finds_what_matters(url):
    space = Space({"x": Range(0.0, 1.0), "idle": Range(0.0, 1.0)})
    with study_of_x(url, space=space) as (study, pool):
        search(study, toys.hill, pool, 70, None)
        trials, importances = study.trials, study.importances()
    assert (trials[0].baseline, trials[0].settings, trials[0].state) == (True, {}, "complete")
    assert sum(abs(trial.settings["x"] - 0.7) < 0.15 for trial in trials[10:]) > 28  # 18 by chance
    assert ranked(trials)[0].settings["x"] == pytest.approx(0.7, abs=0.03)
    assert {max(trial.curve) for trial in trials if trial.state == "pruned"} == {50}
    assert importances["x"] > 2 * importances["idle"]


def test_a_continued_study_is_the_one_that_never_stopped(url):
    whole = searched(f"{url}2", toys.hill, 13)
    assert len(searched(url, toys.hill, 4)) == 4
    continued = searched(url, toys.hill, 13)
    assert [(t.settings, t.seeds) for t in continued] == [(t.settings, t.seeds) for t in whole]
    assert len({trial.settings.get("x") for trial in whole}) == 13
    assert len(searched(url, toys.bug, 5)) == 13  # the total is reached, so nothing runs
    assert searched(f"{url}3", toys.hill, 2, seed=1)[1].settings != whole[1].settings


def test_a_trial_averages_its_seeds(url):
    trial = searched(url, toys.the_seed, 1, seeds=2)[0]
    first, second = trial.seeds
    assert first != second
    assert trial.curve == {100: first, 200: (first + second) / 2}
    assert trial.score == (first + second) / 2


def test_a_budget_in_minutes(url):
    with study_of_x(url) as (study, pool):
        began = time.monotonic()
        search(study, toys.hill, pool, None, 0.02)
        assert 1.2 < time.monotonic() - began < 10
        assert len(study.trials) > 1
        assert all(trial.ended for trial in study.trials)


def test_a_trial_queued_through_optuna_is_run(url):
    searched(url, toys.hill, 1)
    optuna.load_study(study_name="toy", storage=url).enqueue_trial({"x": 0.7})
    trial = searched(url, toys.hill, 2)[1]
    assert (trial.settings, trial.score) == ({"x": 0.7}, 0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"fixed": {"env": "b"}}, 'env is "a", but now it is "b"'),
        ({"space": Space({"x": Range(0.0, 2.0)})}, "the space of x"),
        ({"seeds": 2}, "the seeds of a trial is 1"),
    ],
)
def test_a_changed_study_is_refused(url, change, cause):
    with study_of_x(url, workers=0, fixed={"env": "a"}):
        pass
    with pytest.raises(SetupError, match=cause):
        searched(url, toys.hill, 1, **{"fixed": {"env": "a"}} | change)


def test_a_study_that_minimises_is_not_taken_over(url):
    optuna.create_study(storage=url, study_name="toy", direction="minimize")
    with pytest.raises(SetupError, match="another program's study"):
        searched(url, toys.hill, 1)


def test_failures_are_recorded_with_their_cause_and_then_avoided(url):
    trials = searched(url, toys.cliff, 40)
    failed = [trial for trial in trials if trial.settings.get("x", 0) > 0.5]
    assert {(t.state, t.cause) for t in failed} == {("failed", "diverged: the loss is NaN")}
    # The score rises up to the cliff. Optuna's own TPE ignores failures, and about 25 go over.
    assert sum(trial.state == "failed" for trial in trials[10:]) < 18


def test_a_bug_stops_the_study_with_its_traceback(url):
    with pytest.raises(StudyError, match=r"(?s)3 failures.*toy_objectives.py.*KeyError: 'no such"):
        searched(url, toys.bug, 100)
    with study_of_x(url, workers=0) as (study, _):
        assert [trial.cause for trial in study.trials] == ["KeyError: 'no such key'"] * 3


def test_a_score_of_nan_is_a_failure(url):
    with pytest.raises(StudyError, match=r"(?s)No trial.*its score was nan"):
        searched(url, lambda settings, seed, report: math.nan, 4)


def test_a_killed_workers_trial_is_retried(storage_url, tmp_path):
    when_stalled(tmp_path / "pid", lambda pid: os.kill(pid, signal.SIGKILL))
    trials = searched(storage_url, partial(toys.stalls_once, tmp_path / "pid"), 3)
    assert [trial.state for trial in trials] == ["complete", "retried", "complete", "complete"]
    assert "SIGKILL" in trials[1].cause
    assert (trials[2].settings, trials[2].seeds) == (trials[1].settings, trials[1].seeds)


def test_settings_that_always_kill_their_worker_fail_in_the_end(url):
    trials = searched(url, partial(toys.fatal_above, 0), 2)
    assert [trial.state for trial in trials] == ["complete", "retried", "retried", "failed"]


def test_the_luckiest_trial_does_not_win(url):
    with study_of_x(url, workers=2) as (study, pool):
        search(study, toys.lottery, pool, 10, None)
        trials = study.trials
        finalists = hold_final(study, toys.lottery, pool, 2, 3)
        again = hold_final(study, toys.bug, pool, 2, 3)  # its runs are kept, so none is repeated
    assert [each.trial for each in finalists] == [trials[0], *reversed(ranked(trials)[:2])]
    assert finalists[0].scores == [1 - 0.5 - 10 / 16] * 3
    assert not set(finalists[0].seeds) & {seed for trial in trials for seed in trial.seeds}
    assert again == finalists


def test_a_finalist_that_fails_on_a_fresh_seed_is_ruled_out(url):
    with study_of_x(url) as (study, pool):
        search(study, toys.hill, pool, 10, None)
        winner, loser = hold_final(study, toys.cliff, pool, 1, 2)
    assert winner.trial.baseline
    assert loser.cause == "diverged: the loss is NaN"
