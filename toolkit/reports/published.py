"""Scores from the literature, each with the rules under which it can stand beside ours."""

from typing import NamedTuple

from toolkit.config.schema import EnvConfig


class Published(NamedTuple):
    rules: EnvConfig
    name: str
    score: float
    source: str


_TETRIS, _ATARI, _WINDY = (EnvConfig(id=name) for name in ("tetris", "atari-breakout", "windy"))
_TEXTBOOK = "Sutton and Barto (2018), example 6.5"
PUBLISHED = [
    Published(_TETRIS, "Dellacherie's controller", 660_000, "as usually quoted, with no cap"),
    Published(_ATARI, "DQN, 50 million steps", 401, "Mnih et al. (2015)"),
    Published(_ATARI, "DQN, 10 million steps", 358, "RL Zoo"),
    Published(_ATARI, "A2C, 10 million steps", 280, "RL Zoo"),
    Published(_WINDY, "The shortest path", -15, _TEXTBOOK),
]
