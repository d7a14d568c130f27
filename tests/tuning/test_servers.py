"""The whole verb, and several seeds, on real PostgreSQL and on a real Ray cluster of two nodes."""

import json
import os
import signal
import subprocess
import sys
from functools import partial
from wsgiref.util import setup_testing_defaults

import optuna
import pytest

import toolkit
from tests import toy_objectives as toys
from tests.toy_studies import searched, when_stalled
from toolkit.config.resolve import resolve
from toolkit.parallel import work_in_parallel
from tuning.workers import cluster
from tuning.workers.pool import Pool

QUICK = {"steps": 2000, "final_seeds": 1, "progress": False}


@pytest.fixture(scope="module")
def joined(ray_cluster):
    """The cluster's nodes. One connection serves all the tests."""
    with cluster.connected(ray_cluster.address) as nodes:
        yield nodes


def holding(word, *folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert files
    return [path for path in files if word in path.read_bytes()]


def test_a_study_on_ray_and_postgres_comes_home_and_shows_no_password(
    ray_cluster, postgres, tmp_path
):
    line = [
        "tune",
        "gridworld",
        "--trials",
        "6",
        "--steps",
        "2000",
        "--final-seeds",
        "2",
        "--out",
        "study",
    ]
    line += ["--storage", postgres, "--ray", ray_cluster.address]
    done = subprocess.run(
        [sys.executable, "-m", "toolkit", *line], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "2 at a time on Ray" in done.stderr
    assert "optuna-dashboard postgresql+psycopg://tuner@127.0.0.1" in done.stdout
    assert "hush" not in done.stdout + done.stderr
    assert holding(b"hush", tmp_path, ray_cluster.logs) == []

    # Another machine, with a folder of its own, finds the study finished.
    other = toolkit.tune(
        "gridworld", trials=6, storage=postgres, out=tmp_path / "b", **QUICK | {"final_seeds": 2}
    )
    assert len(other.trials) == 6
    assert other.best_path.read_text() == (tmp_path / "study/best.yaml").read_text()


def test_a_worker_killed_on_ray_is_replaced_and_its_trial_retried(joined, tmp_path):
    def kill_the_actor(pid):
        import psutil

        psutil.Process(pid).parent().kill()

    pool = Pool(cluster.launchers(cluster.place(joined, 1, 1, False)), remote=True)
    when_stalled(tmp_path / "pid", kill_the_actor)
    url, objective = f"sqlite:///{tmp_path}/a.db", partial(toys.stalls_once, tmp_path / "pid")
    trials = searched(url, objective, 2, pool=pool)
    assert [trial.state for trial in trials] == ["complete", "retried", "complete"]
    assert "Ray lost its worker" in trials[1].cause
    assert trials[2].settings == trials[1].settings


def test_seeds_train_on_both_nodes_and_can_be_resumed_there(joined, ray_cluster, tmp_path):
    config = resolve("gridworld", {"steps": 2000, "seed": 4})
    remote = {"ray": ray_cluster.address, "progress": False}
    runs = toolkit.train(
        "gridworld", steps=2000, seed=4, seeds=2, out=tmp_path / "ray", **remote
    ).runs
    here = toolkit.train("gridworld", steps=2000, seed=5, out=tmp_path / "here", progress=False)
    assert [run.path.name for run in runs] == ["seed-4", "seed-5"]
    assert runs[1].table("episodes")["return"].tolist() == here.table("episodes")["return"].tolist()

    def resume(folder, on_evaluation):
        import time

        import psutil

        toolkit.resume(folder, steps=3000, progress=False)
        raylet = next(each for each in psutil.Process().parents() if each.name() == "raylet")
        (folder / "node").write_text(str(raylet.pid))
        (tmp_path / f"at {raylet.pid}").touch()
        for _ in range(2000):  # hold this worker until the other has its run
            time.sleep(0.01 * (len(list(tmp_path.glob("at *"))) < 2))

    work = {run.path: resume for run in runs}
    runs = work_in_parallel(work, config, ray=ray_cluster.address, progress=False)
    assert [run.info["steps"] for run in runs] == [3000, 3000]
    assert len({(run.path / "node").read_text() for run in runs}) == 2
    assert not list((tmp_path / "ray").glob(".arriving*"))
    runs = toolkit.resume(tmp_path / "ray", steps=4000, **remote).runs
    assert [run.info["steps"] for run in runs] == [4000, 4000]


def test_ctrl_c_brings_a_checkpoint_back_from_ray(joined, ray_cluster, tmp_path):
    config, caller = resolve("gridworld", {"minutes": 1, "eval.count": 600}), os.getpid()

    def train(folder, on_evaluation):
        from toolkit.training import train_config

        once = iter([caller])
        train_config(config, folder, False, lambda _: [os.kill(n, signal.SIGINT) for n in once])

    with pytest.raises(KeyboardInterrupt):
        work_in_parallel({tmp_path / "a": train}, config, ray=ray_cluster.address, progress=False)
    info = toolkit.Run(tmp_path / "a").info
    assert (info["status"], info["checkpointed"]) == ("interrupted", True)


def test_the_study_opens_in_optuna_dashboard(tmp_path):
    dashboard = pytest.importorskip("optuna_dashboard", reason="needs the dashboard extra")
    result = toolkit.tune("gridworld", trials=3, out=tmp_path / "my study", **QUICK)
    request = {"PATH_INFO": "/api/studies/1"}
    setup_testing_defaults(request)
    application = dashboard.wsgi(optuna.storages.RDBStorage(result.storage))
    page = json.loads(b"".join(application(request, lambda *response: None)))
    assert [each["values"] for each in page["trials"]] == [[t.score] for t in result.trials]
    assert "algo.learning_rate" in {each["name"] for each in page["union_search_space"]}
