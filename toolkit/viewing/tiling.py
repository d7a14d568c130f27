"""Several games in one picture, each under its name and score."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from custom_envs.canvas import BACKGROUND, LABEL, WHITE, pygame, to_array, write
from toolkit.registry import find_game
from toolkit.viewing.replays import Replay

LARGEST = 1920, 1200
HEADING, GAP, LETTER_WIDTH = 48, 6, 8.5


def side_by_side(
    replays: Sequence[Replay], names: Sequence[str], seed: int, max_steps: int
) -> Iterator[np.ndarray]:
    """A game that has ended stays on its last frame."""
    streams = [replay.frames(seed, max_steps) for replay in replays]
    frames: list[Any] = [next(stream) for stream in streams]
    height, width, _ = np.max([np.shape(frame) for frame in frames], axis=0).tolist()

    def scale_with(columns: int) -> float:
        rows = math.ceil(len(streams) / columns)
        return min(1, LARGEST[0] / (columns * width), LARGEST[1] / (rows * height))

    # The fewest rows among the layouts that keep the games nearly as large as they can be.
    layouts = {math.ceil(len(streams) / rows) for rows in range(1, len(streams) + 1)}
    columns = max(
        each for each in layouts if scale_with(each) > 0.7 * max(map(scale_with, layouts))
    )
    scale = scale_with(columns)
    tile = pygame.Rect(0, 0, round(width * scale), round(height * scale) + HEADING)
    rows = math.ceil(len(streams) / columns)
    screen = pygame.Surface((columns * (tile.w + GAP) - GAP, rows * (tile.h + GAP) - GAP))
    screen.fill(BACKGROUND)
    while any(frame is not None for frame in frames):
        for index, frame in enumerate(frames):
            if frame is not None:
                row, column = divmod(index, columns)
                place = tile.move(column * (tile.w + GAP), row * (tile.h + GAP))
                _draw(screen.subsurface(place), frame, scale, names[index], replays[index])
        yield to_array(screen)
        frames = [next(stream, None) for stream in streams]


def _draw(tile: pygame.Surface, frame: np.ndarray, scale: float, name: str, game: Replay) -> None:
    tile.fill(BACKGROUND)
    picture = pygame.image.frombuffer(frame.tobytes(), frame.shape[1::-1], "RGB")
    tile.blit(
        picture if scale == 1 else pygame.transform.smoothscale_by(picture, scale), (0, HEADING)
    )
    middle, room = tile.get_width() // 2, int(tile.get_width() / LETTER_WIDTH)
    write(tile, name if len(name) <= room else f"…{name[1 - room :]}", 22, WHITE, (middle, 14))
    score = f"{find_game(game.env_id).score_name} {game.score:,g}"
    write(tile, score + ", game over" * (not game.truncated), 20, LABEL, (middle, 34))
