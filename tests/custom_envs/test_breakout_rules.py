import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from custom_envs.breakout import rules
from custom_envs.breakout.env import BreakoutBatch, BreakoutEnv

LEFT, STAY, RIGHT = range(3)


def ball_at(x, y, dx, dy, speed=5, **options):
    env = BreakoutEnv(frame_skip=1, **options)
    env.reset(seed=0)
    game, length = env.batch.games[0], math.hypot(dx, dy)
    game["x"], game["y"], game["speed"] = x, y, speed
    game["dx"], game["dy"] = dx / length, dy / length
    return env, game


def brick_at(bricks, x, y):
    row, column = math.floor((y - 150) / 12), math.floor((x - 50) / 30)
    return (row, column) if 0 <= row < 6 and 0 <= column < 18 and bricks[row, column] else None


def crawl(game):
    """One frame in steps of a thousandth of a pixel: where the ball ends, and what it broke."""
    x, y, dx, dy, bat = (float(game[name]) for name in ["x", "y", "dx", "dy", "bat"])
    bricks, broken = game["bricks"].copy(), None
    for _ in range(1000 * game["speed"]):
        ahead = x + dx / 1000, y + dy / 1000
        if not 50 <= ahead[0] <= 590:
            dx = -dx
        elif ahead[1] < 110:
            dy = -dy
        elif dy > 0 and abs(ahead[0] - bat) < 20 and 450 < ahead[1] < 455:
            dx, dy = np.array([(x - bat) / 8, -1]) / math.hypot((x - bat) / 8, 1)
        elif brick := brick_at(bricks, *ahead):
            if broken:
                break
            bricks[brick], broken, dy = False, brick, -dy
        else:
            x, y = ahead
    return x, y, broken


@settings(max_examples=250)
@given(seed=st.integers(0, 2**32), near=st.sampled_from(["bricks", "bat", "corner"]))
def test_the_ball_never_tunnels_and_moves_as_a_crawling_ball_does(seed, near):
    generator = np.random.default_rng(seed)
    low, high = {
        "bricks": ((50, 140), (590, 232)),
        "bat": ((292, 440), (348, 450)),
        "corner": ((50, 110), (60, 120)),
    }[near]
    x, y = generator.uniform(low, high)
    env, game = ball_at(x, y, *generator.normal(size=2), speed=generator.integers(5, 11))
    game["bricks"] = generator.random((6, 18)) < 0.6
    if inside := brick_at(game["bricks"], x, y):
        game["bricks"][inside] = False
    before, (*expected, broken) = game["bricks"].copy(), crawl(game)
    reward = env.step(STAY)[1]
    assert [game["x"], game["y"]] == pytest.approx(expected, abs=0.02)
    assert np.argwhere(before != game["bricks"]).tolist() == ([list(broken)] if broken else [])
    assert reward == ([7, 7, 4, 4, 1, 1][broken[0]] if broken else 0)


def test_the_bat_moves_eight_a_frame_and_stops_at_the_wall():
    env, game = ball_at(320, 300, 1, 0)
    env.step(RIGHT)
    assert game["bat"] == 328
    for _ in range(40):
        env.step(LEFT)
    assert game["bat"] == 70


def test_the_bat_aims_the_ball_by_its_offset():
    env, game = ball_at(336, 447, 0, 1)
    env.step(STAY)
    assert (game["dx"], game["dy"]) == pytest.approx(np.array([2, -1]) / 5**0.5)


def test_speed_rises_at_the_4th_and_12th_hit_and_at_the_first_4_and_7_until_a_life_is_lost():
    env, game = ball_at(320, 0, 0, 1)
    speeds = []
    for y, dy in [(448, 1)] * 13 + [(y + 1, -1) for y in range(222, 150, -12)] + [(479, 1)]:
        game["x"], game["y"], game["dx"], game["dy"] = 325, y, 0, dy
        env.step(STAY)
        speeds.append(game["speed"])
    assert speeds == [5] * 3 + [6] * 8 + [7] * 2 + [7, 7, 8, 8, 10, 10] + [5]
    assert (game["score"], game["lives"]) == (24, 2)


def test_serves_are_random_within_their_limits():
    batch = BreakoutBatch(2000)
    for index in range(2000):
        batch.seed(index, np.random.default_rng(index))
    batch.reset(np.arange(2000))
    games = batch.games
    angles = np.degrees(np.arctan2(games["dx"], games["dy"]))
    assert (games["y"] == 250).all()
    assert 200 <= games["x"].min() < 202 and 438 < games["x"].max() <= 440
    assert -45 <= angles.min() < -44 and 44 < angles.max() <= 45


def test_two_walls_win_864_and_the_ball_is_never_inside_a_brick():
    env, generator = BreakoutEnv(frame_skip=1, obs_type="state"), np.random.default_rng(0)
    env.reset(seed=0)
    game, total, over = env.batch.games[0], 0, False
    while not over:
        game["bat"] = game["x"] + generator.uniform(-9, 9)
        _, reward, over, truncated, info = env.step(STAY)
        total += reward
        nudges = [(x, y) for x in (-1e-6, 1e-6) for y in (-1e-6, 1e-6)]
        assert not all(brick_at(game["bricks"], game["x"] + x, game["y"] + y) for x, y in nudges)
        assert not truncated
    assert total == info["game_score"] == 864
    assert info["lives"] > 0


def test_three_lives_and_the_shaped_reward_leaves_the_score_alone():
    env, game = ball_at(65, 163, 0, -1, clip_rewards=True, life_penalty=2)
    game["bricks"][1:] = False
    outcomes = [env.step(STAY)[1:3]]
    for _ in range(3):
        game["y"], game["dy"] = 479, 1
        *outcome, _, info = env.step(STAY)[1:]
        outcomes.append(tuple(outcome))
    assert outcomes == [(1, False), (-2, False), (-2, False), (-2, True)]
    assert info == {"game_score": 7, "lives": 0}


def test_the_chase_bonus_pays_for_the_bats_own_moves_only():
    env, _ = ball_at(500, 300, -1, 0, chase_bonus=5)
    assert [env.step(action)[1] for action in [RIGHT, STAY, LEFT]] == [1, 0, -1]


def test_a_game_is_cut_short_at_108_000_frames():
    env = BreakoutEnv(frame_skip=60, obs_type="state")
    env.reset(seed=0)
    env.batch.games["dx"], env.batch.games["dy"] = 1, 0
    assert [env.step(STAY)[3] for _ in range(1800)] == [False] * 1799 + [True]


@given(x=st.floats(60, 580), y=st.floats(240, 430))
def test_the_image_places_the_ball_to_within_a_screen_pixel(x, y):
    env, _ = ball_at(x, y, 0, 1, frame_stack=1)
    image = env.batch.observe(np.arange(1))[0, 0].astype(float)
    assert (image[8:14] > 0).all()
    assert np.average(np.arange(36) + 0.5, weights=image[33]) * 15 + 50 == pytest.approx(320)
    image[8:14] = image[33] = 0
    rows, columns = np.indices(image.shape) + 0.5
    assert np.average(columns, weights=image) * 15 + rules.LEFT_WALL == pytest.approx(x, abs=0.5)
    assert np.average(rows, weights=image) * 12 + 54 == pytest.approx(y, abs=0.5)
