"""Running a study: its workers, the search, and the final."""

import sys
from contextlib import ExitStack
from typing import Self

from pydantic import PositiveFloat, PositiveInt, model_validator

from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.tuner.display import StudyDisplay
from toolkit.tuner.folder import StudyFolder
from toolkit.tuner.objective import TrainAndScore
from toolkit.tuner.results import budget_of, score_name
from toolkit.workers import WorkerSettings, worker_pool
from tuning.final import Finalist, hold_final
from tuning.search import search
from tuning.storage import Storage, reporting
from tuning.study import Plan, opened
from tuning.trials import Trial
from tuning.workers.local import usable_cores
from tuning.workers.pool import Pool


class TuneSettings(WorkerSettings):
    trials: PositiveInt | None
    minutes: PositiveFloat | None
    seeds: PositiveInt
    finalists: PositiveInt
    final_seeds: PositiveInt

    @model_validator(mode="after")
    def _has_one_budget(self) -> Self:
        if self.trials and self.minutes:
            raise UsageError("Give a budget in either trials or minutes.")
        return self


def run_study(
    plan: Plan,
    start: Config,
    settings: TuneSettings,
    storage: Storage,
    folder: StudyFolder,
    display: StudyDisplay,
) -> tuple[list[Trial], list[Finalist], dict[str, float]]:
    """The trials, the finalists, and the importance of each setting."""
    objective = TrainAndScore.of(start)
    most = max(settings.trials or sys.maxsize, (settings.finalists + 1) * settings.final_seeds)
    # The study outlasts the pool, which on its way out queues the interrupted trials again.
    with reporting(storage), ExitStack() as later, worker_pool(start, settings, most) as pool:
        if isinstance(mistake := pool.call(objective.rehearse), UsageError):
            raise UsageError(str(mistake))
        if folder.holds_storage:
            folder.claim()
        study = later.enter_context(opened(storage, plan))
        folder.claim()
        later.callback(lambda: folder.write_trials(study.trials, start))

        display.say(_introduction(plan, start, settings, pool, folder))
        display.continuing(study.trials)
        try:
            with display:
                show = display.show_trials
                search(study, objective, pool, settings.trials, settings.minutes, show)
                sizes = settings.finalists, settings.final_seeds
                ranking = hold_final(study, objective.for_final(), pool, *sizes, display.show_final)
        except (KeyboardInterrupt, SystemExit):
            display.say("Interrupted. The same command continues the study.")
            raise
        return study.trials, ranking, study.importances()


def _introduction(
    plan: Plan, start: Config, settings: TuneSettings, pool: Pool, folder: StudyFolder
) -> str:
    budget = f"{settings.trials:,} trials" if settings.trials else f"{settings.minutes:g} min"
    seeds = f" on each of {plan.seeds} seeds" if plan.seeds > 1 else ""
    where = f" on Ray at {settings.ray}" if pool.remote else ""
    lines = [
        f"Tuning {start.algo.name} on {start.env.id} for {budget}, into {folder.path}",
        f"A trial trains for {budget_of(start)}{seeds}, and its score is the "
        f"{score_name(start)}. {pool.size} at a time{where}.",
        f"Searching {', '.join(plan.space.parameters)}",
    ]
    if not pool.remote and pool.size * (start.threads or 1) > (cores := usable_cores()):
        lines.append(f"These workers have only {cores} cores between them, and will take turns.")
    return "\n".join(lines)
