import math

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toolkit
from custom_envs.tetris.features import placement_features
from tests import slow_tetris as slow


def features_of(board, piece):
    rows = (board != 0) @ (1 << np.arange(board.shape[1]))
    legal = slow.mask(board, piece)
    return placement_features(rows[None], np.array([piece]), legal[None], board.shape[1])[0], legal


def test_features_of_a_position_worked_by_hand():
    # A flat I goes on top, and clears its row. What is left is the board as it was.
    features, _ = features_of(slow.grid("..../#.../#.#./..##"), piece=0)
    assert features[0].tolist() == [3, 4, 10, 6, 1, 2 + 1, 2, 1, 2]


@pytest.mark.parametrize(("height", "width"), [(4, 4), (10, 10), (6, 17)])
@settings(max_examples=15)
@given(data=st.data(), piece=st.integers(0, 6))
def test_features_match_the_slow_model(height, width, data, piece):
    board = data.draw(slow.boards(height, width))
    features, legal = features_of(board, piece)
    for action in np.flatnonzero(legal):
        assert features[action].tolist() == slow.features(board, piece, action)


@pytest.mark.parametrize(
    ("name", "mean", "stderr"),
    [("dellacherie", 2143, 112), ("bcts", 3868, 181), ("dt10", 5075, 244)],
)
def test_controllers_score_what_an_independent_simulator_found(name, mean, stderr):
    result = toolkit.evaluate(
        f"tetris:{name}", episodes=128, max_steps=10**6, overrides={"env.height": 10}
    )
    assert result.truncated == 0
    assert abs(result.mean - mean) < 2.5 * math.hypot(stderr, result.stderr)


@pytest.mark.parametrize("name", ["random", "bcts"])
def test_a_built_in_agent_plays_a_single_env_within_the_mask(name):
    agent, env = toolkit.load(f"tetris:{name}"), gymnasium.make("rlcade/Tetris-v0")
    observation, info = env.reset(seed=0)
    for _ in range(8):
        masks = info["action_mask"] & (np.arange(40) % 2 == 0)
        action, _ = agent.predict(observation, action_masks=masks)
        assert action.shape == ()
        assert masks[action]
        observation, *_, info = env.step(action)
