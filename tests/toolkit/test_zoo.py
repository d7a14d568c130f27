import inspect

import pytest
import sb3_contrib
import stable_baselines3

import toolkit
from toolkit import UsageError
from toolkit.config import zoo
from toolkit.config.resolve import resolve

ATARI = """
atari:
  env_wrapper: [stable_baselines3.common.atari_wrappers.AtariWrapper]
  frame_stack: 3
  policy: CnnPolicy
  n_timesteps: !!float 2e6
"""


def read(tmp_path, name, text, env="CartPole-v1", flags=()):
    (path := tmp_path / name).write_text(text)
    return resolve(env, zoo.read_config(path, env, [dict(flags)]), dict(flags))


@pytest.mark.parametrize(
    ("name", "stock"),
    [
        ("dqn", stable_baselines3.DQN),
        ("a2c", stable_baselines3.A2C),
        ("ppo", stable_baselines3.PPO),
        ("qrdqn", sb3_contrib.QRDQN),
        ("ppo_lstm", sb3_contrib.RecurrentPPO),
    ],
)
def test_what_an_entry_leaves_out_has_sb3s_default(tmp_path, name, stock):
    config = read(tmp_path, f"{name}.yml", "default: {n_timesteps: 5}", "breakout")
    defaults = {key: value.default for key, value in inspect.signature(stock).parameters.items()}
    ours = config.algo.model_dump(exclude={"policy", "policy_kwargs"})
    assert {key: ours[key] for key in ours.keys() & defaults} == {
        key: defaults[key] for key in ours.keys() & defaults
    }
    assert (config.n_envs, config.train_env, config.algo.learning_rate_decay) == (1, {}, 0)


def test_an_atari_entry(tmp_path):
    extra = (
        '  policy_kwargs: "dict(optimizer_class=RMSpropTFLike, optimizer_kwargs=dict(eps=2e-5))"'
    )
    config = read(tmp_path, "mine.yml", ATARI + extra, "atari-pong", {"algo": "a2c"})
    assert (config.steps, config.env.options) == (2_000_000, {"frame_stack": 3})
    assert config.train_env == {"clip_rewards": True, "terminal_on_life_loss": True}
    optimizer = config.algo.trainer(config).model.policy.optimizer
    assert (type(optimizer).__name__, optimizer.defaults["eps"]) == ("RMSpropTFLike", 2e-5)


def test_schedules_and_networks_reach_the_agent_and_the_saved_config_repeats_them(tmp_path):
    (path := tmp_path / "ppo.yml").write_text("""
CartPole-v1:
  n_timesteps: 64
  n_steps: 16
  learning_rate: lin_1e-3
  clip_range: lin_0.3
  policy_kwargs: "dict(ortho_init=False, activation_fn=nn.ELU, net_arch=dict(pi=[5], vf=[7]))"
""")
    run = toolkit.train("CartPole-v1", config=path, out=tmp_path / "run", progress=False)
    model = toolkit.load(run)
    assert (model.lr_schedule(0.5), model.clip_range(0.5)) == pytest.approx((5e-4, 0.15))
    assert model.policy.net_arch == {"pi": [5], "vf": [7]}
    assert resolve("CartPole-v1", zoo.read_config(run.path / "config.yaml", "", [])) == run.config


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("normalize: true", "cannot honour normalize: True"),
        ("train_freq: [1, episode]", "cannot honour train_freq"),
        ("gamma: lin_0.9", "cannot honour gamma"),
        ("env_wrapper: my.Wrapper", "cannot honour env_wrapper: my.Wrapper"),
        ("policy_kwargs: dict(log_std_init=1)", r"cannot honour policy_kwargs\.log_std_init"),
        ("policy_kwargs: dict(net_arch=[open('x', 'w')])", "plain values"),
    ],
)
def test_what_cannot_be_honoured_is_named(tmp_path, line, message):
    with pytest.raises(UsageError, match=f"dqn.yml, CartPole-v1: .*{message}"):
        read(tmp_path, "dqn.yml", f"CartPole-v1:\n  n_timesteps: 5\n  {line}")


def test_the_wrong_file_is_named(tmp_path):
    with pytest.raises(UsageError, match="Unknown entry 'CartPole-v1'"):
        read(tmp_path, "dqn.yml", ATARI)
    with pytest.raises(UsageError, match="for dqn, not a2c"):
        read(tmp_path, "dqn.yml", ATARI, flags={"algo": "a2c"})
