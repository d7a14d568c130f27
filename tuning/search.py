"""Keeping a pool's workers busy with a study's trials until the budget is spent."""

import time
from collections.abc import Callable
from functools import partial

from tuning.errors import StudyError, TrialError, WorkerLostError, summary
from tuning.objective import Objective, mean_score
from tuning.study import Study
from tuning.trials import State, Trial
from tuning.workers.pool import Pool

REFRESH_SECONDS = 0.5
# Failures in a row that stop a study: bugs before any trial has worked, and then of any kind.
MOST_BUGS, MOST_FAILURES = 3, 15


def search(
    study: Study,
    objective: Objective,
    pool: Pool,
    total: int | None,
    minutes: float | None,
    show: Callable[[list[Trial]], None] = lambda trials: None,
) -> None:
    """Run trials until the study has `total`, or start them for `minutes`.

    With a total, it also waits for the trials of other commands, and takes over if they die.
    """
    deadline = time.monotonic() + 60 * (minutes or float("inf"))
    outcomes, shown, started = _Outcomes(study, pool), 0.0, False
    while True:
        study.beat()
        in_time = not started or time.monotonic() < deadline
        while in_time and pool.free and (trial := study.start(total)):
            started = True
            pool.submit(
                partial(mean_score, objective, trial.settings, trial.seeds),
                partial(outcomes.record, trial.number),
                partial(_report, study, trial.number),
            )
        if not pool.busy or time.monotonic() - shown > REFRESH_SECONDS:
            trials, shown = study.trials, time.monotonic()
            show(trials)
            reached = total and sum(trial.ended for trial in trials) >= total
            if not pool.busy and (reached or not in_time):
                break
        pool.wait(REFRESH_SECONDS)
        if outcomes.hopeless:
            show(study.trials)
            raise outcomes.error(
                f"The study stopped after {len(outcomes.streak)} failures in a row."
            )
    if all(trial.state is not State.COMPLETE for trial in trials):
        raise outcomes.error("No trial of the study has finished.")


def _report(study: Study, number: int, question: tuple[int, float]) -> bool:
    return study.report(number, *question)


class _Outcomes:
    """Records how this command's trials end, and notices when they only fail."""

    def __init__(self, study: Study, pool: Pool) -> None:
        self._study, self._pool = study, pool
        self._worked = False
        self.streak: list[Exception] = []

    def record(self, number: int, outcome: float | Exception | None) -> None:
        if isinstance(outcome, Exception):
            self._record_failure(number, outcome)
            return
        self._worked, self.streak = True, []
        if outcome is None:
            self._study.prune(number)
        else:
            self._study.complete(number, outcome)

    @property
    def hopeless(self) -> bool:
        bugs = sum(not isinstance(error, TrialError) for error in self.streak)
        return len(self.streak) >= MOST_FAILURES or (bugs >= MOST_BUGS and not self._worked)

    def error(self, headline: str) -> StudyError:
        """With the last failure: for a bug, its traceback in the worker."""
        if not self.streak:
            return StudyError(headline)
        last = self.streak[-1]
        notes = [] if isinstance(last, TrialError) else getattr(last, "__notes__", [])
        return StudyError("\n".join([f"{headline} The last one:", *(notes or [summary(last)])]))

    def _record_failure(self, number: int, error: Exception) -> None:
        if not isinstance(error, WorkerLostError):
            self._study.fail(number, summary(error))
        elif self._pool.closing:
            self._study.retry(number, "interrupted", lost=False)
        elif self._study.retry(number, summary(error), lost=True):
            return
        self.streak.append(error)
