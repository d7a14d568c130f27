"""Choosing actions from Q-values, with a separate draw for each env.

`q_values` is (envs, actions), and is minus infinity where an action is not legal.
"""

import numpy as np


def epsilon_greedy(
    q_values: np.ndarray, epsilon: float | np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    """With probability `epsilon` a uniformly random legal action, and otherwise the best."""
    explores = generator.random(len(q_values)) < epsilon
    actions = q_values.argmax(axis=1)
    if explores.any():
        legal = q_values[explores] > -np.inf
        actions[explores] = (generator.random(legal.shape) + legal).argmax(axis=1)
    return actions


def softmax(
    q_values: np.ndarray, temperature: float | np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    """An action with probability in proportion to exp(Q / temperature), by the Gumbel-max trick."""
    noise = generator.gumbel(size=q_values.shape)
    return (q_values + np.reshape(temperature, (-1, 1)) * noise).argmax(axis=1)


def shortlist(q_values: np.ndarray, length: int) -> np.ndarray:
    """A mask of each env's `length` best actions."""
    best = np.argsort(-q_values, axis=1, kind="stable")[:, :length]
    mask = np.zeros(q_values.shape, bool)
    np.put_along_axis(mask, best, True, axis=1)
    return mask


STRATEGIES = {"epsilon-greedy": epsilon_greedy, "softmax": softmax}
