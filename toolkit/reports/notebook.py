"""The HTML with which results show themselves in a notebook."""

from pathlib import Path

from toolkit.experiments import Experiment, runs_in
from toolkit.registry import find_game
from toolkit.reports.pages import MEDIA_TYPES, embed_figure, embed_file, render
from toolkit.runs import Run
from toolkit.scores import Evaluation, SeedsEvaluation, number


def file_html(path: Path) -> str | None:
    if path.suffix.lower() == ".html" and path.is_file():
        return render("cell.html", page=path.read_text("utf-8"))
    if path.suffix.lower() in MEDIA_TYPES and path.is_file():
        return render("cell.html", media=[embed_file(path)])
    return None


def runs_html(folder: Run | Experiment) -> str:
    from matplotlib import rc_context

    from toolkit.plotting import STYLE, Chart

    rows = [["Run", "Task", "Algorithm", "Status", "Steps", "Last evaluation"]]
    for run in runs_in(folder):
        config, info, means = run.config, run.info, run.table("evaluations")["mean"]
        progress = [info["status"], f"{info.get('steps', 0):,}", *map(number, means[-1:])]
        rows.append([str(run.path), str(config.env), config.algo.name, *progress])
    with rc_context(STYLE):
        return render(
            "cell.html", rows=rows, media=[embed_figure(Chart([folder]).figure(), ".png")]
        )


def evaluation_html(result: Evaluation) -> str:
    parts = {"All": result}
    if isinstance(result, SeedsEvaluation):
        parts |= {f"Seed {seed}": part for seed, part in result.by_seed.items()}
    mean = f"Mean {find_game(result.env).score_name}"
    rows = [["", mean, "Standard error", "Worst", "Best", "Games", "Cut short"]]
    for name, part in parts.items():
        figures = part.mean, part.stderr, min(part.returns), max(part.returns)
        shown = ["–" if figure is None else number(figure) for figure in figures]
        rows.append([name, *shown, f"{part.episodes:,}", f"{part.truncated:,}"])
    return render("cell.html", rows=rows, text=str(result) if result.truncated else "")


def tuning_html(text: str, pictures: list[Path]) -> str:
    return render("cell.html", text=text, media=list(map(embed_file, pictures)))
