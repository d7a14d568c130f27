"""Drawing with pygame off screen, so that no display is needed."""

import os
from functools import cache

import numpy as np

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would be printed on stdout
import pygame

__all__ = ["Colour", "pygame", "to_array", "write"]

Colour = tuple[int, int, int]


@cache
def _font(size: int) -> pygame.font.Font:
    # Other envs' close() quits pygame, which invalidates its fonts.
    pygame.register_quit(_font.cache_clear)
    pygame.font.init()
    return pygame.font.Font(None, size)


def write(
    surface: pygame.Surface, text: str, size: int, colour: Colour, centre: tuple[int, int]
) -> None:
    label = _font(size).render(text, True, colour)
    surface.blit(label, label.get_rect(center=centre))


def to_array(surface: pygame.Surface) -> np.ndarray:
    """The surface as a (height, width, 3) RGB array."""
    pixels = np.frombuffer(bytearray(pygame.image.tobytes(surface, "RGB")), np.uint8)
    return pixels.reshape(surface.get_height(), surface.get_width(), 3)
