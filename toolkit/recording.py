"""Filming an agent."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from toolkit.agents.interface import Agent, act
from toolkit.envs import make_env, time_limit
from toolkit.errors import UsageError
from toolkit.evaluation import PlaySettings
from toolkit.files import output_path
from toolkit.loading import AgentSource, load_player
from toolkit.progress import counting
from toolkit.registry import find_game
from toolkit.seeds import Purpose, game_seeds
from toolkit.video import SUFFIXES, write_video


@dataclass
class Recording:
    """A video, and the game that it shows."""

    path: Path
    env: str
    score: float = 0.0
    steps: int = 0
    truncated: bool = True

    def __str__(self) -> str:
        game = find_game(self.env)
        ending = "cut short after" if self.truncated else "the game ended after"
        return (
            f"Wrote {self.path}: {game.score_name} {self.score:,g}; "
            f"{ending} {self.steps:,} {game.step_name}."
        )


def record(
    agent: AgentSource,
    out: str | PathLike[str],
    *,
    max_steps: int | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    env: str | None = None,
    latest: bool = False,
    device: str = "auto",
    progress: bool = True,
) -> Recording:
    """Film one game as an MP4 or a GIF: the first that `evaluate` plays with the same seed.

    :param max_steps: the cap on the game: by default 200 pieces of Tetris, or the env's time limit.

    `evaluate` and `load` describe the other arguments.
    """
    path = output_path(out, SUFFIXES)
    settings = PlaySettings.checked({"max_steps": max_steps, "seed": seed})
    player = load_player(agent, overrides, env, latest, device, settings.seed)
    cap = settings.max_steps or find_game(player.env.id).video_steps or time_limit(player.env)
    (game_seed,) = game_seeds(settings.seed, Purpose.EVALUATION, 1)
    recording = Recording(path, player.env.id)
    with make_env(player.env, "rgb_array") as game, counting("Recording", progress) as report:
        if "rgb_array" not in game.metadata.get("render_modes", ()):
            raise UsageError(f"{player.env.id} cannot be filmed: it has no rgb_array render mode.")
        fps = game.metadata.get("render_fps") or 30
        write_video(_frames(player.agent, game, game_seed, cap, fps, recording, report), path, fps)
    return recording


def _frames(
    agent: Agent,
    game: gymnasium.Env,
    seed: int,
    cap: int,
    fps: float,
    recording: Recording,
    report: Callable[[float], None],
) -> Iterator[Any]:
    """Play the game as its frames are taken, and keep its score in `recording`."""
    animate = getattr(game.unwrapped, "render_move", lambda action: ())
    observation, info = game.reset(seed=seed)
    over = False
    while not over and recording.steps < cap:
        yield game.render()
        action = int(np.reshape(act(agent, observation, info.get("action_mask")), ()))
        yield from animate(action)
        observation, reward, terminated, truncated, info = game.step(action)
        recording.score += float(reward)
        recording.steps += 1
        recording.truncated, over = not terminated, terminated or truncated
        report(recording.steps / cap)
    yield from repeat(game.render(), max(1, round(fps)))  # a second to read the final score
