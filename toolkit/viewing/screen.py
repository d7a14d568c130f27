"""A person at a window: their keys, pausing and quitting."""

from collections import deque

import numpy as np

from custom_envs.canvas import pygame
from custom_envs.window import Window
from toolkit.errors import UsageError

ALIASES = {"w": "up", "a": "left", "s": "down", "d": "right", "=": "+", "[+]": "+", "[-]": "-"}


class Screen:
    """Shows frames and collects keys. P pauses, and Esc or closing the window sets `quit`."""

    def __init__(self, title: str, fps: float) -> None:
        self._title, self._window = title, Window(fps)
        self.held: set[str] = set()
        self.presses: deque[str] = deque()
        self.paused = self.quit = False
        self.frames = 0  # shown so far

    def show(self, frame: np.ndarray, note: str = "") -> None:
        """Show a frame for its time, and for as long as the person pauses."""
        self.frames += 1
        while True:
            self._window.show(frame)
            self.quit |= self._window.dismissed
            if not self.quit:
                self._read_keys()
                parts = [self._title, note, "paused" * self.paused]
                pygame.display.set_caption(" | ".join(filter(None, parts)))
            if self.quit or not self.paused:
                return
            self.presses.clear()

    def close(self) -> None:
        self._window.close()

    def _read_keys(self) -> None:
        for event in pygame.event.get(exclude=pygame.QUIT):
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                key = pygame.key.name(event.key)
                key = ALIASES.get(key, key)
                if event.type == pygame.KEYUP:
                    self.held.discard(key)
                elif key == "escape":
                    self.quit = True
                elif key == "p":
                    self.paused = not self.paused
                else:
                    self.held.add(key)
                    self.presses.append(key)


def require_display(instead: str) -> None:
    """SDL falls back to a driver that shows nothing, where a game would run unseen for ever."""
    try:
        pygame.display.init()
        visible = pygame.display.get_driver() not in ("dummy", "offscreen", "evdev")
    except pygame.error:
        visible = False
    if not visible:
        raise UsageError(f"There is no display for a window. To get a video: {instead}")
