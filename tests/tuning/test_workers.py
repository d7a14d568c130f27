import os
import sys
import tempfile
from pathlib import Path

import pytest

from tests import toy_objectives as toys
from tuning.errors import SetupError, WorkerLostError
from tuning.workers import local
from tuning.workers.cluster import place
from tuning.workers.pool import Pool


def test_gpus_are_dealt_out_and_each_worker_has_a_thread(monkeypatch):
    shares = local.shares(3, 2, ["2", "5"])
    assert [each["CUDA_VISIBLE_DEVICES"] for each in shares] == ["2", "5", "2"]
    assert {each["OMP_NUM_THREADS"] for each in shares} == {"2"}
    monkeypatch.setattr(local, "usable_cores", lambda: 2)
    assert local.launchers(4, use_gpus=False)[0].args == (local.thread_limit(1),)


def test_each_worker_sees_its_own_share(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,1")
    monkeypatch.setattr(local, "usable_cores", lambda: 7)

    def share(ask):
        return os.environ["CUDA_VISIBLE_DEVICES"], os.environ["OMP_NUM_THREADS"]

    seen = set()
    with Pool(local.launchers(2, True)) as pool:
        while len(seen) < 2:
            seen.add(pool.call(share))
    assert seen == {("3", "3"), ("1", "3")}


@pytest.mark.parametrize(
    ("nodes", "count", "use_gpus", "expected"),
    [
        ([(4, 0), (4, 0)], None, True, (8, 1, 0)),
        ([(4, 0), (4, 0)], 3, True, (3, 2, 0)),
        ([(4, 0), (4, 0)], 99, True, (8, 1, 0)),
        ([(64, 0), (16, 2)], None, True, (2, 8, 1)),
        ([(64, 0), (16, 2)], 6, True, (6, 2, 0.333)),
        ([(8, 0), (8, 2)], None, False, (16, 1, 0)),
        ([(0, 0), (200, 0)], None, True, (50, 4, 0)),
    ],
)
def test_a_cluster_is_shared_out(nodes, count, use_gpus, expected):
    resources = [{"CPU": cpus, "GPU": gpus} for cpus, gpus in nodes]
    assert place(resources, count, 50, use_gpus) == expected


def test_a_cluster_without_cpus_is_refused():
    with pytest.raises(SetupError, match="no CPUs"):
        place([{"memory": 1}], None, 1, True)


def test_a_pool_survives_what_its_jobs_do(capfd):
    class AwkwardError(Exception):
        def __init__(self, two, arguments):
            super().__init__("it cannot be unpickled")

    def awkward(ask):
        raise AwkwardError(1, 2)

    with Pool(local.launchers(1, False)) as pool:
        assert pool.call(lambda ask: print("noise") or sys.stdin.read()) == ""
        assert str(pool.call(awkward)) == "AwkwardError: it cannot be unpickled"
        litter = Path(pool.call(lambda ask: tempfile.mkdtemp()))
        assert isinstance(pool.call(toys.die), WorkerLostError)
        assert not litter.exists()
        assert pool.call(lambda ask: {"optuna", "torch", "toolkit"} & set(sys.modules)) == set()
    assert capfd.readouterr() == ("", "noise\n")


def test_a_worker_that_cannot_start_is_an_error_and_not_a_loop(monkeypatch):
    monkeypatch.setattr(local, "PROGRAM", "raise SystemExit(3)")
    with (
        pytest.raises(WorkerLostError, match=r"could not start.*status 3"),
        Pool(local.launchers(1, False)) as pool,
    ):
        pool.call(print)
