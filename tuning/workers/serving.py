"""The inside of a worker process, and the messages that it exchanges with its pool."""

import _thread
import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from queue import SimpleQueue
from typing import IO, Any

import cloudpickle

Ask = Callable[[Any], Any]  # sends a question to the job's owner, and waits for the answer
Job = Callable[[Ask], Any]
STOP = b""  # interrupts the job, which may still ask questions as it tidies up


class Message(Enum):
    READY = auto()
    QUESTION = auto()
    RESULT = auto()
    ERROR = auto()


def write(pipe: IO[bytes], message: bytes) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """Run the jobs that arrive on stdin, until it closes."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a job prints must not get among the messages
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    gc.set_threshold(10_000)  # frequent collections slow a job's imports
    inbox: SimpleQueue[bytes | None] = SimpleQueue()
    threading.Thread(target=_listen, args=(source, inbox), daemon=True).start()

    def send(kind: Message, content: Any = None) -> None:
        write(sink, cloudpickle.dumps((kind, content)))

    def receive() -> bytes:
        if (message := inbox.get()) is None:
            inbox.put(None)
            raise BrokenPipeError
        return message

    def ask(question: Any) -> Any:
        send(Message.QUESTION, question)
        return pickle.loads(receive())

    with suppress(BrokenPipeError, KeyboardInterrupt):
        send(Message.READY)
        while True:
            job, modules = receive(), len(sys.modules)
            try:
                send(Message.RESULT, pickle.loads(job)(ask))
            except Exception as error:
                send(Message.ERROR, _portable(error))
            sys.stdout.flush()
            gc.collect()  # an agent and its replay buffer sit in reference cycles
            if len(sys.modules) > modules:
                gc.freeze()  # or each collection would walk through all of PyTorch


def _listen(source: IO[bytes], inbox: SimpleQueue[bytes | None]) -> None:
    """Pass messages on. A pool that is killed closes the pipe, so no worker outlives it."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            if (message := pickle.load(source)) == STOP:
                _thread.interrupt_main(signal.SIGTERM)
            else:
                inbox.put(message)
    _thread.interrupt_main(signal.SIGTERM)
    inbox.put(None)


def _portable(error: Exception) -> Exception:
    """A copy of an error that survives pickling, with its traceback as a note."""
    try:
        copy = pickle.loads(cloudpickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.__notes__ = ["".join(traceback.format_exception(error)).rstrip()]
    return copy
