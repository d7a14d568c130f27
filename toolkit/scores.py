"""The result of an evaluation, and its wording."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from toolkit.registry import find_game


@dataclass(frozen=True)
class Evaluation:
    """The games of one evaluation. Scores are the game's own."""

    env: str
    returns: list[float]
    lengths: list[int]
    truncated: int  # games cut short, by `max_steps` or by the env's own time limit
    max_steps: int
    trained_steps: int
    successes: int = 0  # games that ended with `info["is_success"]`

    @property
    def episodes(self) -> int:
        return len(self.returns)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.returns)

    @property
    def stderr(self) -> float | None:
        return standard_error(self.returns)

    @property
    def losses(self) -> int:
        """The games that ended by themselves: in Tetris, the top-outs."""
        return self.episodes - self.truncated

    @property
    def score_per_loss(self) -> float | None:
        """In Tetris, lines per top-out: an estimate of the mean of games with no cap."""
        return sum(self.returns) / self.losses if self.losses else None

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        result = {"mean": self.mean, "stderr": self.stderr, "episodes": self.episodes}
        result |= {field.name: getattr(self, field.name) for field in fields(Evaluation)}
        game = find_game(self.env)
        if game.success_name:
            result[f"{game.success_name}_share"] = self.successes / self.episodes
        if game.loss_name:
            loss = game.loss_name.replace("-", "_")
            result[f"{loss}s"] = self.losses
            result[f"{game.score_name}_per_{loss}"] = self.score_per_loss
        return result

    def headline(self) -> str:
        cut = f" ({self.truncated}/{self.episodes} cut short)" if self.truncated else ""
        return f"{number(self.mean)}{cut}"

    def __str__(self) -> str:
        game = find_game(self.env)
        error = "" if self.stderr is None else f" ± {number(self.stderr)} (standard error)"
        games = plural(self.episodes, "game")
        lines = [f"Mean {game.score_name}: {number(self.mean)}{error} over {self._sample}."]
        if game.success_name:
            lines[0] += f" The {game.success_name} was reached in {self.successes}."
        if not self.truncated:
            return f"{lines[0]} None was cut short."
        cut = f"Cut short at {max(self.lengths):,} {game.step_name}: {self.truncated} of {games}"
        if not game.loss_name:
            return f"{lines[0]}\n{cut}."
        lines.append(f"{cut}, so that mean is a lower bound. --max-steps raises the cap.")
        total = f"{sum(self.returns):,.0f} {game.score_name}"
        if self.score_per_loss is None:
            lines.append(f"No {game.loss_name} in {total}.")
        else:
            lines.append(
                f"{number(self.score_per_loss)} {game.score_name} per {game.loss_name} "
                f"({plural(self.losses, game.loss_name)} in {total})."
            )
        return "\n".join(lines)

    @property
    def _sample(self) -> str:
        return plural(self.episodes, "game")

    def _repr_html_(self) -> str:
        from toolkit.reports.notebook import evaluation_html

        return evaluation_html(self)


@dataclass(frozen=True)
class SeedsEvaluation(Evaluation):
    """An experiment's runs on the same games. Its errors are over seeds, which vary the most."""

    by_seed: dict[int, Evaluation] = field(default_factory=dict)

    @classmethod
    def of(cls, by_seed: dict[int, Evaluation]) -> "SeedsEvaluation":
        parts = list(by_seed.values())
        return cls(
            env=parts[0].env,
            returns=[score for part in parts for score in part.returns],
            lengths=[length for part in parts for length in part.lengths],
            truncated=sum(part.truncated for part in parts),
            max_steps=parts[0].max_steps,
            trained_steps=round(statistics.fmean(part.trained_steps for part in parts)),
            successes=sum(part.successes for part in parts),
            by_seed=by_seed,
        )

    @property
    def seed_means(self) -> list[float]:
        return [part.mean for part in self.by_seed.values()]

    @property
    def stderr(self) -> float | None:
        return standard_error(self.seed_means)

    def as_dict(self) -> dict[str, Any]:
        from toolkit import significance

        iqm = significance.interquartile_mean(self.seed_means)
        return super().as_dict() | {
            "seeds": list(self.by_seed),
            "seed_means": self.seed_means,
            "interval": significance.mean(self.seed_means).interval,
            "iqm": iqm.value,
            "iqm_interval": iqm.interval,
        }

    def __str__(self) -> str:
        return f"{super().__str__()}\nBy seed: {'; '.join(map(number, self.seed_means))}."

    @property
    def _sample(self) -> str:
        seeds = len(self.by_seed)
        return f"{plural(seeds, 'seed')} of {plural(self.episodes // seeds, 'game')}"


def standard_error(sample: Sequence[float]) -> float | None:
    """Of the mean. One value has none."""
    return float(np.std(sample, ddof=1)) / math.sqrt(len(sample)) if len(sample) > 1 else None


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
