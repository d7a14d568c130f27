"""A table in the form that the Bellman equations use: expected rewards and a sparse matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from custom_envs.table import TransitionTable


@dataclass(frozen=True, eq=False)
class Dynamics:
    rewards: np.ndarray  # (states, actions), and minus infinity where an action is not legal
    moves: sparse.csr_array  # (states × actions, states): the chance of going on to each state
    ends: np.ndarray  # (states, actions): the action may end the episode
    starts: np.ndarray  # (states,): an episode may begin here

    @classmethod
    def of(cls, table: TransitionTable) -> "Dynamics":
        """A terminated outcome goes on to no state, whatever its next state's own row says."""
        outcomes, legal = table.outcomes, table.legal
        chances, ended = outcomes["probability"], outcomes["terminated"]
        rewards, ends = np.full(legal.shape, -np.inf), np.zeros(legal.shape, bool)
        first = table.first[:-1][legal.ravel()]
        rewards[legal] = np.add.reduceat(chances * outcomes["reward"], first)
        ends[legal] = np.logical_or.reduceat(ended, first)
        parts = chances * ~ended, outcomes["next_state"].copy(), table.first.astype(np.int32)
        moves = sparse.csr_array(parts, shape=(legal.size, len(table)))
        moves.eliminate_zeros()
        return cls(rewards, moves, ends, (table.starts > 0) | ~table.starts.any())

    @cached_property
    def arrivals(self) -> sparse.csc_array:
        """`moves` by column, which lists the actions that may lead to each state."""
        return self.moves.tocsc()

    def reachable(self) -> np.ndarray:
        """The states in which a move may have to be made."""
        from scipy.sparse.csgraph import dijkstra

        graph = self.under(np.isfinite(self.rewards).astype(float)).moves
        steps = dijkstra(graph, indices=np.flatnonzero(self.starts), unweighted=True, min_only=True)
        return np.isfinite(steps)

    def q_values(self, values: np.ndarray, gamma: float) -> np.ndarray:
        """Q(s, a) = r(s, a) + γ Σ p(s' | s, a) V(s')."""
        return self.rewards + gamma * (self.moves @ values).reshape(self.rewards.shape)

    def under(self, policy: np.ndarray) -> "Dynamics":
        """The process with one action, which is to follow `policy` (states, actions)."""
        pairs = np.flatnonzero(policy).astype(np.int32)
        rows = pairs // np.int32(policy.shape[1])
        mix = sparse.csr_array((policy.flat[pairs], (rows, pairs)), (len(policy), policy.size))
        rewards, ends = mix @ self.rewards.ravel(), mix @ self.ends.ravel() > 0
        return Dynamics(rewards[:, None], mix @ self.moves, ends[:, None], self.starts)

    def exact_values(self, policy: np.ndarray, gamma: float) -> np.ndarray:
        """Solve V = r + γ P V. Where a row of `policy` is all zeros, the value is 0."""
        from scipy.sparse.linalg import spsolve

        chain = self.under(policy)
        system = sparse.eye_array(len(policy), format="csr") - gamma * chain.moves
        return spsolve(system, chain.rewards[:, 0])
