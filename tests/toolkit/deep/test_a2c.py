import gymnasium
import numpy as np
import pytest
import stable_baselines3
import torch as th
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.sb2_compat.rmsprop_tf_like import RMSpropTFLike

import toolkit
from tests import toy_envs  # noqa: F401
from toolkit.config.schema import EnvConfig
from toolkit.envs import make_envs


@pytest.mark.parametrize(
    ("policy", "env_id", "extras"),
    [
        ("MlpPolicy", "CartPole-v1", {}),
        ("MlpPolicy", "CartPole-v1", {"use_rms_prop": False, "normalize_advantage": True}),
        ("CnnPolicy", "rlcade/Breakout-v0", {}),
    ],
)
def test_a_rollout_and_its_update_equal_stock_sb3s(policy, env_id, extras):
    def envs():
        return make_vec_env(gymnasium.spec(env_id).make, 3, env_kwargs={"max_episode_steps": 14})

    arguments = {"n_steps": 40, "gae_lambda": 0.9, "ent_coef": 0.1, "seed": 0, "device": "cpu"}
    ours = toolkit.A2C(policy, envs(), **arguments, **extras)
    stock = stable_baselines3.A2C(policy, envs(), **arguments, **extras)
    th.testing.assert_close(ours.policy.state_dict(), stock.policy.state_dict())
    before = ours.policy.parameters_to_vector()
    ours.learn(120).record_statistics()

    played = iter(ours.rollout.actions)  # stock plays the same actions, and does the rest itself

    def replay(observations):
        actions = next(played)
        return actions, *stock.policy.evaluate_actions(observations, actions)[:2]

    stock.policy.forward = replay
    stock.learn(120)
    for tag in ["train/policy_loss", "train/value_loss", "train/entropy_loss"]:
        expected = stock.logger.name_to_value[tag]
        assert ours.logger.name_to_value[tag] == pytest.approx(expected, rel=1e-4, abs=1e-6)
    th.testing.assert_close(ours.policy.state_dict(), stock.policy.state_dict(), atol=2e-5, rtol=0)
    assert np.abs(ours.policy.parameters_to_vector() - before).max() > 5e-4


def test_it_learns_within_the_masks_and_samples_only_when_asked():
    envs = make_envs(EnvConfig(id="Doors-v0"), 8)
    model = toolkit.A2C("MlpPolicy", envs, gamma=0, learning_rate=3e-3, seed=0, device="cpu")
    doors = np.tile([True, False, True, False], (200, 1))
    assert set(model.predict(doors, action_masks=doors, deterministic=False)[0]) == {0, 2}
    assert len(set(model.predict(doors, action_masks=doors)[0])) == 1
    assert model.learn(4000).preferences(doors[0], None, doors[0]) == pytest.approx(
        [0, 0, 1, 0], abs=0.05
    )


def test_actions_are_drawn_from_the_policy():
    model = toolkit.A2C(
        "MlpPolicy", make_envs(EnvConfig(id="Treadmill-v0"), 50), 0.0, n_steps=100, seed=0
    )
    model.policy.action_net.bias.data[0] = np.log(3)
    assert model.learn(5000).rollout.actions.float().mean().item() == pytest.approx(0.25, abs=0.02)


def test_the_callers_policy_kwargs_are_left_alone_and_rms_prop_eps_is_honoured():
    kwargs = {"optimizer_class": RMSpropTFLike}
    model = toolkit.A2C(
        "MlpPolicy", "CartPole-v1", policy_kwargs=kwargs, rms_prop_eps=0.1, device="cpu"
    )
    assert model.learn(10).policy.optimizer.defaults["eps"] == 0.1
    assert kwargs == {"optimizer_class": RMSpropTFLike}
    toolkit.A2C("MlpPolicy", "CartPole-v1", policy_kwargs=(empty := {}), device="cpu")
    assert empty == {}


@pytest.mark.parametrize("loader", [toolkit.A2C, stable_baselines3.A2C])
def test_an_afterstate_zip_loads_with_our_load_and_with_sb3s(loader, tmp_path):
    envs = gymnasium.make_vec("rlcade/Tetris-v0", 4, height=6)
    model = toolkit.A2C("AfterstatePolicy", envs, seed=0).learn(200)
    model.save(tmp_path / "model.zip")
    observations, _ = envs.reset(seed=0)
    actions, _ = loader.load(tmp_path / "model.zip").predict(observations, deterministic=True)
    assert (actions == model.predict(observations)[0]).all()
    env = gymnasium.make("rlcade/Tetris-v0", height=6)
    trained_on = loader.load(tmp_path / "model.zip", env).learn(20).policy.parameters_to_vector()
    assert (trained_on != model.policy.parameters_to_vector()).any()


def test_mirror_is_left_to_dqn():
    def weights(mirror):
        envs = gymnasium.make_vec("rlcade/Tetris-v0", 4, height=6)
        network = {"features_extractor_kwargs": {"mirror": mirror}}
        model = toolkit.A2C("AfterstatePolicy", envs, policy_kwargs=network, seed=0, device="cpu")
        return model.learn(60).policy.state_dict()

    th.testing.assert_close(weights(True), weights(False))
