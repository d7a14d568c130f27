"""Steps a second on Atari beside RL Zoo, both from the Zoo's own hyperparameter file.

DQN learns from its first step, on both sides. The Zoo's file has one env and an update every four
steps. With 16 envs, four updates follow each vector step, which is as many.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import stable_baselines3.common.buffers
from timing import Comparison, show

import toolkit
from toolkit.config.schema import EnvConfig
from toolkit.deep.replay import DeviceReplayBuffer
from toolkit.envs import make_envs

STEPS = {"dqn": 3200, "a2c": 12_000}
BATCHED = {"train_freq": 1, "gradient_steps": 4}


def zoo(python: Path, algo: str, batched: bool, vector: str = "dummy") -> float:
    """SB3's own figure, which leaves out the start-up."""
    command: list[Any] = [python, "-m", "rl_zoo3.train", "--env", "BreakoutNoFrameskip-v4"]
    command += ["--algo", algo, "-n", STEPS[algo], "--vec-env", vector]
    command += ["--eval-freq", -1, "--log-interval", 10]
    if algo == "dqn":
        changes = {"learning_starts": 0} | ({"n_envs": 16, **BATCHED} if batched else {})
        command += ["-params", *(f"{key}:{value}" for key, value in changes.items())]
    with TemporaryDirectory() as scratch:
        done = subprocess.run(list(map(str, command)), cwd=scratch, check=True, capture_output=True)
    return float(re.findall(rb"fps +\| (\d+)", done.stdout)[-1])


def ours(python: Path, algo: str, batched: bool, bfloat16: bool = False) -> float:
    file = next(python.parents[1].rglob(f"rl_zoo3/hyperparams/{algo}.yml"))
    changes = {"algo.bfloat16": bfloat16, "eval.count": 1, "eval.max_steps": 1}
    if algo == "dqn":
        changes |= {"algo.learning_starts": 0}
        changes |= {"n_envs": 16, **{f"algo.{k}": v for k, v in BATCHED.items()}} if batched else {}
    command = [sys.executable, "-m", "toolkit", "train", "atari-breakout", f"--config={file}"]
    command += [f"--steps={STEPS[algo]}", *(f"--set={k}={v}" for k, v in changes.items())]
    with TemporaryDirectory() as out:
        subprocess.run([*command, f"--out={out}"], check=True, capture_output=True)
        log = toolkit.Run(out).table("progress")
    return log["step"][-1] / log["seconds"][-1]


def replay_bytes(steps: int = 100_000) -> tuple[float, float]:
    """What rlcade's buffer and SB3's allocate for each step."""
    env = make_envs(EnvConfig(id="atari-breakout"), 1)
    arguments: Any = steps, env.single_observation_space, env.single_action_space, "cpu"
    own = sum(ring.rows.nbytes for ring in DeviceReplayBuffer(*arguments).rings())
    stock = vars(stable_baselines3.common.buffers.ReplayBuffer(*arguments)).values()
    return own / steps, sum(getattr(part, "nbytes", 0) for part in stock) / steps


def measure(python: Path) -> None:
    rows = []
    for algo in STEPS:
        usual = zoo(python, algo, batched=False)
        vectors = ["subproc", *["dummy"] * (algo == "dqn")]
        best = max(usual, *(zoo(python, algo, True, vector) for vector in vectors))
        speeds = {"as in the file": ours(python, algo, batched=False)}
        if algo == "dqn":
            speeds["16 envs"] = ours(python, algo, batched=True)
        speeds["16 envs, bfloat16"] = ours(python, algo, batched=True, bfloat16=True)
        for name, speed in speeds.items():
            rows.append(Comparison(f"{algo}, {name}", speed, "RL Zoo's set-up", usual))
            rows.append(Comparison("", speed, "16 envs, the faster kind of VecEnv", best))
    show("Training steps a second on Atari Breakout", rows)
    own, stock = replay_bytes()
    print(f"Replay takes {own:,.0f} bytes a step, and SB3's {stock:,.0f}.\n")
