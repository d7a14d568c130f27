"""Time the envs and training beside their peers, in one run.

pip install -e ".[benchmark]"
python scripts/benchmarks/speed.py
"""

import os
import platform

import env_speed
import training_speed
import typer
from timing import show

from toolkit.deep.hardware import choose_device


def main(seconds: float = 3, device: str = "auto") -> None:
    """Each figure is the median of three timings that last SECONDS together."""
    device = choose_device(device)
    print(f"{platform.platform()}, {os.cpu_count()} cores, training on {device}\n")
    show("Env steps a second", env_speed.compare(seconds))
    show("Training steps a second", training_speed.compare(2 * seconds, device))


if __name__ == "__main__":
    typer.run(main)
