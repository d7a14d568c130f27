"""Steps a second on Atari beside RL Zoo, both from the Zoo's own hyperparameter file.

python -m venv zoo && zoo/bin/pip install rl_zoo3==2.9.2 ale-py opencv-python-headless
python scripts/benchmarks/atari_speed.py zoo/bin/python

DQN learns from its first step, on both sides. The difference between a short and a long command
takes out the start-up.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer
from timing import Comparison, show

STEPS = {"dqn": (400, 4400), "a2c": (800, 16_800)}


def steps_a_second(command: Callable[[int], list[Any]], algo: str) -> float:
    seconds = []
    for steps in STEPS[algo]:
        with TemporaryDirectory() as scratch:
            start = time.perf_counter()
            subprocess.run(
                list(map(str, command(steps))), cwd=scratch, check=True, capture_output=True
            )
            seconds.append(time.perf_counter() - start)
    return (STEPS[algo][1] - STEPS[algo][0]) / (seconds[1] - seconds[0])


def zoo(python: Path, algo: str, game: str, steps: int) -> list[Any]:
    command = [
        python,
        "-m",
        "rl_zoo3.train",
        "--algo",
        algo,
        "--env",
        f"{game.title()}NoFrameskip-v4",
    ]
    return [
        *command,
        "-n",
        steps,
        "--eval-freq",
        -1,
        *["-params", "learning_starts:0"] * (algo == "dqn"),
    ]


def ours(file: Path, game: str, bfloat16: bool, steps: int) -> list[Any]:
    settings = [f"algo.bfloat16={bfloat16}", "eval.count=1", "eval.max_steps=1"]
    settings += ["algo.learning_starts=0"] * (file.stem == "dqn")
    command = [sys.executable, "-m", "toolkit", "train", f"atari-{game}", "--config", file]
    return [*command, "--steps", steps, *(f"--set={each}" for each in settings)]


def main(zoo_python: Path, game: str = "breakout") -> None:
    python, rows = zoo_python.absolute(), []
    for algo in STEPS:
        file = next(python.parents[1].rglob(f"rl_zoo3/hyperparams/{algo}.yml"))
        theirs = steps_a_second(partial(zoo, python, algo, game), algo)
        for precision in ("float32", "bfloat16"):
            speed = steps_a_second(partial(ours, file, game, precision == "bfloat16"), algo)
            rows.append(Comparison(f"{algo}, {precision}", speed, "RL Zoo, float32", theirs))
    show(f"Training steps a second on {game}", rows)


if __name__ == "__main__":
    typer.run(main)
