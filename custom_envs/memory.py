"""Refusing what cannot fit in memory, before the system has to kill the process for it."""

from pathlib import Path

import psutil

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class TooLargeError(ValueError, MemoryError):
    """Something that was asked for needs more memory than there is."""


def total_memory() -> int:
    """The machine's memory in bytes, or its container's if that is less."""
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else ""
    total = psutil.virtual_memory().total
    return min(total, int(limit)) if limit.isdigit() else total


def check_memory(what: str, size: float) -> None:
    if size > (total := total_memory()):
        raise TooLargeError(
            f"{what} needs {size / 1e9:,.1f} GB, and this machine has {total / 1e9:,.1f} GB"
        )
