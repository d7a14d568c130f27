"""What all of the compiled games promise."""

import gymnasium
import numpy as np
import pytest
import stable_baselines3
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import custom_envs  # noqa: F401

TETRIS, KEYS, BREAKOUT = (f"rlcade/{name}-v0" for name in ["Tetris", "TetrisKeys", "Breakout"])
SMALL = {"height": 8, "width": 6, "preview": True, "bag": True}
VARIANTS = [
    *[(TETRIS, {"obs_type": obs_type}) for obs_type in ["afterstates", "board", "pixels"]],
    *[(TETRIS, {"obs_type": obs_type, **SMALL}) for obs_type in ["afterstates", "board", "pixels"]],
    (KEYS, {}),
    (KEYS, {"obs_type": "pixels", "frame_stack": 3, "reward": "teacher"}),
    (BREAKOUT, {}),
    (BREAKOUT, {"obs_type": "state", "frame_stack": 2, "frame_skip": 6}),
    ("rlcade/GridWorld-v0", {"slip": 0.2, "trap_ends": True}),
    ("rlcade/CornerGridWorld-v0", {}),
    ("rlcade/WindyGridWorld-v0", {"layout": "S..\n.G.\n...\nwind: 0 1 0", "stochastic_wind": True}),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("env_id", "options"), VARIANTS)
def test_both_checkers_pass_without_warnings(env_id, options):
    env = gymnasium.make(env_id, **options).unwrapped
    check_env(env)
    if env.observation_space.shape[1:] and options.get("obs_type", env_id) in ("board", KEYS):
        with pytest.warns(match="minimal resolution"):  # one pixel a cell is too few for NatureCNN
            sb3_check_env(env)
    else:
        sb3_check_env(env)


@pytest.mark.parametrize(("env_id", "options"), VARIANTS)
@pytest.mark.parametrize("limit", [5, 10_000])
def test_a_batch_equals_single_envs(env_id, options, limit):
    options = options | {"max_episode_steps": limit}
    same_step = {"autoreset_mode": AutoresetMode.SAME_STEP}
    ours = gymnasium.make_vec(env_id, 3, **options)
    singles = gymnasium.make_vec(env_id, 3, "sync", same_step, **options)
    assert data_equivalence(ours.reset(seed=0), singles.reset(seed=0))
    endings = 0
    for actions in np.random.default_rng(0).integers(ours.single_action_space.n, size=(150, 3)):
        (*result, info), (*expected, expected_info) = ours.step(actions), singles.step(actions)
        assert data_equivalence(result, expected, exact=True)
        assert info.keys() == expected_info.keys()
        for key in ours.batch.info():
            assert (info[key] == expected_info[key]).all()
            for env in np.flatnonzero(result[2] | result[3]):
                assert (info["final_obs"][env] == expected_info["final_obs"][env]).all()
                assert np.all(info["final_info"][key][env] == expected_info["final_info"][key][env])
        endings += result[3 if limit == 5 else 2].sum()
    assert endings


@pytest.mark.parametrize("env_id", [TETRIS, KEYS, BREAKOUT])
def test_a_seed_repeats_and_zero_is_a_seed(env_id):
    env = gymnasium.make(env_id)

    def game(seed):
        return np.array([env.reset(seed=seed)[0], *(env.step(2)[0] for _ in range(4))]).tobytes()

    games = [game(seed) for seed in [0, None, 1, 0, None]]
    assert games[:2] == games[3:]
    assert len(set(games)) == 3


@pytest.mark.parametrize("env_id", [TETRIS, KEYS, BREAKOUT])
def test_stock_sb3_trains_on_pixels(env_id):
    env = gymnasium.make(env_id, obs_type="pixels")
    model = stable_baselines3.DQN("CnnPolicy", env, buffer_size=100, learning_starts=20, seed=0)
    before = model.q_net.parameters_to_vector()
    assert (model.learn(40).q_net.parameters_to_vector() != before).any()


@pytest.mark.parametrize("env_id", [KEYS, BREAKOUT])
def test_frame_skip_and_stack_are_single_frames_taken_together(env_id):
    fast = gymnasium.make(env_id, render_mode="rgb_array", frame_skip=3, frame_stack=2).unwrapped
    slow = gymnasium.make(env_id, render_mode="rgb_array", frame_skip=1, frame_stack=1).unwrapped
    stack, frame = fast.reset(seed=0)[0], slow.reset(seed=0)[0]
    assert (stack == np.concatenate([frame, frame])).all()
    for action in np.random.default_rng(0).integers(fast.action_space.n, size=20):
        previous, held = frame, slow.batch.held(action)
        for picture, key in zip(
            [*fast.render_move(action), None], [action, held, held], strict=True
        ):
            frame = slow.step(key)[0]
            assert picture is None or (picture == slow.render()).all()
        assert (fast.step(action)[0] == np.concatenate([previous, frame])).all()
