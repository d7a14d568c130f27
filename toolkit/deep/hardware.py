"""Choosing the device and the CPU threads."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch as th
from torch import nn

from toolkit.config.schema import DEVICES
from toolkit.errors import UsageError

MOST_THREADS = 8  # these networks are small, and more threads would mostly wait for each other


def choose_device(name: str) -> str:
    """`auto` is the GPU where there is one. A GPU that is asked for and missing is an error."""
    if name == "auto":
        return "cuda" if th.cuda.is_available() else "cpu"
    if not re.fullmatch(DEVICES, name):
        raise UsageError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}.")
    if name != "cpu" and (th.device(name).index or 0) >= th.cuda.device_count():
        raise UsageError(f"There is no {name}: PyTorch sees {th.cuda.device_count()} GPUs.")
    return name


def describe(device: th.device) -> str:
    return f"{device} ({th.cuda.get_device_name(device)})" if device.type == "cuda" else "cpu"


@contextmanager
def cpu_threads(count: int | None, network: nn.Module) -> Iterator[None]:
    """Use `count` threads, or as many as help this network."""
    before = th.get_num_threads()
    convolutional = any(isinstance(module, nn.Conv2d) for module in network.modules())
    th.set_num_threads(count or (min(before, MOST_THREADS) if convolutional else 1))
    try:
        yield
    finally:
        th.set_num_threads(before)
