"""Replaying a log of games into the transitions that an agent would have seen."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import flatdim
from gymnasium.utils.env_checker import data_equivalence

from toolkit.config.deep import bytes_of
from toolkit.config.schema import Config
from toolkit.envs import VIEW_OPTIONS, make_env, rules_of
from toolkit.errors import UsageError
from toolkit.game_logs import LoggedGame, read_games
from toolkit.memory import require_memory


class Step(NamedTuple):
    observation: Any
    mask: np.ndarray
    action: int
    reward: float
    next_observation: Any
    next_mask: np.ndarray
    terminated: bool
    truncated: bool
    score: float  # of its game so far


class Demonstrations(NamedTuple):
    choices: list[Step]  # every step, to imitate
    experience: list[Step]  # those that training's aids would allow, with training's rewards


def read_log(config: Config) -> list[LoggedGame]:
    """The games of `config.demos`, under the rules of the task or those of training."""
    path, training = Path(str(config.demos)).expanduser(), config.env.with_options(config.train_env)
    if not (games := read_games(path, [rules_of(config.env), rules_of(training)])):
        raise UsageError(f"{path} holds no games.")
    return games


def replay_log(config: Config) -> Demonstrations:
    games, training = read_log(config), config.env.with_options(config.train_env)
    view = {key: value for key, value in training.options.items() if key in VIEW_OPTIONS}
    demos = Demonstrations([], [])
    with closing(make_env(training)) as aided:
        size = sum(len(game.actions) for game in games) * (bytes_of(aided.observation_space) + 500)
        require_memory(f"The log {config.demos}", 3 * size)
        for number, game in enumerate(games, start=1):
            with closing(make_env(game.env.with_options(view))) as env:
                if (env.observation_space, env.action_space) != (
                    aided.observation_space,
                    aided.action_space,
                ):
                    raise UsageError(
                        f"{config.demos} holds a game of {game.env}, which does not look like what "
                        f"training plays: {training}. Log that, or --set train_env=null."
                    )
                steps = list(_replay(env, game))
            if len(steps) < len(game.actions) or not np.isclose(steps[-1].score, game.score):
                raise UsageError(
                    f"Game {number} of {config.demos} does not replay to its score. The env has "
                    "changed, or its seed does not decide everything."
                )
            demos.choices.extend(steps)
            demos.experience.extend(_while_alike(_replay(aided, game), steps))
    return demos


def _replay(env: gymnasium.Env, game: LoggedGame) -> Iterator[Step]:
    observation, info = env.reset(seed=game.seed)
    every, score = np.ones(flatdim(env.action_space), bool), 0.0
    for action in game.actions:
        if action >= len(every):
            return
        mask = info.get("action_mask", every)
        following, reward, terminated, truncated, info = env.step(action)
        score = info.get("game_score", score + float(reward))
        outcome = float(reward), following, info.get("action_mask", every), terminated, truncated
        yield Step(observation, mask, action, *outcome, score)
        if (terminated or truncated) and info.get("game_over", True):
            return
        observation = following


def _while_alike(aided: Iterator[Step], played: list[Step]) -> Iterator[Step]:
    """An aid such as a single life ends a game early, and the later actions then mean nothing."""
    for step, original in zip(aided, played, strict=False):
        if not data_equivalence(step.observation, original.observation, exact=True):
            return
        yield step._replace(observation=original.observation)  # one copy of it is enough
