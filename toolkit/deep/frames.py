"""Storage for observations that keeps each frame once."""

import math
from functools import cached_property

import gymnasium
import numpy as np
import torch as th
from stable_baselines3.common.preprocessing import get_obs_shape

from toolkit.errors import UsageError
from toolkit.saving.checkpoints import Ring


def upload(destination: th.Tensor, values: np.ndarray) -> None:
    """Copy into a tensor without waiting for its device."""
    destination.copy_(th.from_numpy(values), non_blocking=True)


class FrameRing:
    """A ring of frames, in which an observation is the numbers of its `stack` frames.

    A step's next observation is the following step's observation, and a stack repeats all but one
    frame of the stack before it, so a step usually adds one frame. Frames are compared, not assumed
    equal: an env that breaks the pattern costs memory, and is still stored exactly.
    """

    saved = ("written", "_latest", "_latest_numbers")

    def __init__(
        self, space: gymnasium.Space, steps: int, n_envs: int, stack: int, device: th.device
    ) -> None:
        shape = get_obs_shape(space)
        assert isinstance(shape, tuple)
        if shape[0] % stack:
            raise UsageError(f"Observations of shape {shape} are not stacks of {stack} frames.")
        self.shape, self.device = shape, device
        # A step adds up to two stacks, and the newest step must outlive the `stack` steps it spans.
        self.capacity = (steps + 2 * stack * (stack + 1)) * n_envs
        self.written = 0
        self._latest = np.zeros((n_envs, stack, math.prod(shape) // stack), space.dtype)
        self._latest_numbers = np.zeros((n_envs, stack), np.int64)

    @property
    def nbytes(self) -> int:
        return self.capacity * self._latest[0, 0].nbytes

    @cached_property
    def _frames(self) -> th.Tensor:
        # Allocated on first use, so that an agent loaded only to play needs no buffer.
        frame = th.from_numpy(self._latest[0, 0])
        return th.empty((self.capacity, len(frame)), dtype=frame.dtype, device=self.device)

    def ring(self) -> Ring:
        return Ring(self._frames, self.written)

    def continues(self, observations: np.ndarray) -> np.ndarray:
        """Which envs' observations are the next observations of the last step."""
        return (self._as_stacks(observations) == self._latest).all(axis=(1, 2))

    def add(
        self,
        observations: np.ndarray,
        next_observations: np.ndarray,
        continues: np.ndarray,
        terminated: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Store a step of every env, and return the frame numbers of both observations.

        Nothing follows a terminal state, so its own observation stands in for its next one.
        """
        stacks, next_stacks = self._as_stacks(observations), self._as_stacks(next_observations)
        numbers = self._latest_numbers
        self._write_stacks(stacks, numbers, ~continues)

        next_numbers = numbers.copy()
        slides = ~terminated & (next_stacks[:, :-1] == stacks[:, 1:]).all(axis=(1, 2))
        next_numbers[slides, :-1] = numbers[slides, 1:]
        next_numbers[slides, -1] = self._write(next_stacks[slides, -1])
        self._write_stacks(next_stacks, next_numbers, ~terminated & ~slides)

        self._latest[:], self._latest_numbers = next_stacks, next_numbers
        return numbers, next_numbers

    def read(self, numbers: th.Tensor) -> th.Tensor:
        """The observations for a (batch, stack) tensor of frame numbers."""
        return self._frames.index_select(0, numbers.flatten() % self.capacity).view(-1, *self.shape)

    def _as_stacks(self, observations: np.ndarray) -> np.ndarray:
        return np.asarray(observations, self._latest.dtype).reshape(self._latest.shape)

    def _write_stacks(self, stacks: np.ndarray, numbers: np.ndarray, which: np.ndarray) -> None:
        """Write whole stacks. An episode's first stack repeats its frames, which are kept once."""
        if which.any():
            stacks = stacks[which]
            new = np.ones(stacks.shape[:2], bool)
            new[:, 1:] = (stacks[:, 1:] != stacks[:, :-1]).any(axis=2)
            numbers[which] = self._write(stacks[new])[new.cumsum() - 1].reshape(new.shape)

    def _write(self, frames: np.ndarray) -> np.ndarray:
        start = self.written % self.capacity
        head = min(len(frames), self.capacity - start)
        upload(self._frames[start : start + head], frames[:head])
        if head < len(frames):
            upload(self._frames[: len(frames) - head], frames[head:])
        self.written += len(frames)
        return np.arange(self.written - len(frames), self.written)
