"""Playing a game with the keyboard."""

import secrets
import shlex
from collections.abc import Mapping
from contextlib import closing
from os import PathLike
from typing import Any

from toolkit.config.resolve import env_options
from toolkit.config.schema import EnvConfig
from toolkit.envs import make_env
from toolkit.errors import UsageError
from toolkit.evaluation import PlaySettings
from toolkit.game_logs import GameLog
from toolkit.registry import find_game, short_name
from toolkit.viewing.screen import Screen, require_display

REPEAT_DELAY, REPEAT_EVERY = 6, 2  # frames before a held direction repeats, and between repeats
WAITING_FPS = 20  # of a game that moves only when a key is pressed


def play(
    env: str,
    *,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    save: str | PathLike[str] | None = None,
) -> list[float]:
    """Play in a window until Esc, and return each game's score. Enter starts the next game.

    :param seed: repeats the first game. By default every game is new.
    :param save: a .jsonl log to add the games to, for `train(demos=...)`. The person then has an
        agent's buttons, and acts as often as an agent does.
    """
    name = find_game(env).played_as or short_name(env)
    own = {} if save else find_game(name).play_options
    task = EnvConfig(id=name).with_options({**own, **env_options(overrides or {})})
    seed = None if seed is None else PlaySettings.checked({"seed": seed}).seed
    with closing(make_env(task)) as unseen:
        if not hasattr(unseen.unwrapped, "keyboard_action"):
            raise UsageError(f"{env} has no keyboard controls. `rlcade list` shows the games.")
        turn_based = getattr(unseen.unwrapped, "turn_based", False)
    require_display(f"rlcade record {shlex.quote(short_name(env))}:random --out replay.mp4")
    log = GameLog(save, task, "a person") if save else None

    task = task if turn_based or save else task.with_options({"frame_skip": 1})
    scores: list[float] = []
    with closing(make_env(task, "rgb_array")) as game:
        fps = WAITING_FPS if turn_based else game.metadata["render_fps"]
        with closing(Screen("rlcade", fps)) as screen:
            while not screen.quit:
                game_seed = secrets.randbits(31) if scores or seed is None else seed
                actions, score = _play_game(game, screen, game_seed)
                scores.append(score)
                if log and actions:
                    log.add(game_seed, actions, score)
                while not screen.quit and "return" not in screen.presses:
                    screen.presses.clear()
                    screen.show(game.render(), "Enter plays again, Esc quits")  # type: ignore[arg-type]
    return scores


def _play_game(game: Any, screen: Screen, seed: int) -> tuple[list[int], float]:
    game.reset(seed=seed)
    screen.presses.clear()
    animate = getattr(game.unwrapped, "render_move", lambda action: ())
    note = f"{game.unwrapped.controls} P pauses."
    actions, over, score = [], False, 0.0
    last, pressed_at, repeated_at = None, 0, 0
    while not over and not screen.quit:
        pressed = screen.presses.popleft() if screen.presses else None
        if pressed in ("left", "right"):
            last, pressed_at = pressed, screen.frames
        due = screen.frames >= max(pressed_at + REPEAT_DELAY, repeated_at + REPEAT_EVERY)
        if pressed is None and last in screen.held and due:
            pressed, repeated_at = last, screen.frames
        # A tap shorter than a frame still counts for one.
        held = screen.held | ({pressed} if pressed else set())
        if (action := game.unwrapped.keyboard_action(held, pressed)) is not None:
            for frame in animate(action):
                screen.show(frame, note)
            _, reward, terminated, truncated, info = game.step(action)
            actions.append(int(action))
            over = (terminated or truncated) and info.get("game_over", True)
            score = float(info.get("game_score", score + reward))
        screen.show(game.render(), note)
    return actions, score
