"""Watching an agent in a window."""

import math
import shlex
from collections.abc import Mapping
from contextlib import closing
from itertools import count
from os import PathLike, fspath
from typing import Any

from toolkit.evaluation import PlaySettings
from toolkit.loading import AgentSource, load_player
from toolkit.seeds import Purpose, game_seeds
from toolkit.viewing.replays import Replay
from toolkit.viewing.screen import Screen, require_display

SLOWEST, FASTEST = 1 / 8, 64
SPEED_KEYS = {"+": 2, "up": 2, "right": 2, "-": 0.5, "down": 0.5, "left": 0.5}


def watch(
    agent: AgentSource,
    *,
    overlay: bool = False,
    saliency: bool = False,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    env: str | None = None,
    latest: bool = False,
    device: str = "auto",
) -> None:
    """Show the games that `evaluate` would play, one after another and with no cap, until Esc.

    P pauses, and + and - or the arrows double and halve the speed.
    `record` describes the arguments.
    """
    name = shlex.quote(fspath(agent)) if isinstance(agent, str | PathLike) else "AGENT"
    require_display(f"rlcade record {name} --out replay.mp4")
    seed = PlaySettings.checked({"seed": seed}).seed
    player = load_player(agent, overrides, env, latest, device, seed)
    with (
        closing(Replay(player, overlay, saliency)) as replay,
        closing(Screen("rlcade | P pause, +/- speed, Esc quit", replay.fps)) as screen,
    ):
        speed, owed = 1.0, 0.0
        for game in count(1):
            for frame in replay.frames(game_seeds(seed, Purpose.EVALUATION, game)[-1], math.inf):
                owed += 1 / speed  # the window's rate is fixed, so frames are repeated or skipped
                while owed >= 1 and not screen.quit:
                    owed -= 1
                    screen.show(frame, f"speed {speed:g}×")
                    while screen.presses:
                        speed *= SPEED_KEYS.get(screen.presses.popleft(), 1)
                        speed = min(max(speed, SLOWEST), FASTEST)
                if screen.quit:
                    return
