"""Checking an env's arguments."""

from collections.abc import Collection, Mapping
from numbers import Integral, Real

import numpy as np


def check_integer(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be an integer from {least} to {most}, not {value!r}")


def check_number(name: str, value: object, least: float, most: float) -> None:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise ValueError(f"{name} must be a number from {least} to {most}, not {value!r}")


def check_flag(name: str, value: object) -> None:
    if value not in (True, False):
        raise ValueError(f"{name} must be true or false, not {value!r}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def check_ranges(records: np.ndarray, ranges: Mapping[str, tuple[float, float]]) -> None:
    """Compiled code checks no bounds, so state that comes from a file is checked before it runs."""
    for name, (least, most) in ranges.items():
        if not ((least <= records[name]) & (records[name] <= most)).all():
            raise ValueError(f"{name} must be from {least} to {most}")
