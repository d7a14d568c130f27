import signal
import time

import numpy as np
import pytest
import torch as th
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import toolkit
from tests import toy_envs  # noqa: F401
from toolkit import selection
from toolkit.config.resolve import resolve
from toolkit.deep.trainer import DeepTrainer
from toolkit.scores import Evaluation
from toolkit.training import train_config

BRIEF = {"eval.count": 2, "eval.episodes": 2, "eval.max_steps": 20, "algo.learning_starts": 100}


def train(env, out, overrides=(), **arguments):
    overrides = BRIEF | dict(overrides)
    return toolkit.train(env, overrides=overrides, out=out, progress=False, **arguments)


def test_the_preset_learns_tetris_and_plays_the_full_board(tetris_run):
    result = toolkit.evaluate(tetris_run, episodes=8, max_steps=300)
    assert result.mean > 90  # of 120 at most; random play clears almost none
    assert result.trained_steps == 40_000
    assert toolkit.load(tetris_run).observation_space.height == 20


def test_the_defaults_solve_cartpole(tmp_path):
    run = toolkit.train("CartPole-v1", "dqn", out=tmp_path, progress=False)
    assert toolkit.evaluate(run, episodes=100).mean >= 475


@pytest.mark.parametrize(
    ("env", "overrides"),
    [
        ("Blackjack-v1", {}),
        ("Taxi-v4", {}),
        ("tetris", {"env.obs_type": "board"}),
        ("tetris", {"env.obs_type": "pixels", "algo.batch_size": 8}),
        ("tetris", {"env.preview": True, "env.width": 6, "algo.objective": "return"}),
    ],
)
def test_other_spaces_train_save_and_load(tmp_path, env, overrides):
    run = train(env, tmp_path, overrides, steps=320)
    assert np.isfinite(run.table("progress")["loss"][-1])
    assert toolkit.evaluate(run, episodes=2, max_steps=10, latest=True).trained_steps == 320


def test_a_run_logs_tables_and_tensorboard(tetris_run):
    episodes, evaluations = tetris_run.table("episodes"), tetris_run.table("evaluations")
    assert 20_000 < episodes["length"].sum() <= 40_000
    assert evaluations["step"].tolist() == [0, 20_032, 40_000]
    assert evaluations["probe_mean"][-1] > evaluations["probe_mean"][0]
    assert tetris_run.info["status"] == "finished"

    events = EventAccumulator(str(tetris_run.path / "tensorboard")).Reload()
    tags = {"rollout/ep_rew_mean", "rollout/max_q_mean", "train/loss", "time/fps"}
    assert tags <= set(events.Tags()["scalars"])
    logged = [(event.step, event.value) for event in events.Scalars("eval/mean_reward")]
    assert logged == list(zip(evaluations["step"], evaluations["mean"], strict=True))


def test_a_saved_config_repeats_the_run_and_another_seed_does_not(tmp_path):
    first = train("tetris", tmp_path / "a", steps=1000, seed=3, device="cpu")
    config = first.path / "config.yaml"
    again = train("tetris", tmp_path / "b", {"eval.count": 5}, config=config)
    other = train("tetris", tmp_path / "c", config=config, seed=4)
    weights = [
        toolkit.load(run, latest=True).q_net.parameters_to_vector() for run in (first, again, other)
    ]
    assert (weights[0] == weights[1]).all()
    assert (weights[0] != weights[2]).any()


def test_with_minutes_schedules_follow_a_clock_that_skips_evaluation(tmp_path, monkeypatch):
    now = [0.0]

    def slow_games(*arguments, play=selection.play_games):
        now[0] += 1000
        return play(*arguments)

    def one_second_step(*arguments, step=DeepTrainer._after_step):
        now[0] += 1
        step(*arguments)

    monkeypatch.setattr(time, "perf_counter", lambda: now[0] + 1)
    monkeypatch.setattr(selection, "play_games", slow_games)
    monkeypatch.setattr(DeepTrainer, "_after_step", one_second_step)
    schedules = {"algo.exploration_fraction": 1, "algo.exploration_final_eps": 0, "n_envs": 8}
    run = train("CartPole-v1", tmp_path, schedules | {"algo.learning_rate": 1e-3}, minutes=1.5)

    assert run.info["steps"] == 90 * 8
    rows = run.table("progress")
    remaining = 1 - rows["seconds"][20:-1] / 90
    assert rows["exploration_rate"][20:-1] == pytest.approx(remaining)
    assert rows["learning_rate"][20:-1] == pytest.approx(1e-3 * remaining)


def test_the_best_agent_is_kept_apart_from_the_latest(tmp_path, monkeypatch):
    scores = iter([99.0, 1.0, 5.0, 5.0, 2.0])  # the first is the untrained agent's

    def scripted(player, *settings):
        return Evaluation("CartPole-v1", [next(scores)], [1], 0, 1, player.trained_steps)

    monkeypatch.setattr(selection, "play_games", scripted)
    run = train("CartPole-v1", tmp_path, {"eval.count": 4}, steps=640)
    assert run.table("evaluations")["best"].tolist() == [0, 1, 1, 1, 0]
    best, latest = toolkit.load(run), toolkit.load(run, latest=True)
    assert (best.num_timesteps, latest.num_timesteps) == (480, 640)
    assert (best.q_net.parameters_to_vector() != latest.q_net.parameters_to_vector()).any()


@pytest.mark.parametrize(
    ("env", "cut", "wins"), [("tetris", 10, True), ("tetris", 5, False), ("Acrobot-v1", 10, False)]
)
def test_agents_that_outlast_the_cap_tie_and_the_newer_wins(env, cut, wins):
    best = Evaluation(env, [399.0] * 10, [1000] * 10, 10, 1000, 1)
    assert (
        selection.supersedes(Evaluation(env, [397.0] * 10, [1000] * 10, cut, 1000, 2), best) == wins
    )


def test_an_interrupted_run_says_so_and_keeps_its_agent(tmp_path, monkeypatch):
    def interrupt(trainer, *arguments):
        if trainer.steps == 400:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(DeepTrainer, "_after_step", interrupt)
    threads = th.get_num_threads()
    with pytest.raises(KeyboardInterrupt):
        train("CartPole-v1", tmp_path, {"threads": threads + 1}, steps=10_000)
    assert toolkit.Run(tmp_path).info["status"] == "interrupted"
    assert toolkit.load(tmp_path).num_timesteps == 400
    assert th.get_num_threads() == threads


def test_evaluations_keep_to_the_threads_of_training(tmp_path):
    wanted, seen = th.get_num_threads() + 1, []
    config = resolve("CartPole-v1", {"steps": 64, "threads": wanted, "eval.count": 1})
    train_config(config, tmp_path, False, lambda _: seen.append(th.get_num_threads()))
    assert seen == [wanted]


def test_a_network_tied_to_one_board_size_says_so(tmp_path):
    board = {"env.obs_type": "board"}
    with pytest.raises(toolkit.UsageError, match="Only AfterstatePolicy"):
        train("tetris", tmp_path / "never", board | {"train_env.height": 8}, steps=64)
    assert not (tmp_path / "never").exists()
    with pytest.raises(toolkit.UsageError, match="Only AfterstatePolicy"):
        toolkit.load(train("tetris", tmp_path, board, steps=64), overrides={"env.height": 8})


@pytest.mark.parametrize("way", ["config", "init_from"])
def test_an_aid_that_a_run_dropped_does_not_come_back_from_the_preset(tmp_path, way):
    brief = {"eval.count": 1, "eval.max_steps": 1}
    first = toolkit.train(
        "breakout", steps=1, overrides=brief | {"train_env.lives": None}, out=tmp_path / "a"
    )
    source = {way: first.path / "config.yaml" if way == "config" else first}
    again = toolkit.train("breakout", steps=1, overrides=brief, out=tmp_path / "b", **source)
    assert again.config.train_env == first.config.train_env != {}
