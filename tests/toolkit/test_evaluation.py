import numpy as np
import pytest
import stable_baselines3
import torch as th

import toolkit
from toolkit import evaluation
from toolkit.scores import Evaluation
from toolkit.seeds import Purpose, game_seeds

SHORT = {"env.height": 6}


def test_a_game_depends_on_the_seed_and_not_on_the_batch(monkeypatch):
    whole = toolkit.evaluate("tetris:dt10", episodes=9, overrides=SHORT)
    monkeypatch.setattr(evaluation, "GAMES_AT_ONCE", 2)
    assert toolkit.evaluate("tetris:dt10", episodes=5, overrides=SHORT).returns == whole.returns[:5]
    assert toolkit.evaluate("tetris:dt10", episodes=9, overrides=SHORT, seed=1) != whole


def test_no_games_are_shared_between_seeds_or_purposes():
    seeds = [game_seeds(seed, purpose, 100) for seed in range(3) for purpose in Purpose]
    assert len(np.unique(seeds)) == np.size(seeds)


def test_the_cap_cuts_long_games_and_leaves_short_ones():
    free = toolkit.evaluate("tetris:dt10", overrides=SHORT)
    cap = sorted(free.lengths)[12]
    capped = toolkit.evaluate("tetris:dt10", overrides=SHORT, max_steps=cap)
    assert capped.lengths == np.minimum(free.lengths, cap).tolist()
    assert (free.truncated, capped.truncated) == (0, 7)
    assert capped.as_dict()["lines_per_top_out"] == sum(capped.returns) / 13


def test_the_report_is_honest_about_the_cap():
    result = Evaluation("tetris", [10.0, 20.0, 30.0], [40, 80, 80], 2, 80, 0)
    assert (result.mean, result.stderr) == (20, pytest.approx(10 / 3**0.5))
    assert str(result).splitlines() == [
        "Mean lines: 20 ± 5.774 (standard error) over 3 games.",
        "Cut short at 80 pieces: 2 of 3 games, so that mean is a lower bound. "
        "--max-steps raises the cap.",
        "60 lines per top-out (1 top-out in 60 lines).",
    ]


def test_an_agent_that_never_tops_out_still_ends_by_default():
    result = toolkit.evaluate("tetris:dt10", episodes=1)
    assert (result.lengths, result.truncated, result.stderr) == ([5000], 1, None)
    assert result.as_dict()["lines_per_top_out"] is None
    assert "No top-out in 1,99" in str(result)


def test_an_envs_own_time_limit_counts_as_cut_short():
    result = toolkit.evaluate("MountainCar-v0:random", episodes=3)
    assert (result.returns, result.truncated) == ([-200] * 3, 3)


def test_the_random_agent_is_seeded():
    assert toolkit.evaluate("tetris:random") == toolkit.evaluate("tetris:random")


def test_a_stock_sb3_model_can_be_evaluated():
    model = stable_baselines3.A2C("MlpPolicy", "CartPole-v1", device="cpu", seed=0)
    result = toolkit.evaluate(model, env="CartPole-v1", episodes=3)
    assert result.returns == result.lengths


@pytest.mark.parametrize("env", ["CartPole-v1", "breakout", "atari-breakout"])
def test_envs_that_are_used_again_keep_nothing_of_their_last_games(monkeypatch, env):
    class Steady:
        def predict(self, observations, state, deterministic):
            return np.ones(len(observations), int), state

    whole = toolkit.evaluate(Steady(), env=env, episodes=4, max_steps=200)
    monkeypatch.setattr(evaluation, "GAMES_AT_ONCE", 2)
    assert toolkit.evaluate(Steady(), env=env, episodes=4, max_steps=200) == whole


def test_a_plain_mlp_plays_on_one_thread(monkeypatch):
    model, counts = toolkit.A2C("MlpPolicy", "CartPole-v1", device="cpu"), []
    monkeypatch.setattr(th, "get_num_threads", lambda: 64)
    monkeypatch.setattr(th, "set_num_threads", counts.append)
    toolkit.evaluate(model, env="CartPole-v1", episodes=1)
    assert counts == [1, 64]
