"""Scoring an agent on seeded games, played in batches and capped in length."""

import math
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import PositiveInt

from toolkit.agents.interface import act
from toolkit.config.schema import Section, Seed
from toolkit.envs import time_limit
from toolkit.loading import AgentSource, Player, load_player
from toolkit.progress import counting
from toolkit.registry import find_game
from toolkit.seeds import Purpose, game_seeds

GAMES_AT_ONCE = 128


class PlaySettings(Section):
    """The arguments of `evaluate`, `record`, `watch` and `play` that need checking."""

    episodes: PositiveInt = 1
    max_steps: PositiveInt | None = None
    seed: Seed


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
        """The standard error of the mean. One game has none."""
        if self.episodes < 2:
            return None
        return float(np.std(self.returns, ddof=1)) / math.sqrt(self.episodes)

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
        result = {"mean": self.mean, "stderr": self.stderr, "episodes": self.episodes} | vars(self)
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
        return f"{_number(self.mean)}{cut}"

    def __str__(self) -> str:
        game = find_game(self.env)
        error = "" if self.stderr is None else f" ± {_number(self.stderr)} (standard error)"
        games = _plural(self.episodes, "game")
        lines = [f"Mean {game.score_name}: {_number(self.mean)}{error} over {games}."]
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
                f"{_number(self.score_per_loss)} {game.score_name} per {game.loss_name} "
                f"({_plural(self.losses, game.loss_name)} in {total})."
            )
        return "\n".join(lines)


def evaluate(
    agent: AgentSource,
    *,
    episodes: int = 20,
    max_steps: int | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    env: str | None = None,
    latest: bool = False,
    device: str = "auto",
    progress: bool = True,
) -> Evaluation:
    """Score a run, a built-in agent, or any object with SB3's `predict` (which needs `env`).

    :param max_steps: the cap on a game: by default the game's own, such as 5,000 pieces of Tetris.
    :param progress: draw a bar on stderr, if that is a terminal.

    `load` describes the other arguments.
    """
    settings = PlaySettings.checked({"episodes": episodes, "max_steps": max_steps, "seed": seed})
    player = load_player(agent, overrides, env, latest, device, settings.seed)
    seeds = game_seeds(settings.seed, Purpose.EVALUATION, settings.episodes)
    with counting("Evaluating", progress) as report:
        return play_games(player, seeds, settings.max_steps, report)


def play_games(
    player: Player,
    seeds: list[int],
    max_steps: int | None,
    report: Callable[[float], None] = lambda share: None,
) -> Evaluation:
    """Play one game a seed. Each counts once, so short games gain no extra weight."""
    cap = max_steps or player.step_cap or find_game(player.env.id).evaluation_steps
    cap = cap or time_limit(player.env)
    batches = np.array_split(seeds, math.ceil(len(seeds) / GAMES_AT_ONCE))
    results: list[np.ndarray] = []
    for batch in batches:
        results.append(
            _play_batch(
                player,
                batch.tolist(),
                cap,
                lambda share: report((len(results) + share) / len(batches)),
            )
        )
    returns, lengths, ended, won = np.concatenate(results, axis=1)
    cut = len(seeds) - int(ended.sum())
    return Evaluation(
        player.env.id,
        returns.tolist(),
        lengths.astype(int).tolist(),
        cut,
        cap,
        player.trained_steps,
        int(won.sum()),
    )


def _play_batch(
    player: Player, seeds: list[int], cap: int, report: Callable[[float], None]
) -> np.ndarray:
    """Four rows: each game's score and length, whether it ended by itself, and whether well."""
    scores, lengths, ended, won = results = np.zeros((4, len(seeds)))
    playing, state = np.arange(len(seeds)), None
    with player.envs(len(seeds)) as envs:
        observations, info = envs.reset(seed=seeds)  # type: ignore[arg-type]
        for step in range(1, cap + 1):
            # An env whose game is over runs on, with its first legal action, and is ignored.
            masks = info.get("action_mask")
            actions = np.zeros(len(seeds), int) if masks is None else masks.argmax(axis=1)
            seen = _select(observations, playing), _select(masks, playing)
            actions[playing], state = act(player.agent, *seen, state)
            observations, rewards, terminated, truncated, info = envs.step(actions)

            done, final = terminated | truncated, info.get("final_info", {})
            totals = (
                np.where(done, final.get("game_score", 0), info["game_score"])
                if "game_score" in info
                else scores + rewards
            )
            over = done & final.get("game_over", True)
            scores[playing], lengths[playing] = totals[playing], step
            ended[playing] = (over & terminated)[playing]
            won[playing] = (over & final.get("is_success", False))[playing]
            going_on = ~over[playing]
            playing = playing[going_on]
            state = state and tuple(part[:, going_on] for part in state)  # (layers, games, units)
            report(1 - len(playing) * (1 - step / cap) / len(seeds))
            if not len(playing):
                break
    return results


def _select(batch: Any, which: np.ndarray) -> Any:
    if isinstance(batch, dict):
        return {key: _select(part, which) for key, part in batch.items()}
    if isinstance(batch, tuple):
        return tuple(_select(part, which) for part in batch)
    return None if batch is None else batch[which]


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
