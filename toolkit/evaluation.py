"""Scoring an agent on seeded games, played in batches and capped in length."""

import math
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from itertools import groupby
from os import PathLike
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from pydantic import PositiveInt

from toolkit.agents.interface import Agent, act
from toolkit.config.schema import Section, Seed
from toolkit.envs import time_limit
from toolkit.experiments import Experiment, is_experiment
from toolkit.game_logs import GameLog
from toolkit.loading import AgentSource, Player, load_player, name_of
from toolkit.progress import counting
from toolkit.registry import find_game
from toolkit.scores import Evaluation, SeedsEvaluation
from toolkit.seeds import Purpose, game_seeds

GAMES_AT_ONCE = 128


class PlaySettings(Section):
    """The arguments of `evaluate`, `record`, `watch` and `play` that need checking."""

    episodes: PositiveInt = 1
    max_steps: PositiveInt | None = None
    seed: Seed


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
    save: str | PathLike[str] | None = None,
    progress: bool = True,
) -> Evaluation:
    """Score a run, an experiment, a built-in agent, or an object with SB3's `predict` and `env`.

    :param max_steps: the cap on a game: by default the game's own, such as 5,000 pieces of Tetris.
    :param save: a .jsonl log to add the games to, for `train(demos=...)`.
    :param progress: draw a bar on stderr, if that is a terminal.

    `load` describes the other arguments.
    """
    settings = PlaySettings.checked({"episodes": episodes, "max_steps": max_steps, "seed": seed})
    seeds = game_seeds(settings.seed, Purpose.EVALUATION, settings.episodes)

    def score(source: AgentSource) -> Evaluation:
        player = load_player(source, overrides, env, latest, device, settings.seed)
        log = None if save is None else GameLog(save, player.env, name_of(source))
        threads = getattr(player.agent, "limit_threads", nullcontext)
        with counting("Evaluating", progress) as report, threads():
            return play_games(player, seeds, settings.max_steps, report, log)

    if not is_experiment(agent):
        return score(agent)
    return SeedsEvaluation.of(
        {run.config.seed: score(run) for run in Experiment(agent).finished_runs()}
    )


def play_games(
    player: Player,
    seeds: list[int],
    max_steps: int | None,
    report: Callable[[float], None] = lambda share: None,
    log: GameLog | None = None,
) -> Evaluation:
    """Play one game a seed. Each counts once, so short games gain no extra weight."""
    cap = max_steps or player.step_cap or find_game(player.env.id).evaluation_steps
    cap = cap or time_limit(player.env)
    batches = np.array_split(seeds, math.ceil(len(seeds) / GAMES_AT_ONCE))
    results: list[np.ndarray] = []

    def report_all(share: float) -> None:
        report((len(results) + share) / len(batches))

    for size, alike in groupby(batches, len):  # some envs take longer to make than to play
        with player.envs(size) as envs:
            for batch in alike:
                games = _play_batch(player.agent, envs, batch.tolist(), cap, report_all, log)
                results.append(games)
    returns, lengths, ended, won = np.concatenate(results, axis=1)
    return Evaluation(
        env=player.env.id,
        returns=returns.tolist(),
        lengths=lengths.astype(int).tolist(),
        truncated=len(seeds) - int(ended.sum()),
        max_steps=cap,
        trained_steps=player.trained_steps,
        successes=int(won.sum()),
    )


def _play_batch(
    agent: Agent,
    envs: VectorEnv,
    seeds: list[int],
    cap: int,
    report: Callable[[float], None],
    log: GameLog | None,
) -> np.ndarray:
    """Four rows: each game's score and length, whether it ended by itself, and whether well."""
    scores, lengths, ended, won = results = np.zeros((4, len(seeds)))
    playing, state = np.arange(len(seeds)), None
    moves = []
    observations, info = envs.reset(seed=seeds)  # type: ignore[arg-type]
    for step in range(1, cap + 1):
        # An env whose game is over runs on, with its first legal action, and is ignored.
        masks = info.get("action_mask")
        actions = np.zeros(len(seeds), int) if masks is None else masks.argmax(axis=1)
        seen = _select(observations, playing), _select(masks, playing)
        actions[playing], state = act(agent, *seen, state)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        if log:
            moves.append(actions)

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
    if log:
        games = zip(seeds, np.array(moves).T, lengths, scores, strict=True)
        for seed, played, length, score in games:
            log.add(seed, played[: int(length)].tolist(), score)
    return results


def _select(batch: Any, which: np.ndarray) -> Any:
    if isinstance(batch, dict):
        return {key: _select(part, which) for key, part in batch.items()}
    if isinstance(batch, tuple):
        return tuple(_select(part, which) for part in batch)
    return None if batch is None else batch[which]
