"""From run folders to one HTML file that needs no other."""

import shlex
from collections.abc import Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from matplotlib import rc_context
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from toolkit.config.schema import EnvConfig
from toolkit.errors import UsageError
from toolkit.evaluation import PlaySettings, evaluate
from toolkit.experiments import labels_of, open_folder, runs_in
from toolkit.files import Media, output_path, replacing
from toolkit.loading import trusted_task
from toolkit.plotting import METRICS, STYLE, Chart, RunPath
from toolkit.registry import find_game
from toolkit.reports.commands import differences, train_command
from toolkit.reports.pages import embed_figure, embed_file, render
from toolkit.reports.standings import Entry, rank
from toolkit.runs import Run
from toolkit.scores import Evaluation
from toolkit.showing import draw, is_grid
from toolkit.viewing.recording import record
from toolkit.viewing.replays import CannotRenderError


def report(
    runs: RunPath | Sequence[RunPath],
    out: RunPath,
    *,
    episodes: int = 20,
    max_steps: int | None = None,
    seed: int = 0,
    x: str = "steps",
    env: str | None = None,
    device: str = "auto",
    progress: bool = True,
) -> Path:
    """Score, compare and film runs and experiments, in one self-contained HTML file.

    :param max_steps: the cap on the games that are scored and filmed.

    `evaluate`, `load` and `plot` describe the other arguments.
    """
    path = output_path(out, [".html"])
    PlaySettings.checked({"episodes": episodes, "max_steps": max_steps, "seed": seed})
    opened = list(map(open_folder, [runs] if isinstance(runs, str | PathLike) else runs))
    if not opened:
        raise UsageError("Name at least one run to report on.")
    folders = dict(zip(labels_of([each.path for each in opened]), opened, strict=True))
    for folder in opened:
        for each in [folder, *runs_in(folder)]:
            trusted_task(each.config.env, env if env == each.config.env.id else None)
    chart = Chart(list(folders.values()), x)
    playing: dict[str, Any] = {"seed": seed, "device": device, "progress": progress}

    def score(agent: Run | str, task: EnvConfig) -> Evaluation:
        options = {f"env.{key}": value for key, value in task.options.items()}
        return evaluate(
            agent, episodes=episodes, max_steps=max_steps, overrides=options, env=task.id, **playing
        )

    groups = rank(folders, score)
    entries = [entry for group in groups for entry in group.entries]
    games = dict.fromkeys(group.rules.id for group in groups)
    flags = {"episodes": episodes, "max-steps": max_steps, "seed": seed, "x": x, "env": env}
    again = ["rlcade", "report", *(str(each.path) for each in folders.values()), "--out", str(path)]
    again += [f"--{name}={value}" for name, value in flags.items() if value is not None]
    with TemporaryDirectory() as scratch:
        page = render(
            "report.html",
            title=f"{' vs '.join(folders)} on {', '.join(games)}",
            groups=groups,
            episodes=episodes,
            colours={label: to_hex(f"C{index}") for index, label in enumerate(folders)},
            curves={METRICS[metric]: _panel(chart, metric) for metric in chart.panels},
            notes=list(chart.notes()),
            pictures={
                _caption(entry): embed_file(draw(entry.median_run, Path(scratch, "values.png")))
                for entry in entries
                if is_grid(entry.median_run)
            },
            videos=dict(_video(entry, Path(scratch), max_steps, playing) for entry in entries),
            differences=differences([folder.config for folder in folders.values()]),
            commands=[*map(train_command, folders.values()), shlex.join(again)],
            version=version("rlcade"),
            devices=sorted({str(run.info.get("device")) for f in opened for run in runs_in(f)}),
        )
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", errors="replace")
    return Media(path)


def _panel(chart: Chart, metric: str) -> str:
    with rc_context(STYLE):
        figure = Figure(figsize=(4.6, 3.2), layout="constrained")
        chart.draw(figure.subplots(), metric)
        return embed_figure(figure, ".svg")


def _caption(entry: Entry) -> str:
    return entry.label + f", seed {entry.median_run.config.seed} (the median)" * (entry.seeds > 1)


def _video(
    entry: Entry, scratch: Path, max_steps: int | None, playing: dict[str, Any]
) -> tuple[str, str | None]:
    run = entry.median_run
    usual = find_game(run.config.env.id).video_steps
    cap = min(filter(None, [max_steps, usual]), default=None)
    try:
        video = record(run, scratch / "replay.mp4", max_steps=cap, env=run.config.env.id, **playing)
    except CannotRenderError as error:
        return f"{entry.label}: {error}", None
    return f"{_caption(entry)}: {video.outcome()}", embed_file(video.path)
