"""Which parts of its view an agent's choice depends on, found by changing each in turn."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from custom_envs.afterstates import AfterstateSpace
from custom_envs.canvas import BACKGROUND, LABEL, pygame, to_array, write
from custom_envs.realtime import FrameStackSpace
from toolkit.errors import UsageError

PATCHES = 12  # along each side of a screen. On a board, a patch is a cell.
LARGEST_BOARD = 32
HEAT = np.array([255, 96, 16])
HEADING, MARGIN = 56, 12


class Saliency:
    """It needs only the agent's `preferences`, so it works for every algorithm.

    A patch of an image is blanked to the background, in all of a stack's frames, and its weight is
    how far that moves the actions' figures relative to each other. Of an afterstate network's
    chosen board, each cell is flipped, and its weight is how far that moves the board's rating.
    """

    def __init__(self, agent: Any, space: Space) -> None:
        parts: dict[Any, Any] = dict(space) if isinstance(space, spaces.Dict) else {None: space}
        images = [key for key, part in parts.items() if len(part.shape or ()) == 3]
        viewable = images or isinstance(space, AfterstateSpace)
        if not (viewable and hasattr(agent, "preferences") and hasattr(agent, "device")):
            raise UsageError("--saliency is for a network that looks at an image or a board.")
        self._agent, self._key = agent, images[0] if images else None
        self._space = parts[self._key]

    def weigh(
        self, observation: Any, state: Any, masks: np.ndarray | None, action: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The agent's view in grey, and each pixel's weight. Both run from 0 to 1."""
        if isinstance(self._space, AfterstateSpace):
            view, weights = self._of_afterstate(observation, action)
        else:
            view, weights = self._of_image(observation, state, masks)
        return view / (view.max() or 1), weights / (weights.max() or 1)

    def panel(self, *step: Any) -> Callable[[int], np.ndarray]:
        view, weights = self.weigh(*step)
        grey, heat = 30 + 170 * view[..., None], 0.75 * weights[..., None]
        pixels = (grey * (1 - heat) + HEAT * heat).astype(np.uint8)

        def draw(height: int) -> np.ndarray:
            picture = pygame.image.frombuffer(pixels.tobytes(), view.shape[::-1], "RGB")
            picture = pygame.transform.scale_by(
                picture, max(height - HEADING - MARGIN, 8) / len(view)
            )
            panel = pygame.Surface((max(picture.get_width() + 2 * MARGIN, 160), height))
            panel.fill(BACKGROUND)
            write(panel, "WHAT MATTERS", 20, LABEL, (panel.get_width() // 2, 32))
            panel.blit(picture, picture.get_rect(midtop=(panel.get_width() // 2, HEADING)))
            return to_array(panel)

        return draw

    def _of_image(
        self, observation: Any, state: Any, masks: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        image = observation if self._key is None else observation[self._key]
        first = isinstance(self._space, FrameStackSpace) or image.shape[0] <= image.shape[2]
        planes = image if first else np.moveaxis(image, 2, 0)
        _, rows, columns = planes.shape
        side = (
            1
            if max(rows, columns) <= LARGEST_BOARD
            else math.ceil(math.sqrt(rows * columns) / PATCHES)
        )
        patch_of = np.add.outer(np.arange(rows) // side * columns, np.arange(columns) // side)
        background = np.median(planes, axis=(1, 2), keepdims=True).astype(planes.dtype)
        filled = np.unique(patch_of[(planes != background).any(axis=0)])
        patches = np.append(-1, filled)  # the first variant is the image as it is
        variants = np.where(patch_of == patches[:, None, None, None], background, planes)
        batch: Any = variants if first else np.moveaxis(variants, 1, 3)
        if self._key is not None:
            copies = {key: np.stack([part] * len(patches)) for key, part in observation.items()}
            batch = copies | {self._key: batch}
        figures = self._figures(batch, state, masks, len(patches))
        figures -= figures.mean(axis=1, keepdims=True)
        weights = np.zeros(patch_of.max() + 1)
        weights[filled] = np.linalg.norm(figures[1:] - figures[0], axis=1)
        return np.abs(planes - background.astype(float)).max(axis=0), weights[patch_of]

    def _of_afterstate(self, observation: np.ndarray, action: int) -> tuple[np.ndarray, np.ndarray]:
        space = self._space
        rows, columns = np.divmod(np.arange(space.height * space.width), space.width)
        batch = np.tile(observation, (1 + len(rows), 1))
        boards = space.split(batch).boards
        boards[1 + np.arange(len(rows)), action, rows] ^= (1 << columns).astype(batch.dtype)
        ratings = self._agent.rate(batch, np.full(len(batch), action))
        cells = boards[0, action][:, None] >> np.arange(space.width) & 1
        return cells.astype(float), np.abs(ratings[1:] - ratings[0]).reshape(cells.shape)

    def _figures(self, batch: Any, state: Any, masks: np.ndarray | None, size: int) -> np.ndarray:
        if masks is None:
            return self._agent.preferences(batch, state, None)
        return self._agent.preferences(batch, state, np.tile(masks, (size, 1)))[:, masks]
