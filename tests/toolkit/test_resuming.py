"""A run that is stopped, however and whenever, goes on as if it had not been."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import toolkit
from tests import toy_envs  # noqa: F401
from toolkit import DivergenceError, Run, UsageError, files
from toolkit.monitor import RunMonitor

BRIEF = {"n_envs": 4, "eval.count": 3, "eval.episodes": 2, "eval.max_steps": 8, "device": "cpu"}
REPLAY = {"algo.learning_starts": 40, "algo.buffer_size": 200, "algo.batch_size": 8}
SETTINGS = {
    "dqn": REPLAY | {"algo.target_update_interval": 28},
    "qrdqn": REPLAY | {"algo.target_update_interval": 28},
    "a2c": {"algo.n_steps": 4},
    "ppo": {"algo.n_steps": 8, "algo.batch_size": 16, "algo.n_epochs": 1},
    "recurrent-ppo": {"algo.n_steps": 8, "algo.batch_size": 16, "algo.n_epochs": 1},
    "cross-entropy": {"algo.population": 4, "algo.pieces": 10},
}


def train(env, algo, out, overrides=(), steps=480, **arguments):
    overrides = BRIEF | SETTINGS.get(algo, {}) | dict(overrides)
    return toolkit.train(
        env, algo, steps=steps, overrides=overrides, out=out, progress=False, **arguments
    )


def learned(run, latest):
    agent = toolkit.load(run, latest=latest)
    if hasattr(agent, "get_parameters"):
        return [weights.numpy() for weights in agent.policy.state_dict().values()]
    return [agent.q_values, agent.values] if hasattr(agent, "values") else [agent.weights]


def assert_same(run, reference):
    assert run.info["status"] == "finished"
    for latest in (True, False):
        np.testing.assert_equal(learned(run, latest), learned(reference, latest))
    for name in ["episodes", "evaluations", "progress"]:
        np.testing.assert_equal(*(each.table(name) | {"seconds": 0} for each in (run, reference)))
    assert list(run.stages()) == list(reference.stages())
    curves = [
        EventAccumulator(str(each.path / "tensorboard")).Reload() for each in (run, reference)
    ]
    for tag in ["eval/mean_reward", "time/fps"]:
        np.testing.assert_equal(*([event.step for event in curve.Scalars(tag)] for curve in curves))


@pytest.fixture
def stop_at(monkeypatch):
    """`stop_at(100, 200)` sends a signal at the first chances after those steps."""
    marks = []

    def keep_going(monitor, original=RunMonitor._keep_going):
        if marks and monitor._trainer.steps >= marks[0]:
            marks.pop(0)
            signal.raise_signal(signal.SIGINT)
        return original(monitor)

    monkeypatch.setattr(RunMonitor, "_keep_going", keep_going)
    return lambda *steps: marks.extend(steps)


@pytest.mark.parametrize(
    ("env", "algo", "overrides"),
    [
        ("tetris", "dqn", {}),
        ("tetris", "a2c", {}),
        ("tetris", "cross-entropy", {}),
        ("tetris-keys", "dqn", {"env.frame_stack": 2}),
        ("breakout", "dqn", {"algo.prioritized_replay": True}),
        ("breakout", "a2c", {"algo.use_rms_prop": True, "algo.curiosity": 0.1}),
        ("windy", "dqn", {"env.slip": 0.2, "env.max_episode_steps": 30}),
        ("CartPole-v1", "dqn", {"algo.train_freq": 3}),
        ("CartPole-v1", "qrdqn", {}),
        ("CartPole-v1", "recurrent-ppo", {}),
        ("Acrobot-v1", "ppo", {}),
        ("MountainCar-v0", "a2c", {}),
        ("Taxi-v4", "ppo", {}),
        ("Blackjack-v1", "dqn", {}),
        ("Echo-v0", "dqn", {"algo.curiosity": 0.1}),
        ("Blackjack-v1", "monte-carlo", {}),
        ("FrozenLake-v1", "sarsa", {"algo.use_table": False}),
        ("Taxi-v4", "double-q", {}),
        ("corners", "reinforce", {}),
        ("corners", "policy-evaluation", {"algo.gamma": 0.999, "algo.sweep": "in-place"}),
    ],
)
def test_a_stopped_run_ends_exactly_as_one_never_stopped(tmp_path, stop_at, env, algo, overrides):
    reference = train(env, algo, tmp_path / "whole", overrides)
    stop_at(0, 20, 90, 250)
    with pytest.raises(KeyboardInterrupt):
        train(env, algo, tmp_path / "0", overrides)
    for turn in range(1, 4):
        folder = (tmp_path / str(turn - 1)).rename(tmp_path / str(turn))
        assert Run(folder).info["status"] == "interrupted"
        with pytest.raises(KeyboardInterrupt):
            toolkit.resume(folder, progress=False)
    assert_same(toolkit.resume(folder, progress=False), reference)


def launch(*arguments):
    command = [sys.executable, "-m", "toolkit", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("env", "algo", "steps", "signals"),
    [
        ("CartPole-v1", "dqn", 6000, ["KILL", "TERM", "KILL", "INT INT"]),
        (
            "Blackjack-v1",
            "monte-carlo",
            40_000,
            ["KILL", "INT", "KILL", "TERM", "KILL", "INT INT", "KILL"],
        ),
    ],
)
def test_real_processes_are_signalled_and_killed(tmp_path, env, algo, steps, signals):
    """Checkpoints follow each other so closely that many of the kills land in one."""
    reference = train(env, algo, tmp_path / "whole", steps=steps)
    out, moments = tmp_path / "내 run", np.random.default_rng(0)
    config = ["--config", reference.path / "config.yaml", "--set", "checkpoint_minutes=2e-4"]
    for turn, names in enumerate(signals):
        process = launch("resume", out) if turn else launch("train", env, *config, "--out", out)
        assert "into" in process.stderr.readline()
        if not turn:
            with pytest.raises(UsageError, match="Another process"):
                toolkit.resume(out)
        time.sleep(moments.uniform(0.05, 0.2))
        for name in names.split():
            process.send_signal(signal.Signals[f"SIG{name}"])
            time.sleep(0.002)
        complaints = process.communicate(timeout=60)[1]
        assert process.returncode in {"KILL": [-9], "TERM": [143]}.get(names, [130, -2]), complaints
        assert Run(out).info["status"] == ("training" if names == "KILL" else "interrupted")
    assert_same(toolkit.resume(out, progress=False), reference)
    assert not list(out.rglob(".writing-*"))


@pytest.mark.parametrize("failing", [3, 8, 15, 16, 17, 24, 31])
def test_a_write_that_fails_half_way_loses_only_the_work_since(tmp_path, monkeypatch, failing):
    often = {"checkpoint_minutes": 1e-9, "algo.train_freq": 10}
    reference, writes = train("CartPole-v1", "dqn", tmp_path / "whole", {"algo.train_freq": 10}), []

    def fill_the_disk(path):
        writes.append(path)
        if len(writes) >= failing:
            os.truncate(path, path.stat().st_size // 2)
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(files, "sync", fill_the_disk)
        train("CartPole-v1", "dqn", tmp_path / "run", often)
    with (tmp_path / "run/episodes.csv").open("a") as log:
        log.write("123,0.")
    assert_same(toolkit.resume(tmp_path / "run", progress=False), reference)


def test_a_checkpoint_writes_only_the_new_part_of_the_buffer(tmp_path, stop_at):
    def segments():
        return {path.name: path.stat().st_size for path in tmp_path.glob("checkpoint/replay-*")}

    stop_at(1000, 1100)
    large = {"algo.buffer_size": 2000, "algo.learning_starts": 10**6}
    with pytest.raises(KeyboardInterrupt):
        train("breakout", "dqn", tmp_path, large, steps=5000)
    before, frame = segments(), 36 * 36
    assert sum(before.values()) < 1.2 * 1000 * frame
    with pytest.raises(KeyboardInterrupt):
        toolkit.resume(tmp_path, progress=False)
    assert before.items() < segments().items()
    assert sum(segments().values()) - sum(before.values()) < 1.3 * 100 * frame
    toolkit.resume(tmp_path, progress=False)
    assert not before.keys() & segments().keys()


@pytest.mark.parametrize("algo", ["dqn", "qrdqn", "q-learning"])
def test_extending_a_run_never_raises_its_exploration(tmp_path, algo):
    run = train("FrozenLake-v1", algo, tmp_path, steps=200)
    assert toolkit.resume(run, progress=False).info["steps"] == 200
    with pytest.raises(UsageError, match=r"total, and .* already had 200 steps"):
        toolkit.resume(run, steps=100)
    progress = toolkit.resume(run, steps=2000, progress=False).table("progress")
    assert (Run(tmp_path).config.steps, progress["step"][-1]) == (2000, 2000)
    assert (np.diff(progress["step"]) > 0).all()
    assert progress["exploration_rate"][progress["step"] > 200] == pytest.approx(0.05)
    assert progress["learning_rate"][progress["step"] > 220][0] > 1e-3


def test_a_budget_in_minutes_counts_the_time_before(tmp_path):
    run = toolkit.train("windy", minutes=0.002, out=tmp_path, progress=False)
    seconds = toolkit.resume(run, minutes=0.003, progress=False).table("progress")["seconds"]
    assert (np.diff(seconds) >= 0).all()
    assert seconds[-1] >= 0.18


@pytest.mark.parametrize(
    ("env", "algo"),
    [("atari-breakout", "dqn"), ("Forgetful-v0", "dqn"), ("Forgetful-v0", "monte-carlo")],
)
def test_an_episode_that_cannot_be_restored_starts_again(tmp_path, stop_at, env, algo):
    stop_at(70)
    with pytest.raises(KeyboardInterrupt):
        train(
            env, algo, tmp_path, {"algo.learning_starts": 290} if algo == "dqn" else {}, steps=300
        )
    run = toolkit.resume(tmp_path, progress=False)
    assert run.info["steps"] == 300
    assert env != "Forgetful-v0" or set(run.table("episodes")["length"]) == {50}


@pytest.mark.parametrize(
    ("algo", "overrides", "cause"),
    [
        ("dqn", {"env.part": "reward"}, "a reward that is NaN or infinite, at step 404"),
        ("a2c", {"env.part": "observation"}, "an observation that is NaN"),
        ("sarsa", {"env.finite": True}, "a reward that is NaN or infinite, at step 101"),
        ("dqn", {"algo.learning_rate": 1e30}, "loss"),
        ("ppo", {"algo.learning_rate": 1e30}, "loss"),
    ],
)
def test_a_nan_stops_the_run_and_spares_the_checkpoint(tmp_path, algo, overrides, cause):
    with pytest.raises(DivergenceError, match=cause):
        env = "CartPole-v1" if cause == "loss" else "Faulty-v0"
        train(env, algo, tmp_path, overrides | {"checkpoint_minutes": 2e-4})
    info = Run(tmp_path).info
    assert (info["status"], cause in info["error"]) == ("failed", True)
    arrays = (
        files.read_arrays(tmp_path / "checkpoint/state.npz").values()
        if info.get("checkpointed")
        else []
    )
    assert not any(np.isnan(array).any() for array in arrays if array.dtype.kind == "f")
    assert all(
        np.isfinite(part).all()
        for path in tmp_path.glob("model.zip")
        for part in learned(path.parent, True)
    )


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train("tetris", "dqn", tmp_path_factory.mktemp("finished"), steps=100)


@pytest.mark.parametrize(
    "name", ["checkpoint/state.npz", "checkpoint/replay-1-0-0-100.npz", "progress.csv"]
)
def test_a_damaged_file_is_named_and_nothing_is_lost(finished, tmp_path, name):
    folder = shutil.copytree(finished.path, tmp_path / "run")
    os.truncate(folder / name, 200)
    before = {path: path.read_bytes() for path in folder.glob("*.*") if path.name != ".lock"}
    with pytest.raises(UsageError, match=name):
        toolkit.resume(folder, steps=200)
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("change", ["pickle", "piece"])
def test_a_checkpoint_can_neither_run_code_nor_mislead_compiled_code(finished, tmp_path, change):
    path = shutil.copytree(finished.path, tmp_path / "run") / "checkpoint/state.npz"
    arrays = files.read_arrays(path)
    (name,) = [name for name, array in arrays.items() if "piece" in (array.dtype.names or ())]
    arrays[name]["piece"] = 10**9
    np.savez(path, **arrays | ({name: np.array([print], object)} if change == "pickle" else {}))
    with pytest.raises(UsageError, match=r"state\.npz is damaged"):
        toolkit.resume(tmp_path / "run", steps=200)


def test_a_run_without_its_checkpoint_is_not_started_again(finished, tmp_path):
    folder = shutil.copytree(
        finished.path, tmp_path / "run", ignore=shutil.ignore_patterns("checkpoint")
    )
    old = shutil.copytree(Path(__file__).parents[1] / "saved_runs/format-1", tmp_path / "old")
    for run in (folder, old):
        with pytest.raises(UsageError, match="--init-from"):
            toolkit.resume(run, steps=10**6)


def test_resuming_imports_a_module_only_when_it_is_named_again(tmp_path):
    env = "tests.toy_envs:Treadmill-v0"
    run = train(env, "a2c", tmp_path, steps=16)
    with pytest.raises(UsageError, match=f"--env {env}"):
        toolkit.resume(run, steps=32)
    assert toolkit.resume(run, steps=32, env=env, progress=False).info["steps"] == 32


def test_fine_tuning_starts_from_the_weights_with_a_budget_of_its_own(tetris_run, tmp_path):
    taller = {"train_env.height": 8, "algo.learning_rate": 1e-6, "eval.max_steps": 100}
    run = train("tetris", None, tmp_path / "a", taller, steps=64, init_from=tetris_run)
    assert run.table("evaluations")["mean"][0] > 30
    assert json.loads((run.path / "run.json").read_text())["steps"] == 64
    with pytest.raises(UsageError, match="does not fit"):
        train("CartPole-v1", "dqn", tmp_path / "b", init_from=tetris_run)
    planned = train("windy", "value-iteration", tmp_path / "c")
    learner = train(
        "windy", "q-learning", tmp_path / "d", {"eval.max_steps": 50}, init_from=planned
    )
    assert learner.table("evaluations")["mean"][0] == -15
