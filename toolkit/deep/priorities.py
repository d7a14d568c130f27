"""Prioritised replay (Schaul et al., 2016), with fixed shapes so that a graph can hold it."""

import math
from typing import Any

import torch as th
from stable_baselines3.common.vec_env import VecNormalize

from toolkit.deep.replay import Batch, DeviceReplayBuffer

LEAST_ERROR = 1e-6  # so that no transition is out of reach


class PrioritizedReplayBuffer(DeviceReplayBuffer):
    """Draws a transition in proportion to |its last error| ** `alpha`. A new one gets the highest.

    The priorities form a square, so a draw picks a line by the lines' sums and then a place in it.
    That is a sum tree of two levels: a few large operations, where a binary tree needs many small.
    """

    saved = (*DeviceReplayBuffer.saved, "_priorities", "_sums", "_highest")

    def __init__(self, *args: Any, alpha: float = 0.6, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.alpha = alpha
        self._side = math.ceil(math.sqrt(self.buffer_size * self.n_envs))
        self._priorities = th.zeros((self._side, self._side), dtype=th.float64, device=self.storage)
        self._sums = self._priorities.sum(dim=1)
        self._highest = th.ones((), dtype=th.float64, device=self.storage)
        self.beta = th.ones((), device=self.storage)  # how fully the weights undo the bias

    def reset(self) -> None:
        for step in range(self.pos - self.size(), self.pos):
            self._set_step(step, 0.0)
        super().reset()

    def draw(self, batch_size: int, env: VecNormalize | None) -> Batch:
        lines = _pick(self._sums[None], batch_size)[0]
        rows = lines * self._side + _pick(self._priorities[lines], 1)[:, 0]
        priorities = self._priorities.view(-1)[rows]
        weights = (priorities / priorities.min()) ** -self.beta
        return self.gather(rows, env)._replace(weights=weights.float()[:, None])

    def update_priorities(self, rows: th.Tensor, errors: th.Tensor) -> None:
        rows, errors = rows.to(self.storage), errors.flatten().to(self.storage, th.float64)
        priorities = (errors.abs() + LEAST_ERROR) ** self.alpha
        self._priorities.view(-1).scatter_(0, rows, priorities)
        self._highest.copy_(th.maximum(self._highest, priorities.max()))
        lines = rows // self._side
        self._sums.scatter_(0, lines, self._priorities[lines].sum(dim=1))

    def _advance(self) -> None:
        oldest, held = self.pos - self.size(), self.size()
        super()._advance()
        for step in range(oldest, oldest + held + 1 - self.size()):
            self._set_step(step, 0.0)
        self._set_step(self.pos - 1, self._highest)

    def _set_step(self, step: int, priority: float | th.Tensor) -> None:
        rows = self._slot(step)
        self._priorities.view(-1)[rows] = priority
        lines = slice(rows.start // self._side, (rows.stop - 1) // self._side + 1)
        self._sums[lines] = self._priorities[lines].sum(dim=1)


def _pick(weights: th.Tensor, count: int) -> th.Tensor:
    """`count` indices for each row of `weights`, in proportion to them. A zero is never picked."""
    totals = weights.cumsum(dim=1)
    shares = 1 - th.rand((len(weights), count), dtype=weights.dtype, device=weights.device)
    return th.searchsorted(totals, shares * totals[:, -1:])
