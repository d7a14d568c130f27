"""A2C's rollout, kept on the training device in tensors that never move."""

from typing import Any, NamedTuple

import numpy as np
import torch as th
from gymnasium import spaces
from torch.utils._pytree import tree_map

from toolkit.deep.frames import upload


class Experience(NamedTuple):
    """A rollout as one batch."""

    observations: Any
    masks: th.Tensor
    actions: th.Tensor
    advantages: th.Tensor
    returns: th.Tensor


class Rollout:
    """`steps` steps of every env. Each tensor is indexed by step and then by env."""

    def __init__(
        self, steps: int, n_envs: int, space: spaces.Space, actions: int, device: th.device
    ) -> None:
        def store(example: np.ndarray) -> th.Tensor:
            dtype = th.from_numpy(example).dtype
            return th.zeros((steps, n_envs, *example.shape), dtype=dtype, device=device)

        parts = dict(space) if isinstance(space, spaces.Dict) else space
        self.observations = tree_map(lambda part: store(np.zeros(part.shape, part.dtype)), parts)
        self.masks = store(np.zeros(actions, bool))
        self.actions = store(np.zeros((), np.int64))
        self.rewards, self.values, self.continues = (store(np.zeros((), np.float32)) for _ in "rvc")
        self.last_values = th.zeros(n_envs, device=device)

    def observe(self, step: int, observations: Any, masks: np.ndarray) -> tuple[Any, th.Tensor]:
        """Store what the envs show, and return it as tensors."""
        seen = tree_map(lambda part: part[step], self.observations)
        tree_map(upload, seen, dict(observations) if isinstance(seen, dict) else observations)
        upload(self.masks[step], masks)
        return seen, self.masks[step]

    def conclude(self, step: int, rewards: np.ndarray, dones: np.ndarray) -> None:
        upload(self.rewards[step], rewards)
        upload(self.continues[step], ~dones)

    def experience(self, gamma: float, gae_lambda: float) -> Experience:
        """The batch, with generalised advantages: A ← δ + γ λ A'."""
        next_values = th.cat([self.values[1:], self.last_values[None]])
        advantages = self.rewards + gamma * self.continues * next_values - self.values
        decay = gamma * gae_lambda * self.continues
        for step in reversed(range(len(advantages) - 1)):
            advantages[step].addcmul_(decay[step], advantages[step + 1])
        whole = Experience(
            self.observations, self.masks, self.actions, advantages, advantages + self.values
        )
        return tree_map(lambda part: part.flatten(0, 1), whole)
