"""Dynamic programming (Sutton and Barto, chapter 4), one sweep or one improvement at a time."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from toolkit.tabular import sweeps
from toolkit.tabular.dynamics import Dynamics
from toolkit.tabular.termination import NONE, NoFiniteValueError, routes, undiscounted

ROUNDING = 1e-13  # of the largest value: a smaller difference is the arithmetic's, not the task's
MOST_UNDISCOUNTED_SWEEPS = 1000
POLICY_SWEEPS = 32
SMALL = 2500  # states


class Plan(NamedTuple):
    values: np.ndarray
    q_values: np.ndarray
    actions: np.ndarray  # the greedy policy
    iterations: int
    error_bound: float  # no value is further than this from the exact one
    converged: bool


class Planner(ABC):
    """Values that each `advance` brings nearer to the optimal ones."""

    saved: tuple[str, ...] = ("values", "actions", "iterations", "error_bound", "converged")
    policy: np.ndarray | None = None  # if the values are those of a given policy

    def __init__(self, dynamics: Dynamics, gamma: float, tolerance: float) -> None:
        self.gamma, self.tolerance = gamma, tolerance
        states = len(dynamics.rewards)
        self.values, self.actions = np.zeros(states), np.full(states, NONE)
        self.iterations, self.error_bound, self.converged = 0, np.inf, False
        self._ways = undiscounted(dynamics) if gamma == 1 else None
        self.dynamics = self._ways.dynamics if self._ways else dynamics
        # The worth of taking no action. Idling for ever is like ending the episode with nothing.
        self._floor = np.full(states, -np.inf)
        if self._ways:
            self._floor[(self._ways.idle != NONE) | self._ways.doomed] = 0

    @abstractmethod
    def advance(self) -> None: ...

    def solve(self, most_iterations: float = np.inf) -> Plan:
        while not self.converged and self.iterations < most_iterations:
            self.advance()
        return self.plan()

    def plan(self) -> Plan:
        values, q = self.values.copy(), self.dynamics.q_values(self.values, self.gamma)
        actions = q.argmax(axis=1)
        if self.converged:
            chosen = self.actions if self._ways else self._greedy(q)
            idle = self._ways.idle if self._ways else actions
            actions = np.select([chosen != NONE, idle != NONE], [chosen, idle], actions)
        if self._ways:
            values[self._ways.doomed] = -np.inf
        return Plan(values, q, actions, self.iterations, self.error_bound, self.converged)

    @property
    def _negligible(self) -> float:
        """A gain that is too small to take the values outside the tolerance."""
        return max(self.tolerance * (1 - self.gamma), ROUNDING * abs(self.values).max())

    def _greedy(self, q: np.ndarray) -> np.ndarray:
        """A best action for each state. Among equals, it is one that leads to the episode's end."""
        tied = np.isfinite(q) & (q >= q.max(axis=1, keepdims=True) - 2 * self._negligible)
        ending = routes(self.dynamics, tied)
        return np.where(ending != NONE, ending, self._ways.safe if self._ways else q.argmax(axis=1))

    def _evaluate_and_improve(self) -> None:
        """One round of policy iteration. Only a gain changes an action, so ties never cycle."""
        policy = self.actions[:, None] == np.arange(self.dynamics.rewards.shape[1])
        if self._ways:
            stopped = self.actions == NONE
            endless = (routes(self.dynamics, policy, stopped) == NONE) & ~stopped
            if endless.any():  # the last policy did end, and was left only for a gain
                raise NoFiniteValueError(
                    f"There is no finite answer with gamma 1: from state {endless.argmax()} a "
                    "loop gains reward for ever. Use a gamma below 1."
                )
        self.values[:] = self.dynamics.exact_values(policy.astype(float), self.gamma)
        q = self.dynamics.q_values(self.values, self.gamma)
        best = q.max(axis=1)
        gains = np.maximum(best, self._floor) - self.values
        # The solver's own error shows as a gain or a loss for the action that is already taken.
        noise = abs(q[policy] - self.values[policy.any(axis=1)]).max(initial=0)
        better = gains > max(self._negligible, 100 * noise)
        self.actions[better] = np.where(best >= self._floor, q.argmax(axis=1), NONE)[better]
        self.converged = not better.any()
        if self.gamma < 1:
            self.error_bound = float(abs(gains).max()) / (1 - self.gamma)
        elif self.converged:
            self.error_bound = 0.0


class PolicyIteration(Planner):
    """Evaluate the policy exactly, make it greedy, and repeat.

    :param first_policy: (states, actions). With γ = 1, if it has no finite value, a policy that
        does takes its place.
    """

    def __init__(
        self, dynamics: Dynamics, gamma: float, tolerance: float, first_policy: np.ndarray
    ) -> None:
        super().__init__(dynamics, gamma, tolerance)
        self._first_policy = first_policy

    def advance(self) -> None:
        if self.iterations:
            self._evaluate_and_improve()
        else:
            policy = self._first_policy
            if self._ways:
                safe = self._ways.safe[:, None] == np.arange(policy.shape[1])
                policy = np.where(np.isfinite(self.dynamics.rewards), policy, 0)
                ends = routes(self.dynamics, policy > 0) != NONE
                policy = np.where(ends[:, None], policy, safe)
                policy /= np.maximum(policy.sum(axis=1, keepdims=True), 1e-300)
            self.values[:] = self.dynamics.exact_values(policy, self.gamma)
            self.actions[:] = self._greedy(self.dynamics.q_values(self.values, self.gamma))
        self.iterations += 1


class ValueIteration(Planner):
    """V(s) ← max Q(s, a), until a sweep's largest change Δ bounds the error: γ Δ / (1 − γ).

    With γ = 1 there is no such bound, so exact rounds of policy iteration finish the work.

    :param sweep: `"synchronous"` computes every new value from the old ones. `"in-place"` uses each
        at once, and goes forwards and backwards in turn. `"accelerated"` adds cheap sweeps between
        those, of only the best actions in the states that still change.
    """

    saved = (*Planner.saved, "_changes")

    def __init__(
        self, dynamics: Dynamics, gamma: float, tolerance: float, sweep: str | None
    ) -> None:
        super().__init__(dynamics, gamma, tolerance)
        sweep = sweep or ("synchronous" if len(self.values) <= SMALL else "accelerated")
        self._in_place = sweep != "synchronous"
        self._accelerated = sweep == "accelerated" and gamma < 1
        if self._accelerated:  # from below, any mix of the two kinds of sweep converges
            self.values[:] = min(0, dynamics.rewards.max(axis=1).min()) / (1 - gamma)
        self._changes, moves = np.zeros_like(self.values), self.dynamics.moves
        self._task = sweeps.Task(
            *(moves.indptr.astype(np.uint32), moves.indices.astype(np.uint32), moves.data),
            *(self.dynamics.rewards, self._floor, float(gamma)),
        )

    def advance(self) -> None:
        if self._accelerated:
            unsettled = np.flatnonzero(self._changes > self._negligible / 4)
            last = self.dynamics.rewards.shape[1] - 1
            actions = self.actions.clip(0, last)  # the sweep checks no bounds
            sweeps.follow(self._task, unsettled, actions, self.values, POLICY_SWEEPS)
        old = self.values if self._in_place else self.values.copy()
        backwards = self.iterations % 2 == 0
        sweeps.back_up(self._task, backwards, old, self.values, self.actions, self._changes)
        self.iterations += 1
        change = float(self._changes.max())
        if self.gamma < 1:
            self.error_bound = change * self.gamma / (1 - self.gamma)
            settled = change <= np.spacing(abs(self.values).max()) * 4  # floats can do no better
            self.converged = bool(self.error_bound <= self.tolerance or settled)
        elif change <= self.tolerance or self.iterations >= MOST_UNDISCOUNTED_SWEEPS:
            self._finish_exactly()

    def _finish_exactly(self) -> None:
        self.actions[:] = self._greedy(self.dynamics.q_values(self.values, self.gamma))
        while not self.converged:
            self._evaluate_and_improve()


class PolicyEvaluation(ValueIteration):
    """Value iteration whose only action is to follow `policy`. The plan's actions are greedy."""

    def __init__(
        self,
        dynamics: Dynamics,
        gamma: float,
        tolerance: float,
        sweep: str | None,
        policy: np.ndarray,
        exact: bool,
    ) -> None:
        super().__init__(dynamics.under(policy), gamma, tolerance, sweep)
        self.policy, self._whole, self._exact = policy, dynamics, exact

    def advance(self) -> None:
        if self._exact:
            self._finish_exactly()
            self.iterations += 1
        else:
            super().advance()

    def plan(self) -> Plan:
        plan = super().plan()
        q = self._whole.q_values(plan.values, self.gamma)
        return plan._replace(q_values=q, actions=q.argmax(axis=1))
