"""A table of values as an agent, and its file."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from toolkit.errors import UsageError
from toolkit.files import read_arrays, reading
from toolkit.tabular.states import States


@dataclass
class TableAgent:
    q_values: np.ndarray  # (states, actions), and minus infinity where an action is not legal
    values: np.ndarray
    actions: np.ndarray  # the best in each state
    policy: np.ndarray | None  # probabilities, where the method has them
    samples: bool  # it plays `policy`, whose values these are, and not its best actions
    num_timesteps: int
    states: States | None = None
    generator: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    reads_any_space = True

    @property
    def preference_name(self) -> str:
        return "Q" if self.policy is None else "probability"

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = True,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        assert self.states is not None
        where = self.states.of(observation)
        if self.policy is not None and (self.samples or not deterministic):
            scores = np.log(self.policy[where] + 1e-300)
            scores += self.generator.gumbel(size=scores.shape)
        elif action_masks is None:
            return np.asarray(self.actions[where]), state
        else:
            chosen = self.actions[where][..., None] == np.arange(self.q_values.shape[1])
            scores = np.where(chosen, np.inf, self.preferences(observation, state, None))
        legal = True if action_masks is None else action_masks
        return np.where(legal, np.nan_to_num(scores), -np.inf).argmax(axis=-1), state

    def preferences(self, observation: Any, state: Any, masks: np.ndarray | None) -> np.ndarray:
        assert self.states is not None
        return (self.q_values if self.policy is None else self.policy)[self.states.of(observation)]

    def best_actions(self) -> np.ndarray:
        """A mask of the actions that are as good as the chosen one."""
        scores = self.q_values if self.policy is None or self.samples else self.policy
        chosen = np.take_along_axis(scores, self.actions[:, None], axis=1)
        return np.isclose(scores, chosen, rtol=1e-7, atol=0)

    def serialise(self) -> bytes:
        arrays: dict[str, Any] = {
            "q_values": self.q_values,
            "values": self.values,
            "actions": self.actions,
        }
        arrays |= {"samples": self.samples, "steps": self.num_timesteps}
        if self.policy is not None:
            arrays["policy"] = self.policy
        np.savez(content := io.BytesIO(), **arrays)
        return content.getvalue()

    @classmethod
    def read(cls, path: Path, shape: tuple[int, int] | None = None) -> "TableAgent":
        """A saved agent, which must have `shape`: so many states and actions."""
        arrays = read_arrays(path)
        with reading(path):
            states, actions = arrays["q_values"].shape
            tables = arrays["q_values"], arrays["values"], arrays["actions"], arrays.get("policy")
            agent = cls(*tables, bool(arrays["samples"]), int(arrays["steps"]))
        if shape and (states, actions) != shape:
            raise UsageError(
                f"{path} has {states:,} states and {actions} actions, and the env has "
                f"{shape[0]:,} and {shape[1]}."
            )
        return agent
