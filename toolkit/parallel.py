"""Several runs at once, in local processes or on a Ray cluster."""

import shutil
import signal
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from enum import Enum, auto
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from toolkit.config.schema import Config
from toolkit.progress import TrainingDisplay
from toolkit.runs import Run
from toolkit.scores import Evaluation
from toolkit.transfers import Piece, pieces_of
from toolkit.workers import Registration, WorkerSettings, worker_pool
from tuning.errors import WorkerLostError, summary
from tuning.workers.pool import RETRIES, Pool
from tuning.workers.serving import Ask

Work = Callable[[Path, Callable[[Evaluation], None]], object]
"""Trains in a run folder, which may not exist yet, and passes on its evaluations."""


def work_in_parallel(
    work: Mapping[Path, Work],
    config: Config,
    *,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool = True,
) -> list[Run]:
    """Do each folder's work in a worker. If one fails, its error is raised once the rest end.

    Ctrl-C and SIGTERM reach the work as SIGTERM, and what it saves then is kept, on Ray too.

    :param config: of any of the runs. Its device and threads decide how workers share the machine.
    :param workers: by default one a core, or on Ray one a GPU if it has any.
    :param ray: a cluster's address. Folders are copied to its nodes and back.
    """
    settings = WorkerSettings.checked({"workers": workers, "ray": ray})
    say, registration = TrainingDisplay(progress).say, Registration.of(config)
    tasks = [_Task(folder, each, registration, say) for folder, each in work.items()]
    if not tasks:
        return []
    with worker_pool(config, settings, most=len(tasks)) as pool:
        where = f" on Ray at {ray}" if ray else ""
        say(
            f"Training {len(tasks)} runs, {pool.size} at a time{where}, in {tasks[0].folder.parent}"
        )
        queue = deque(tasks)
        while queue or pool.busy:
            while queue and pool.free:
                queue.popleft().start(pool, queue)
            pool.wait()
    for task in tasks:
        if task.error:
            raise task.error
    return [Run(folder) for folder in work]


class _Transfer(Enum):
    NEXT_PIECE = auto()
    ALL_SENT = auto()


class _Task:
    """The caller's side of one folder's work."""

    def __init__(
        self, folder: Path, work: Work, registration: Registration, say: Callable[[str], None]
    ) -> None:
        self.folder, self._work, self._registration, self._say = folder, work, registration, say
        self.error: Exception | None = None
        self._attempts, self._held = 0, ExitStack()
        self._arriving: Path | None = None

    def start(self, pool: Pool, queue: deque["_Task"]) -> None:
        self._attempts += 1
        if pool.remote and (self.folder / "run.json").exists():
            self._held.enter_context(Run(self.folder).locked())  # its copy will replace it
        self._leaving = pieces_of(self.folder)
        job = partial(_work_in, self._work, self._registration)
        pool.submit(
            partial(_work_in_copy, job) if pool.remote else partial(job, self.folder),
            partial(self._end, pool, queue),
            self._answer,
        )

    def _answer(self, question: Evaluation | Piece | _Transfer) -> Piece | None:
        if question is _Transfer.NEXT_PIECE:
            return next(self._leaving, None)
        if isinstance(question, Evaluation):
            steps = f"{question.trained_steps:,} steps"
            self._say(f"{self.folder.name}  {steps}  evaluation {question.headline()}")
        elif isinstance(question, Piece):
            if not self._arriving:
                self.folder.parent.mkdir(parents=True, exist_ok=True)
                self._arriving = Path(mkdtemp(prefix=".arriving-", dir=self.folder.parent))
            question.append_in(self._arriving / "new")
        elif self._arriving:  # the old folder stays whole until the new one is
            self._held.close()
            if self.folder.exists():
                self.folder.rename(self._arriving / "old")
            (self._arriving / "new").rename(self.folder)
        return None

    def _end(self, pool: Pool, queue: deque["_Task"], outcome: Exception | None) -> None:
        self._held.close()
        returned = self._arriving and not (self._arriving / "new").exists()
        if self._arriving:
            shutil.rmtree(self._arriving)
            self._arriving = None
        if outcome is None or pool.closing:
            return
        lost = isinstance(outcome, WorkerLostError)
        # A folder that a lost worker has written to is for `resume` to continue.
        if lost and pool.remote and not returned and self._attempts <= RETRIES:
            self._say(f"{self.folder.name} starts again: {outcome}.")
            queue.append(self)
            return
        self.error = WorkerLostError(f"{self.folder}: {outcome}.") if lost else outcome
        if self.folder.exists():
            self._say(f"{self.folder.name} failed: {summary(outcome)}")


def _work_in(work: Work, registration: Registration, folder: Path, ask: Ask) -> None:
    registration.apply()
    work(folder, ask)


def _work_in_copy(job: Callable[[Path, Ask], Any], ask: Ask) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        while piece := ask(_Transfer.NEXT_PIECE):
            piece.append_in(folder)
        try:
            job(folder, ask)
        finally:
            handler = signal.signal(signal.SIGTERM, signal.SIG_IGN)  # half a folder is no use
            for piece in pieces_of(folder):
                ask(piece)
            ask(_Transfer.ALL_SENT)
            signal.signal(signal.SIGTERM, handler)
