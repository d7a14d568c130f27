"""The tabular methods and cross-entropy go through the same verbs as the deep ones."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from imageio_ffmpeg import read_frames
from PIL import Image

import toolkit
from toolkit import UsageError
from toolkit.config.schema import algorithm_class
from toolkit.config.tabular import TableConfig
from toolkit.registry import ALGORITHMS
from toolkit.tabular.spreadsheets import read_policy

TABULAR = [name for name in ALGORITHMS if issubclass(algorithm_class(name), TableConfig)]


def train(env, algo, out, **arguments):
    return toolkit.train(env, algo, out=out, progress=False, **arguments)


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("algo", TABULAR)
def test_every_method_is_trained_scored_filmed_and_shown(tmp_path, algo):
    run = train("gridworld", algo, tmp_path / "run")
    result = toolkit.evaluate(run)
    if algo.endswith(("prediction", "evaluation")):
        assert len(set(result.lengths)) > 5  # it plays the random policy that it evaluated
        assert run.table("progress")["value_error"][-1] < 0.05
    else:
        assert (result.mean, max(result.lengths)) == (1, 6)
        assert "ends after 6 steps" in toolkit.show(run)
    assert toolkit.record(run, tmp_path / "a.mp4", max_steps=2, overlay=True).steps == 2
    assert len(rows(run.path / "q_values.csv")) == len(rows(run.path / "policy.csv")) == 25


@pytest.mark.parametrize(
    "algo", ["sarsa", "q-learning", "monte-carlo", "reinforce", "actor-critic"]
)
def test_the_windy_presets_cross_the_wind(tmp_path, algo):
    steps = -toolkit.evaluate(train("windy", algo, tmp_path)).mean
    assert steps == 15 if algo in ("sarsa", "q-learning") else steps <= 18


def test_the_files_and_the_text_hold_the_answer(tmp_path):
    run = train("windy", "policy-iteration", tmp_path)
    assert {
        key: float(value) for key, value in rows(run.path / "q_values.csv")[30].items()
    } == pytest.approx(
        {
            "state": 30,
            "row": 3,
            "column": 0,
            "q_up": -16,
            "q_right": -15,
            "q_down": -16,
            "q_left": -16,
        }
    )
    assert rows(run.path / "policy.csv")[48]["action"] == "3"
    lines = [line.split() for line in toolkit.show(run).splitlines()]
    assert ["S→", *"→→→→→→G→↓"] in lines
    assert [*"0001112210", "wind"] in lines


def test_a_budget_of_sweeps_shows_figure_4_1_as_it_forms(rlcade):
    line = "train corners --algo policy-evaluation --steps 2 --set env.size=4 --set algo.gamma=1"
    assert "Not converged after 2 sweeps" in rlcade(f"{line} --out run")[2]
    assert "G  -1.75  -2.00  -2.00" in rlcade("show run")[1]
    assert "exact but for rounding" in rlcade("resume run --steps 1e4")[2]
    assert "G  -14.00  -20.00  -22.00" in rlcade("show run")[1]


def test_pictures_and_animations(tmp_path):
    run = train("FrozenLake-v1", "value-iteration", tmp_path / "run", overrides={"algo.gamma": 0.5})
    assert "S←" in toolkit.show(run) or "S→" in toolkit.show(run) or "S↓" in toolkit.show(run)
    assert len(Image.open(toolkit.draw(run, tmp_path / "a.png")).getcolors(10**6)) > 100
    _, *frames = read_frames(toolkit.draw(run, tmp_path / "a.mp4"))
    assert len(set(frames)) >= 10


def test_a_run_keeps_its_map(rlcade):
    Path("my maze.txt").write_text("#####\n#S#G#\n#...#\n#####\n")
    assert rlcade("train gridworld --set 'env.layout=my maze.txt' --steps 2e4 --out run")[0] == 0
    Path("my maze.txt").unlink()
    assert json.loads(rlcade("evaluate run --json")[1])["lengths"] == [4] * 20
    assert "has 20 states" in rlcade("evaluate run --set env.layout=S.G")[2]
    typed = json.loads(rlcade("evaluate corners:random --json --set 'env.layout=#S#\n#G#'")[1])
    assert min(typed["lengths"]) == 1


def test_a_saved_policy_can_be_evaluated(tmp_path):
    best = train("corners", "value-iteration", tmp_path / "best")
    typed = tmp_path / "typed.csv"
    lines = [f"{row['state']}, {row['action']}" for row in reversed(rows(best.path / "policy.csv"))]
    typed.write_bytes("\r\n".join(["State, Action", *lines, ""]).encode("utf-8-sig"))
    for number, source in enumerate([best.path, typed]):
        run = train(
            "corners", "td-prediction", tmp_path / str(number), overrides={"algo.policy": source}
        )
        assert toolkit.load(run).values == pytest.approx(toolkit.load(best).values, abs=1e-3)
    with pytest.raises(UsageError, match="has 25 states, and the env has 70"):
        train("windy", "td-prediction", tmp_path / "no", overrides={"algo.policy": typed})


@pytest.mark.parametrize(
    "text",
    [
        "state,p_a,p_b\n0.0,0.25,0.75",
        "state;p_a;p_b\n0;0,25;0,75",
        "\nstate\tp_a\tp_b\n0\t.25\t.75",
    ],
)
def test_a_policy_is_read_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "policy.csv").write_text(text)
    assert read_policy(tmp_path) == [[0.25, 0.75]]


def test_an_empty_policy_is_refused_before_a_folder_is_made(tmp_path):
    with pytest.raises(UsageError, match="has 0 states"):
        train("windy", "td-prediction", tmp_path / "no", overrides={"algo.policy": []})
    assert not (tmp_path / "no").exists()


def test_an_env_without_a_table_or_a_grid(tmp_path):
    run = train("Blackjack-v1", "monte-carlo", tmp_path / "run", steps=20_000)
    assert toolkit.evaluate(run, episodes=1000).mean > -0.25  # random play scores -0.39
    assert toolkit.show(run).splitlines()[2].split()[:4] == ["state", "part_0", "part_1", "part_2"]
    with pytest.raises(UsageError, match="no grid"):
        toolkit.draw(run, tmp_path / "a.png")


@pytest.mark.parametrize("algo", ["dqn", "a2c"])
def test_the_deep_agents_learn_a_gridworld(tmp_path, algo):
    assert (
        toolkit.evaluate(
            train("corners", algo, tmp_path, steps={"dqn": 10_000, "a2c": 50_000}[algo]),
            episodes=100,
        ).mean
        > -4
    )


def test_cross_entropy_learns_tetris(tmp_path):
    settings = {"algo.pieces": 200, "algo.population": 50, "eval.count": 1, "eval.max_steps": 10}
    run = train("tetris", "cross-entropy", tmp_path, steps=150_000, overrides=settings)
    assert toolkit.evaluate(run, max_steps=300).mean > 110  # of 120 at most
    assert np.sign(json.loads((run.path / "weights.json").read_text())["weights"]["holes"]) == -1


def test_the_windy_exercise(tmp_path):
    script = Path(__file__).parents[3] / "scripts/windy_gridworld.py"
    code = f"import runpy, sys; runpy.run_path({str(script)!r}, run_name='__main__')"
    code = code.replace("sys;", "sys; sys.modules['torch'] = None;")  # it must not need PyTorch
    done = subprocess.run(
        [sys.executable, "-c", code, "--out", "out"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "ends after 15 steps" in done.stdout
    for name in ["curves.png", "sarsa/q_values.csv", "q-learning/policy.csv"]:
        assert (tmp_path / "out" / name).stat().st_size > 1000
