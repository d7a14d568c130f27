"""What Optuna's models make of the trials so far: the next draw, and which settings matter."""

from collections.abc import Sequence
from typing import Any

import optuna
from optuna.samplers import TPESampler
from optuna.trial import FrozenTrial, TrialState, create_trial

from tuning.spaces import Space
from tuning.trials import State, ranked, read

RANDOM_TRIALS = 10  # before TPE takes over
FEWEST_FOR_IMPORTANCE = 8


def draw(space: Space, stored: Sequence[FrozenTrial], seed: int) -> dict[str, Any]:
    """TPE's next draw. With a seed for each trial, no restart or second command repeats one."""
    sampler = TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS, multivariate=True)
    return _by_rank(space, stored, sampler).ask(space.distributions).params


def importances(space: Space, stored: Sequence[FrozenTrial]) -> dict[str, float]:
    """By PED-ANOVA, largest first and summing to 1. Empty while the trials say too little."""
    study = _by_rank(space, [trial for trial in stored if trial.state.is_finished()], None)
    if len(study.trials) < FEWEST_FOR_IMPORTANCE or len({t.value for t in study.trials}) < 2:
        return {}
    evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.25)
    keys = dict(zip(space.distributions, space.parameters, strict=True))
    found = optuna.importance.get_param_importances(study, evaluator=evaluator)
    return {keys[label]: float(share) for label, share in found.items()}


def _by_rank(
    space: Space, stored: Sequence[FrozenTrial], sampler: TPESampler | None
) -> optuna.Study:
    """A copy in memory, valued by rank: complete trials, then pruned ones, then failed ones.

    Optuna ignores a failure, so TPE would keep returning to settings that diverge.
    """
    trials, distributions = read(stored), space.distributions
    pruned = [trial for trial in trials if trial.state is State.PRUNED]
    pruned.sort(key=lambda trial: (max(trial.curve, default=0), trial.score or 0))
    order = [*pruned, *reversed(ranked(trials))]
    ranks = {trial.number: rank for rank, trial in enumerate(order, start=1)}
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.add_trials(
        create_trial(
            # TPE steers away from trials that are still running.
            state=TrialState.COMPLETE if trial.ended else TrialState.RUNNING,
            value=ranks.get(trial.number, 0) if trial.ended else None,
            params=original.params,
            distributions=distributions,
        )
        for trial, original in zip(trials, stored, strict=True)
        # The baseline may lie outside the space.
        if trial.state is not State.RETRIED and original.params.keys() == distributions.keys()
    )
    return study
