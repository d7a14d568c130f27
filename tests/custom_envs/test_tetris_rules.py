import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from custom_envs.tetris.env import TetrisBatch, TetrisEnv
from custom_envs.tetris.pieces import NAMES
from tests import slow_tetris as slow

SIZES = [(4, 4), (6, 5), (10, 10), (20, 10), (5, 15), (7, 16), (5, 30)]


def position(board, piece, copies=1):
    batch = TetrisBatch(copies, height=board.shape[0], width=board.shape[1])
    batch.reset(np.arange(copies))
    batch.boards[:], batch.games["piece"] = board, piece
    return batch


def look(batch):
    return batch.observation_space.split(batch.observe(np.arange(1))[0])


@pytest.mark.parametrize(("height", "width"), SIZES)
@settings(max_examples=20)
@given(data=st.data())
def test_every_piece_rotation_and_column_matches_the_slow_model(height, width, data):
    board = data.draw(slow.boards(height, width))
    actions = np.arange(4 * width)
    for piece in range(7):
        batch = position(board, piece, len(actions))
        seen, legal = look(batch), slow.mask(board, piece)
        assert (seen.legal == legal).all()
        assert (slow.unpack(seen.board, width) == (board != 0)).all()
        assert not seen.boards[~legal].any()

        rewards, terminated = batch.step(actions)
        for action in actions:
            outcome = slow.place(board, piece, action)
            after, full = outcome or (board, [])
            assert (batch.boards[action] == after).all()
            assert rewards[action] == len(full) == batch.games["lines"][action]
            assert terminated[action] == (not batch.masks[action].any())
            assert outcome or terminated[action]
            if legal[action]:
                assert (slow.unpack(seen.boards[action], width) == (after != 0)).all()
                assert seen.rewards[action] == len(full)


@pytest.mark.parametrize(("height", "width"), SIZES[:4])
def test_whole_games_match_the_slow_model(height, width):
    env, generator = TetrisEnv(height=height, width=width), np.random.default_rng(0)
    for seed in range(8):
        observation, info = env.reset(seed=seed)
        board, lines, over = np.zeros((height, width), np.uint8), 0, False
        while True:
            piece = int(env.observation_space.split(observation).piece)
            legal = slow.mask(board, piece)
            assert (info["action_mask"] == legal).all()
            assert (env.action_masks() == legal).all()
            assert over == (not legal.any())
            if over:
                break
            action = generator.choice(np.flatnonzero(legal))
            board, full = slow.place(board, piece, action)
            lines += len(full)
            observation, reward, over, truncated, info = env.step(action)
            assert (env.board == board).all()
            assert (reward, info["lines"], truncated) == (len(full), lines, False)


def test_distinct_placements_on_an_empty_board():
    empty = np.zeros((20, 10), np.uint8)
    counts = {name: look(position(empty, piece)).legal.sum() for piece, name in enumerate(NAMES)}
    assert counts == {"O": 9, "I": 17, "S": 17, "Z": 17, "T": 34, "J": 34, "L": 34}


def test_an_upright_i_reaches_the_left_column_and_clears_four_lines():
    batch = position(slow.grid("..../.###/.###/.###/.###"), NAMES.index("I"))
    rewards, _ = batch.step(np.array([4]))
    assert rewards == [4]
    assert not batch.boards.any()
    assert batch.games["score"] == [1600]


def test_sticking_out_ends_the_game_even_if_lines_would_clear():
    batch = position(slow.grid(".###/.###/.###/###."), NAMES.index("I"))
    rewards, terminated = batch.step(np.array([4]))
    assert (rewards[0], terminated[0]) == (0, True)


def dealt_pieces(count, **options):
    batch = TetrisBatch(1, **options)
    batch.seed(0, np.random.default_rng(0))
    batch.reset(np.arange(1))
    pieces = []
    for _ in range(count):
        pieces.append(batch.games["piece"][0])
        batch.boards[:] = 0
        batch.step(np.array([0]))
    return np.array(pieces)


def test_pieces_are_uniform_and_independent():
    pairs = dealt_pieces(40_000).reshape(-1, 2) @ [7, 1]
    assert chisquare(np.bincount(pairs, minlength=49)).pvalue > 0.01


def test_a_bag_deals_all_seven_in_shuffled_order():
    bags = dealt_pieces(700, bag=True).reshape(-1, 7)
    assert (np.sort(bags) == np.arange(7)).all()
    assert len({tuple(bag) for bag in bags}) > 90
