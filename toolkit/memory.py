"""Refusing a run that cannot fit in memory, before it starts."""

from custom_envs.memory import TooLargeError, check_memory
from toolkit.errors import UsageError


class NotEnoughMemoryError(UsageError, MemoryError):
    """The settings ask for more memory than the machine has."""


def require_memory(what: str, size: float) -> None:
    try:
        check_memory(what, size)
    except TooLargeError as error:
        raise NotEnoughMemoryError(f"{error}.") from None
