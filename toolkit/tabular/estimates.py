"""What a tabular learner holds, in arrays that compiled code changes in place."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numba import njit

# With no reference counts to keep, LLVM folds these small functions into the loop that calls them.
kernel = njit(cache=True, _nrt=False, forceinline=True, error_model="numpy")  # type: ignore[call-overload]

LONGEST_PATH = 100_000  # after so many steps of one episode, Monte Carlo learns from what it has
LOG_LENGTH = 8192
BYTES_PER_ACTION = 64  # of each state, with the copies that evaluating and saving make


class Method(IntEnum):
    MONTE_CARLO = 0
    TD_ZERO = 1
    SARSA = 2
    EXPECTED_SARSA = 3
    Q_LEARNING = 4
    DOUBLE_Q = 5
    REINFORCE = 6
    ACTOR_CRITIC = 7


class Behaviour(IntEnum):
    EPSILON_GREEDY = 0
    SOFTMAX = 1  # of Q
    PREFERENCES = 2  # a softmax of those, for the policy-gradient methods
    FIXED = 3  # for prediction


STEP = np.dtype(
    [
        ("state", np.int64),
        ("action", np.int64),
        ("reward", float),
        ("gain", float),  # G, the return from here on
        ("weight", float),  # γ to the power of the steps before this one
        ("new_state", bool),  # the episode's first visit to the state
        ("new_action", bool),  # and to the action in it
    ],
    align=True,
)
EPISODE = np.dtype(
    [
        ("step", np.int64),
        ("score", float),
        ("length", np.int64),
        ("truncated", np.int64),
        ("episode", np.int64),
    ]
)
AGENT = np.dtype(
    [
        ("generator", np.uint64),
        ("method", np.int64),
        ("behaviour", np.int64),
        ("every_visit", bool),
        ("gamma", float),
        ("averages", bool),  # the step size is 1 / visits, and not `alpha`
        ("alpha", float),
        ("policy_alpha", float),
        ("exploration", float),  # ε, or the temperature
        ("state", np.int64),
        ("action", np.int64),  # chosen for `state`, and not yet played
        ("weight", float),  # as in `STEP`
        ("steps", np.int64),
        ("episodes", np.int64),
        ("score", float),  # of this episode
        ("length", np.int64),
        ("remembered", np.int64),  # steps in `path`
        ("logged", np.int64),  # episodes in `log`
    ],
    align=True,
)


class Estimates(NamedTuple):
    """The tables. A method uses only some, and untouched zeros take up no memory."""

    q: np.ndarray  # by state and action, as are the next five
    legal: np.ndarray
    visits: np.ndarray
    last_episode: np.ndarray  # in which the action was taken, to know a first visit
    policy: np.ndarray  # π(a | s), as of the last `update_policy`
    preferences: np.ndarray  # of the policy-gradient methods
    twins: np.ndarray  # double Q-learning's two tables, whose mean is `q`
    values: np.ndarray  # by state, as are the next two
    state_visits: np.ndarray
    state_last_episode: np.ndarray
    path: np.ndarray  # the `STEP`s that a Monte Carlo method has yet to learn from
    log: np.ndarray  # `EPISODE`s

    @classmethod
    def blank(cls, states: int, actions: int) -> "Estimates":
        table = states, actions
        return cls(
            q=np.zeros(table),
            legal=np.ones(table, bool),
            visits=np.zeros(table, np.int64),
            last_episode=np.zeros(table, np.int64),
            policy=np.zeros(table),
            preferences=np.zeros(table),
            twins=np.zeros((2, *table)),
            values=np.zeros(states),
            state_visits=np.zeros(states, np.int64),
            state_last_episode=np.zeros(states, np.int64),
            path=np.zeros(LONGEST_PATH, STEP),
            log=np.zeros(LOG_LENGTH, EPISODE),
        )
