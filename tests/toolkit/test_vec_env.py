import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from tests import toy_envs  # noqa: F401
from toolkit import UsageError
from toolkit.config.schema import EnvConfig
from toolkit.envs import make_envs
from toolkit.vec_env import GymnasiumVecEnv


@pytest.mark.parametrize(
    ("name", "env_id", "options"),
    [
        ("tetris", "rlcade/Tetris-v0", {"height": 8, "max_episode_steps": 7}),
        ("CartPole-v1", "CartPole-v1", {"max_episode_steps": 20}),
    ],
)
def test_the_adapter_matches_sb3s_dummy_vec_env(name, env_id, options):
    ours = GymnasiumVecEnv(make_envs(EnvConfig(id=name, **options), 3))
    theirs = make_vec_env(env_id, 3, env_kwargs=options)
    ours.seed(0), theirs.seed(0)
    assert (ours.reset() == theirs.reset()).all()
    timeouts = set()
    for actions in np.random.default_rng(0).integers(ours.action_space.n, size=(150, 3)):
        (*result, infos), (*expected, expected_infos) = ours.step(actions), theirs.step(actions)
        assert all((a == b).all() for a, b in zip(result, expected, strict=True))
        for info, expected_info in zip(infos, expected_infos, strict=True):
            info.setdefault("TimeLimit.truncated", False)
            if "episode" in expected_info:
                del info["episode"]["t"], expected_info["episode"]["t"]
                timeouts.add(info["TimeLimit.truncated"])
            np.testing.assert_equal(info, expected_info)
    assert timeouts == {True, False}


def test_maskable_ppo_gets_masks_through_the_adapter():
    envs = GymnasiumVecEnv(make_envs(EnvConfig(id="Doors-v0"), 2))
    buffer = MaskablePPO("MlpPolicy", envs, n_steps=32, device="cpu").learn(64).rollout_buffer
    assert (buffer.action_masks == buffer.observations).all()


def test_a_next_step_vector_env_is_refused():
    with pytest.raises(UsageError, match="SAME_STEP"):
        GymnasiumVecEnv(gymnasium.make_vec("CartPole-v1", 2))
