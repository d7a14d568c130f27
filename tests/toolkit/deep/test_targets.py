import math

import pytest
import torch as th

from toolkit.deep import targets
from toolkit.deep.replay import Batch

BATCH = Batch(
    observations=None,
    actions=None,
    next_observations=None,
    dones=th.tensor([[0.0], [1.0]]),
    rewards=th.tensor([[1.0], [2.0]]),
    discounts=th.tensor([[0.5], [0.5]]),
    next_masks=th.tensor([[True, True, False], [False, False, False]]),
)
NEXT_Q = th.tensor([[math.log(3)], [-math.inf]])


@pytest.mark.parametrize(("double_q", "expected"), [(False, 6), (True, 4)])
def test_the_next_value_ignores_masked_actions(double_q, expected):
    def online(observations):
        return th.tensor([[2.0, 1.0, 9.0]] * 2)

    def target(observations):
        return th.tensor([[4.0, 6.0, 99.0]] * 2)

    assert targets.next_values(BATCH, online, target, double_q)[0] == expected


@pytest.mark.parametrize(
    ("name", "expected"), [("huber", (2.5 + 0.125) / 2), ("squared", 9.25 / 2)]
)
def test_return_losses(name, expected):
    q = th.tensor([[1 + 0.5 * math.log(3) + 3], [2 - 0.5]])
    assert targets.return_errors(q, NEXT_Q, BATCH, targets.LOSSES[name])[0].mean() == pytest.approx(
        expected
    )


def test_the_survival_loss_is_least_at_the_discounted_risk():
    risks = th.tensor([[0.5 * 0.25], [0.5]])  # odds of 3 to 1 are a risk of a quarter
    q = th.logit(1 - risks).requires_grad_()
    targets.survival_errors(q, NEXT_Q, BATCH)[0].mean().backward()
    assert q.grad.abs().max() < 1e-7
