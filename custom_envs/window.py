"""The window of `render_mode="human"`."""

import numpy as np

from custom_envs.canvas import pygame


class Window:
    """Shows RGB frames at a steady rate, until it is closed by the program or the person."""

    def __init__(self, fps: int) -> None:
        pygame.display.init()
        pygame.display.set_caption("rlcade")
        self._fps = fps
        self._clock = pygame.time.Clock()

    def show(self, frame: np.ndarray) -> None:
        if not pygame.display.get_init():
            return
        picture = pygame.surfarray.make_surface(frame.swapaxes(0, 1))
        screen = pygame.display.get_surface() or pygame.display.set_mode(picture.get_size())
        screen.blit(picture, (0, 0))
        pygame.display.flip()
        self._clock.tick(self._fps)
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()

    def close(self) -> None:
        pygame.display.quit()
