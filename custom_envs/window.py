"""A window that shows frames at a steady rate. pygame is loaded only when one is shown."""

import time

import numpy as np


class Window:
    """It opens with the first frame. Once a person closes it, it stays closed."""

    def __init__(self, fps: float) -> None:
        self.fps = fps
        self.dismissed = False
        self._open = False
        self._due = 0.0

    def show(self, frame: np.ndarray) -> None:
        from custom_envs.canvas import pygame

        if self.dismissed:
            return
        picture = pygame.surfarray.make_surface(frame.swapaxes(0, 1))
        screen = pygame.display.get_surface()
        if not (self._open and screen and screen.get_size() == picture.get_size()):
            screen = pygame.display.set_mode(picture.get_size())
            pygame.display.set_caption("rlcade")
            self._open = True
        screen.blit(picture, (0, 0))
        pygame.display.flip()
        self._due = max(self._due + 1 / self.fps, time.monotonic())
        time.sleep(max(0.0, self._due - time.monotonic()))
        if pygame.event.get(pygame.QUIT):
            self.dismissed = True
            self.close()

    def close(self) -> None:
        if self._open:
            from custom_envs.canvas import pygame

            pygame.display.quit()
            self._open = False
