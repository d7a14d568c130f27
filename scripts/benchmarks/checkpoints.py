"""What a checkpoint costs after the two minutes of training that lie between two of them.

python scripts/benchmarks/checkpoints.py atari-breakout
"""

import time
from tempfile import TemporaryDirectory
from unittest.mock import patch

import typer

import toolkit
from toolkit.monitor import RunMonitor


def main(env: str, algo: str = "dqn", minutes: float = 2) -> None:
    seconds, checkpoint = [], RunMonitor._checkpoint

    def timed(monitor: RunMonitor) -> None:
        start = time.perf_counter()
        checkpoint(monitor)
        seconds.append(time.perf_counter() - start)

    with TemporaryDirectory(dir=".") as out, patch.object(RunMonitor, "_checkpoint", timed):
        settings = {"eval": {"count": 1, "max_steps": 1}, "checkpoint_minutes": 2 * minutes}
        run = toolkit.train(env, algo, minutes=minutes, overrides=settings, out=out, progress=False)
        size = sum(file.stat().st_size for file in run.checkpoint_folder.iterdir())
    print(
        f"{size / 1e6:,.0f} MB in {sum(seconds):.2f} s, which is {sum(seconds) / 60 / minutes:.2%}"
    )


if __name__ == "__main__":
    typer.run(main)
