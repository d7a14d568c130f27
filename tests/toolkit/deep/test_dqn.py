import gymnasium
import numpy as np
import pytest
import stable_baselines3
import torch as th
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import toolkit
from tests import toy_envs  # noqa: F401
from toolkit.config.schema import EnvConfig
from toolkit.deep.networks import BoardCNN
from toolkit.envs import make_envs

QUICK = {
    "learning_rate": 5e-3,
    "train_freq": 1,
    "target_update_interval": 40,
    "buffer_size": 5000,
    "device": "cpu",
    "seed": 0,
}


def envs_of(env_id, count=4, **options):
    return make_envs(EnvConfig(id=env_id, **options), count)


@pytest.mark.parametrize("n_steps", [1, 3])
@pytest.mark.parametrize(
    ("policy", "env_id", "options"),
    [
        ("MlpPolicy", "CartPole-v1", {"max_episode_steps": 15}),
        ("CnnPolicy", "rlcade/Tetris-v0", {"obs_type": "pixels", "height": 6}),
    ],
)
def test_with_the_extras_off_an_update_equals_stock_sb3s(policy, env_id, options, n_steps):
    arguments = {"buffer_size": 500, "learning_starts": 500, "max_grad_norm": 0.5, "seed": 0}
    arguments |= {"n_steps": n_steps, "device": "cpu"}
    env = gymnasium.make(env_id, **options)
    stock = stable_baselines3.DQN(policy, env, **arguments).learn(200)
    ours = toolkit.DQN(policy, env, double_q=False, dueling=False, **arguments).learn(0)
    for weight in stock.q_net_target.parameters():
        weight.data += 0.05 * th.randn_like(weight)
    ours.set_parameters(stock.get_parameters())
    before = ours.policy.parameters_to_vector()

    for _ in range(3):
        batch = stock.replay_buffer.sample(64)
        for model in [stock, ours]:
            model.replay_buffer.sample = lambda *args, batch=batch, **kwargs: batch
            model.train(gradient_steps=1, batch_size=64)
        ours.record_statistics()
        losses = [model.logger.name_to_value["train/loss"] for model in [stock, ours]]
        assert losses[1] == pytest.approx(losses[0], rel=1e-5)
        th.testing.assert_close(
            ours.policy.state_dict(), stock.policy.state_dict(), atol=1e-6, rtol=0
        )
    assert np.abs(ours.policy.parameters_to_vector() - before).max() > 1e-4


@pytest.mark.parametrize(
    "extras",
    [
        {"double_q": False, "dueling": False},
        {"n_steps": 3, "loss": "squared"},
        {"prioritized_replay": True},
        {"exploration": "softmax", "exploration_spread": True},
        {"target_shortlist": 1, "exploration_final_eps": 0.3},
    ],
)
def test_masks_hold_in_warm_up_exploration_play_and_the_target(extras):
    model = toolkit.DQN("MlpPolicy", envs_of("Doors-v0"), gamma=0.5, **QUICK, **extras)
    model.learning_rate = model.lr_schedule = lambda remaining: 5e-3 * remaining
    q = model.learn(5000).q_values(np.float32([1, 0, 1, 0]), [True, False, True, False])
    # The better of two open doors pays 14/6 on average, for ever.
    assert q == pytest.approx([14 / 6, -np.inf, 2 + 14 / 6, -np.inf], abs=0.25)


@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("Doors-v0"),
        lambda: gymnasium.make("Doors-v0", masks_in="info"),
        lambda: envs_of("Doors-v0", masks_in="info"),
    ],
)
def test_a_time_limit_stores_the_final_observations_own_mask(make):
    batch = toolkit.DQN("MlpPolicy", make(), **QUICK).learn(200).replay_buffer.sample(500)
    assert (batch.next_masks == batch.next_observations.bool()).all()


def test_masks_are_found_in_sb3s_own_vec_env():
    model = toolkit.DQN("MlpPolicy", make_vec_env("Doors-v0", 2), **QUICK).learn(200)
    batch = model.replay_buffer.sample(500)
    assert batch.observations.gather(1, batch.actions).all()


@pytest.mark.parametrize(("length", "value"), [(None, 2), (1, 1)])
@pytest.mark.parametrize("n_steps", [1, 4])
def test_a_time_limit_is_not_a_terminal_state(length, value, n_steps):
    envs = envs_of("Treadmill-v0", length=length)
    model = toolkit.DQN("MlpPolicy", envs, gamma=0.5, n_steps=n_steps, **QUICK).learn(1500)
    assert model.q_values(np.ones(1)) == pytest.approx([value, value], abs=0.05)


def test_predict_explores_only_when_asked():
    model = toolkit.DQN("MlpPolicy", "CartPole-v1", seed=0)
    model.exploration_rate, observations = 1.0, np.zeros((100, 4))
    assert len(set(model.predict(observations)[0])) == 1
    assert len(set(model.predict(observations, deterministic=False)[0])) == 2


def test_the_dueling_heads_mean_q_is_its_value():
    kwargs = {"net_arch": [8]}
    network = toolkit.DQN("MlpPolicy", "CartPole-v1", policy_kwargs=kwargs, device="cpu").q_net
    observations = th.randn(5, 4)
    th.testing.assert_close(network(observations).mean(1), network.value_net(observations)[:, 0])
    assert kwargs == {"net_arch": [8]}


def test_a_small_board_gets_a_small_cnn_and_is_not_transposed():
    model = toolkit.DQN("CnnPolicy", envs_of("tetris", obs_type="board"), **QUICK).learn(200)
    assert isinstance(model.q_net.features_extractor, BoardCNN)
    assert model.observation_space.shape == (2, 20, 10)


def test_sb3s_frame_stack_is_stored_one_frame_a_step():
    envs = VecFrameStack(make_vec_env("CartPole-v1", 2), 4)
    buffer = toolkit.DQN("MlpPolicy", envs, **QUICK).learn(400).replay_buffer
    assert buffer.frame_bytes < 1.1 * 5000 * 4 * 4
    batch = buffer.sample(200)
    going_on = batch.dones[:, 0] == 0
    assert (batch.observations[going_on, 4:] == batch.next_observations[going_on, :-4]).all()


def test_vec_normalize_applies_to_samples():
    envs = VecNormalize(make_vec_env("CartPole-v1", 2))
    buffer = toolkit.DQN("MlpPolicy", envs, **QUICK).learn(300).replay_buffer
    raw, normalised = buffer.gather(th.arange(50)), buffer.gather(th.arange(50), envs)
    assert np.allclose(normalised.observations, envs.normalize_obs(raw.observations.numpy()))
    assert np.allclose(normalised.rewards, envs.normalize_reward(raw.rewards.numpy()))


def test_sb3s_own_policy_buffer_and_another_optimiser_still_fit():
    model = toolkit.DQN(
        stable_baselines3.dqn.MlpPolicy,
        "Treadmill-v0",
        replay_buffer_class=ReplayBuffer,
        policy_kwargs={"optimizer_class": th.optim.SGD},
        gamma=0.5,
        **QUICK | {"learning_rate": 0.1},
    )
    assert model.learn(600).q_values(np.ones(1)).max() == pytest.approx(2, abs=0.05)
    with pytest.raises(toolkit.UsageError, match="cannot store this env's action masks"):
        toolkit.DQN("MlpPolicy", "Doors-v0", replay_buffer_class=ReplayBuffer).learn(10)


@pytest.mark.parametrize("loader", [toolkit.DQN, stable_baselines3.DQN])
def test_a_zip_loads_with_our_load_and_with_sb3s(loader, tmp_path):
    model = toolkit.DQN("MlpPolicy", "CartPole-v1", **QUICK).learn(300)
    model.save(tmp_path / "model.zip")
    loaded = loader.load(tmp_path / "model.zip", gymnasium.make("CartPole-v1"))
    observations = np.random.default_rng(0).normal(size=(50, 4))
    assert (
        loaded.predict(observations, deterministic=True)[0] == model.predict(observations)[0]
    ).all()
    assert loaded.learn(200, reset_num_timesteps=False)._n_updates > model._n_updates


@pytest.mark.parametrize(
    ("extras", "message"),
    [({"loss": "hubert"}, "Did you mean huber"), ({"dueling": True}, "no dueling")],
)
def test_bad_extras_are_refused(extras, message):
    with pytest.raises(toolkit.UsageError, match=message):
        toolkit.DQN("AfterstatePolicy", envs_of("tetris"), **extras)
