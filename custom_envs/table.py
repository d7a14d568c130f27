"""A Markov decision process as a sparse table, and games that are drawn from one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from gymnasium import spaces
from numba import njit

from custom_envs.batch import GameBatch, VectorGameEnv
from custom_envs.randomness import random_share

# In the order of an entry of `P[state][action]` in Gymnasium's toy-text envs.
OUTCOME = np.dtype(
    [("probability", float), ("next_state", np.int32), ("reward", float), ("terminated", bool)]
)
GAME = np.dtype([("generator", np.uint64), ("state", np.int64), ("score", float)])
ROUNDING = 1e-6  # by which probabilities may miss a sum of 1


@dataclass(frozen=True, eq=False)
class TransitionTable(Mapping[int, dict[int, list[tuple[float, int, float, bool]]]]):
    """Every outcome of every action. As a mapping, it reads like a toy-text env's `P`.

    With `pair = state * actions + action`, that action's outcomes are
    `outcomes[first[pair] : first[pair + 1]]`. An action that has none is not legal.
    """

    actions: int
    first: np.ndarray
    outcomes: np.ndarray
    starts: np.ndarray  # each state's chance of beginning an episode; zeros if that is not known

    @classmethod
    def from_lists(
        cls, lists: Any, states: int, actions: int, starts: Any = None
    ) -> "TransitionTable":
        """From `lists[state][action]`, a list of (probability, next state, reward, terminated)."""
        pairs: list[Any] = []
        for state in range(states):
            choices = lists.get(state, {}) if isinstance(lists, Mapping) else lists[state]
            choices = choices if isinstance(choices, Mapping) else dict(enumerate(choices))
            row = [choices.get(action, ()) for action in range(actions)]
            pairs += row if any(map(len, row)) else [[(1.0, state, 0.0, True)]] * actions
        counts = np.fromiter(map(len, pairs), np.int64)
        outcomes = np.fromiter(map(tuple, chain.from_iterable(pairs)), OUTCOME, counts.sum())

        pair = np.repeat(np.arange(len(counts)), counts)
        chances, targets = outcomes["probability"], outcomes["next_state"]
        totals = np.bincount(pair, chances, len(counts))[pair]
        for problem, wrong in {
            "probabilities that do not sum to 1": ~(abs(totals - 1) < ROUNDING) | (chances < 0),
            "a next state that does not exist": (targets < 0) | (targets >= states),
            "a reward that is not finite": ~np.isfinite(outcomes["reward"]),
        }.items():
            if wrong.any():
                state, action = divmod(pair[wrong.argmax()], actions)
                raise ValueError(f"P[{state}][{action}] has {problem}")
        outcomes["probability"] /= totals
        possible = chances > 0
        first = np.append(0, np.bincount(pair[possible], minlength=len(counts)).cumsum())
        starts = np.zeros(states) if starts is None else np.array(starts, float).reshape(states)
        return cls(actions, first, outcomes[possible], starts)

    @property
    def legal(self) -> np.ndarray:
        return (np.diff(self.first) > 0).reshape(-1, self.actions)

    def start_odds(self) -> tuple[np.ndarray, np.ndarray]:
        """The states that can begin an episode, and the running total of their chances."""
        states = np.flatnonzero(self.starts)
        return states, self.starts[states].cumsum()

    def __getitem__(self, state: int) -> dict[int, list[tuple[float, int, float, bool]]]:
        if not 0 <= state < len(self):
            raise KeyError(state)
        edges = self.first[state * self.actions :]
        return {a: self.outcomes[edges[a] : edges[a + 1]].tolist() for a in range(self.actions)}

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self.starts)


@njit(cache=True, inline="always")
def draw_outcome(first: np.ndarray, outcomes: np.ndarray, pair: int, game: np.record) -> int:
    """The index of one of an action's outcomes, drawn with the game's generator."""
    index, last = first[pair], first[pair + 1] - 1
    if index < last:
        draw = random_share(game) - outcomes[index].probability
        while draw >= 0 and index < last:
            index += 1
            draw -= outcomes[index].probability
    return index


@njit(cache=True)
def draw_start(states: np.ndarray, totals: np.ndarray, game: np.record) -> int:
    """One of `TransitionTable.start_odds()`."""
    share = random_share(game)
    draw, index = share * totals[-1], int(share * len(totals))  # right, if all are equally likely
    if not (totals[index - 1] if index else 0) <= draw < totals[index]:
        index = int(np.searchsorted(totals, draw, side="right"))
    return states[index]


@njit(cache=True)
def _reset(states: np.ndarray, totals: np.ndarray, games: np.ndarray, which: np.ndarray) -> None:
    for index in which:
        game = games[index]
        game.state, game.score = draw_start(states, totals, game), 0


@njit(cache=True)
def _step(
    first: np.ndarray,
    outcomes: np.ndarray,
    choices: int,
    games: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
    terminated: np.ndarray,
) -> None:
    for index, game in enumerate(games):
        pair = game.state * choices + actions[index]
        if first[pair] == first[pair + 1]:
            raise ValueError("the table has no outcome for this action")
        outcome = outcomes[draw_outcome(first, outcomes, pair, game)]
        game.state = outcome.next_state
        game.score += outcome.reward
        rewards[index], terminated[index] = outcome.reward, outcome.terminated


class TableBatch(GameBatch):
    """Games whose rules are a table. An observation is the state's number."""

    def __init__(self, size: int, table: TransitionTable) -> None:
        self.table, self.ranges = table, {"state": (0, len(table) - 1)}
        self.observation_space = spaces.Discrete(len(table))
        self.action_space = spaces.Discrete(table.actions)
        self.games = np.zeros(size, GAME)
        self._states, self._starts = self.games["state"], table.start_odds()
        legal = table.legal
        self._legal = None if legal.all() else legal

    def reset(self, which: np.ndarray) -> None:
        _reset(*self._starts, self.games, which)

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        table, rewards, ended = self.table, np.empty(len(actions)), np.empty(len(actions), bool)
        _step(table.first, table.outcomes, table.actions, self.games, actions, rewards, ended)
        return rewards, ended

    def observe(self, which: np.ndarray) -> np.ndarray:
        return self._states[which]

    def info(self) -> dict[str, np.ndarray]:
        return {} if self._legal is None else {"action_mask": self._legal[self._states]}


class TableVectorEnv(VectorGameEnv):
    """`num_envs` games of any `table`."""

    batch_class = TableBatch
