"""Showing what a tabular run has learned."""

from os import PathLike
from pathlib import Path
from typing import Any

from toolkit.config.tabular import TableConfig
from toolkit.errors import UsageError
from toolkit.files import Media, output_path, replacing
from toolkit.runs import Run
from toolkit.tabular.agent import TableAgent
from toolkit.tabular.history import MOST_STATES, Frame, History
from toolkit.tabular.printing import describe
from toolkit.tabular.world import World
from toolkit.viewing import video

PICTURES = (".png", ".svg", ".pdf")


class Printout(str):
    """Text that a notebook shows as it is, and not in quotes."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def show(run: str | PathLike[str], *, latest: bool = False) -> str:
    """A tabular run's policy, values and Q-values as text: on a grid, with arrows."""
    opened, agent, world = _open(run, latest)
    return Printout(f"{_title(opened, agent.num_timesteps)}\n\n{describe(agent, world)}")


def draw(run: str | PathLike[str], out: str | PathLike[str], *, latest: bool = False) -> Path:
    """Draw a grid's values, arrows and greedy path. An .mp4 or a .gif shows them as they formed."""
    from toolkit.tabular import pictures

    path = output_path(out, PICTURES + video.SUFFIXES)
    opened, agent, world = _open(run, latest)
    if not world.is_grid:
        raise UsageError(f"{opened.config.env.id} is no grid. Without --out, its table is printed.")
    if path.suffix.lower() in PICTURES:
        picture = pictures.GridPicture(world, [frame := Frame.of(agent)])
        picture.show(frame, _title(opened, agent.num_timesteps))
        with replacing(path) as draft:
            picture.figure.savefig(draft)
        return Media(path)
    if not (opened.path / "history.npz").exists():
        raise UsageError(
            f"{opened.path} has no history.npz. It is saved when training stops, for a grid of up "
            f"to {MOST_STATES:,} cells."
        )
    frames = History.read(opened.path / "history.npz").frames
    titles = [_title(opened, frame.steps, frame.episodes) for frame in frames]
    video.write_video(pictures.animation(world, frames, titles), path, pictures.FPS)
    return Media(path)


def is_grid(run: Run) -> bool:
    """Whether `draw` can draw this run."""
    return isinstance(run.config.algo, TableConfig) and World.read(run.path / "world.npz").is_grid


def _open(run: str | PathLike[str], latest: bool) -> tuple[Run, TableAgent, World]:
    opened = Run(run)
    if not isinstance(opened.config.algo, TableConfig):
        raise UsageError(
            f"{opened.path} is a run of {opened.config.algo.name}, which has no table. "
            "`rlcade record --overlay` shows its figures as it plays."
        )
    world = World.read(opened.path / "world.npz")
    shape = int(world.sizes.prod()), len(world.names)
    return opened, TableAgent.read(opened.saved_agent(latest), shape), world


def _title(run: Run, steps: int, episodes: int = 0) -> str:
    algo, played = run.config.algo, f", {episodes:,} episodes" if episodes else ""
    return f"{algo.name} on {run.config.env.id}: {steps:,} {algo.step_name}{played}"
