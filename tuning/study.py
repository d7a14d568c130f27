"""One command's view of an Optuna study that others may be working on too."""

import json
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import optuna
from optuna.exceptions import ExperimentalWarning, UpdateFinishedTrialError
from optuna.pruners import MedianPruner, NopPruner
from optuna.trial import FrozenTrial, TrialState, create_trial

from tuning import sampling
from tuning.errors import SetupError
from tuning.objective import Settings
from tuning.spaces import Space
from tuning.storage import Storage
from tuning.trials import State, Trial, Use, read, seeds
from tuning.workers.pool import RETRIES

HEARTBEAT_SECONDS = 3
GRACE_SECONDS = 20  # of silence, after which another command takes a trial over
# Pruning waits for this many complete trials, and for this per cent of a trial's training.
PRUNE_AFTER_TRIALS, PRUNE_AFTER_PERCENT = 5, 30


@dataclass(frozen=True)
class Plan:
    name: str
    space: Space
    baseline: Settings  # the values that the space's keys have when no trial changes them
    fixed: Mapping[str, Any]  # whatever else a score depends on
    seed: int = 0
    seeds: int = 1  # that a trial averages over
    prune: bool = True

    @property
    def definition(self) -> dict[str, Any]:
        """What must stay as it is for old and new trials to be comparable."""
        space = {f"the space of {key}": entry for key, entry in self.space.as_dict().items()}
        return json.loads(json.dumps({**self.fixed, **space, "the seeds of a trial": self.seeds}))


def check_unchanged(old: Mapping[str, Any], new: Mapping[str, Any], where: str) -> None:
    for key in {**old, **new}:
        if old.get(key) != new.get(key):
            was, now = (json.dumps(side[key]) if key in side else "not set" for side in (old, new))
            raise SetupError(
                f"{where} holds a study in which {key} is {was}, but now it is {now}. "
                "Repeat its command to continue it, or start a new study elsewhere."
            )


class Study:
    """Trials start and end under the storage's lock, so commands share them out exactly."""

    def __init__(self, storage: Storage, plan: Plan) -> None:
        self.plan, self.lock = plan, storage.lock
        self._mine: dict[int, optuna.Trial] = {}
        self._beaten = -float("inf")
        url, keywords = storage.engine_arguments()
        median = MedianPruner(PRUNE_AFTER_TRIALS, PRUNE_AFTER_PERCENT)
        with self.lock():  # Optuna's creation of its tables is not safe to race
            self._database = optuna.storages.RDBStorage(
                url,
                keywords,
                heartbeat_interval=HEARTBEAT_SECONDS,
                grace_period=GRACE_SECONDS,
                heartbeat_stale_trial_callback=self._on_stale,
            )
            self._study = optuna.create_study(
                storage=self._database,
                study_name=plan.name,
                direction="maximize",
                pruner=median if plan.prune else NopPruner(),
                load_if_exists=True,
            )
            self._id = self._database.get_study_id_from_name(plan.name)
            self._adopt(storage.url)

    @property
    def trials(self) -> list[Trial]:
        return read(self._stored)

    @property
    def notes(self) -> dict[str, Any]:
        return self._study.user_attrs

    def note(self, key: str, value: Any) -> None:
        self._study.set_user_attr(key, value)

    def importances(self) -> dict[str, float]:
        return sampling.importances(self.plan.space, self._stored)

    def start(self, total: int | None) -> Trial | None:
        """The next trial, unless `total` have been started. Retries come first."""
        with self.lock():
            stored = self._stored
            trials = read(stored)
            if total and sum(t.ended or t.state is State.RUNNING for t in trials) >= total:
                return None
            waiting = [trial.number for trial in trials if trial.state is State.WAITING]
            if not waiting:
                self._add(stored)
            foreign = bool(waiting) and not trials[waiting[0]].seeds  # from `enqueue_trial`
            # The heartbeat comes first: a running trial that has none never goes stale.
            self._database.record_heartbeat(self._trial_id(min(waiting, default=len(stored))))
            live = self._study.ask(self.plan.space.distributions if foreign else None)
            self._mine[live.number] = live
            if foreign:
                for key, value in self._notes(live.number, live.params).items():
                    live.set_user_attr(key, value)
            return read([self._frozen(live.number)])[0]

    def report(self, number: int, percent: int, score: float) -> bool:
        """Record a score, and say whether the trial should go on. The baseline always does."""
        live = self._mine[number]
        try:
            live.report(score, percent)
        except UpdateFinishedTrialError:
            return False
        last = percent >= 100 * self.plan.seeds
        return last or live.user_attrs["baseline"] or not live.should_prune()

    def complete(self, number: int, score: float) -> None:
        self._end(number, TrialState.COMPLETE, score)

    def prune(self, number: int) -> None:
        self._end(number, TrialState.PRUNED)

    def fail(self, number: int, cause: str) -> None:
        self._end(number, TrialState.FAIL, cause=cause)

    def retry(self, number: int, cause: str, lost: bool) -> bool:
        """Fail a trial and queue it again, unless it has `lost` its worker too often."""
        with self.lock():
            ended = self._end(number, TrialState.FAIL, cause=cause)
            return not ended or self._retry(self._frozen(number), lost)

    def beat(self) -> None:
        """Call often. Shows that this command is alive, and queues the trials of dead ones."""
        if time.monotonic() - self._beaten < HEARTBEAT_SECONDS:
            return
        self._beaten = time.monotonic()
        for number in self._mine:
            self._database.record_heartbeat(self._trial_id(number))
        with self.lock():
            optuna.storages.fail_stale_trials(self._study)

    def close(self) -> None:
        self._database.remove_session()
        self._database.engine.dispose()

    @property
    def _stored(self) -> list[FrozenTrial]:
        return self._study.get_trials(deepcopy=False)

    def _trial_id(self, number: int) -> int:
        return self._database.get_trial_id_from_study_id_trial_number(self._id, number)

    def _frozen(self, number: int) -> FrozenTrial:
        return self._database.get_trial(self._trial_id(number))

    def _adopt(self, url: str) -> None:
        if "definition" not in self.notes:
            if self._stored or self._study.directions != [optuna.study.StudyDirection.MAXIMIZE]:
                raise SetupError(f"{url} holds another program's study named {self.plan.name}.")
            self.note("seed", self.plan.seed)
            self.note("definition", self.plan.definition)
        check_unchanged(self.notes["definition"], self.plan.definition, url)

    def _add(self, stored: list[FrozenTrial]) -> None:
        space, number = self.plan.space, len(stored)
        if number == 0:
            drawn = space.drawn(self.plan.baseline)
        else:
            drawn = sampling.draw(space, stored, seeds(self.plan.seed, Use.SAMPLER, number, 1)[0])
        self._queue(drawn, self._notes(number, drawn))

    def _notes(self, number: int, drawn: dict[str, Any]) -> dict[str, Any]:
        return {
            "baseline": number == 0,
            "settings": self.plan.space.settings(drawn) if number else {},
            "seeds": seeds(self.plan.seed, Use.TRIAL, number, self.plan.seeds),
        }

    def _queue(self, drawn: dict[str, Any], notes: dict[str, Any]) -> None:
        distributions = {n: d for n, d in self.plan.space.distributions.items() if n in drawn}
        self._study.add_trial(
            create_trial(
                state=TrialState.WAITING,
                params=drawn,
                distributions=distributions,
                user_attrs=notes,
            )
        )

    def _on_stale(self, study: optuna.Study, trial: FrozenTrial) -> None:
        self._retry(trial, lost=True)

    def _retry(self, trial: FrozenTrial, lost: bool) -> bool:
        losses = trial.user_attrs.get("losses", 0) + lost
        if losses > RETRIES:
            return False
        notes = {key: value for key, value in trial.user_attrs.items() if key != "cause"}
        self._queue(trial.params, notes | {"retry_of": trial.number, "losses": losses})
        return True

    def _end(
        self, number: int, state: TrialState, score: float | None = None, cause: str | None = None
    ) -> bool:
        """False if this command was silent for so long that another has taken the trial over."""
        live = self._mine.pop(number)
        with suppress(UpdateFinishedTrialError):
            if cause:
                live.set_user_attr("cause", cause)
            return self._study.tell(live, score, state, skip_if_finished=True).state is state
        return False


@contextmanager
def opened(storage: Storage, plan: Plan) -> Iterator[Study]:
    """The study, with Optuna's own log and its notes on experimental features turned off."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ExperimentalWarning)
            warnings.filterwarnings("ignore", "Heartbeat of storage")  # `beat` sees to it
            study = Study(storage, plan)
            try:
                yield study
            finally:
                study.close()
    finally:
        optuna.logging.set_verbosity(verbosity)
