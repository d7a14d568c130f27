"""Compiled sweeps of the Bellman equations over a sparse table."""

from typing import NamedTuple

import numpy as np
from numba import njit


class Task(NamedTuple):
    """`Dynamics` as plain arrays. Unsigned indices spare each lookup a check of its sign."""

    first: np.ndarray
    next_states: np.ndarray
    chances: np.ndarray
    rewards: np.ndarray
    floor: np.ndarray  # the least that each state is worth
    gamma: float


@njit(cache=True, fastmath={"contract"})
def back_up(
    task: Task,
    backwards: bool,
    old: np.ndarray,
    new: np.ndarray,
    best_actions: np.ndarray,
    changes: np.ndarray,
) -> None:
    """V(s) ← max Q(s, a) for every state. `old` and `new` may be the same array."""
    first, next_states, chances, rewards, floor, gamma = task
    states, actions = rewards.shape
    for turn in range(states):
        state = states - 1 - turn if backwards else turn
        best, best_action = floor[state], 0
        for action in range(actions):
            pair, future = state * actions + action, 0.0
            for move in range(first[pair], first[pair + 1]):
                future += chances[move] * old[next_states[move]]
            q = rewards[state, action] + gamma * future
            best, best_action = max(best, q), action if q > best else best_action
        changes[state] = abs(best - old[state])
        new[state], best_actions[state] = best, best_action


@njit(cache=True, fastmath={"contract"})
def follow(
    task: Task, states: np.ndarray, actions: np.ndarray, values: np.ndarray, count: int
) -> None:
    """V(s) ← Q(s, its action) for these states, in place, `count` times."""
    first, next_states, chances, rewards, _, gamma = task
    pairs = states * rewards.shape[1] + actions[states]
    begin, end, reward = first[pairs], first[pairs + 1], rewards.ravel()[pairs]
    for sweep in range(count):
        for turn in range(len(states)):
            index = np.uint64(len(states) - 1 - turn if sweep % 2 else turn)
            future = 0.0
            for move in range(begin[index], end[index]):
                future += chances[move] * values[next_states[move]]
            values[np.uint64(states[index])] = reward[index] + gamma * future
