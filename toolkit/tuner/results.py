"""The outcome of a study, and its wording."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolkit import scores
from toolkit.config.schema import Config, describe_options
from toolkit.registry import find_game
from toolkit.runs import Run
from toolkit.tuner.objective import predicts
from tuning.final import Finalist
from tuning.objective import Settings
from tuning.trials import State, Trial

CLEAR = 2  # standard errors of a difference


@dataclass(frozen=True)
class Tuning:
    """A finished study."""

    path: Path
    storage: str  # its URL, without a password
    trials: list[Trial]
    finalists: list[Finalist]  # the winner first
    importances: dict[str, float]
    start_name: str  # of the first trial: the preset, or the user's config
    score_name: str
    config: Config  # the winner's, with the budget of a trial
    full_config: Config  # and with the whole budget
    run: Run | None = None  # the winner at full length, if it was recorded

    @property
    def best_path(self) -> Path:
        return self.path / "best.yaml"

    @property
    def winner(self) -> Finalist:
        return self.finalists[0]

    @property
    def baseline(self) -> Finalist:
        return next(each for each in self.finalists if each.trial.baseline)

    @property
    def settings(self) -> Settings:
        """What the winner changes."""
        return self.winner.trial.settings

    @property
    def score(self) -> float:
        """The winner's mean over the final's seeds."""
        return self.winner.mean

    def name_of(self, trial: Trial) -> str:
        return self.start_name if trial.baseline else f"trial {trial.number}"

    def verdict(self) -> str:
        winner, baseline = self.winner, self.baseline
        seeds = f"{len(winner.seeds)} fresh seed{'s' * (len(winner.seeds) > 1)}"
        name = self.name_of(winner.trial)
        lines = [f"Winner: {name}. Mean {self.score_name}: {_mean(winner)} over {seeds}."]
        if winner is baseline:
            tied = any(each.mean == winner.mean for each in self.finalists[1:])
            hint = " Some tie with it: tune on fewer steps or a harder variant." if tied else ""
            lines.append(f"No trial beat it.{hint}")
        elif baseline.cause:
            lines.append(f"The {self.start_name} failed: {baseline.cause}")
        else:
            gain = winner.mean - baseline.mean
            known = winner.stderr is not None and baseline.stderr is not None
            error = math.hypot(winner.stderr or 0, baseline.stderr or 0) if known else math.inf
            doubt = "." if gain > CLEAR * error else ", which may be chance. More seeds would tell."
            lines.append(f"That is {number(gain)} more than the {self.start_name}{doubt}")
        return "\n".join(lines)

    def __str__(self) -> str:
        lines = [f"{'':<12}{'In the search':>14}   On fresh seeds (± standard error)"]
        for each in self.finalists:
            result = f"failed: {each.cause}" if each.cause else _mean(each)
            lines.append(f"{self.name_of(each.trial):<12}{number(each.trial.score):>14}   {result}")
        changes = [f"  {key}: {value}" for key, value in self.settings.items()]
        return "\n".join([f"{tally(self.trials)}.", "", *lines, "", self.verdict(), *changes])

    def _repr_html_(self) -> str:
        from toolkit.reports.notebook import tuning_html

        return tuning_html(str(self), [self.path / "history.png", self.path / "importance.png"])


def score_name(config: Config) -> str:
    if predicts(config):
        return "negative value error"
    probe = config.eval.probe_env
    return find_game(config.env.id).score_name + f" with {describe_options(probe)}" * bool(probe)


def budget_of(config: Config) -> str:
    return f"{config.steps:,} steps" if config.steps else f"{config.minutes:g} min"


def tally(trials: list[Trial]) -> str:
    counts = Counter(trial.state for trial in trials)
    parts = [f"{counts[state]} {state}" for state in State if counts[state]]
    return f"Trials: {', '.join(parts) or 'none yet'}"


def number(value: Any) -> str:
    if isinstance(value, float):
        return scores.number(value)
    return "-" if value is None else str(value)


def _mean(finalist: Finalist) -> str:
    error = "" if finalist.stderr is None else f" ± {number(finalist.stderr)}"
    return f"{number(finalist.mean)}{error}"
