"""The rules of Breakout, as compiled steps over a batch of games. Lengths are screen pixels."""

import math

import numpy as np
from numba import njit

from custom_envs.randomness import random_between

SCREEN_WIDTH, SCREEN_HEIGHT = 640, 480
LEFT_WALL, RIGHT_WALL, CEILING = 50, 590, 110
ROWS, COLUMNS, BRICK_WIDTH, BRICK_HEIGHT, BRICKS_TOP = 6, 18, 30, 12, 150
BRICKS_BOTTOM = BRICKS_TOP + ROWS * BRICK_HEIGHT
ROW_POINTS = (7, 7, 4, 4, 1, 1)
WALLS = 2
BAT_TOP, BAT_WIDTH, BAT_HEIGHT, BAT_SPEED = 450, 40, 5, 8
SERVE_SPEED, TOP_SPEED = 5, 10
MAX_FRAMES = 108_000

LEFT, STAY, RIGHT = range(3)

GAME = np.dtype(
    [
        ("generator", np.uint64),
        ("bat", np.float64),  # the x of its centre
        ("x", np.float64),
        ("y", np.float64),
        ("dx", np.float64),  # the ball's direction, of length 1
        ("dy", np.float64),
        ("speed", np.int64),
        ("bat_hits", np.int64),  # these three count from the serve
        ("broke_a_4", np.bool_),
        ("broke_a_7", np.bool_),
        ("bricks", np.uint8, (ROWS, COLUMNS)),  # 1 where a brick stands
        ("bricks_left", np.int64),
        ("walls_built", np.int64),
        ("lives", np.int64),
        ("score", np.int64),
    ],
    align=True,
)


@njit(cache=True)
def serve(game: np.record) -> None:
    angle = random_between(game, -math.pi / 4, math.pi / 4)
    game.x, game.y = random_between(game, 200, 440), 250
    game.dx, game.dy = math.sin(angle), math.cos(angle)
    game.speed, game.bat_hits = SERVE_SPEED, 0
    game.broke_a_4 = game.broke_a_7 = False


@njit(cache=True)
def build_wall(game: np.record) -> None:
    game.bricks[:] = 1
    game.bricks_left = ROWS * COLUMNS
    game.walls_built += 1


@njit(cache=True)
def crossing(position: float, direction: float, low: float, size: float) -> tuple[float, float]:
    """The distances along the ball's path at which one coordinate enters and leaves a span."""
    if direction == 0:
        return (-np.inf, np.inf) if low <= position < low + size else (np.inf, -np.inf)
    first, second = (low - position) / direction, (low + size - position) / direction
    return min(first, second), max(first, second)


@njit(cache=True)
def distance_to_box(game: np.record, left: float, top: float, width: float, height: float) -> float:
    """How far the ball travels before it is inside a box: 0 if it is now, infinity if never."""
    enters_x, leaves_x = crossing(game.x, game.dx, left, width)
    enters_y, leaves_y = crossing(game.y, game.dy, top, height)
    enters, leaves = max(enters_x, enters_y, 0.0), min(leaves_x, leaves_y)
    return enters if enters < leaves else np.inf


@njit(cache=True)
def nearest_brick(game: np.record, reach: float) -> tuple[float, int, int]:
    """The distance, row and column of the first brick in the ball's path, of those near it."""
    nearest = np.inf, 0, 0
    x, y = game.x - LEFT_WALL, game.y - BRICKS_TOP
    first_row, last_row = (y - reach) / BRICK_HEIGHT, (y + reach) / BRICK_HEIGHT
    first_column, last_column = (x - reach) / BRICK_WIDTH, (x + reach) / BRICK_WIDTH
    for row in range(max(int(first_row), 0), min(math.floor(last_row) + 1, ROWS)):
        for column in range(max(int(first_column), 0), min(int(last_column) + 1, COLUMNS)):
            if game.bricks[row, column]:
                left, top = LEFT_WALL + column * BRICK_WIDTH, BRICKS_TOP + row * BRICK_HEIGHT
                distance = distance_to_box(game, left, top, BRICK_WIDTH, BRICK_HEIGHT)
                if distance < nearest[0]:
                    nearest = distance, row, column
    return nearest


@njit(cache=True)
def bounce_off_bat(game: np.record) -> None:
    slope = (game.x - game.bat) / 8
    length = math.hypot(slope, 1)
    game.dx, game.dy = slope / length, -1 / length
    game.bat_hits += 1
    game.speed += game.bat_hits == 4 or game.bat_hits == 12


@njit(cache=True)
def break_brick(game: np.record, row: int, column: int) -> None:
    points = ROW_POINTS[row]
    game.bricks[row, column] = 0
    game.bricks_left -= 1
    game.score += points
    game.dy = -game.dy
    if points == 4 and not game.broke_a_4:
        game.broke_a_4, game.speed = True, game.speed + 1
    if points == 7 and not game.broke_a_7:
        game.broke_a_7, game.speed = True, game.speed + 2


@njit(cache=True, inline="always")
def move_ball(game: np.record) -> bool:
    """Move from contact to contact, so nothing is passed through. Return whether a brick broke."""
    reach, broke = float(game.speed), False
    between_bricks_and_bat = BRICKS_BOTTOM + reach < game.y < BAT_TOP - reach
    if between_bricks_and_bat and LEFT_WALL + reach < game.x < RIGHT_WALL - reach:
        game.x, game.y = game.x + reach * game.dx, game.y + reach * game.dy
        return False
    while True:
        side = ceiling = bat = np.inf
        if game.dx != 0:
            side = ((RIGHT_WALL if game.dx > 0 else LEFT_WALL) - game.x) / game.dx
        if game.dy < 0:
            ceiling = (CEILING - game.y) / game.dy
        if game.dy > 0 and game.y >= BAT_TOP - reach:
            bat = distance_to_box(game, game.bat - BAT_WIDTH / 2, BAT_TOP, BAT_WIDTH, BAT_HEIGHT)
        brick, row, column = nearest_brick(game, reach)

        distance = min(reach, side, ceiling, bat, brick)
        game.x = min(max(game.x + distance * game.dx, LEFT_WALL), RIGHT_WALL)
        game.y = max(game.y + distance * game.dy, CEILING)
        reach -= distance
        if distance == side:
            game.dx = -game.dx
        elif distance == ceiling:
            game.dy = -game.dy
        elif distance == bat:
            bounce_off_bat(game)
        elif distance == brick and not broke:
            break_brick(game, row, column)
            broke = True
        else:  # the move is complete, or the ball rests against a second brick until the next frame
            return broke


@njit(cache=True)
def reset(games: np.ndarray, lives: int, which: np.ndarray) -> None:
    for index in which:
        game = games[index]
        game.bat, game.lives = (LEFT_WALL + RIGHT_WALL) / 2, lives
        game.score = game.walls_built = 0
        build_wall(game)
        serve(game)


@njit(cache=True)
def is_over(game: np.record) -> bool:
    return game.lives == 0 or (game.bricks_left == 0 and game.walls_built == WALLS)


@njit(cache=True)
def approach(before: float, after: float, target: float) -> float:
    """How much nearer a move has brought the bat, in its own widths."""
    return (abs(target - before) - abs(target - after)) / BAT_WIDTH


@njit(cache=True)
def landing(game: np.record) -> float:
    """Where the ball will reach the bat's height, if it turns at the lowest brick in the wall."""
    turn = game.y
    if game.dy < 0:
        turn = float(CEILING)
        for row in range(ROWS):
            bottom = BRICKS_TOP + (row + 1) * BRICK_HEIGHT
            if bottom <= game.y and game.bricks[row].any():
                turn = bottom
    fall = game.y - turn + max(BAT_TOP - turn, 0)
    width = RIGHT_WALL - LEFT_WALL
    unfolded = (game.x - LEFT_WALL + fall * game.dx / abs(game.dy)) % (2 * width)
    return RIGHT_WALL - abs(unfolded - width)


@njit(cache=True)
def step(
    games: np.ndarray,
    actions: np.ndarray,
    frames: int,
    clip_rewards: bool,
    life_penalty: float,
    chase_bonus: float,
    aim_bonus: float,
    rewards: np.ndarray,
    terminated: np.ndarray,
) -> None:
    for index in range(len(games)):
        game = games[index]
        for _ in range(frames):
            if is_over(game):
                break
            before = game.bat
            bat = game.bat + (actions[index] - STAY) * BAT_SPEED
            game.bat = min(max(bat, LEFT_WALL + BAT_WIDTH / 2), RIGHT_WALL - BAT_WIDTH / 2)
            rewards[index] += chase_bonus * approach(before, game.bat, game.x)
            if aim_bonus:
                rewards[index] += aim_bonus * approach(before, game.bat, landing(game))
            score = game.score
            if move_ball(game):
                rewards[index] += 1 if clip_rewards else game.score - score
            if game.y > SCREEN_HEIGHT:
                rewards[index] -= life_penalty
                game.lives -= 1
                if game.lives:
                    serve(game)
            # The second wall waits until the ball is below it, so the ball is never walled in.
            if game.bricks_left == 0 and game.walls_built < WALLS and game.y > BRICKS_BOTTOM:
                build_wall(game)
        terminated[index] = is_over(game)
