"""Workers on a Ray cluster. Each is an actor that relays to a `LocalWorker` on its node."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

from tuning.errors import SetupError, WorkerLostError
from tuning.workers.local import LocalWorker, thread_limit
from tuning.workers.pool import Launcher


class Placement(NamedTuple):
    workers: int
    cpus: int  # of each worker
    gpus: float


class RayWorker:
    def __init__(self, cpus: int, gpus: float) -> None:
        import ray

        actor: Any = ray.remote(LocalWorker)
        self._actor = actor.options(
            num_cpus=cpus,
            num_gpus=gpus,
            max_concurrency=2,  # `receive` is always waiting
            scheduling_strategy="SPREAD",
        ).remote(thread_limit(cpus))
        self._started = False

    def send(self, message: bytes) -> None:
        self._actor.send.remote(message)

    def receive(self) -> bytes:
        import ray

        try:
            message = ray.get(self._actor.receive.remote())
        except ray.exceptions.RayError as error:
            # Ray's text ends with the cause, such as rlcade not being installed on the node.
            cause = getattr(error, "cause", None) or str(error).strip().splitlines()[-1]
            own = isinstance(cause, WorkerLostError)
            raise WorkerLostError(cause if own else f"Ray lost its worker: {cause}") from None
        self._started = True
        return message

    def kill(self) -> None:
        import ray

        if self._started:
            with suppress(ray.exceptions.RayError):
                ray.get(self._actor.kill.remote(), timeout=10)
        ray.kill(self._actor)


@contextmanager
def connected(address: str) -> Iterator[list[dict[str, float]]]:
    """Join a cluster, unless this process has already. Yields the resources of its nodes."""
    try:
        import ray
    except ImportError as error:
        raise SetupError('Ray is not installed. In the clone: pip install ".[ray]"') from error
    joined = ray.is_initialized()
    if not joined:
        try:
            # Ray would log this process's command line, which may hold a storage's password.
            with patch("ray._private.utils.get_entrypoint_name", lambda: "rlcade", create=True):
                ray.init(address, logging_level=logging.ERROR)
        except (ConnectionError, ValueError) as error:
            raise SetupError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        yield [node["Resources"] for node in ray.nodes() if node["Alive"]]
    finally:
        if not joined:
            ray.shutdown()


def launchers(placement: Placement) -> list[Launcher]:
    return [partial(RayWorker, placement.cpus, placement.gpus)] * placement.workers


def place(
    nodes: Sequence[Mapping[str, float]], count: int | None, most: int, use_gpus: bool
) -> Placement:
    """Equal shares of the cluster for `count` workers, or as many as it has cores for.

    The default is a worker for each GPU, or without GPUs for each core, up to `most`.
    """
    sizes = [(int(node.get("CPU", 0)), int(node.get("GPU", 0))) for node in nodes]
    on_gpus = use_gpus and any(cpus and gpus for cpus, gpus in sizes)
    sizes = [(cpus, gpus if on_gpus else cpus) for cpus, gpus in sizes]
    cores = sum(cpus for cpus, devices in sizes if devices)
    if not cores:
        raise SetupError("The Ray cluster has no CPUs to run workers on.")

    def room(cpus_each: int, per_device: int) -> int:
        return sum(min(cpus // cpus_each, devices * per_device) for cpus, devices in sizes)

    count = min(count or room(1, 1), most, cores)
    sharing = next(number for number in range(1, cores + 1) if room(1, number) >= count)
    cpus = max(number for number in range(1, cores + 1) if room(number, sharing) >= count)
    return Placement(count, cpus, math.floor(1000 / sharing) / 1000 if on_gpus else 0)
