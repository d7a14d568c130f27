import csv
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import toolkit
from toolkit.config.resolve import resolve
from toolkit.tuner.objective import TrainAndScore
from tuning.errors import TrialError

POOR = "algo: {learning_rate: 1e-4, exploration_initial_eps: 1, exploration_final_eps: 1}\n"
QUICK = {"final_seeds": 1, "finalists": 1, "progress": False}


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_command_beats_a_poor_config_and_continues(rlcade):
    Path("poor.yaml").write_text(POOR)
    tune = "tune windy --steps 2e4 --config poor.yaml --final-seeds 2 --set eval.episodes=2"
    tune += " --set algo.learning_rate_decay=0.5 --set eval.max_steps=200"
    code, out, err = rlcade(f"{tune} --trials 10")
    assert code == 0
    assert "Trial 0 (config)  complete     -200" in err
    assert "more than the config" in out
    folder = Path("runs/tune-windy-sarsa")
    assert all((folder / f"{name}.png").stat().st_size for name in ("history", "importance"))

    train = shlex.split(out.split("Next:\n")[1].splitlines()[0])[1:]
    assert train[-2:] == ["--steps", str(resolve("windy").steps)]
    assert rlcade(shlex.join([*train[:-2], "--seed", "1", "--out", "run"]))[0] == 0
    assert toolkit.evaluate("run", episodes=1).mean > -30
    assert toolkit.Run("run").config.algo.learning_rate_decay == 0.5

    before = rows(folder / "trials.csv")
    assert "algo.learning_rate_decay" not in before[0]
    assert "Continuing the study" in rlcade(f"{tune} --trials 12 --workers 2 --record")[2]
    after = rows(folder / "trials.csv")
    assert (after[:10], len(after)) == (before, 12)
    assert toolkit.Run(folder / "winner-1").info["steps"] == resolve("windy").steps
    assert (folder / "winner-1/replay.mp4").stat().st_size

    Path("space.yaml").write_text("algo.learning_rate: [0.1, 0.2]")
    for line, cause in [
        (f"{tune} --space space.yaml", "the space of algo.learning_rate is"),
        (f"{tune} --steps 100", "steps is 20000, but now it is 100"),
        (f"{tune} --storage sqlite:///other.db", "the storage is"),
        (f"{tune} --algo q-learning --out {folder}", 'algo.name is "sarsa"'),
        (f"tune gridworld --out {folder}", 'env.id is "windy"'),
        ("tune windy --out run", "holds no study"),
    ]:
        code, _, err = rlcade(line)
        assert (code, cause in err) == (2, True), err
    assert rows(folder / "trials.csv") == after


def test_a_deep_trial_can_be_repeated_and_failures_keep_their_cause(tmp_path):
    space = {"algo.learning_rate": [1e-3, 1e30], "algo.buffer_size": [1000, 1e13]}
    overrides = {"eval.count": 2, "algo.learning_starts": 100}
    result = toolkit.tune(
        "CartPole-v1", trials=9, steps=800, space=space, overrides=overrides, out=tmp_path, **QUICK
    )
    causes = {tuple(t.settings.values()): (t.cause or "").split(":")[0] for t in result.trials}
    assert causes.pop((1e30, 1000)) == "diverged"
    assert {cause for key, cause in causes.items() if 1e13 in key} == {"out of memory"}

    trial = next(t for t in result.trials[1:] if t.state == "complete")
    config = tmp_path / f"trials/{trial.number}.yaml"
    run = toolkit.train("CartPole-v1", config=config, out=tmp_path / "again", progress=False)
    assert run.table("evaluations")["mean"][1:].tolist() == list(trial.curve.values())
    assert toolkit.evaluate(run, episodes=10, seed=trial.seeds[0]).mean == trial.score


def test_tetris_is_scored_on_its_probe_where_no_cap_hides_a_difference():
    settings = {"algo": "cross-entropy", "steps": 20_000, "algo.population": 20}
    config = resolve("tetris", settings, {"algo.pieces": 100, "eval.max_steps": 200})
    reports = []
    probed = TrainAndScore.of(config)({}, 0, lambda percent, score: reports.append(score))
    plain = TrainAndScore.of(config)({"eval.probe_env": None}, 0, lambda percent, score: None)
    assert 0 < max(*reports, probed) < 0.7 * plain


def test_prediction_is_scored_by_its_distance_from_the_exact_values():
    objective = TrainAndScore.of(resolve("corners", {"algo": "td-prediction", "steps": 50_000}))
    slow, apt = (objective({"algo.learning_rate": rate}, 0, print) for rate in (1e-5, 0.02))
    assert slow < -3 < -0.5 < apt < 0


@pytest.mark.parametrize(
    "message", ["CUDA out of memory. Tried to", "DefaultCPUAllocator: can't allocate memory"]
)
def test_pytorchs_memory_errors_are_the_settings_fault(monkeypatch, message):
    def fail(*arguments):
        raise RuntimeError(message)

    monkeypatch.setattr("toolkit.tuner.objective.train_config", fail)
    with pytest.raises(TrialError, match=r"^out of memory"):
        TrainAndScore.of(resolve("gridworld"))({}, 0, print)


def test_a_bug_in_the_env_stops_the_script_with_its_traceback(tmp_path):
    (tmp_path / "broken.py").write_text(
        "import gymnasium\n"
        "from gymnasium.envs.toy_text import BlackjackEnv\n"
        "class Broken(BlackjackEnv):\n"
        "    def step(self, action):\n"
        "        return self.typo\n"
        "gymnasium.register('Broken-v0', Broken)\n"
    )
    script = Path(__file__).parents[3] / "scripts/tune.py"
    line = [sys.executable, script, "broken:Broken-v0", "--algo", "sarsa"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert all(text in done.stderr for text in ["3 failures", 'broken.py", line 5', "'typo'"])
    assert len(rows(tmp_path / "runs/tune-broken-Broken-v0-sarsa/trials.csv")) == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("corners", "value-iteration computes the exact answer"),
        ("gridworld --trials 0", "trials must be greater than 0"),
        ("gridworld --trials 5 --minutes 1", "either trials or minutes"),
        ("gridworld --workers 0", "workers must be greater than 0"),
        ("gridworld --space missing.yaml", "missing.yaml"),
        ("gridworld --storage study.db", "The storage must be"),
        ("gridworld --ray 127.0.0.1:1 --device cuda:0", "Ray chooses the GPUs"),
        ("CartPole-v1 --algo sarsa", "does not fit"),
        ("Blackjack-v1 --algo td-prediction", "cannot be worked out"),  # only a worker can tell
    ],
)
def test_a_mistake_exits_2_and_leaves_nothing(rlcade, line, cause):
    code, out, err = rlcade(f"tune {line}")
    assert (code, out) == (2, "")
    assert cause in err
    assert not list(Path().iterdir())
