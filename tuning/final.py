"""The final: the best trials and the baseline, trained again on seeds that chose none of them."""

import math
import statistics
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from tuning import study as studies
from tuning.errors import StudyError, WorkerLostError, summary
from tuning.objective import Objective, mean_score
from tuning.trials import Trial, Use, ranked, seeds
from tuning.workers.pool import RETRIES, Pool


@dataclass(frozen=True)
class Finalist:
    trial: Trial
    seeds: list[int]
    scores: list[float]
    cause: str | None  # of a failure on one of the seeds, which rules it out

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores) if self.scores else math.nan

    @property
    def stderr(self) -> float | None:
        """Of the mean over training seeds. One seed has none."""
        if len(self.scores) < 2:
            return None
        return statistics.stdev(self.scores) / math.sqrt(len(self.scores))


def shortlist(trials: list[Trial], count: int) -> list[Trial]:
    """The baseline, then the best `count` trials that differ from each other."""
    chosen = [trial for trial in trials if trial.baseline][-1:]
    for trial in ranked(trials):
        if len(chosen) <= count and all(trial.settings != other.settings for other in chosen):
            chosen.append(trial)
    return chosen


def hold_final(
    study: studies.Study,
    objective: Objective,
    pool: Pool,
    count: int,
    seed_count: int,
    show: Callable[[int, int], None] = lambda done, total: None,
) -> list[Finalist]:
    """The finalists, best first. The baseline wins a tie. All train on the same seeds."""
    trials = shortlist(study.trials, count)
    fresh = seeds(study.notes["seed"], Use.FINAL, 0, seed_count)
    runs = {_key(trial, seed): (trial, seed) for seed in fresh for trial in trials}
    ledger = _Ledger(study, pool)
    while left := ledger.unfinished(list(runs)):
        show(len(runs) - len(left), len(runs))
        ledger.beat()
        while pool.free and (key := ledger.claim(left)):
            trial, seed = runs[key]
            job = partial(mean_score, objective, trial.settings, [seed])
            pool.submit(job, partial(ledger.record, key))
        pool.wait()
    show(len(runs), len(runs))

    notes = study.notes
    finalists = [_finalist(trial, fresh, notes) for trial in trials]
    finalists.sort(key=lambda each: math.inf if each.cause else -each.mean)
    if finalists[0].cause:
        raise StudyError(f"Every finalist failed on a fresh seed. The first: {finalists[0].cause}")
    return finalists


def _key(trial: Trial, seed: int) -> str:
    return f"final: {'baseline' if trial.baseline else f'trial {trial.number}'}, seed {seed}"


def _finalist(trial: Trial, fresh: list[int], notes: dict[str, Any]) -> Finalist:
    results = [notes[_key(trial, seed)] for seed in fresh]
    scores = [result["score"] for result in results if "score" in result]
    cause = next((result["cause"] for result in results if "cause" in result), None)
    return Finalist(trial, fresh, scores, cause)


class _Ledger:
    """The final's runs, as notes of the study, so that each is trained once by one command.

    A note holds a score, the cause of a failure, or when its command was last `alive`.
    """

    def __init__(self, study: studies.Study, pool: Pool) -> None:
        self._study, self._pool = study, pool
        self._mine: dict[str, float] = {}
        self._losses: Counter[str] = Counter()
        # An earlier command's failure is tried again, since its cause may have been put right.
        with study.lock():
            for key, note in study.notes.items():
                if key.startswith("final: ") and "cause" in note and not self._recent(note):
                    study.note(key, {"alive": 0})

    def unfinished(self, keys: list[str]) -> list[str]:
        notes = self._study.notes
        return [key for key in keys if not {"score", "cause"} & set(notes.get(key, ()))]

    def claim(self, keys: list[str]) -> str | None:
        with self._study.lock():
            notes = self._study.notes
            for key in self.unfinished(keys):
                if key not in self._mine and not self._recent(notes.get(key, {})):
                    self._touch(key)
                    return key
        return None

    def beat(self) -> None:
        for key, touched in self._mine.items():
            if time.monotonic() - touched > studies.HEARTBEAT_SECONDS:
                self._touch(key)

    def record(self, key: str, outcome: float | Exception) -> None:
        del self._mine[key]
        self._losses[key] += (lost := isinstance(outcome, WorkerLostError))
        if lost and (self._pool.closing or self._losses[key] <= RETRIES):
            self._study.note(key, {"alive": 0})
        elif isinstance(outcome, Exception):
            self._study.note(key, {"cause": summary(outcome), "alive": time.time()})
        else:
            self._study.note(key, {"score": outcome})

    def _touch(self, key: str) -> None:
        self._mine[key] = time.monotonic()
        self._study.note(key, {"alive": time.time()})

    @staticmethod
    def _recent(note: dict[str, Any]) -> bool:
        return abs(time.time() - note.get("alive", 0)) < studies.GRACE_SECONDS
