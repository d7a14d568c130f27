"""The commands that present runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import toolkit


def plot(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .png, .svg or .pdf.")],
) -> None:
    """Draw the learning curves of runs."""
    print(f"Wrote {toolkit.plot(runs, out)}.")
