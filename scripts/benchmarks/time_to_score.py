"""Seconds from a command's start until its agent reaches a score, beside RL Zoo, on one core each.

python scripts/benchmarks/time_to_score.py ZOO_PYTHON

Each command saves its agent now and then. It is paused while that agent plays ten games, the same
for both sides, and the pause is not counted. The Zoo has its own tuned settings where it has any,
and otherwise those of `zoo_dqn.yaml`.
"""

import math
import os
import statistics
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil
import stable_baselines3
import torch as th
import typer

import toolkit
from tuning.workers.local import thread_limit

HERE = Path(__file__).absolute().parent
SAVES, GAMES, LONGEST_GAME = 30, 10, 3000


class Race(NamedTuple):
    env: str
    score: float
    most_seconds: float
    ours: str  # arguments of `rlcade train`
    zoo: str  # and of the Zoo's


RACES = {
    "cartpole-dqn": Race("CartPole-v1", 475, 150, "", "--algo dqn --save-freq 1600"),
    "cartpole-a2c": Race("CartPole-v1", 475, 150, "--algo a2c", "--algo a2c --save-freq 3200"),
    "breakout": Race(
        "breakout",
        100,
        240,
        "--steps 1.5e6",
        "--algo dqn --env rlcade/Breakout-v0 --gym-packages custom_envs --conf-file zoo_dqn.yaml "
        "--save-freq 50000",
    ),
    # The Zoo's A2C, since its DQN takes longer than this to fill its buffer.
    "atari": Race(
        "atari-breakout",
        20,
        600,
        "--config atari_cpu.yaml --steps 6e5",
        "--algo a2c --env BreakoutNoFrameskip-v4 --save-freq 20000",
    ),
}


def run(command: list[Any], files: str, score: Callable[[Path], float], race: Race) -> float:
    """The seconds to the race's score, or infinity. A new folder is added to the command."""
    variables = os.environ | thread_limit(1) | {"PYTHONPATH": str(HERE.parents[1])}
    seconds, best, scored = 0.0, -math.inf, 0.0
    with TemporaryDirectory() as out:
        arguments, quiet = [*map(str, command), out], subprocess.DEVNULL
        process = psutil.Popen(arguments, cwd=HERE, env=variables, stdout=quiet, stderr=quiet)
        try:
            while seconds < race.most_seconds:
                start, status = time.perf_counter(), process.poll()
                if status:
                    raise subprocess.CalledProcessError(status, arguments)
                time.sleep(0.1)
                saved = {file.stat().st_mtime: file for file in Path(out).glob(files)}
                seconds += time.perf_counter() - start
                if saved and max(saved) > scored and zipfile.is_zipfile(saved[max(saved)]):
                    if status is None:
                        process.suspend()
                    scored = max(saved)
                    if (best := max(best, score(saved[scored]))) >= race.score:
                        return seconds
                    if status is None:
                        process.resume()
                if status is not None:
                    break
        finally:
            if process.poll() is None:
                process.kill()
                process.wait()
    print(f"  no more than {best:.1f} in {seconds:.0f} s", flush=True)
    return math.inf


def mean_score(agent: Any, **options: Any) -> float:
    return toolkit.evaluate(
        agent, episodes=GAMES, max_steps=LONGEST_GAME, progress=False, **options
    ).mean


def ours(race: Race, seed: int) -> float:
    command = [sys.executable, "-m", "toolkit", "train", race.env, *race.ours.split()]
    command += [f"--seed={seed}", f"--set=eval={{count: {SAVES}, episodes: 1, max_steps: 1}}"]
    latest = partial(mean_score, latest=True)
    return run([*command, "--out"], "model.zip", lambda file: latest(file.parent), race)


def zoo(python: Path, race: Race, seed: int) -> float:
    def score(file: Path) -> float:
        algorithm = getattr(stable_baselines3, race.zoo.split()[1].upper())
        unused = {"buffer_size": 1, "learning_rate": 0.0, "lr_schedule": None}  # the Zoo's classes
        model = algorithm.load(file, custom_objects=unused)
        if race.env.startswith("atari"):  # where the Zoo's agents sample their actions
            model.predict = lambda seen, *_, **__: algorithm.predict(model, seen)
        return mean_score(model, env=race.env)

    command = [python.absolute(), "-m", "rl_zoo3.train", "--env", race.env, *race.zoo.split()]
    return run([*command, "--seed", seed, "--eval-freq", -1, "-f"], "*/*/*.zip", score, race)


def main(zoo_python: Path, race: list[str] | None = None, seeds: int = 3) -> None:
    th.set_num_threads(1)
    sides: dict[str, Any] = {"rlcade": ours, "RL Zoo": partial(zoo, zoo_python)}
    for name in race or RACES:
        for side, timed in sides.items():
            times: list[float] = []
            for seed in range(seeds):
                settled = times.count(math.inf) > seeds / 2  # the median is a miss already
                times += [] if settled else [timed(RACES[name], seed)]
            each = ", ".join(f"{seconds:.1f}" for seconds in times)
            median = statistics.median(times + [math.inf] * (seeds - len(times)))
            print(f"{name} to {RACES[name].score}, {side}: {median:.1f} s ({each})", flush=True)


if __name__ == "__main__":
    typer.run(main)
