"""The arguments that several commands share."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def _whole_number(text: str) -> int:
    """Such as 1000, 1_000 or 1e3."""
    if not float(text).is_integer():
        raise ValueError(f"{text} is not a whole number")
    return int(float(text))


def count(description: str) -> Any:
    return Option(parser=_whole_number, metavar="N", help=description)


AgentName = Annotated[
    str, Argument(metavar="AGENT", help="A run folder, or a built-in agent such as tetris:bcts.")
]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A setting, such as env.height=10. Repeatable."),
]
EnvId = Annotated[str | None, Option(metavar="ID", help="The run's env, if its id has a module.")]
Latest = Annotated[bool, Option("--latest", help="Take the run's last agent, not its best.")]
Overlay = Annotated[bool, Option("--overlay", help="Show Q-values or probabilities.")]
Saliency = Annotated[bool, Option("--saliency", help="Show what a CNN's choice depends on.")]
Save = Annotated[Path | None, Option(metavar="FILE", help="Add the games to a .jsonl log.")]
Workers = Annotated[int | None, count("Seeds at once.  [default: one a core]")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Train the seeds on a Ray cluster.")]
Folders = Annotated[list[Path], Argument(metavar="RUN...", help="Runs or experiments.")]
Axis = Annotated[str, Option(metavar="AXIS", help="steps, episodes or time.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Seed = Annotated[int, count("Chooses the games.")]


def overrides_of(assignments: list[str] | None) -> dict[str, Any]:
    from toolkit.config.yaml_text import parse_assignments

    return parse_assignments(assignments or [])


def command_line(program: str, *arguments: str) -> str:
    """A line that can be pasted, whether or not this virtual environment is activated."""
    installed = shutil.which(program, path=Path(sys.executable).parent)
    if installed and installed != shutil.which(program):
        here = Path(installed).is_relative_to(Path.cwd())
        program = os.path.relpath(installed) if here else installed
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([program, *arguments])
