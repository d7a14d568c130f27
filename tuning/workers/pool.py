"""Handing jobs to workers, and replacing those that die."""

import pickle
import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, Protocol, Self

import cloudpickle

from tuning.errors import WorkerLostError
from tuning.workers.serving import STOP, Ask, Job, Message

RETRIES = 2  # of a job whose worker is lost. It may be the job itself that gets them killed.
STOP_SECONDS = 120  # for an interrupted job to save its work


class Worker(Protocol):
    def send(self, message: bytes) -> None:
        """Does nothing if the worker is lost."""

    def receive(self) -> bytes:
        """Waits for a message, or raises `WorkerLostError`."""

    def kill(self) -> None: ...


Launcher = Callable[[], Worker]


@dataclass(frozen=True)
class _Owner:
    on_end: Callable[[Any], None]
    on_question: Ask


class Pool:
    """A worker for each launcher. Use it as a context manager.

    Callbacks run inside `wait`, and Ctrl-C and SIGTERM are raised there too, so neither lands in
    the middle of the caller's bookkeeping. A second signal is raised at once.
    """

    def __init__(self, launchers: Sequence[Launcher], remote: bool = False) -> None:
        self.size, self.remote = len(launchers), remote
        self.closing = False
        self._first_launchers = launchers
        self._launchers: dict[Worker, Launcher] = {}
        self._idle: list[Worker] = []
        self._owners: dict[Worker, _Owner] = {}
        self._events: SimpleQueue[tuple[Worker, bytes | WorkerLostError] | None] = SimpleQueue()
        self._signal: int | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    stack.callback(signal.signal, number, signal.signal(number, self._on_signal))
            stack.callback(self._kill_all)
            for launcher in self._first_launchers:
                self._launch(launcher)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        """Interrupt the jobs that are left. Each ends with a `WorkerLostError`."""
        self.closing = True
        with self._cleanup, suppress(Empty):
            for worker in self._owners:
                worker.send(STOP)
            while self._owners:
                self._handle(self._events.get(timeout=STOP_SECONDS))
        if kind is None:
            self._raise_signal()

    @property
    def free(self) -> bool:
        return bool(self._idle)

    @property
    def busy(self) -> bool:
        return bool(self._owners)

    def submit(
        self, job: Job, on_end: Callable[[Any], None], on_question: Ask = lambda question: None
    ) -> None:
        """Give a job to a free worker. `on_end` gets its result, or the exception that ended it."""
        message = cloudpickle.dumps(job)
        worker = self._idle.pop(0)
        self._owners[worker] = _Owner(on_end, on_question)
        worker.send(message)

    def wait(self, seconds: float = 0.5) -> None:
        """Handle the next message from a worker, if one comes in time."""
        with suppress(Empty):
            self._handle(self._events.get(timeout=seconds))
        self._raise_signal()

    def call(self, job: Job) -> Any:
        """Run one job, and return its result or its exception."""
        outcomes: list[Any] = []
        while not self.free:
            self.wait()
        self.submit(job, outcomes.append)
        while not outcomes:
            self.wait()
        return outcomes[0]

    def _launch(self, launcher: Launcher) -> None:
        worker = launcher()
        self._launchers[worker] = launcher
        threading.Thread(target=self._listen, args=(worker,), daemon=True).start()

    def _listen(self, worker: Worker) -> None:
        try:
            while True:
                self._events.put((worker, worker.receive()))
        except WorkerLostError as error:
            self._events.put((worker, error))

    def _handle(self, event: tuple[Worker, bytes | WorkerLostError] | None) -> None:
        if event is None:
            return
        worker, message = event
        if isinstance(message, WorkerLostError):
            self._replace(worker, message)
            return
        kind, content = pickle.loads(message)
        if kind is Message.QUESTION:
            answer = None
            try:
                answer = self._owners[worker].on_question(content)
            finally:
                worker.send(cloudpickle.dumps(answer))
            return
        self._idle.append(worker)
        if kind is not Message.READY:
            self._owners.pop(worker).on_end(content)

    def _replace(self, worker: Worker, error: WorkerLostError) -> None:
        worker.kill()
        launcher = self._launchers.pop(worker)
        if worker in self._idle:
            self._idle.remove(worker)
        elif worker in self._owners:
            self._owners.pop(worker).on_end(error)
        elif not self.closing:
            raise WorkerLostError(f"A worker could not start: {error}.")
        if not self.closing:
            self._launch(launcher)

    def _kill_all(self) -> None:
        for worker in self._launchers:
            worker.kill()

    def _on_signal(self, number: int, frame: object) -> None:
        self._raise_signal()
        self._signal = number
        self._events.put(None)

    def _raise_signal(self) -> None:
        if self._signal:
            raise KeyboardInterrupt if self._signal == signal.SIGINT else SystemExit(143)
