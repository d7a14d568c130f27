"""Every deep algorithm goes through the same verbs."""

import numpy as np
import pytest
from imageio_ffmpeg import read_frames

import toolkit
from tests import toy_envs  # noqa: F401
from toolkit.config.resolve import resolve
from toolkit.deep.extractors import CNNS
from toolkit.registry import GAMES

DEEP = ["dqn", "a2c", "ppo", "qrdqn", "recurrent-ppo"]
BRIEF = {"n_envs": 2, "eval.count": 1, "eval.episodes": 2, "eval.max_steps": 10}


def train(env, algo, out, overrides=(), steps=256):
    early = {"algo.learning_starts": steps - 16, "algo.buffer_size": 2000} if "dqn" in algo else {}
    overrides = BRIEF | early | dict(overrides)
    return toolkit.train(env, algo, steps=steps, overrides=overrides, out=out, progress=False)


@pytest.mark.parametrize("algo", DEEP)
@pytest.mark.parametrize(
    "game", [name for name in GAMES if name not in ("corners", "gridworld", "mario")]
)
def test_every_algorithm_trains_and_is_filmed_on_every_game(tmp_path, game, algo):
    run = train(game, algo, tmp_path / "run", steps=128)
    assert np.isfinite(run.table("progress")["loss"][-1])
    result = toolkit.evaluate(run, episodes=2, max_steps=3)
    assert (result.lengths, result.trained_steps) == ([3, 3], run.info["steps"])
    video = toolkit.record(run, tmp_path / "a.mp4", max_steps=3, overlay=True)
    assert video.score == result.returns[0]
    assert next(read_frames(video.path))["size"][0] > 640


@pytest.mark.parametrize("algo", DEEP)
def test_every_algorithm_learns_dict_observations(tmp_path, algo):
    run = toolkit.train(
        "Echo-v0", algo, steps=8000, overrides={"algo.gamma": 0.5}, out=tmp_path, progress=False
    )
    assert toolkit.evaluate(run).mean == 10
    assert toolkit.plot(run, tmp_path / "a.png").stat().st_size > 10_000


def test_ppo_uses_masks_where_the_env_has_them(tmp_path):
    masked, plain = (train(env, "ppo", tmp_path / env) for env in ["Doors-v0", "Treadmill-v0"])
    assert [type(toolkit.load(run)).__name__ for run in [masked, plain]] == ["MaskablePPO", "PPO"]


def test_the_lstm_remembers_what_a_feed_forward_agent_cannot(tmp_path):
    scores = {}
    for algo in ["recurrent-ppo", "ppo"]:
        settings = {"algo.n_steps": 16, "algo.learning_rate": 3e-3, "eval.count": 1}
        run = toolkit.train(
            "Recall-v0", algo, steps=10_000, overrides=settings, out=tmp_path / algo, progress=False
        )
        scores[algo] = toolkit.evaluate(run, episodes=200).mean
    assert scores["recurrent-ppo"] == 1
    assert scores["ppo"] < 0.6


@pytest.mark.parametrize("algo", ["dqn", "a2c"])
@pytest.mark.parametrize("cnn", CNNS)
def test_a_cnn_is_chosen_by_name(tmp_path, cnn, algo):
    choice = {"algo.policy_kwargs.cnn": cnn}
    game = "tetris-keys" if cnn == "surface" else "breakout"
    policy = toolkit.load(train(game, algo, tmp_path, choice, steps=32)).policy
    assert CNNS[cnn] in {type(module) for module in policy.modules()}


def test_a_stack_deeper_than_the_board_is_wide_is_not_transposed(tmp_path):
    config = resolve("tetris-keys", {"env.frame_stack": 3, "algo.buffer_size": 2000, "n_envs": 2})
    model = config.algo.trainer(config).model
    assert model.observation_space.shape == (12, 22, 10)
    assert model.replay_buffer.frame_bytes < 1.1 * 2000 * 4 * 22 * 10


@pytest.mark.parametrize(
    ("game", "shaping"),
    [
        ("tetris-keys", {"env.reward": "teacher"}),
        ("breakout", {"env.life_penalty": 5, "env.chase_bonus": 1, "env.clip_rewards": True}),
        ("atari-space-invaders", {"env.clip_rewards": True, "env.terminal_on_life_loss": True}),
    ],
)
def test_reported_scores_are_never_shaped(game, shaping):
    agent = f"{game}:random"
    assert toolkit.evaluate(agent, episodes=2, overrides=shaping) == toolkit.evaluate(
        agent, episodes=2
    )


def test_logged_training_scores_are_not_shaped(tmp_path):
    returns = train("breakout", "a2c", tmp_path).table("episodes")["return"]
    assert len(returns) > 5
    assert returns.min() == 0
