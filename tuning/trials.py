"""A trial as this package reads it back from Optuna, and the seeds that trials get."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto

import numpy as np
from optuna.trial import FrozenTrial, TrialState

from tuning.objective import Settings


class State(StrEnum):
    WAITING = auto()
    RUNNING = auto()
    COMPLETE = auto()
    PRUNED = auto()
    FAILED = auto()
    RETRIED = auto()  # it lost its worker, and a later trial takes its place


@dataclass(frozen=True)
class Trial:
    number: int
    state: State
    baseline: bool  # it changes no setting
    settings: Settings
    seeds: list[int]
    score: float | None  # unless it is complete, the last that it reported
    curve: dict[int, float]  # scores by per cent of a seed's training: 150 is half of the second
    seconds: float | None
    cause: str | None  # of a failure

    @property
    def ended(self) -> bool:
        """Whether it has used up one of the study's trials."""
        return self.state in (State.COMPLETE, State.PRUNED, State.FAILED)


def read(stored: Sequence[FrozenTrial]) -> list[Trial]:
    retried = {trial.user_attrs.get("retry_of") for trial in stored}
    return [_trial(trial, trial.number in retried) for trial in stored]


def ranked(trials: Sequence[Trial]) -> list[Trial]:
    """The complete trials, best first. Of equal scores, the one that learned sooner leads."""
    return sorted(
        (trial for trial in trials if trial.state is State.COMPLETE),
        key=lambda trial: (trial.score, statistics.fmean(trial.curve.values() or [0])),
        reverse=True,
    )


class Use(IntEnum):
    SAMPLER = 0
    TRIAL = 1
    FINAL = 2


def seeds(study_seed: int, use: Use, number: int, count: int) -> list[int]:
    """Those of the final are odd and all others even, so none of them has chosen a finalist."""
    words = np.random.SeedSequence([study_seed, use, number]).generate_state(count)
    return [int(word >> 2) * 2 + (use is Use.FINAL) for word in words]


def _trial(trial: FrozenTrial, retried: bool) -> Trial:
    notes, curve = trial.user_attrs, dict(sorted(trial.intermediate_values.items()))
    failed = trial.state is TrialState.FAIL
    last = None if failed or not curve else curve[max(curve)]
    return Trial(
        number=trial.number,
        state=State.RETRIED if retried else State.FAILED if failed else State[trial.state.name],
        baseline=notes.get("baseline", False),
        settings=notes.get("settings", {}),
        seeds=notes.get("seeds", []),
        score=last if trial.value is None else trial.value,
        curve=curve,
        seconds=trial.duration.total_seconds() if trial.duration else None,
        cause=notes.get("cause", "its command stopped answering") if failed else None,
    )
