"""Taking an object's state as plain data and arrays, and putting it back into a new one.

An object names the attributes that matter in `saved`, or has `take_state` and `put_state`. It is
always the live object that decides what is read, so a snapshot cannot name a class or a function.
"""

from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np


def take(value: Any) -> Any:
    if hasattr(value, "take_state"):
        return value.take_state()
    if hasattr(value, "saved"):
        return {name: take(getattr(value, name)) for name in value.saved}
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if hasattr(value, "detach"):  # a tensor; importing PyTorch to ask would cost a second
        return value.detach().cpu().numpy()
    if isinstance(value, Mapping):
        return {key: take(part) for key, part in value.items()}
    if isinstance(value, list | tuple | deque):
        return [take(part) for part in value]
    return value.item() if isinstance(value, np.generic) else value


def put(target: Any, state: Any) -> Any:
    """Restore in place where that is possible, and return what takes the place of `target`.

    A tuple keeps its length, and a list or a deque does if it has anything in it.
    """
    if hasattr(target, "put_state"):
        target.put_state(state)
    elif hasattr(target, "saved"):
        for name in target.saved:
            setattr(target, name, put(getattr(target, name), state[name]))
    elif isinstance(target, np.random.Generator):
        target.bit_generator.state = state
    elif isinstance(target, np.ndarray) or hasattr(target, "detach"):
        if tuple(target.shape) != state.shape:
            raise ValueError(f"an array has the shape {state.shape}, not {tuple(target.shape)}")
        write_into(target, state)
    elif isinstance(target, Mapping):
        return {key: put(part, state[key]) for key, part in target.items()}
    elif isinstance(target, tuple):
        for part, saved in zip(target, state, strict=True):
            put(part, saved)
    elif isinstance(target, list | deque):
        parts = [put(*pair) for pair in zip(target, state, strict=True)] if target else state
        target.clear()
        target.extend(parts)
    else:
        return state
    return target


def write_into(target: Any, values: np.ndarray) -> None:
    """Fill an array, or a tensor on any device."""
    target[...] = values if isinstance(target, np.ndarray) else target.new_tensor(values)
