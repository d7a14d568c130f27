"""Learning curves."""

import math
import textwrap
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter

from toolkit.config.schema import describe_options
from toolkit.config.tabular import TableConfig
from toolkit.curves import Curve, Logs, over_seeds
from toolkit.errors import UsageError, unknown
from toolkit.experiments import Experiment, labels_of, open_folder, runs_in
from toolkit.files import Media, output_path, replacing
from toolkit.registry import find_game
from toolkit.scores import plural

SUFFIXES = (".png", ".svg", ".pdf")
AXES = ("steps", "episodes", "time")
METRICS = {
    "evaluation": "Evaluation",
    "probe": "Harder variant",
    "reward": "Training games",
    "episodes": "Episodes finished",
    "value-error": "RMS error against the exact values",
    "max-q": "Mean maximum Q",
    "value": "Mean value",
    "entropy-loss": "Negative entropy",
    "loss": "Loss",
    "intrinsic-reward": "Curiosity's reward",
}
SCORES = ("evaluation", "probe", "reward")
# Matplotlib's own font has no Korean, Chinese or Japanese. A system may have one of these.
WIDE_FONTS = {"Noto Sans CJK JP", "Malgun Gothic", "Microsoft YaHei", "Arial Unicode MS"}
STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", *sorted(WIDE_FONTS & set(fontManager.get_font_names()))],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a run's name is a dollar
}

RunPath = str | PathLike[str]


def plot(
    runs: RunPath | Sequence[RunPath],
    out: RunPath,
    *,
    x: str = "steps",
    metrics: Sequence[str] | None = None,
) -> Path:
    """Draw the curves of runs and experiments, as a PNG, SVG or PDF.

    :param x: `"steps"`, `"episodes"`, or `"time"`, which is that of training on the wall clock.
    :param metrics: the panels, such as `["reward", "max-q"]`. By default all that were logged.
    """
    path = output_path(out, SUFFIXES)
    chart = Chart([runs] if isinstance(runs, str | PathLike) else runs, x, metrics)
    with rc_context(STYLE), replacing(path) as draft:
        chart.figure().savefig(draft, dpi=120)
    return Media(path)


class Chart:
    """A panel for each metric, with a line for each run or experiment."""

    def __init__(
        self, paths: Sequence[RunPath], x: str = "steps", metrics: Sequence[str] | None = None
    ) -> None:
        if not paths:
            raise UsageError("Name at least one run to plot.")
        for kind, name, known in [
            ("axis", x, AXES),
            *(("metric", m, METRICS) for m in metrics or ()),
        ]:
            if name not in known:
                raise unknown(kind, name, known)
        self._folders, self._x = [open_folder(path) for path in paths], x
        self._configs = [folder.config for folder in self._folders]
        self._logs = [[Logs(run) for run in runs_in(folder)] for folder in self._folders]
        self.labels = labels_of([folder.path for folder in self._folders])
        self.panels = {metric: self._curves(metric) for metric in metrics or METRICS}
        if not metrics:
            self.panels = {
                metric: each for metric, each in self.panels.items() if self._worth(metric)
            }

    def figure(self) -> Figure:
        columns = min(len(self.panels), 2 if len(self.panels) == 4 else 3)
        rows = math.ceil(len(self.panels) / columns)
        figure = Figure(figsize=(min(5 + 3 * columns, 12), 3.2 * rows + 1), layout="constrained")
        for index, metric in enumerate(self.panels, start=1):
            self.draw(figure.add_subplot(rows, columns, index), metric)
        keys = [Line2D([], [], color=f"C{index}") for index in range(len(self.labels))]
        labels = [
            label + f" ({plural(len(logs), 'seed')})" * isinstance(folder, Experiment)
            for label, logs, folder in zip(self.labels, self._logs, self._folders, strict=True)
        ]
        figure.legend(keys, labels, loc="outside upper left", ncols=min(len(keys), columns + 1))
        if notes := self.notes():
            figure.legend(
                notes.values(), notes, loc="outside lower left", ncols=max(columns, 2), fontsize=9
            )
        return figure

    def notes(self) -> dict[str, Any]:
        """What the marks that are in use mean, each with its key for a legend."""
        drawn = [
            pair for each in self.panels.values() for pair in zip(each, self._logs, strict=True)
        ]
        grey: dict[str, Any] = {"xdata": [], "ydata": [], "color": "0.4"}
        notes = {
            "band: from the lowest seed to the highest": (
                any(len(logs) > 1 for logs in self._logs),
                Patch(color="0.4", alpha=0.2),
            ),
            "bar: a run's standard error over games": (
                any(len(logs) == 1 and (curve.low < curve.high).any() for curve, logs in drawn),
                Line2D(**grey, marker="|", markersize=10, linestyle=""),
            ),
            "hollow: some games were cut short": (
                any(curve.capped.any() for curve, _ in drawn),
                Line2D(**grey, marker="o", markerfacecolor="white", linestyle=""),
            ),
            "dotted: not every seed has a figure there": (
                any(curve.partial.any() for curve, _ in drawn),
                Line2D(**grey, linestyle=":"),
            ),
        }
        return {note: key for note, (used, key) in notes.items() if used}

    def draw(self, axes: Axes, metric: str) -> None:
        x = "steps" if metric == "episodes" else self._x
        longest = max(curve.x.max(initial=0) for curve in self.panels[metric])
        unit, size = ("minutes", 60) if x == "time" and longest > 180 else ("seconds", 1)
        for index, curve in enumerate(self.panels[metric]):
            points = metric in ("evaluation", "probe")
            _draw(
                axes, curve._replace(x=curve.x / size), f"C{index}", points, len(self._logs[index])
            )
        steps = " or ".join(sorted({config.algo.step_name for config in self._configs}))
        score = " / ".join(
            sorted({find_game(config.env.id).score_name for config in self._configs})
        )
        xlabel = {"steps": steps, "time": f"{unit} of training"}.get(x, x)
        axes.set(title=self._title(metric), xlabel=xlabel, ylabel=score * (metric in SCORES))
        if x != "time":
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))

    def _curves(self, metric: str) -> list[Curve]:
        curves = []
        for logs in self._logs:
            each = [log.curve(metric, self._x) for log in logs] or [Curve.of(*np.zeros((2, 0)))]
            curves.append(each[0] if len(each) == 1 else over_seeds(each))
        return curves

    def _worth(self, metric: str) -> bool:
        if metric == "episodes" and not any(isinstance(c.algo, TableConfig) for c in self._configs):
            return False
        return metric == "evaluation" or any(len(curve.x) for curve in self.panels[metric])

    def _title(self, metric: str) -> str:
        options = {
            "evaluation": [config.env.options for config in self._configs],
            "probe": [config.eval.probe_env for config in self._configs if config.eval.probe_env],
            "reward": [config.train_env for config in self._configs],
        }
        variants = sorted(
            {describe_options(each) or "defaults" for each in options.get(metric, [])}
        )
        if variants in ([], ["defaults"]):
            return METRICS[metric]
        title = f"{METRICS[metric]} ({' / '.join(variants)})"
        return textwrap.fill(title, 42, max_lines=2, placeholder=" …)")


def _draw(axes: Axes, curve: Curve, colour: str, points: bool, seeds: int) -> None:
    x, y, low, high, capped, partial = curve
    style: dict[str, Any] = {"color": colour, "markersize": 5, "marker": "o" if points else ""}
    axes.plot(x, np.where(partial, np.nan, y), **style)
    if partial.any():
        axes.plot(x, y, linestyle=":", **style)
    axes.plot(x[capped], y[capped], linestyle="", markerfacecolor="white", **style)
    if seeds > 1:
        axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
    elif points:
        axes.vlines(x, low, high, color=colour, linewidth=1, zorder=1)
