"""Time every command from its start to its exit, with its peak memory, and again inside Python.

The inputs are ones that no preset was tuned on, small and large.
"""

import contextlib
import io
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from toolkit import cli

BRIEF = "--set eval.count=2 --set eval.max_steps=200"
LINES = f"""
--help
train gridworld --out grid
train corners --set env.size=1000 --set algo.gamma=0.99 --out million
train Taxi-v4 --algo q-learning --steps 1e8 --out taxi
train Blackjack-v1 --algo monte-carlo --out blackjack
train windy --seeds 4 --out seeds
train tetris --algo cross-entropy --steps 1e6 --set env.width=8 {BRIEF} --out linear
train tetris --steps 5e4 --set env.width=12 --set n_envs=128 {BRIEF} --out tetris
train breakout --algo a2c --steps 1e5 --set n_envs=32 {BRIEF} --out breakout
train atari-pong --steps 5000 --set algo.learning_starts=1000 {BRIEF} --out pong
train Acrobot-v1 --steps 3e4 --out short
train Acrobot-v1 --steps 2e5 --out long
resume short --steps 6e4
train Acrobot-v1 --algo ppo --steps 3e4 --out ppo
train Acrobot-v1 --algo qrdqn --steps 3e4 --out qrdqn
train Acrobot-v1 --algo recurrent-ppo --steps 1e4 --out lstm
tune Taxi-v4 --algo sarsa --trials 20 --out study
evaluate tetris:dt10
evaluate tetris:pretrained
evaluate taxi --episodes 1000
evaluate breakout:pretrained
record tetris:dt10 --out short.mp4
record tetris:dt10 --max-steps 2000 --out long.mp4
record breakout:pretrained --saliency --max-steps 200 --out saliency.gif
record tetris --checkpoints --max-steps 50 --out stages.mp4
show grid --out values.gif
plot taxi --out taxi.png
plot seeds short long --out many.pdf
report seeds --out seeds.html
"""
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def as_command(arguments: list[str]) -> tuple[float, float]:
    """Seconds, and the MB of the largest process."""
    # A child's peak starts at its parent's size, so a small process goes between.
    command = [sys.executable, "-c", STOPWATCH, sys.executable, "-m", "toolkit", *arguments]
    seconds, kilobytes = map(float, subprocess.check_output(command).split())
    return seconds, kilobytes / 1024


def in_python(arguments: list[str]) -> float:
    """Seconds, in a process that has imported what it needs."""
    start, hidden = time.perf_counter(), io.StringIO()
    with contextlib.redirect_stdout(hidden), contextlib.redirect_stderr(hidden):
        cli.app(arguments, standalone_mode=False)
    return time.perf_counter() - start


def measure() -> None:
    print("| `rlcade …` | Seconds | Peak MB | Seconds in Python |\n|---|---|---|---|")
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        with contextlib.chdir(second):
            in_python(["train", "tetris", "--steps=64", "--set=eval.max_steps=1"])
        for line in LINES.strip().splitlines():
            with contextlib.chdir(first):
                seconds, peak = as_command(line.split())
            with contextlib.chdir(second):
                warm = in_python(line.split())
            name = line.replace(f" {BRIEF}", "")
            print(f"| `{name}` | {seconds:.1f} | {peak:,.0f} | {warm:.1f} |", flush=True)
