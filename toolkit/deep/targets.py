"""What a Q-network is trained towards. All tensors here have one row a transition."""

from collections.abc import Callable

import torch as th
import torch.nn.functional as F  # noqa: N812

from toolkit.deep.q_policies import q_values, q_values_of
from toolkit.deep.replay import Batch

Loss = Callable[..., th.Tensor]
LOSSES: dict[str, Loss] = {"huber": F.smooth_l1_loss, "squared": F.mse_loss}
OBJECTIVES = ("return", "survival")


@th.no_grad()
def next_values(
    batch: Batch, online: th.nn.Module, target: th.nn.Module, double_q: bool
) -> th.Tensor:
    """The target network's value of the best legal next action.

    With double Q-learning the online network picks that action, so that the noise which makes an
    action look best does not also inflate its value.
    """
    if double_q:
        best = q_values(online, batch.next_observations, batch.next_masks).argmax(1, keepdim=True)
        return q_values_of(target, batch.next_observations, best)
    return q_values(target, batch.next_observations, batch.next_masks).amax(1, keepdim=True)


def return_errors(
    q: th.Tensor, next_q: th.Tensor, batch: Batch, loss: Loss
) -> tuple[th.Tensor, th.Tensor]:
    """Each transition's loss and error. Q is the discounted return: Q(s, a) ← r + γ Q(s', a')."""
    target = batch.rewards + batch.discounts * next_q.masked_fill(batch.dones > 0, 0)
    return loss(q, target, reduction="none"), target - q.detach()


def survival_errors(q: th.Tensor, next_q: th.Tensor, batch: Batch) -> tuple[th.Tensor, th.Tensor]:
    """The same, where Q is the log-odds of surviving and rewards play no part.

    The risk sigmoid(-Q) is the discounted chance of termination: risk(s, a) ← γ if the episode
    ends, and γ risk(s', a') if not. Log-odds keep apart risks of 0.1% and 0.01%, which decide a
    long game and which a return would drown in the noise of its rewards.
    """
    risk = batch.discounts * th.sigmoid(-next_q).masked_fill(batch.dones > 0, 1)
    losses = F.binary_cross_entropy_with_logits(-q, risk, reduction="none")
    return losses, risk - th.sigmoid(-q.detach())
