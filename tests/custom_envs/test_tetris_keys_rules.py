import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from custom_envs.tetris.keys_env import TetrisKeysEnv
from custom_envs.tetris.pieces import NAMES
from tests import slow_tetris as slow

NOTHING, LEFT, RIGHT, ROTATE, SOFT_DROP, HARD_DROP = range(6)
BOXES = [
    "..../####/..../....",
    "##/##",
    ".#./###/...",
    ".##/##./...",
    "##./.##/...",
    "#../###/...",
    "..#/###/...",
]


class SlowGame:
    """MaTris's rules with the piece as a small grid, a frame at a time."""

    def __init__(self, board, piece):
        self.board, self.lines, self.points, self.combo = board.copy(), 0, 0, 1
        self.spawn(piece)

    def spawn(self, piece):
        self.piece, self.box, self.fall = piece, slow.grid(BOXES[piece]), 0
        self.row, self.column = 0, 4 if NAMES[piece] == "O" else 3
        self.over = not self.free(self.box, 0, 0)

    def cells(self, box, down=0, across=0):
        return [(self.row + down + r, self.column + across + c) for r, c in np.argwhere(box)]

    def inside(self, *where):
        return all(r < 22 and 0 <= c < 10 for r, c in self.cells(*where))

    def free(self, *where):
        return self.inside(*where) and not any(self.board[cell] for cell in self.cells(*where))

    def lock(self, next_piece):
        for cell in self.cells(self.box):
            self.board[cell] = 1 + self.piece
        kept = self.board[~self.board.all(axis=1)]
        lines = 22 - len(kept)
        self.board = np.vstack([np.zeros((lines, 10), np.uint8), kept])
        self.lines, self.points = self.lines + lines, self.points + 100 * lines**2 * self.combo
        self.combo = self.combo + 1 if lines else 1
        self.spawn(next_piece)

    def frame(self, key, next_piece):
        if key in (LEFT, RIGHT) and self.free(self.box, 0, 2 * key - 3):
            self.column += 2 * key - 3
        elif key == ROTATE:
            turned = np.rot90(self.box, -1)
            kicks = [kick for kick in (0, 1, -1, 2, -2) if self.inside(turned, 0, kick)]
            if kicks and self.free(turned, 0, kicks[0]):
                self.box, self.column = turned, self.column + kicks[0]
        elif key == HARD_DROP:
            while self.free(self.box, 1, 0):
                self.row, self.points = self.row + 1, self.points + 10
            self.lock(next_piece)
        level = 1 + self.lines // 10
        self.fall += (10 if key == SOFT_DROP else 1) / 30 / 0.4 ** (1 + level / 10)
        while self.fall >= 1 and not self.over:
            self.fall -= 1
            if self.free(self.box, 1, 0):
                self.row += 1
            else:
                self.lock(next_piece)


def holding(name, **options):
    env, seed = TetrisKeysEnv(**options), 0
    while env.reset(seed=seed) and NAMES[env.batch.games["piece"][0]] != name:
        seed += 1
    return env, env.batch.games[0]


def piece_cells(observation, plane=1):
    return sorted(map(tuple, np.argwhere(observation[plane]).tolist()))


@settings(max_examples=40)
@given(stack=slow.boards(16, 10), seed=st.integers(0, 1000))
def test_random_play_matches_the_slow_model_and_conserves_cells(stack, seed):
    env, generator = TetrisKeysEnv(frame_skip=1), np.random.default_rng(seed)
    env.reset(seed=seed)
    env.board[6:] = stack
    game = env.batch.games[0]
    model = SlowGame(env.board, game["piece"])
    while not model.over:
        key = generator.choice(6, p=[0.05, 0.2, 0.2, 0.15, 0.38, 0.02])
        for _ in range(generator.integers(1, 6) if key in (LEFT, RIGHT) else 1):
            model.frame(key, game["next_piece"])
            observation, _, over, _, info = env.step(key)
            assert (env.board == model.board).all()
            assert piece_cells(observation) == model.cells(model.box)
            assert (over, info["lines"], info["points"]) == (model.over, model.lines, model.points)
            cells = np.count_nonzero(stack) + 4 * game["pieces"] - 10 * model.lines
            assert np.count_nonzero(env.board) == cells
            if over:
                break


def test_gravity_is_a_row_in_0_365_seconds_and_soft_drop_ten_times_that():
    env, game = holding("T")
    for _ in range(37):
        env.step(NOTHING)
    assert game["row"] == 10
    env, game = holding("T")
    for _ in range(4):
        env.step(SOFT_DROP)
    assert game["row"] == 10


def test_a_wall_pushes_a_turning_piece_aside_and_a_block_stops_it():
    env, _ = holding("I")
    for key in [ROTATE, *[LEFT] * 5]:
        observation, *_ = env.step(key)
    assert {column for _, column in piece_cells(observation)} == {0}
    blocked = copy.deepcopy(env)
    blocked.board[:, 3] = 1
    assert {column for _, column in piece_cells(env.step(ROTATE)[0])} == {0, 1, 2, 3}
    assert {column for _, column in piece_cells(blocked.step(ROTATE)[0])} == {0}


def test_points_combo_and_level():
    env, game = holding("O")
    game["lines"] = 6
    env.board[-4:, [0, 1, 2, 3, 6, 7, 8, 9]] = 1
    game["next_piece"] = NAMES.index("O")
    assert [env.step(HARD_DROP)[1] for _ in range(2)] == [2, 2]
    assert game["points"] == 2 * 20 * 10 + 400 * 1 + 400 * 2
    assert (game["level"], game["combo"]) == (2, 3)
    env.step(HARD_DROP)
    assert game["combo"] == 1


def test_the_ghost_is_where_a_hard_drop_locks():
    env, _ = holding("S")
    for key in [HARD_DROP, ROTATE, LEFT]:
        before, *_ = env.step(key)
    after, *_ = env.step(HARD_DROP)
    assert piece_cells(after, 0) == sorted(piece_cells(before, 0) + piece_cells(before, 2))
    assert piece_cells(after) == [(row, column + 3) for row, column in piece_cells(before, 3)]


def test_following_the_teachers_reward_plays_well_and_the_score_stays_lines():
    def has_no_regret(key):
        return copy.deepcopy(env).step(key)[1] == pytest.approx(3 if key == HARD_DROP else 1)

    env = TetrisKeysEnv(reward="teacher")
    env.reset(seed=0)
    for _ in range(500):
        key = next(key for key in [HARD_DROP, ROTATE, LEFT, RIGHT] if has_no_regret(key))
        _, _, over, _, info = env.step(key)
        assert not over
    assert info["game_score"] == info["lines"] >= 0.4 * env.batch.games["pieces"][0] - 5 > 30
    assert env.step(NOTHING)[1] == pytest.approx(0)
