"""Workers on this machine, each with its share of the cores and one GPU."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from tempfile import mkdtemp

import psutil

from tuning.errors import WorkerLostError
from tuning.workers.pool import Launcher
from tuning.workers.serving import write

THREAD_VARIABLES = ("OMP", "MKL", "OPENBLAS", "NUMBA")
# Not `multiprocessing`, which would run the user's script again in each worker.
PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:]; from tuning.workers import serving as s; s.serve()"
)


class LocalWorker:
    """A Python process with this one's import path, and a temporary folder that goes with it."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._scratch = mkdtemp(prefix="rlcade-worker-")
        self._process = subprocess.Popen(
            [sys.executable, "-c", PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **variables, "TMPDIR": self._scratch},
            start_new_session=True,  # Ctrl-C goes to the pool alone, which stops its workers
        )
        assert self._process.stdin and self._process.stdout
        self._sink, self._source = self._process.stdin, self._process.stdout

    def send(self, message: bytes) -> None:
        with suppress(OSError):
            write(self._sink, message)

    def receive(self) -> bytes:
        try:
            return pickle.load(self._source)
        except (EOFError, pickle.UnpicklingError):
            self._source.close()
            raise WorkerLostError(_ending(self._process.wait())) from None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._sink.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def launchers(count: int, use_gpus: bool, threads: int | None = None) -> list[Launcher]:
    """Each worker gets so many threads, or by default its share of the cores."""
    threads = threads or max(1, usable_cores() // count)
    gpus = visible_gpus() if use_gpus else []
    return [partial(LocalWorker, variables) for variables in shares(count, threads, gpus)]


def shares(count: int, threads: int, gpus: list[str]) -> list[dict[str, str]]:
    """Each worker's environment. All get as many threads, so a result is the same on any."""
    return [
        thread_limit(threads) | ({"CUDA_VISIBLE_DEVICES": gpus[index % len(gpus)]} if gpus else {})
        for index in range(count)
    ]


def thread_limit(threads: int) -> dict[str, str]:
    return {f"{library}_NUM_THREADS": str(threads) for library in THREAD_VARIABLES}


def usable_cores() -> int:
    """The cores that this process may run on, which `taskset` or a job scheduler can narrow."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def visible_gpus() -> list[str]:
    """Found without PyTorch, which takes seconds to import."""
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is None and shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
        answer = subprocess.run(query, capture_output=True, text=True)
        listed = "" if answer.returncode else answer.stdout
    return (listed or "").replace(",", " ").split()


def _ending(status: int) -> str:
    if status >= 0:
        return f"its worker exited with status {status}"
    name = signal.Signals(-status).name
    hint = ", perhaps for lack of memory" if name == "SIGKILL" else ""
    return f"its worker was killed by {name}{hint}"
