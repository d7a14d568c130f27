import json
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

import toolkit
from toolkit import transfers
from toolkit.config.resolve import resolve
from toolkit.errors import UsageError
from toolkit.parallel import work_in_parallel
from toolkit.training import train_config

SCRIPT = """
import gymnasium
import toolkit

class Coin(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Discrete(1), gymnasium.spaces.Discrete(2)
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}
    def step(self, action):
        return 0, float(action), True, False, {}

gymnasium.register("Coin-v0", "__main__:Coin")
print("once")
print(*toolkit.train("Coin-v0", "sarsa", steps=200, seed=7, seeds=2).runs)
print(toolkit.tune("Coin-v0", "sarsa", trials=2, steps=200, final_seeds=1).score)
"""


def test_a_script_needs_no_main_guard_and_may_define_its_own_env(tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    out = subprocess.check_output([sys.executable, "mine.py"], cwd=tmp_path, text=True)
    runs = [f"Run('runs/Coin-v0-sarsa-1/seed-{seed}')" for seed in (7, 8)]
    assert out.splitlines() == ["once", " ".join(runs), "1.0"]
    assert toolkit.Run(tmp_path / "runs/Coin-v0-sarsa-1/seed-8").config.seed == 8


def test_one_failure_does_not_cost_the_other_runs(tmp_path):
    config = resolve("gridworld", {"steps": 1000})
    work = {
        tmp_path / "a": lambda folder, on_evaluation: 1 / 0,
        tmp_path / "b": lambda folder, on_evaluation: train_config(config, folder, False),
    }
    with pytest.raises(ZeroDivisionError):
        work_in_parallel(work, config, workers=1, progress=False)
    assert toolkit.Run(tmp_path / "b").info["status"] == "finished"


@pytest.mark.parametrize(
    ("settings", "count", "cause"),
    [
        ({}, 0, "seeds must be"),
        ({"seed": 2**32 - 1}, 2, "seed must"),
        ({"train_env.size": 3}, 1, "must keep"),
    ],
)
def test_a_mistake_leaves_no_folder(tmp_path, monkeypatch, settings, count, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=cause):
        toolkit.train("corners", overrides=settings, seeds=count, progress=False)
    assert not list(Path().iterdir())


def test_a_folder_travels_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(transfers, "PIECE_BYTES", 4)
    files = {"empty": b"", "whole": b"12345678", "deep/ragged": b"123456789"}
    (tmp_path / "a/deep").mkdir(parents=True)
    for name, content in files.items():
        (tmp_path / "a" / name).write_bytes(content)
    for piece in transfers.pieces_of(tmp_path / "a"):
        assert len(piece.content) <= 4
        piece.append_in(tmp_path / "b")
    assert {name: (tmp_path / "b" / name).read_bytes() for name in files} == files


def test_an_experiment_is_resumed_scored_and_filmed_as_one(rlcade):
    slow = "--set env.stochastic_wind=true --set eval.count=2"
    assert (
        "rlcade report 'my seeds'"
        in rlcade(f"train windy --steps 9000 {slow} --seeds 3 --seed 4 --out 'my seeds'")[1]
    )
    rlcade(f"train windy --steps 9000 {slow} --seed 6 --out alone")
    shutil.rmtree("my seeds/seed-6")  # as if it had been stopped before this seed began
    assert "seed 6 has not finished" in rlcade("evaluate 'my seeds'")[2]
    assert rlcade("plot 'my seeds' alone --out a.png")[0] == 0
    assert rlcade("resume 'my seeds'")[0] == 0
    assert (toolkit.load("my seeds/seed-6").q_values == toolkit.load("alone").q_values).all()

    result = json.loads(rlcade("evaluate 'my seeds' --episodes 5 --json")[1])
    means = [toolkit.evaluate(f"my seeds/seed-{seed}", episodes=5).mean for seed in (4, 5, 6)]
    assert (result["seeds"], result["seed_means"], result["episodes"]) == ([4, 5, 6], means, 15)
    assert result["mean"] == pytest.approx(statistics.fmean(means))
    assert result["stderr"] == pytest.approx(statistics.stdev(means) / 3**0.5)
    assert rlcade("record 'my seeds' --out a.mp4 --max-steps 2")[1].count("  seed-") == 3
    assert "Name one, such as my seeds/seed-4" in rlcade("show 'my seeds'")[2]

    assert "already had 9,000 steps" in rlcade("resume 'my seeds' --steps 10 --workers 1")[2]
    assert toolkit.Experiment("my seeds").config.steps == 9000
    extended = toolkit.resume("my seeds", steps=10_000, progress=False)
    assert {extended.config.steps, *(run.info["steps"] for run in extended.runs)} == {10_000}
