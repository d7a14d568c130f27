import subprocess
import sys
from pathlib import Path

import pytest

import toolkit
from toolkit import shipping
from toolkit.config.resolve import resolve
from toolkit.errors import UsageError
from toolkit.experiments import train_seeds, work_in_parallel
from toolkit.training import train_config

SCRIPT = """
import gymnasium
import toolkit
from toolkit.config.resolve import resolve
from toolkit.experiments import train_seeds

class Coin(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Discrete(1), gymnasium.spaces.Discrete(2)
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}
    def step(self, action):
        return 0, float(action), True, False, {}

gymnasium.register("Coin-v0", "__main__:Coin")
print("once")
print(*train_seeds(resolve("Coin-v0", {"algo": "sarsa", "steps": 200, "seed": 7}), 2, None))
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
    [({}, 0, "seeds must be"), ({"seed": 2**32 - 1}, 2, "seed must"), ({"env.no": 1}, 1, "option")],
)
def test_a_mistake_leaves_no_folder(tmp_path, monkeypatch, settings, count, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=cause):
        train_seeds(resolve("gridworld", settings), count, None, progress=False)
    assert not list(Path().iterdir())


def test_a_folder_travels_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(shipping, "PIECE_BYTES", 4)
    files = {"empty": b"", "whole": b"12345678", "deep/ragged": b"123456789"}
    (tmp_path / "a/deep").mkdir(parents=True)
    for name, content in files.items():
        (tmp_path / "a" / name).write_bytes(content)
    for piece in shipping.pieces_of(tmp_path / "a"):
        assert len(piece.content) <= 4
        piece.append_in(tmp_path / "b")
    assert {name: (tmp_path / "b" / name).read_bytes() for name in files} == files
