"""Time every feature, beside its peers, in one run of about half an hour.

    pip install -e ".[benchmark]"
    python -m venv zoo && zoo/bin/pip install rl_zoo3==2.9.2 ale-py opencv-python-headless pandas .
    python -m venv mdp && mdp/bin/pip install bettermdptools
    python scripts/benchmarks/speed.py --zoo zoo/bin/python --mdp mdp/bin/python

Those two peers have environments of their own, so that each runs with the versions it asks for.
"""

import os
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import atari_speed
import commands
import env_speed
import tabular_speed
import training_speed
import tuning_speed
from typer import Argument, Option

from toolkit.cli import run_script
from toolkit.deep.hardware import choose_device
from toolkit.errors import UsageError, unknown


def main(
    parts: Annotated[list[str] | None, Argument(help="By default all.")] = None,
    zoo: Annotated[Path | None, Option(help="A Python that has RL Zoo.")] = None,
    mdp: Annotated[Path | None, Option(help="A Python that has bettermdptools.")] = None,
    seconds: Annotated[float, Option(help="For the three timings of an env together.")] = 3,
    device: Annotated[str, Option(help="For the training part.")] = "auto",
) -> None:
    """The parts are envs, training, atari, tabular, tuning and commands."""
    known: dict[str, tuple[Callable[..., None], list[object]]] = {
        "envs": (env_speed.measure, [seconds]),
        "training": (training_speed.measure, [seconds, choose_device(device)]),
        "atari": (atari_speed.measure, [zoo and zoo.absolute()]),
        "tabular": (tabular_speed.measure, [mdp]),
        "tuning": (tuning_speed.measure, [zoo]),
        "commands": (commands.measure, []),
    }
    for part in (parts := parts or list(known)):
        if part not in known:
            raise unknown("part", part, known)
        if None in known[part][1]:
            raise UsageError(f"{part} needs its peer: --{'mdp' if part == 'tabular' else 'zoo'}.")
    print(f"{platform.platform()}, {os.cpu_count()} cores\n")
    for measure, arguments in map(known.__getitem__, parts):
        measure(*arguments)


if __name__ == "__main__":
    run_script(main)
