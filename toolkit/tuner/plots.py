"""A study's history, and the importance of its settings."""

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from toolkit.files import replacing
from toolkit.plotting import STYLE
from toolkit.tuner.results import Tuning
from tuning.sampling import FEWEST_FOR_IMPORTANCE
from tuning.trials import State


def write_plots(result: Tuning, title: str) -> None:
    with rc_context(STYLE):
        for name, figure in [("history", history(result)), ("importance", importance(result))]:
            figure.suptitle(title, x=0.01, horizontalalignment="left")
            with replacing(result.path / f"{name}.png") as draft:
                figure.savefig(draft, dpi=120)


def history(result: Tuning) -> Figure:
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    search, final = figure.subplots(1, 2, sharey=True, width_ratios=[5, 2])
    _draw_search(search, result)
    _draw_final(final, result)
    figure.legend(*search.get_legend_handles_labels(), loc="outside lower left", ncols=5)
    return figure


def importance(result: Tuning) -> Figure:
    figure = Figure(figsize=(8, 1.6 + 0.32 * len(result.importances)), layout="constrained")
    axes = figure.subplots()
    if not result.importances:
        needs = f"Importance needs {FEWEST_FOR_IMPORTANCE} trials, with scores that differ."
        axes.text(0.5, 0.5, needs, horizontalalignment="center")
        axes.set_axis_off()
        return figure
    bars = axes.barh(list(result.importances), list(result.importances.values()))
    axes.bar_label(bars, fmt="{:.0%}", padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.grid(False, axis="y")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_xlabel("importance for reaching the best quarter of the trials")
    return figure


def _draw_search(axes: Axes, result: Tuning) -> None:
    def points(state: State) -> np.ndarray:
        chosen = [(t.number, t.score) for t in result.trials if t.state is state]
        return np.array(chosen, float).reshape(-1, 2).T

    numbers, scores = points(State.COMPLETE)
    axes.plot(numbers, scores, "o", color="C0", markersize=5, label="complete")
    best = np.maximum.accumulate(scores)
    ends = [*numbers, result.trials[-1].number], [*best, best[-1]]
    axes.step(*ends, where="post", color="C0", alpha=0.4, label="best so far")
    if (pruned := points(State.PRUNED)).size:
        axes.plot(*pruned, "o", color="0.6", markersize=4, fillstyle="none", label="pruned")
    if (failed := points(State.FAILED)[0]).size:
        floor = axes.get_xaxis_transform()
        axes.plot(failed, 0 * failed + 0.02, "x", color="C3", transform=floor, label="failed")
    if (start := result.baseline.trial).score is not None:
        axes.plot(start.number, start.score, "D", color="C1", label=result.start_name)
    axes.set(title="The search", xlabel="trial", ylabel=result.score_name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _draw_final(axes: Axes, result: Tuning) -> None:
    """A dot a seed, and their mean with one standard error."""
    for place, each in enumerate(result.finalists):
        colour = "C1" if each.trial.baseline else "C0"
        axes.plot([place - 0.15] * len(each.scores), each.scores, ".", color=colour, alpha=0.5)
        if not each.cause:
            axes.errorbar(place + 0.1, each.mean, each.stderr, fmt="s", color=colour, capsize=3)
    names = [
        result.name_of(each.trial) + "\nfailed" * bool(each.cause) for each in result.finalists
    ]
    axes.set_xticks(range(len(names)), names, rotation=0 if len(names) <= 4 else 60)
    axes.set(title="Trained again on fresh seeds", xlim=(-0.6, len(names) - 0.4))
    axes.grid(False, axis="x")
