"""Drawing with pygame off screen, so that no display is needed."""

import os
from functools import cache

import numpy as np

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would be printed on stdout
import pygame as pygame

Colour = tuple[int, int, int]

BACKGROUND, FIELD, CARD = (17, 19, 32), (9, 10, 19), (29, 33, 54)
FRAME, LABEL, WHITE = (74, 82, 126), (142, 150, 190), (244, 246, 255)


@cache
def _font(size: int) -> pygame.font.Font:
    # Other envs' close() quits pygame, which invalidates its fonts.
    pygame.register_quit(_font.cache_clear)
    pygame.font.init()
    return pygame.font.Font(None, size)


def write(
    surface: pygame.Surface,
    text: str,
    size: int,
    colour: Colour,
    at: tuple[int, int],
    anchor: str = "center",
) -> None:
    label = _font(size).render(text, True, colour)
    surface.blit(label, label.get_rect(**{anchor: at}))


def to_array(surface: pygame.Surface) -> np.ndarray:
    """The surface as a (height, width, 3) RGB array."""
    pixels = np.frombuffer(bytearray(pygame.image.tobytes(surface, "RGB")), np.uint8)
    return pixels.reshape(surface.get_height(), surface.get_width(), 3)
