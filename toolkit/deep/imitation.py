"""A head start from demonstrations: filling DQN's replay buffer, and learning to copy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch as th
import torch.nn.functional as F  # noqa: N812
from torch.utils._pytree import tree_map

from toolkit.deep.actor_critics import MASKED_LOGIT, log_probabilities_and_values
from toolkit.deep.dqn import DQN
from toolkit.deep.q_policies import q_values
from toolkit.deep.updates import TunedLearner, clip
from toolkit.demos import Step

BATCH_SIZE, LEARNING_RATE = 128, 3e-3


def fill_buffer(model: DQN, steps: Sequence[Step]) -> None:
    """Each of the buffer's envs gets an equal stretch of the steps."""
    buffer: Any = model.replay_buffer
    for time in range(length := len(steps) // model.n_envs):
        batch = Step(*map(_stack, zip(*steps[time::length][: model.n_envs], strict=True)))
        seen = (_as_trained(model, each) for each in (batch.observation, batch.next_observation))
        infos = [{"TimeLimit.truncated": not ended} for ended in np.array(batch.terminated)]
        buffer.add(*seen, batch.action, batch.reward, batch.terminated | batch.truncated, infos)
        buffer.mask_next_actions(batch.next_mask)
    buffer.cut_episodes()


def imitate(model: TunedLearner, steps: Sequence[Step], updates: int, seed: int) -> float:
    """Lower the cross-entropy of the demonstrated actions, and return the share that it copies.

    DQN's Q-values serve as logits, so a demonstrated action comes to be worth the most.
    """
    policy, generator = model.policy, np.random.default_rng(seed)
    weights = list((model.q_net if isinstance(model, DQN) else policy).parameters())
    optimizer, agreement = th.optim.Adam(weights, fused=True), th.zeros(updates)
    policy.set_training_mode(True)
    for update in range(updates):
        batch = [steps[index][:3] for index in generator.integers(len(steps), size=BATCH_SIZE)]
        observations, masks, actions = map(_stack, zip(*batch, strict=True))
        seen = policy.obs_to_tensor(observations)[0]
        legal, chosen = (th.as_tensor(part, device=model.device) for part in (masks, actions))
        if isinstance(model, DQN):
            logits = q_values(model.q_net, seen, legal).clamp(min=MASKED_LOGIT)
        else:
            logits = log_probabilities_and_values(policy, seen, legal)[0]  # type: ignore[arg-type]
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        optimizer.zero_grad()
        # A player without masks may have chosen a masked action, which teaches nothing.
        allowed = legal.gather(1, chosen[:, None])[:, 0]
        (F.cross_entropy(logits, chosen, reduction="none") * allowed).mean().backward()
        clip([weight.grad for weight in weights if weight.grad is not None], 1)
        optimizer.step()
        agreement[update] = (logits.argmax(dim=1) == chosen).float().mean()
    if isinstance(model, DQN):
        model.q_net_target.load_state_dict(model.q_net.state_dict())
    return float(agreement[-50:].mean())


def _stack(items: Sequence[Any]) -> Any:
    return tree_map(lambda *parts: np.stack(parts), *items)


def _as_trained(model: DQN, observations: Any) -> Any:
    """SB3 may have moved an image's channels to the front."""
    return tree_map(lambda part: part.cpu().numpy(), model.policy.obs_to_tensor(observations)[0])
