"""Breakout as people see it."""

import numpy as np

from custom_envs.breakout import rules
from custom_envs.canvas import BACKGROUND, FIELD, FRAME, LABEL, WHITE, pygame, to_array, write

ROW_COLOURS = [
    (242, 88, 98),
    (250, 152, 56),
    (250, 208, 58),
    (98, 214, 104),
    (58, 208, 232),
    (78, 128, 246),
]
BALL_SIZE, WALL_THICKNESS = 6, 10


def picture(game: np.record) -> np.ndarray:
    screen = pygame.Surface((rules.SCREEN_WIDTH, rules.SCREEN_HEIGHT))
    screen.fill(BACKGROUND)
    field = pygame.Rect(
        rules.LEFT_WALL, rules.CEILING, rules.RIGHT_WALL - rules.LEFT_WALL, rules.SCREEN_HEIGHT
    )
    pygame.draw.rect(screen, FRAME, field.inflate(2 * WALL_THICKNESS, 2 * WALL_THICKNESS), 0, 8)
    screen.fill(FIELD, field)
    for x, name, value in [
        (140, "SCORE", "score"),
        (320, "WALL", "walls_built"),
        (500, "LIVES", "lives"),
    ]:
        write(screen, name, 20, LABEL, (x, 32))
        write(screen, str(game[value]), 44, WHITE, (x, 64))

    for row, column in np.argwhere(game["bricks"]).tolist():
        left = rules.LEFT_WALL + column * rules.BRICK_WIDTH
        top = rules.BRICKS_TOP + row * rules.BRICK_HEIGHT
        brick = pygame.Rect(left, top, rules.BRICK_WIDTH, rules.BRICK_HEIGHT).inflate(-2, -2)
        pygame.draw.rect(screen, ROW_COLOURS[row], brick, border_radius=2)
    bat = game["bat"] - rules.BAT_WIDTH / 2, rules.BAT_TOP, rules.BAT_WIDTH, rules.BAT_HEIGHT
    pygame.draw.rect(screen, WHITE, bat, border_radius=2)
    ball = game["x"] - BALL_SIZE / 2, game["y"] - BALL_SIZE / 2, BALL_SIZE, BALL_SIZE
    pygame.draw.rect(screen, WHITE, ball, border_radius=1)

    if rules.is_over(game):
        write(screen, "YOU WIN" if game["lives"] else "GAME OVER", 56, WHITE, (field.centerx, 330))
    return to_array(screen)
