import numpy as np
import pytest
import torch as th
from gymnasium import spaces

from toolkit.deep.priorities import PrioritizedReplayBuffer


def filled(steps, size=10, timeouts=False):
    """Two envs. A transition's reward is its number."""
    th.manual_seed(0)
    buffer = PrioritizedReplayBuffer(
        size, spaces.Box(0, 1000, (1,)), spaces.Discrete(2), "cpu", 2, alpha=0.5
    )
    for step in range(steps):
        add(buffer, step, timeouts)
    return buffer


def add(buffer, step, timeouts=False):
    numbers = np.float32([2 * step, 2 * step + 1])
    infos = [{"TimeLimit.truncated": True}] * 2
    buffer.add(numbers, numbers + 2, np.zeros(2), numbers, np.full(2, timeouts), infos)


def shares(buffer, count):
    return np.bincount(buffer.sample(100_000).rewards.long()[:, 0], minlength=count) / 100_000


def test_draws_follow_the_errors_and_a_new_step_gets_the_highest_priority():
    buffer = filled(2)
    buffer.update_priorities(th.arange(4), th.tensor([1.0, -4.0, 9.0, 16.0]))
    assert shares(buffer, 4) == pytest.approx(np.array([1, 2, 3, 4]) / 10, abs=0.005)
    add(buffer, 2)
    assert shares(buffer, 6) == pytest.approx(np.array([1, 2, 3, 4, 4, 4]) / 18, abs=0.005)


@pytest.mark.parametrize("beta", [0.5, 1])
def test_weights_undo_the_bias(beta):
    buffer = filled(1)
    buffer.update_priorities(th.arange(2), th.tensor([1.0, 16.0]))
    buffer.beta.fill_(beta)
    batch = buffer.sample(100)
    th.testing.assert_close(batch.weights, th.where(batch.rewards == 1, 0.25**beta, 1))


@pytest.mark.parametrize("timeouts", [False, True])
def test_only_held_transitions_are_drawn(timeouts):
    buffer = filled(47, size=40, timeouts=timeouts)
    assert (buffer.size() < 20) == timeouts
    assert np.flatnonzero(shares(buffer, 94)).tolist() == list(range(94 - 2 * buffer.size(), 94))
