"""The update rules of Sutton and Barto, chapters 5, 6 and 13. Each is written once, here.

A terminal state is worth nothing. A state at which a time limit falls is worth what it seems to be.
"""

import numpy as np

from custom_envs.randomness import random_below
from toolkit.tabular.behaviour import any_from, choose, expected_q, highest, update_policy
from toolkit.tabular.estimates import Behaviour, Estimates, Method, kernel


@kernel
def move_q(agent: np.record, known: Estimates, state: int, action: int, target: float) -> None:
    """Q(S, A) ← Q(S, A) + α [target − Q(S, A)]."""
    alpha = agent.alpha
    if agent.averages:
        known.visits[state, action] += 1
        alpha = 1 / known.visits[state, action]
    known.q[state, action] += alpha * (target - known.q[state, action])


@kernel
def move_value(agent: np.record, known: Estimates, state: int, target: float) -> None:
    """V(S) ← V(S) + α [target − V(S)]."""
    known.state_visits[state] += 1
    alpha = 1 / known.state_visits[state] if agent.averages else agent.alpha
    known.values[state] += alpha * (target - known.values[state])


@kernel
def move_policy(agent: np.record, known: Estimates, state: int, action: int, delta: float) -> None:
    """θ ← θ + α δ ∇ ln π(A | S). For a softmax, that gradient is 1[a = A] − π(a | S)."""
    update_policy(agent, known, state)
    for other, chance in enumerate(known.policy[state]):
        known.preferences[state, other] += agent.policy_alpha * delta * ((other == action) - chance)


@kernel
def double_q(agent: np.record, known: Estimates, reward: float, gamma: float, after: int) -> None:
    """One twin picks the next action and the other values it, so that luck is not counted twice."""
    state, action, legal = agent.state, agent.action, known.legal[after]
    coin = random_below(agent, 2)
    picker, judge = known.twins[coin], known.twins[1 - coin]
    best = any_from(agent, highest(picker[after], legal), picker[after], legal)
    known.visits[state, action] += 1
    alpha = 2 / (known.visits[state, action] + 1) if agent.averages else agent.alpha
    picker[state, action] += alpha * (reward + gamma * judge[after, best] - picker[state, action])
    known.q[state, action] = (picker[state, action] + judge[state, action]) / 2


@kernel
def remember(agent: np.record, known: Estimates, reward: float) -> None:
    step, state, action = known.path[agent.remembered], agent.state, agent.action
    step.state, step.action, step.reward, step.weight = state, action, reward, agent.weight
    episode = agent.episodes + 1
    step.new_state = known.state_last_episode[state] != episode
    step.new_action = known.last_episode[state, action] != episode
    known.state_last_episode[state] = known.last_episode[state, action] = episode
    agent.remembered += 1


@kernel
def learn_from_returns(agent: np.record, known: Estimates, rest: float) -> None:
    """Monte Carlo and REINFORCE. `rest` is the worth of whatever follows the path."""
    for index in range(agent.remembered - 1, -1, -1):
        known.path[index].gain = rest = known.path[index].reward + agent.gamma * rest
    for step in known.path[: agent.remembered]:
        if agent.method == Method.REINFORCE:
            delta = step.gain - known.values[step.state]
            move_policy(agent, known, step.state, step.action, step.weight * delta)
        if agent.every_visit or step.new_state:
            move_value(agent, known, step.state, step.gain)
        if agent.every_visit or step.new_action:
            move_q(agent, known, step.state, step.action, step.gain)
    agent.remembered = 0


@kernel
def begin(agent: np.record, known: Estimates, state: int) -> None:
    """Start an episode."""
    agent.state, agent.action = state, choose(agent, known, state)
    agent.score, agent.length, agent.weight = 0, 0, 1


@kernel
def learn(
    agent: np.record, known: Estimates, reward: float, after: int, terminated: bool, truncated: bool
) -> None:
    """Learn that `agent.action` gave `reward` and led to the state `after`, and choose the next."""
    state, action, over = agent.state, agent.action, terminated or truncated
    gamma = 0.0 if terminated else agent.gamma

    if agent.method == Method.Q_LEARNING:
        target = reward + gamma * highest(known.q[after], known.legal[after])
        move_q(agent, known, state, action, target)
    elif agent.method == Method.SARSA:
        agent.action = choose(agent, known, after)
        move_q(agent, known, state, action, reward + gamma * known.q[after, agent.action])
    elif agent.method == Method.EXPECTED_SARSA:
        move_q(agent, known, state, action, reward + gamma * expected_q(agent, known, after))
    elif agent.method == Method.DOUBLE_Q:
        double_q(agent, known, reward, gamma, after)
    elif agent.method == Method.TD_ZERO or agent.method == Method.ACTOR_CRITIC:
        target = reward + gamma * known.values[after]
        if agent.method == Method.ACTOR_CRITIC:
            move_policy(agent, known, state, action, agent.weight * (target - known.values[state]))
        move_value(agent, known, state, target)
        move_q(agent, known, state, action, target)  # only to be shown
    else:
        remember(agent, known, reward)
        if over or agent.remembered == len(known.path):
            by_q = agent.behaviour in (Behaviour.EPSILON_GREEDY, Behaviour.SOFTMAX)
            rest = expected_q(agent, known, after) if by_q else known.values[after]
            learn_from_returns(agent, known, 0.0 if terminated else rest)

    agent.steps, agent.length, agent.state = agent.steps + 1, agent.length + 1, after
    agent.score += reward
    # Arithmetic on a number that has all but underflowed is a hundred times slower.
    agent.weight = agent.weight * agent.gamma if agent.weight > 1e-100 else 0.0
    if over:
        entry = known.log[agent.logged]
        agent.episodes, agent.logged = agent.episodes + 1, agent.logged + 1
        entry.step, entry.episode, entry.length = agent.steps, agent.episodes, agent.length
        entry.score, entry.truncated = agent.score, not terminated
    elif agent.method != Method.SARSA:
        agent.action = choose(agent, known, after)
