"""Scoring runs beside the baselines, and saying what the scores do and do not show."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

from toolkit import significance
from toolkit.config.schema import EnvConfig
from toolkit.envs import rules_of
from toolkit.experiments import Experiment, runs_in
from toolkit.registry import Game, find_game
from toolkit.reports.published import PUBLISHED, Published
from toolkit.runs import Run
from toolkit.scores import Evaluation, SeedsEvaluation, number, plural

Score = Callable[[Run | str, EnvConfig], Evaluation]


@dataclass(frozen=True)
class Entry:
    """A run or an experiment, with its scores."""

    label: str
    folder: Run | Experiment
    result: SeedsEvaluation

    @property
    def seeds(self) -> int:
        return len(self.result.by_seed)

    @property
    def mean(self) -> significance.Estimate:
        return significance.mean(self.result.seed_means)

    @property
    def iqm(self) -> significance.Estimate:
        return significance.interquartile_mean(self.result.seed_means)

    @property
    def median_run(self) -> Run:
        """Of two in the middle, the worse."""
        ranked = sorted(self.result.by_seed, key=lambda seed: self.result.by_seed[seed].mean)
        middle = ranked[(self.seeds - 1) // 2]
        return next(run for run in runs_in(self.folder) if run.config.seed == middle)


@dataclass(frozen=True)
class Standings:
    """The entries that played by one set of rules, best first."""

    rules: EnvConfig
    entries: list[Entry]
    baselines: dict[str, Evaluation]

    @property
    def game(self) -> Game:
        return find_game(self.rules.id)

    @property
    def published(self) -> list[Published]:
        return [each for each in PUBLISHED if each.rules == self.rules]

    def verdicts(self) -> list[str]:
        """A sentence for each pair. The more pairs, the stricter the level (Bonferroni's rule)."""
        pairs = list(combinations(self.entries, 2))
        return [_verdict(*pair, significance.LEVEL / len(pairs)) for pair in pairs]

    def cautions(self) -> list[str]:
        lines = []
        for name, result in [*((e.label, e.result) for e in self.entries), *self.baselines.items()]:
            if result.truncated:
                bound = " Its mean is a lower bound." * bool(self.game.loss_name)
                lines.append(
                    f"{name}: {result.truncated:,} of {plural(result.episodes, 'game')} cut short "
                    f"at {max(result.lengths):,} {self.game.step_name}.{bound}"
                )
        if len({entry.folder.config.budget for entry in self.entries}) > 1:
            lines.append("These agents had different budgets for training.")
        for entry in self.entries:
            if (status := runs_in(entry.folder)[0].info["status"]) != "finished":
                lines.append(f"{entry.label} has not finished: its status is {status}.")
        return lines


def rank(folders: dict[str, Run | Experiment], score: Score) -> list[Standings]:
    """One table for each set of rules."""
    runs = {
        label: folder.finished_runs() if isinstance(folder, Experiment) else [folder]
        for label, folder in folders.items()
    }
    groups: list[Standings] = []
    for label, folder in folders.items():
        task = folder.config.env
        result = SeedsEvaluation.of({run.config.seed: score(run, task) for run in runs[label]})
        rules = rules_of(task)
        group = next((group for group in groups if group.rules == rules), None)
        if not group:
            names = [f"{rules.id}:{kind}" for kind in [*find_game(rules.id).agents, "random"]]
            groups.append(group := Standings(rules, [], {n: score(n, rules) for n in names}))
        group.entries.append(Entry(label, folder, result))
        group.entries.sort(key=lambda entry: -entry.result.mean)
    return groups


def _verdict(better: Entry, worse: Entry, level: float) -> str:
    both = f"{better.label} and {worse.label}"
    if significance.smallest_p_value(better.seeds, worse.seeds) > level:
        enough = next(k for k in range(2, 99) if significance.smallest_p_value(k, k) <= level)
        return (
            f"Too few seeds to tell {both} apart: they have {better.seeds} and {worse.seeds}. "
            f"It takes at least --seeds {enough} each."
        )
    if not (gap := better.result.mean - worse.result.mean):
        return f"{both} have the same mean."
    p = significance.p_value(better.result.seed_means, worse.result.seed_means)
    if p > level:
        doubt = f"a gap of {number(gap)} may be chance (p = {p:.2g})"
        return f"These seeds do not tell {both} apart: {doubt}."
    return f"{better.label} beats {worse.label} by {number(gap)} (p = {p:.2g})."
