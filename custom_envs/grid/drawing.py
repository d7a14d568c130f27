"""A map and its walker, for people."""

import numpy as np

from custom_envs.canvas import BACKGROUND, CARD, FRAME, LABEL, WHITE, pygame, to_array, write
from custom_envs.grid.layout import GOAL, START, TRAP, WALL, Layout

LARGEST_CELL, LONGEST_SIDE, MARGIN, BAND = 72, 720, 16, 40
COLOURS = np.full((256, 3), CARD, np.uint8)
COLOURS[[GOAL, TRAP, WALL]] = (64, 168, 96), (200, 72, 80), FRAME
WALKER, BREEZE = (250, 204, 70), (10, 24, 36)


def picture(layout: Layout, state: int, score: float) -> np.ndarray:
    rows, columns = layout.cells.shape
    side = min(LARGEST_CELL, LONGEST_SIDE / max(rows, columns))
    side = int(side) if side >= 4 else side
    size = max(round(columns * side), 1), max(round(rows * side), 1)
    windy = layout.wind.any()
    surface = pygame.Surface(
        (max(size[0], 200) + 2 * MARGIN, size[1] + BAND + (BAND if windy else MARGIN))
    )
    surface.fill(BACKGROUND)
    left = (surface.get_width() - size[0]) // 2

    def centre(row: float, column: float) -> tuple[int, int]:
        return round(left + (column + 0.5) * side), round(BAND + (row + 0.5) * side)

    colours = COLOURS[layout.cells]
    colours += np.outer(np.minimum(abs(layout.wind), 2), BREEZE).astype(np.uint8)
    cells = pygame.surfarray.make_surface(colours.swapaxes(0, 1))
    surface.blit(pygame.transform.scale(cells, size), (left, BAND))
    if side >= 16:
        for row, column in np.ndindex(rows, columns):
            box = pygame.Rect(left + column * side, BAND + row * side, side, side)
            pygame.draw.rect(surface, BACKGROUND, box, 1)
        for row, column in np.argwhere(np.isin(layout.cells, layout.landmarks)):
            cell = layout.cells[row, column]
            colour = LABEL if cell == START else WHITE
            write(surface, chr(cell), int(0.6 * side), colour, centre(row, column))
        for column, wind in enumerate(layout.wind if windy else []):
            write(surface, str(wind), 24, LABEL, (centre(0, column)[0], BAND + size[1] + 20))
    pygame.draw.circle(surface, WALKER, centre(*divmod(state, columns)), max(0.32 * side, 3))
    write(surface, f"RETURN {score:g}", 26, WHITE, (MARGIN, BAND // 2), "midleft")
    return to_array(surface)
