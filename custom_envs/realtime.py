"""What the games that run in frames share: frame skip and frame stack."""

import copy
from abc import abstractmethod
from collections import deque
from collections.abc import Iterator

import numpy as np
from gymnasium import spaces

from custom_envs.batch import GameBatch
from custom_envs.options import check_integer


class FrameStackSpace(spaces.Box):
    """`frames` equal frames, oldest first, joined along the first axis. Images are channel first.

    Saying so spares a learner from guessing the channel axis, and lets it store each frame once.
    """

    def __init__(self, frame: spaces.Box, frames: int) -> None:
        self.frames = frames
        low, high = (np.concatenate([bound] * frames) for bound in (frame.low, frame.high))
        super().__init__(low, high, dtype=low.dtype.type)


class RealTimeBatch(GameBatch):
    """Games in which a step is `frame_skip` frames, and an observation stacks the last steps."""

    saved: tuple[str, ...] = ("games", "_history")

    def __init__(self, size: int, frame: spaces.Box, frame_skip: int, frame_stack: int) -> None:
        check_integer("frame_skip", frame_skip, 1, 60)
        check_integer("frame_stack", frame_stack, 1, 32)
        self.frame_skip = frame_skip
        self.observation_space = FrameStackSpace(frame, frame_stack)
        self._shape, self._dtype, self._all = frame.shape, frame.dtype, np.arange(size)
        self._history = deque(self._blank(size) for _ in range(frame_stack))

    @abstractmethod
    def start(self, which: np.ndarray) -> None:
        """Set up new games."""

    @abstractmethod
    def advance(
        self, actions: np.ndarray, frames: int, rewards: np.ndarray, terminated: np.ndarray
    ) -> None:
        """Run every game for some frames, and write the rewards and which games ended."""

    @abstractmethod
    def look(self, which: np.ndarray, out: np.ndarray) -> None:
        """Draw game `which[i]` into the zeros of `out[i]`."""

    def held(self, action: int) -> int:
        """What an action goes on doing in the frames after its first."""
        return action

    def reset(self, which: np.ndarray) -> None:
        self.start(which)
        if len(self._history) > 1:
            first = self._view(which)
            for frames in self._history:
                frames[which] = first

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rewards, terminated = np.zeros(len(actions)), np.zeros(len(actions), bool)
        self.advance(actions, self.frame_skip, rewards, terminated)
        if len(self._history) > 1:
            self._history.rotate(-1)  # the oldest frame's memory is reused, which keeps it cached
            self._history[-1].fill(0)
            self.look(self._all, self._history[-1])
        return rewards, terminated

    def observe(self, which: np.ndarray) -> np.ndarray:
        if len(self._history) == 1:
            return self._view(which)
        if len(which) == len(self._all):
            return np.concatenate(tuple(self._history), 1)
        return np.concatenate([frames[which] for frames in self._history], axis=1)

    def draw_move(self, index: int, action: int) -> Iterator[np.ndarray]:
        twin = copy.deepcopy(self)
        twin.frame_skip = 1
        for _ in range(self.frame_skip - 1):
            if twin.step(np.full(len(self._all), action))[1][index]:
                return
            yield twin.draw(index)
            action = self.held(action)

    def _blank(self, count: int) -> np.ndarray:
        return np.zeros((count, *self._shape), self._dtype)

    def _view(self, which: np.ndarray) -> np.ndarray:
        out = self._blank(len(which))
        self.look(which, out)
        return out
