"""A grid's values, arrows and greedy path, as a picture and as an animation."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from custom_envs.grid.layout import GOAL, START, TRAP, WALL
from custom_envs.grid.rules import MOVES
from toolkit.tabular.history import Frame
from toolkit.tabular.world import World

FPS = 6
MOST_FOR_NUMBERS, MOST_FOR_ARROWS = 16, 50  # cells along the longer side
SHADES = ListedColormap(colormaps["YlGnBu_r"](np.linspace(0.35, 1, 256)))  # light, for dark ink
FIXTURES = {GOAL: "#58b878", TRAP: "#e88080", WALL: "#4a5060"}
INK, TRAIL = "#1a1c24", "#e8590c"


class GridPicture:
    """One figure, on which any of `frames` can be shown. They share a scale of colours."""

    def __init__(self, world: World, frames: Sequence[Frame]) -> None:
        self._world, (rows, columns) = world, world.cells.shape
        self._side = side = max(rows, columns)
        inches = min(0.85, 9 / side)
        size = max(columns * inches + 1.7, 5), max(rows * inches + 1.1, 2.6)
        self.figure = Figure(figsize=size, dpi=100, layout="constrained")
        self._canvas, self._axes = FigureCanvasAgg(self.figure), self.figure.subplots()
        axes, self._live = self._axes, ~world.ended

        values = np.concatenate([frame.values[self._live] for frame in frames])
        finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        self._digits = 2 if abs(finite).max() < 10 else 1 if abs(finite).max() < 1000 else 0
        scale = Normalize(finite.min(), finite.max())
        self._image = axes.imshow(np.zeros((rows, columns)), SHADES, scale, interpolation="nearest")
        self.figure.colorbar(self._image, label="value", shrink=0.8)
        self._draw_map(inches)

        spots = np.argwhere(self._live.reshape(rows, columns) & (side <= MOST_FOR_NUMBERS))
        self._numbers = [
            axes.text(
                column, row + 0.39, "", ha="center", va="center", size=10.5 * inches, color=INK
            )
            for row, column in spots
        ]
        style: dict[str, Any] = {"color": TRAIL, "linewidth": max(9 * inches, 1), "alpha": 0.45}
        (self._trail,) = axes.plot([], [], **style, solid_capstyle="round")
        self._arrows: list[Any] = []

    def show(self, frame: Frame, title: str) -> None:
        world, shape = self._world, self._world.cells.shape
        self._axes.set_title(title, loc="left", size=11, parse_math=False)
        self._image.set_data(np.ma.masked_where(~self._live, frame.values).reshape(shape))
        for text, value in zip(self._numbers, frame.values[self._live], strict=False):
            text.set_text(f"{value + 0.0:.{self._digits}f}")
        if START in world.layout.landmarks:
            self._trail.set_data(*np.unravel_index(world.path(frame.actions), shape)[::-1])
        if self._arrows:
            self._arrows.pop().remove()
        if self._side <= MOST_FOR_ARROWS:
            states, actions = np.nonzero(frame.best & self._live[:, None])
            down, across = np.array([MOVES[name] for name in world.names])[actions].T
            length = np.hypot(down, across) / (0.28 if self._numbers else 0.45)
            arrows = *np.unravel_index(states, shape)[::-1], across / length, down / length
            style: dict[str, Any] = {
                "angles": "xy",
                "scale_units": "xy",
                "scale": 1,
                "units": "xy",
                "zorder": 3,
            }
            head: dict[str, Any] = {
                "width": 0.03 if self._numbers else 0.06,
                "headwidth": 4,
                "headlength": 4,
                "headaxislength": 3.6,
            }
            self._arrows.append(self._axes.quiver(*arrows, color=INK, **style, **head))

    def pixels(self) -> np.ndarray:
        self._canvas.draw()
        self.figure.set_layout_engine("none")  # it is laid out now, and later frames must not shift
        return np.array(self._canvas.buffer_rgba())[..., :3]

    def _draw_map(self, inches: float) -> None:
        axes, world = self._axes, self._world
        for symbol, colour in FIXTURES.items():
            solid = (world.cells == symbol) & world.ended.reshape(world.cells.shape)
            axes.imshow(
                np.ma.masked_where(~solid, solid), ListedColormap([colour]), interpolation="nearest"
            )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(MOST_FOR_NUMBERS, integer=True, min_n_ticks=1))
        axes.tick_params(which="both", length=0, labelsize=9)
        axes.spines[:].set_visible(False)
        if self._side > MOST_FOR_ARROWS:
            return
        rows, columns = world.cells.shape
        axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, "white", linewidth=1)
        axes.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, "white", linewidth=1)
        axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
        for row, column in np.argwhere(np.isin(world.cells, world.layout.landmarks)):
            symbol, ended = world.cells[row, column], world.ended[row * columns + column]
            shift, size = (0, 24 * inches) if ended else (-0.32, 14 * inches)
            colour = "#c01818" if symbol == TRAP and not ended else INK
            outline = [patheffects.withStroke(linewidth=0 if ended else 2, foreground="white")]
            style: dict[str, Any] = {
                "ha": "center",
                "va": "center",
                "weight": "bold",
                "path_effects": outline,
            }
            axes.text(column + shift, row + shift, chr(symbol), size=size, color=colour, **style)
        if world.wind.any():
            axes.set_xticks(range(columns), world.wind)
            axes.set_xlabel("upward wind")


def animation(world: World, frames: Sequence[Frame], titles: Sequence[str]) -> Iterator[np.ndarray]:
    picture = GridPicture(world, frames)
    for index, (frame, title) in enumerate(zip(frames, titles, strict=True)):
        picture.show(frame, title)
        # Few frames are shown for longer, and the last for two seconds.
        repeats = 2 * FPS if index == len(frames) - 1 else max(1, min(FPS, 30 // len(frames)))
        yield from [picture.pixels()] * repeats
