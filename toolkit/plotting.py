"""Learning curves."""

import textwrap
from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from toolkit.config.schema import Options, describe_options
from toolkit.errors import UsageError
from toolkit.files import output_path, replacing
from toolkit.registry import find_game
from toolkit.runs import Run

SUFFIXES = (".png", ".svg", ".pdf")
BINS = 60
DIAGNOSTICS = {
    "max_q": "Mean maximum Q",
    "value": "Mean value",
    "entropy_loss": "Negative entropy",
    "loss": "Loss",
}
STYLE: dict[Any, Any] = {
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


def plot(runs: RunPath | Sequence[RunPath], out: RunPath) -> Path:
    """Draw the scores, values and loss of one or more runs, as a PNG, SVG or PDF."""
    path = output_path(out, SUFFIXES)
    opened = [Run(run) for run in ([runs] if isinstance(runs, str | PathLike) else runs)]
    if not opened:
        raise UsageError("Name at least one run to plot.")
    with rc_context(STYLE), replacing(path) as draft:
        figure_of(opened).savefig(draft, dpi=120)
    return path


def figure_of(runs: list[Run]) -> Figure:
    configs = [run.config for run in runs]
    score = " / ".join(sorted({find_game(config.env.id).score_name for config in configs}))
    probes = [config.eval.probe_env for config in configs if config.eval.probe_env]
    tasks = [config.env.options for config in configs]
    scores = {_title("Evaluation", tasks): partial(_draw_evaluations, prefix="")}
    if probes:
        scores[_title("Harder variant", probes)] = partial(_draw_evaluations, prefix="probe_")
    scores[_title("Training games", [c.train_env for c in configs])] = partial(_draw_episodes)
    logs = [run.table("progress") for run in runs]
    diagnostics = {
        title: partial(_draw_progress, column=column)
        for column, title in DIAGNOSTICS.items()
        if any(np.isfinite(log[column]).any() for log in logs)
    }

    if any(config.algo.agent_file == "agent.npz" for config in configs) or not diagnostics:
        diagnostics["Episodes"] = partial(_draw_episodes)

    figure = Figure(figsize=(11, 6.6), layout="constrained")
    for row, panels in zip(
        figure.subfigures(2, squeeze=False).flat, [scores, diagnostics], strict=True
    ):
        grid = row.subplots(1, len(panels), squeeze=False)
        for axes, (title, draw) in zip(grid.flat, panels.items(), strict=True):
            for index, run in enumerate(runs):
                draw(axes, run, f"C{index}")
            axes.set(title=title, xlabel="steps", ylabel=score if panels is scores else "")
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))

    keys = [Line2D([], [], color=f"C{index}") for index in range(len(runs))]
    names = [run.path.resolve().name for run in runs]
    labels = names if len(set(names)) == len(runs) else [str(run.path) for run in runs]
    keys.append(Line2D([], [], color="0.4", marker="o", markerfacecolor="white", linestyle=""))
    labels.append("some games were cut short")
    figure.legend(keys, labels, loc="outside upper left", ncols=min(len(keys), 4))
    return figure


def _title(name: str, options: list[Options]) -> str:
    variants = sorted({describe_options(each) or "defaults" for each in options})
    if variants == ["defaults"]:
        return name
    return textwrap.fill(f"{name} ({' / '.join(variants)})", 44, max_lines=2, placeholder=" …)")


def _draw_evaluations(axes: Axes, run: Run, colour: str, prefix: str) -> None:
    """The mean with a band of one standard error."""
    table = run.table("evaluations")
    steps, mean, error = table["step"], table[f"{prefix}mean"], table[f"{prefix}stderr"]
    cut = table[f"{prefix}truncated"] > 0
    axes.fill_between(steps, mean - error, mean + error, color=colour, alpha=0.15, linewidth=0)
    axes.plot(steps, mean, "o-", color=colour, markersize=5)
    axes.plot(steps[cut], mean[cut], "o", color=colour, markersize=5, markerfacecolor="white")


def _draw_episodes(axes: Axes, run: Run, colour: str) -> None:
    """The mean score of the games, exploration included, that ended in each stretch of the run."""
    table = run.table("episodes")
    games, edges = np.histogram(table["step"], BINS)
    totals, _ = np.histogram(table["step"], edges, weights=table["return"])
    played = games > 0
    axes.plot(edges[1:][played], totals[played] / games[played], color=colour)


def _draw_progress(axes: Axes, run: Run, colour: str, column: str) -> None:
    table = run.table("progress")
    axes.plot(table["step"], table[column], color=colour)
