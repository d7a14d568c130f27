import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import stable_baselines3
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_checker import check_env as sb3_check_env

from custom_envs.tetris.pieces import NO_PIECE
from tests import slow_tetris as slow

ID = "custom_envs:rlcade/Tetris-v0"
OBS_TYPES = ["afterstates", "board", "pixels"]


@pytest.mark.filterwarnings("error", "ignore:The minimal resolution for an image")
@pytest.mark.parametrize("obs_type", OBS_TYPES)
@pytest.mark.parametrize("options", [{}, {"height": 4, "width": 4, "preview": True, "bag": True}])
def test_both_checkers_pass(obs_type, options):
    env = gymnasium.make(ID, obs_type=obs_type, **options).unwrapped
    check_env(env)
    sb3_check_env(env)


@pytest.mark.parametrize("obs_type", OBS_TYPES)
def test_a_batch_equals_single_envs(obs_type):
    options = {"height": 8, "obs_type": obs_type, "preview": True, "max_episode_steps": 7}
    same_step = {"autoreset_mode": AutoresetMode.SAME_STEP}
    ours = gymnasium.make_vec(ID, 5, **options)
    singles = gymnasium.make_vec(ID, 5, "sync", same_step, **options)
    assert data_equivalence(ours.reset(seed=0), singles.reset(seed=0))
    endings = np.zeros(2)
    for actions in np.random.default_rng(0).integers(40, size=(100, 5)):
        (*result, info), (*expected, expected_info) = ours.step(actions), singles.step(actions)
        assert data_equivalence(result, expected)
        assert info.keys() == expected_info.keys()
        assert (info["action_mask"] == expected_info["action_mask"]).all()
        for env in np.flatnonzero(result[2] | result[3]):
            assert (info["final_obs"][env] == expected_info["final_obs"][env]).all()
            for key in ["lines", "action_mask"]:
                assert np.all(info["final_info"][key][env] == expected_info["final_info"][key][env])
        endings += result[2].sum(), result[3].sum()
    assert endings.all()


def pieces_of(env, seed):
    observations = [env.reset(seed=seed)[0]] + [env.step(3 * i % 10)[0] for i in range(10)]
    return env.observation_space.split(np.array(observations))


def test_a_seed_repeats_and_zero_is_a_seed():
    env = gymnasium.make(ID)
    first = pieces_of(env, 0).piece
    assert (pieces_of(env, 1).piece != first).any()
    assert (pieces_of(env, 0).piece == first).all()
    assert (pieces_of(env, None).piece != first).any()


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


def test_stock_sb3_trains_on_pixels():
    env = gymnasium.make(ID, obs_type="pixels")
    model = stable_baselines3.DQN("CnnPolicy", env, buffer_size=100, learning_starts=20, seed=0)
    before = model.q_net.parameters_to_vector()
    assert (model.learn(40).q_net.parameters_to_vector() != before).any()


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
