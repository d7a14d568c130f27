"""Which states can end an episode, and how. Without a discount, that decides what has a value."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numba import njit

from toolkit.errors import UsageError
from toolkit.tabular.dynamics import Dynamics

NONE = -1  # in place of an action


class NoFiniteValueError(UsageError):
    """With γ = 1, the rewards add up without limit."""


class Undiscounted(NamedTuple):
    """A process made fit for γ = 1."""

    dynamics: Dynamics  # without the actions that risk a doomed state
    doomed: np.ndarray  # states that cannot be sure to stop losing. They are worth minus infinity.
    idle: np.ndarray  # an action with which a state can go on for ever at no reward, or NONE
    safe: np.ndarray  # a policy that is sure to stop. With NONE, it stops by idling.


def undiscounted(dynamics: Dynamics) -> Undiscounted:
    """Find the states and actions that have a finite value. Raise if a start has none."""
    idling = _sustained(dynamics, dynamics.rewards == 0)
    idle = np.where(idling.any(axis=1), idling.argmax(axis=1), NONE)
    allowed = np.isfinite(dynamics.rewards)
    while True:
        safe = routes(dynamics, allowed, idle != NONE)
        doomed = (safe == NONE) & (idle == NONE)
        if not allowed[doomed].any():
            break
        allowed = _sustained(dynamics, allowed & ~doomed[:, None])

    gains = ((dynamics.rewards > 0) & ~dynamics.ends).any(axis=1)
    if (hopeless := doomed & (dynamics.starts | gains)).any():
        raise NoFiniteValueError(
            f"There is no finite answer with gamma 1: from state {hopeless.argmax()} the episode "
            "may never end, and its rewards add up for ever. Use a gamma below 1."
        )
    rewards = np.where(allowed, dynamics.rewards, -np.inf)
    return Undiscounted(replace(dynamics, rewards=rewards), doomed, idle, safe)


def routes(
    dynamics: Dynamics, allowed: np.ndarray, stopped: np.ndarray | None = None
) -> np.ndarray:
    """For each state, an allowed action that leads to the end or a `stopped` state, or NONE."""
    stopped = np.zeros(len(allowed), bool) if stopped is None else stopped
    nearer = allowed & dynamics.ends & ~stopped[:, None]
    distances = np.where(stopped | nearer.any(axis=1), 1, 0)
    _spread(dynamics.arrivals.indptr, dynamics.arrivals.indices, allowed, distances, nearer)
    distances[distances == 0] = len(distances)
    # An action that only slips the right way would get there too, but might take an age.
    expected = (dynamics.moves @ distances).reshape(allowed.shape)
    return np.where(nearer.any(axis=1), np.where(nearer, expected, np.inf).argmin(axis=1), NONE)


def _sustained(dynamics: Dynamics, allowed: np.ndarray) -> np.ndarray:
    """The allowed actions after which there will always be another one, until the episode ends."""
    allowed = allowed.copy()
    _withdraw(dynamics.arrivals.indptr, dynamics.arrivals.indices, allowed)
    return allowed


@njit(cache=True)
def _spread(
    first: np.ndarray,
    pairs: np.ndarray,
    allowed: np.ndarray,
    distances: np.ndarray,
    nearer: np.ndarray,
) -> None:
    """Search backwards, breadth first. A distance of 0 is one that is not known yet."""
    queue = list(np.flatnonzero(distances))
    for reached in queue:
        for pair in pairs[first[reached] : first[reached + 1]]:
            state, action = divmod(pair, allowed.shape[1])
            if allowed[state, action]:
                if not distances[state]:
                    distances[state] = distances[reached] + 1
                    queue.append(state)
                nearer[state, action] |= distances[state] > distances[reached]


@njit(cache=True)
def _withdraw(first: np.ndarray, pairs: np.ndarray, allowed: np.ndarray) -> None:
    left = allowed.sum(axis=1)
    queue = list(np.flatnonzero(left == 0))
    for stuck in queue:
        for pair in pairs[first[stuck] : first[stuck + 1]]:
            state, action = divmod(pair, allowed.shape[1])
            if allowed[state, action]:
                allowed[state, action] = False
                left[state] -= 1
                if not left[state]:
                    queue.append(state)
