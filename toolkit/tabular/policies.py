"""A policy that a user gives, as probabilities."""

from typing import Any

import numpy as np

from toolkit.errors import UsageError

ROUNDING = 0.02  # three times 0.33 is meant as 1


def probabilities(policy: Any, legal: np.ndarray) -> np.ndarray:
    """From `"uniform"`, an action for each state, or a row of probabilities for each."""
    states, actions = legal.shape
    if policy == "uniform":
        return legal / legal.sum(axis=1, keepdims=True)
    if len(policy) != states:
        raise UsageError(f"algo.policy has {len(policy):,} states, and the env has {states:,}.")
    rows = [row if isinstance(row, list) else np.arange(actions) == row for row in policy]
    for state, row in enumerate(rows):
        if len(row) != actions or abs(sum(row) - 1) > ROUNDING or np.any(row * ~legal[state]):
            raise UsageError(
                f"algo.policy gives state {state} {policy[state]}, which is neither a legal action "
                f"from 0 to {actions - 1} nor {actions} probabilities that sum to 1."
            )
    table = np.array(rows, float)
    return table / table.sum(axis=1, keepdims=True)
