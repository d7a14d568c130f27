"""Filming an agent."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from toolkit.envs import time_limit
from toolkit.evaluation import PlaySettings
from toolkit.files import output_path
from toolkit.loading import AgentSource, load_player
from toolkit.progress import counting
from toolkit.registry import find_game
from toolkit.replays import Replay
from toolkit.seeds import Purpose, game_seeds
from toolkit.video import SUFFIXES, write_video


@dataclass(frozen=True)
class Recording:
    """A video, and the game that it shows."""

    path: Path
    env: str
    score: float
    steps: int
    truncated: bool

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
    overlay: bool = False,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    env: str | None = None,
    latest: bool = False,
    device: str = "auto",
    progress: bool = True,
) -> Recording:
    """Film one game as an MP4 or a GIF: the first that `evaluate` plays with the same seed.

    :param max_steps: the cap on the game: by default a minute or two of video.
    :param overlay: show the agent's Q-values or probabilities beside the game.

    `evaluate` and `load` describe the other arguments.
    """
    path = output_path(out, SUFFIXES)
    settings = PlaySettings.checked({"max_steps": max_steps, "seed": seed})
    player = load_player(agent, overrides, env, latest, device, settings.seed)
    cap = settings.max_steps or find_game(player.env.id).video_steps or time_limit(player.env)
    (game_seed,) = game_seeds(settings.seed, Purpose.EVALUATION, 1)
    with closing(Replay(player, overlay)) as replay, counting("Recording", progress) as report:

        def frames() -> Iterator[np.ndarray]:
            for frame in replay.frames(game_seed, cap):
                report(replay.steps / cap)
                yield frame

        write_video(frames(), path, replay.fps)
    return Recording(path, player.env.id, replay.score, replay.steps, replay.truncated)
