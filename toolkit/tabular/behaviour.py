"""How a tabular learner picks its actions."""

import math

import numpy as np

from custom_envs.randomness import random_below, random_share
from toolkit.tabular.estimates import Behaviour, Estimates, kernel

COLDEST = 1e-12  # stands in for a temperature of 0


@kernel
def highest(scores: np.ndarray, legal: np.ndarray) -> float:
    best = -np.inf
    for action in range(len(scores)):
        best = max(best, scores[action] if legal[action] else -np.inf)
    return best


@kernel
def any_from(agent: np.record, least: float, scores: np.ndarray, legal: np.ndarray) -> int:
    """One of the legal actions that score `least` or more, each as likely as the next."""
    chosen = count = 0
    for action in range(len(scores)):
        eligible = legal[action] & (scores[action] >= least)
        chosen, count = action if eligible else chosen, count + eligible
    if count == len(scores) > 1:  # as when exploring. It spares a loop of unforeseeable length.
        return random_below(agent, count)
    if count > 1:
        chosen, skips = -1, random_below(agent, count)
        while skips >= 0:
            chosen += 1
            skips -= legal[chosen] & (scores[chosen] >= least)
    return chosen


@kernel
def softmax(scores: np.ndarray, temperature: float, legal: np.ndarray, out: np.ndarray) -> None:
    """Chances in proportion to exp(score / temperature)."""
    best, total = highest(scores, legal), 0.0
    for action in range(len(scores)):
        out[action] = math.exp((scores[action] - best) / temperature) if legal[action] else 0.0
        total += out[action]
    for action in range(len(scores)):
        out[action] /= total


@kernel
def update_policy(agent: np.record, known: Estimates, state: int) -> None:
    """Work out π(· | state), for every behaviour but ε-greedy, which needs no table of chances."""
    legal, policy = known.legal[state], known.policy[state]
    if agent.behaviour == Behaviour.SOFTMAX:
        softmax(known.q[state], max(agent.exploration, COLDEST), legal, policy)
    elif agent.behaviour == Behaviour.PREFERENCES:
        softmax(known.preferences[state], 1.0, legal, policy)


@kernel
def choose(agent: np.record, known: Estimates, state: int) -> int:
    q, legal = known.q[state], known.legal[state]
    if agent.behaviour == Behaviour.EPSILON_GREEDY:
        explores = random_share(agent) < agent.exploration
        return any_from(agent, -np.inf if explores else highest(q, legal), q, legal)
    update_policy(agent, known, state)
    policy, total = known.policy[state], 0.0
    for action in range(len(policy)):
        total += policy[action] * legal[action]
    draw, chosen = random_share(agent) * total, 0
    for action in range(len(policy) - 1):
        draw -= policy[action] * legal[action]
        chosen += draw >= 0
    return chosen


@kernel
def expected_q(agent: np.record, known: Estimates, state: int) -> float:
    """Σ π(a | s) Q(s, a)."""
    q, legal, total, count = known.q[state], known.legal[state], 0.0, 0
    if agent.behaviour == Behaviour.EPSILON_GREEDY:
        for action in range(len(q)):
            total, count = total + q[action] * legal[action], count + legal[action]
        return agent.exploration * total / count + (1 - agent.exploration) * highest(q, legal)
    update_policy(agent, known, state)
    for action in range(len(q)):
        total += known.policy[state, action] * q[action]
    return total
