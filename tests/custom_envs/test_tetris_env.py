import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from custom_envs.tetris.pieces import NO_PIECE
from tests import slow_tetris as slow

ID = "custom_envs:rlcade/Tetris-v0"
OBS_TYPES = ["afterstates", "board", "pixels"]


def pieces_of(env, seed):
    observations = [env.reset(seed=seed)[0]] + [env.step(3 * i % 10)[0] for i in range(10)]
    return env.observation_space.split(np.array(observations))


def test_the_next_piece_is_hidden_without_preview():
    assert (pieces_of(gymnasium.make(ID), 0).next_piece == NO_PIECE).all()
    seen = pieces_of(gymnasium.make(ID, preview=True), 0)
    assert (seen.next_piece[:-1] == seen.piece[1:]).all()


def test_images_show_the_board_and_the_piece():
    envs = [gymnasium.make(ID, obs_type=obs_type).unwrapped for obs_type in OBS_TYPES]
    for env in envs:
        env.reset(seed=3)
    for action in [0, 15, 27, 8]:
        afterstates, planes, pixels = (env.step(action)[0] for env in envs)
        shape = slow.grid(slow.SHAPES[envs[0].observation_space.split(afterstates).piece][0])
        piece = np.zeros((20, 10), int)
        piece[: len(shape), : shape.shape[1]] = 255 * shape
        filled = envs[0].board != 0
        assert (planes == [255 * filled, piece]).all()
        assert (pixels[0] == np.kron(np.vstack([piece[:3], 128 * filled]), np.ones((4, 4)))).all()


def test_a_copy_plays_on_independently():
    env = gymnasium.make(ID)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    assert data_equivalence(env.step(3), twin.step(3))
    env.step(4)
    assert np.count_nonzero(twin.unwrapped.board) == 4


@pytest.mark.parametrize(
    "options",
    [{"height": 3}, {"width": 31}, {"height": 10.5}, {"obs_type": "rgb"}, {"preview": "no"}],
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        gymnasium.make(ID, **options)


@pytest.mark.parametrize("action", [-1, 40, 1.5])
def test_bad_actions_never_reach_compiled_code(action):
    env, envs = gymnasium.make(ID), gymnasium.make_vec(ID, 2)
    env.reset(), envs.reset()
    with pytest.raises(ValueError, match="0 to 39"):
        env.step(action)
    with pytest.raises(ValueError, match="0 to 39"):
        envs.step([0, action])


def test_the_games_load_no_torch_and_print_nothing():
    code = (
        f"import gymnasium, sys; env = gymnasium.make({ID!r}, render_mode='rgb_array');"
        "env.reset(); env.render(); print({'torch', 'toolkit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
