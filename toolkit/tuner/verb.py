"""From settings to a finished study and its `best.yaml`."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from toolkit import plotting
from toolkit.config import yaml_text, zoo
from toolkit.config.deep import DeepConfig
from toolkit.config.planners import PlannerConfig
from toolkit.config.resolve import flat, resolve
from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.runs import Run
from toolkit.training import check_fit, train_config
from toolkit.tuner.display import StudyDisplay
from toolkit.tuner.folder import StudyFolder, study_name
from toolkit.tuner.objective import changed
from toolkit.tuner.plots import write_plots
from toolkit.tuner.results import Tuning, budget_of, score_name
from toolkit.tuner.running import TuneSettings, run_study
from toolkit.tuner.spaces import build_space
from toolkit.viewing import recording
from toolkit.workers import as_usage_errors
from tuning.storage import SQLite, storage_at
from tuning.study import Plan

TRIALS = 40
TRIAL_STEPS = 200_000  # the most that a deep trial gets by default
# Settings that may differ between the commands of one study.
LOCAL_KEYS = {"seed", "device", "threads", "checkpoint_minutes"}


def tune(
    env: str,
    algo: str | None = None,
    *,
    trials: int | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    space: str | PathLike[str] | Mapping[str, Any] | None = None,
    config: str | PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    seed: int | None = None,
    seeds: int = 1,
    finalists: int = 3,
    final_seeds: int = 5,
    prune: bool = True,
    device: str | None = None,
    workers: int | None = None,
    storage: str | None = None,
    ray: str | None = None,
    out: str | PathLike[str] | None = None,
    record: bool = False,
    progress: bool = True,
) -> Tuning:
    """Search for better settings, and write the winner to `best.yaml`. A repeat continues.

    :param trials: the study's total, 40 by default.
    :param minutes: for which this call starts trials, in place of `trials`. The final comes after.
    :param steps: of each trial. By default the preset's, but at most 200,000 for a deep agent.
    :param space: a YAML file, or its content, in place of the algorithm's default space.
    :param config: a YAML file of settings to start from. Unlike `overrides`, they may be tuned.
    :param seeds: that each trial averages over.
    :param finalists: the best trials, which are trained again on `final_seeds` fresh seeds.
    :param workers: trials at once. By default one, or on Ray all that the cluster has room for.
    :param storage: `postgresql://…` or `sqlite:///…`. By default `study.db` in the folder.
    :param ray: the address of a cluster to run the trials on.
    :param out: the study's folder. By default `runs/tune-ENV-ALGO`.
    :param record: then train the winner at full length, and film it.
    """
    settings = TuneSettings.checked(
        {"trials": TRIALS if trials is None and minutes is None else trials, "minutes": minutes}
        | {"seeds": seeds, "finalists": finalists, "final_seeds": final_seeds}
        | {"workers": 1 if workers is None and not ray else workers, "ray": ray}
    )
    flags = {"algo": algo, "seed": seed, "device": device}
    fixed = flat(overrides or {})
    layers = [dict(overrides or {}), {key: flag for key, flag in flags.items() if flag is not None}]
    file = zoo.read_config(Path(config).expanduser(), env, layers) if config else {}
    full = resolve(env, file, *layers)
    start = _as_trial(full, steps, fixed)
    if isinstance(start.algo, PlannerConfig):
        raise UsageError(
            f"{start.algo.name} computes the exact answer, and has no hyperparameters to tune. "
            "Choose a learner with --algo, such as q-learning."
        )
    check_fit(start)
    with as_usage_errors():
        plan = _plan(start, _read(space), fixed, settings.seeds, prune)
        path = Path("runs", f"tune-{plan.name}") if out is None else Path(out).expanduser()
        store = storage_at(storage) if storage else SQLite(path / "study.db")
        folder = StudyFolder(path, plan, store.url if storage else None)
        start_name = "config" if config else "preset"
        display = StudyDisplay(plan, start_name, progress)
        history, ranking, importances = run_study(plan, start, settings, store, folder, display)

    best = ranking[0].trial.settings
    result = Tuning(
        path=path,
        storage=store.url,
        trials=history,
        finalists=ranking,
        importances=importances,
        start_name=start_name,
        score_name=score_name(start),
        config=changed(start, best),
        full_config=changed(full, best),
    )
    folder.write_final(ranking, result.config, result.verdict())
    write_plots(result, f"{start.algo.name} on {start.env.id}, {budget_of(start)} a trial")
    return replace(result, run=_record(result, progress)) if record else result


def _as_trial(full: Config, steps: int | None, fixed: Collection[str]) -> Config:
    """A trial counts steps, so that it can be repeated, unless the user has set its minutes."""
    if steps is None and not {"steps", "minutes"} & set(fixed):
        longest = TRIAL_STEPS if isinstance(full.algo, DeepConfig) else math.inf
        steps = int(min(full.steps or TRIAL_STEPS, longest))
    return full if steps is None else changed(full, {"steps": steps})


def _plan(
    start: Config, given: Mapping[str, Any] | None, fixed: Collection[str], seeds: int, prune: bool
) -> Plan:
    values = flat(start.model_dump())
    space = build_space(start, given, fixed)
    scored_on = {key for key, value in values.items() if value not in (None, {})} - LOCAL_KEYS
    return Plan(
        name=study_name(start),
        space=space,
        baseline={key: values[key] for key in space.parameters if key in values},
        fixed={"env.id": start.env.id, "algo.name": start.algo.name}
        | {key: value for key, value in values.items() if key in scored_on},
        seed=start.seed,
        seeds=seeds,
        prune=prune,
    )


def _record(result: Tuning, progress: bool) -> Run:
    """Train in the first free `winner-N`, unless one has finished with these settings."""
    config = result.full_config
    for folder in (result.path / f"winner-{number}" for number in count(1)):
        if not folder.exists():
            run = train_config(config, folder, progress)
            break
        with suppress(UsageError):
            if (run := Run(folder)).config == config and run.info["status"] == "finished":
                break
    plotting.plot(run, run.path / "curve.png")
    video = run.path / "replay.mp4"
    recording.record(run, video, env=config.env.id, device=config.device, progress=progress)
    return run


def _read(source: str | PathLike[str] | Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    if source is None or isinstance(source, Mapping):
        return source
    return yaml_text.read(Path(source).expanduser())
