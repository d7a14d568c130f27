"""Playing a game with the keyboard."""

import shlex
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from toolkit.config.resolve import env_options
from toolkit.config.schema import EnvConfig
from toolkit.envs import make_env
from toolkit.errors import UsageError
from toolkit.evaluation import PlaySettings
from toolkit.registry import find_game, short_name
from toolkit.screen import Screen, require_display

REPEAT_DELAY, REPEAT_EVERY = 6, 2  # frames before a held direction repeats, and between repeats
WAITING_FPS = 20  # of a game that moves only when a key is pressed


def play(
    env: str, *, seed: int | None = None, overrides: Mapping[str, Any] | None = None
) -> list[float]:
    """Play in a window until Esc, and return each game's score. Enter starts the next game.

    :param seed: repeats the first game. By default every game is new.
    """
    name = find_game(env).played_as or short_name(env)
    task = EnvConfig(id=name).with_options(
        {**find_game(name).play_options, **env_options(overrides or {})}
    )
    seed = None if seed is None else PlaySettings.checked({"seed": seed}).seed
    with closing(make_env(task)) as unseen:
        if not hasattr(unseen.unwrapped, "keyboard_action"):
            raise UsageError(f"{env} has no keyboard controls. `rlcade list` shows the games.")
        turn_based = getattr(unseen.unwrapped, "turn_based", False)
    require_display(f"rlcade record {shlex.quote(short_name(env))}:random --out replay.mp4")

    task = task if turn_based else task.with_options({"frame_skip": 1})
    with closing(make_env(task, "rgb_array")) as game:
        scores: list[float] = []
        with closing(
            Screen("rlcade", WAITING_FPS if turn_based else game.metadata["render_fps"])
        ) as screen:
            while not screen.quit:
                scores.append(_play_game(game, screen, None if scores else seed))
                while not screen.quit and "return" not in screen.presses:
                    screen.presses.clear()
                    screen.show(game.render(), "Enter plays again, Esc quits")  # type: ignore[arg-type]
        return scores


def _play_game(game: Any, screen: Screen, seed: int | None) -> float:
    game.reset(seed=seed)
    screen.presses.clear()
    over, last, frames_held, score = False, None, 0, 0.0
    while not over and not screen.quit:
        pressed = screen.presses.popleft() if screen.presses else None
        last, frames_held = (
            (pressed, 0) if pressed in ("left", "right") else (last, frames_held + 1)
        )
        repeats = frames_held >= REPEAT_DELAY and frames_held % REPEAT_EVERY == 0
        if pressed is None and last in screen.held and repeats:
            pressed = last
        # A tap shorter than a frame still counts for one.
        held = screen.held | ({pressed} if pressed else set())
        if (action := game.unwrapped.keyboard_action(held, pressed)) is not None:
            _, reward, terminated, truncated, info = game.step(action)
            over, score = terminated or truncated, float(info.get("game_score", score + reward))
        screen.show(game.render(), f"{game.unwrapped.controls} P pauses.")
    return score
