"""Filming an agent."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from toolkit.envs import time_limit
from toolkit.errors import UsageError
from toolkit.evaluation import PlaySettings
from toolkit.experiments import Experiment, is_experiment, labels_of
from toolkit.files import Media, output_path
from toolkit.loading import AgentSource, Player, load_player, name_of, saved_player
from toolkit.progress import counting
from toolkit.registry import find_game
from toolkit.runs import Run
from toolkit.seeds import Purpose, game_seeds
from toolkit.viewing.replays import Replay
from toolkit.viewing.video import SUFFIXES, write_video

MOST_AGENTS = 24


@dataclass(frozen=True)
class Recording:
    """A video, and the game that it shows."""

    path: Path
    env: str
    score: float
    steps: int
    truncated: bool

    def outcome(self) -> str:
        game = find_game(self.env)
        ending = "cut short after" if self.truncated else "the game ended after"
        return f"{game.score_name} {self.score:,g}; {ending} {self.steps:,} {game.step_name}."

    def __str__(self) -> str:
        return f"Wrote {self.path}: {self.outcome()}"

    def _repr_html_(self) -> str | None:
        return Media(self.path)._repr_html_()


@dataclass(frozen=True)
class SideBySide:
    """A video of several games, with each one's name and outcome."""

    path: Path
    games: list[tuple[str, Recording]]

    def __str__(self) -> str:
        lines = [f"  {name}: {game.outcome()}" for name, game in self.games]
        return "\n".join([f"Wrote {self.path}.", *lines])

    def _repr_html_(self) -> str | None:
        return Media(self.path)._repr_html_()


def record(
    agent: AgentSource | Sequence[AgentSource],
    out: str | PathLike[str],
    *,
    checkpoints: bool = False,
    max_steps: int | None = None,
    overlay: bool = False,
    saliency: bool = False,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    env: str | None = None,
    latest: bool = False,
    device: str = "auto",
    progress: bool = True,
) -> Any:
    """Film the first game that `evaluate` plays with the same seed, as an MP4 or a GIF.

    One agent gives a `Recording`. Several, or an experiment's seeds, give a `SideBySide`.

    :param checkpoints: film a run's agents from along the way, first to last.
    :param max_steps: the cap on the game: by default a minute or two of video.
    :param overlay: show the agent's Q-values or probabilities beside the game.
    :param saliency: show which parts of its view a CNN's choice depends on.

    `evaluate` and `load` describe the other arguments.
    """
    path = output_path(out, SUFFIXES)
    settings = PlaySettings.checked({"max_steps": max_steps, "seed": seed})
    sources: list[Any] = list(agent) if isinstance(agent, list | tuple) else [agent]
    if checkpoints:
        run = _only_run(sources)
        files = [*run.stages().values(), run.saved_agent(latest=True)]
        players = [saved_player(run, file, overrides, env, device, settings.seed) for file in files]
        names = [f"{player.trained_steps:,} {run.config.algo.step_name}" for player in players]
    else:
        sources = [each for source in sources for each in _seeds_of(source)]
        if not 1 <= len(sources) <= MOST_AGENTS:
            raise UsageError(f"A video holds 1 to {MOST_AGENTS} agents, not {len(sources)}.")
        players = [load_player(s, overrides, env, latest, device, settings.seed) for s in sources]
        names = _names(sources)
    games = _film(players, names, path, settings, overlay, saliency, progress)
    return games[0] if len(games) == 1 else SideBySide(path, list(zip(names, games, strict=True)))


def _film(
    players: list[Player],
    names: list[str],
    path: Path,
    settings: PlaySettings,
    overlay: bool,
    saliency: bool,
    progress: bool,
) -> list[Recording]:
    task = players[0].env
    cap = settings.max_steps or find_game(task.id).video_steps or time_limit(task)
    (seed,) = game_seeds(settings.seed, Purpose.EVALUATION, 1)
    with ExitStack() as stack:
        replays = [stack.enter_context(closing(Replay(p, overlay, saliency))) for p in players]
        if len({replay.fps for replay in replays}) > 1:
            raise UsageError("These games run at different frame rates, so film them one by one.")
        report = stack.enter_context(counting("Recording", progress))

        def frames() -> Iterator[np.ndarray]:
            from toolkit.viewing.tiling import side_by_side

            alone = len(replays) == 1
            for frame in (
                replays[0].frames(seed, cap) if alone else side_by_side(replays, names, seed, cap)
            ):
                report(max(replay.steps for replay in replays) / cap)
                yield frame

        write_video(frames(), path, replays[0].fps)
    return [
        Recording(path, each.env_id, each.score, each.steps, each.truncated) for each in replays
    ]


def _only_run(sources: list[Any]) -> Run:
    if len(sources) != 1 or not isinstance(sources[0], str | PathLike):
        raise UsageError("--checkpoints takes one run.")
    if not (run := Run(sources[0])).stages():
        raise UsageError(f"{run.path} has kept no agents from along the way; see eval.stages.")
    return run


def _seeds_of(source: Any) -> Sequence[Any]:
    return Experiment(source).runs if is_experiment(source) else [source]


def _names(sources: list[Any]) -> list[str]:
    return labels_of([Path(s if isinstance(s, str | PathLike) else name_of(s)) for s in sources])
