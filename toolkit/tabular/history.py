"""A run's values and policy over time, for its animation."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from toolkit.files import read_arrays, reading, replacing
from toolkit.tabular.agent import TableAgent

GROWTH = 1.15  # most changes come early, so each frame is so many times later than the last
MOST_STATES = 10_000


class Frame(NamedTuple):
    steps: int
    episodes: int
    values: np.ndarray
    actions: np.ndarray
    best: np.ndarray  # (states, actions): all that tie for the best

    @classmethod
    def of(cls, agent: TableAgent, episodes: int = 0) -> "Frame":
        tables = (
            agent.values.astype(np.float32),
            agent.actions.astype(np.int8),
            agent.best_actions(),
        )
        return cls(agent.num_timesteps, episodes, *tables)


class History:
    def __init__(self) -> None:
        self.frames: list[Frame] = []

    def take_state(self) -> dict[str, Any]:
        return {
            name: np.array([frame[index] for frame in self.frames])
            for index, name in enumerate(Frame._fields)
        }

    def put_state(self, state: dict[str, Any]) -> None:
        self.frames = list(map(Frame, *(state[name] for name in Frame._fields)))

    def write(self, path: Path) -> None:
        with replacing(path) as draft:
            np.savez_compressed(draft, **self.take_state())

    @classmethod
    def read(cls, path: Path) -> "History":
        history = cls()
        with reading(path):
            history.put_state(read_arrays(path))
        return history
