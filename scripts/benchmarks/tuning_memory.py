"""The memory of `rlcade tune` and its worker as a study goes on.

python scripts/benchmarks/tuning_memory.py
"""

import subprocess
import sys
from tempfile import TemporaryDirectory

import psutil
import typer


def main(env: str = "CartPole-v1", algo: str = "dqn", trials: int = 200, steps: int = 3000) -> None:
    print("Trials  Command, MB  Worker, MB  Open files")
    with TemporaryDirectory() as out:
        options = f"--algo {algo} --trials {trials} --steps {steps} --final-seeds 1".split()
        line = [sys.executable, "-m", "toolkit", "tune", env, *options, "--out", out]
        with psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as command:
            ended = (text for text in command.stderr if text.startswith(b"Trial "))
            for count, _ in enumerate(ended, start=1):
                if count % (trials // 5) == 0:
                    both = command, command.children()[0]
                    own, worker = (each.memory_info().rss / 1e6 for each in both)
                    files = sum(len(each.open_files()) for each in both)
                    print(f"{count:>6}{own:>13.0f}{worker:>12.0f}{files:>12}")
    sys.exit(command.returncode)


if __name__ == "__main__":
    typer.run(main)
