import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"


def test_the_main_job_and_the_commands_that_it_suggests(rlcade):
    code, out, err = rlcade("train tetris --steps 2e3 --set eval.count=2 --record --out 'my run'")
    assert code == 0
    assert all(word in err for word in ["100%", "2,048 steps", "/s", "lines", "left"])
    assert {"curve.png", "replay.mp4"} <= {path.name for path in Path("my run").iterdir()}

    evaluate, record, *_ = (shlex.split(line)[1:] for line in out.split("Next:\n")[1].splitlines())
    result = json.loads(rlcade(shlex.join([*evaluate, "--json", "--max-steps=50"]))[1])
    assert {"mean", "stderr", "episodes", "truncated", "lengths", "trained_steps"} <= set(result)
    assert len(result["returns"]) == 20
    assert "Wrote my run/replay.gif" in rlcade(shlex.join([*record, "--max-steps=2"]))[1]
    assert rlcade("plot 'my run' 'my run' --out a.svg")[1] == "Wrote a.svg.\n"


def test_list(rlcade):
    assert {"tetris", "dqn", "tetris:random", "tetris:dt10"} <= set(rlcade("list")[1].split())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train tetirs", "Did you mean tetris?"),
        ("train Pendulum-v1", "needs discrete actions"),
        ("train nowhere:Env-v0", "No module named 'nowhere'"),
        ("train tetris --algo dnq", "Unknown algorithm 'dnq'"),
        ("train tetris --steps 0", "steps must be greater than 0"),
        ("train tetris --steps 9 --minutes 1", "either steps or minutes"),
        ("train tetris --set env.hieght=9", "no option 'hieght'. Did you mean height?"),
        ("train CartPole-v1 --set env.sutton_barto_rewards=1", "mean sutton_barto_reward?"),
        ("train corners --set env.sise=4", "Did you mean size?"),
        ("train breakout --set eval.probe_env.lives=0", "lives must be an integer from 1"),
        ("train tetris --seed -1", "seed must be at least 0 and at most 4294967295, not -1"),
        ("train windy --device gpu", "device must be auto, cpu, cuda or cuda:N"),
        ("train CartPole-v1 --algo sarsa", "These do: dqn, a2c, ppo, qrdqn, recurrent-ppo."),
        ("train Blackjack-v1 --algo value-iteration", "no table of transitions"),
        ("train windy --algo cross-entropy", "value-iteration, monte-carlo-prediction"),
        ("train breakout --set algo.buffer_size=1e10", "buffer_size=10,000,000,000 needs 13,6"),
        ("train breakout --algo a2c --set algo.n_steps=1e9", "GB, and this machine has"),
        ("train gridworld --set env.layout=nowhere.txt", "neither a file nor a map"),
        ("train corners --set env.layout=S#G --set algo.gamma=1", "no finite answer"),
        ("train windy --init-from nowhere", "nowhere is not a run folder"),
        ("resume .", "not a run folder"),
        ("train tetris --set train_env.height=2", "height must be an integer from 4 to 200"),
        ("train tetris --set height", "KEY=VALUE"),
        ("train tetris --set algo.policy=MlpPolicy", "does not fit MlpPolicy"),
        ("train tetris --config missing.yaml", "missing.yaml"),
        ("train tetris --device cuda:99", "There is no cuda:99"),
        ("evaluate tetris:bctz", "Did you mean tetris:bcts?"),
        ("evaluate runs/none", "no run folder runs/none"),
        ("evaluate .", "not a run folder"),
        ("evaluate tetris:bcts --episodes 0", "episodes must be greater than 0"),
        ("evaluate tetris:bcts --set algo.gamma=1", "Only the env's arguments"),
        ("evaluate tetris:bcts --set env.obs_type=pixels", "need env.obs_type=afterstates"),
        ("record tetris:bcts --out a.avi", ".mp4 or .gif"),
        ("watch tetris:bcts", "no display for a window. To get a video: rlcade record tetris:bcts"),
        ("play breakout", "no display for a window. To get a video: rlcade record"),
        ("play CartPole-v1", "no keyboard controls"),
        ("train atari-pnog", "the nearest is pong"),
        ("train tetris --algo ppo --set env.obs_type=afterstates", "Set env.obs_type=board"),
        ("train tetris-keys --set algo.policy_kwargs.cnn=nature", "36×36 or more"),
        ("plot none --out a.png --x step", "Did you mean steps?"),
        ("plot none --out a.png --metric maxq", "Did you mean max-q?"),
        ("report none --out a.pdf", "must end in .html"),
        ("train windy --workers 2", "Add --seeds"),
        ("train windy --demos a.jsonl", "Only dqn and a2c"),
        ("train breakout --demos a.jsonl", "a.jsonl"),
        ("train tetris --set algo.curiosity=0.1", "Set env.obs_type=board"),
        ("record tetris:bcts --out a.mp4 --saliency", "for a network that looks"),
        ("record tetris:bcts windy:random --out a.mp4", "different frame rates"),
        ("plot none --out a.png", "not a run folder"),
    ],
)
def test_a_mistake_exits_2_with_its_cause_and_leaves_nothing(rlcade, line, cause):
    code, out, err = rlcade(line)
    assert (code, out) == (2, "")
    assert cause in err
    assert len(err.splitlines()) == 1
    assert not list(Path().iterdir())


def test_help_loads_nothing_heavy():
    code = "import sys, toolkit.cli; print({'torch', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_scripts_are_the_commands(tmp_path):
    for script, *arguments in [
        ["train.py", "CartPole-v1", "--steps", "16", "--out", "run"],
        ["record.py", "run", "--out", "a.gif"],
    ]:
        subprocess.run([sys.executable, SCRIPTS / script, *arguments], cwd=tmp_path, check=True)
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF")
