"""What an agent sees of Breakout. Each kernel fills the zeros of `out[i]` from game `which[i]`."""

import numpy as np
from numba import njit

from custom_envs.breakout import rules

# A pixel is half a brick, so the bricks are sharp, and 36 is the least that NatureCNN takes.
SIZE, PIXEL_WIDTH, PIXEL_HEIGHT = 36, 15, 12
FIRST_BRICK_ROW = 8
IMAGE_TOP = rules.BRICKS_TOP - FIRST_BRICK_ROW * PIXEL_HEIGHT
BAT_ROW = (rules.BAT_TOP - IMAGE_TOP) // PIXEL_HEIGHT
BRICK_SHADE, BALL_SHADE, BAT_SHADE = 48, 255, 128

MOTION_VALUES = 5
STATE_SIZE = MOTION_VALUES + rules.ROWS * rules.COLUMNS


@njit(cache=True, inline="always")
def overlap(start: float, length: float, pixel: int) -> float:
    """The share of a pixel that a span covers."""
    return max(0.0, min(start + length, pixel + 1) - max(start, pixel))


@njit(cache=True)
def pixels(games: np.ndarray, which: np.ndarray, out: np.ndarray) -> None:
    """The ball and the bat shade each pixel by the share that they cover, to place them finely."""
    # A brick is two pixels, and the rows follow each other, so the wall is one run of pixel pairs.
    pairs = out.reshape(len(out), -1).view(np.uint16)
    for slot, index in enumerate(which):
        game, image = games[index], out[slot, 0]
        bricks = game.bricks.ravel()
        for brick in range(rules.ROWS * rules.COLUMNS):
            pairs[slot, FIRST_BRICK_ROW * rules.COLUMNS + brick] = (
                bricks[brick] * BRICK_SHADE * 0x101
            )

        left = (game.bat - rules.BAT_WIDTH / 2 - rules.LEFT_WALL) / PIXEL_WIDTH
        length = rules.BAT_WIDTH / PIXEL_WIDTH
        for column in range(int(left), min(int(left + length) + 1, SIZE)):
            image[BAT_ROW, column] = BAT_SHADE * overlap(left, length, column)

        left = (game.x - rules.LEFT_WALL) / PIXEL_WIDTH - 0.5
        top = (game.y - IMAGE_TOP) / PIXEL_HEIGHT - 0.5
        for row in range(int(top), min(int(top) + 2, SIZE)):
            for column in range(int(left), min(int(left) + 2, SIZE)):
                ball = BALL_SHADE * overlap(top, 1, row) * overlap(left, 1, column)
                image[row, column] = min(image[row, column] + ball, 255)


@njit(cache=True)
def state(games: np.ndarray, which: np.ndarray, out: np.ndarray) -> None:
    """The bat's x, the ball's x, y and velocity, each from -1 to 1, and then 1 for each brick."""
    middle, half_width = rules.SCREEN_WIDTH / 2, (rules.RIGHT_WALL - rules.LEFT_WALL) / 2
    for slot, index in enumerate(which):
        game, values = games[index], out[slot]
        values[0] = (game.bat - middle) / half_width
        values[1] = (game.x - middle) / half_width
        values[2] = (game.y - 300) / 200
        values[3] = game.dx * game.speed / rules.TOP_SPEED
        values[4] = game.dy * game.speed / rules.TOP_SPEED
        for brick, stands in enumerate(game.bricks.flat):
            values[MOTION_VALUES + brick] = stands
