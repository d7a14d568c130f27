"""Gymnasium's single and vector interfaces on top of a batch of compiled games."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from custom_envs.options import check_choice, check_integer, check_ranges
from custom_envs.window import Window


class GameBatch(ABC):
    """The states of several games under one rule set. `which` is an array of their indices."""

    observation_space: spaces.Space
    action_space: spaces.Discrete
    games: np.ndarray  # a record a game, with a `generator` field
    max_steps: float = np.inf  # the game's own time limit
    saved: tuple[str, ...] = ("games",)  # the attributes that are the whole state
    ranges: Mapping[str, tuple[float, float]] = {}  # of the fields that the rules use as indices

    @abstractmethod
    def reset(self, which: np.ndarray) -> None:
        """Start new games."""

    @abstractmethod
    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Advance every game by a valid action. Return the rewards, and which games ended."""

    @abstractmethod
    def observe(self, which: np.ndarray) -> np.ndarray:
        """A new array of observations."""

    @abstractmethod
    def info(self) -> dict[str, np.ndarray]:
        """Arrays with an entry a game. They may be views of the state."""

    def draw(self, index: int) -> np.ndarray:
        """An RGB picture of one game, for people."""
        raise NotImplementedError

    def draw_move(self, index: int, action: int) -> Iterator[np.ndarray]:
        """The pictures between this state and the one that `action` leads to."""
        return iter(())

    def text(self, index: int) -> str:
        """One game as text, for a game that has the `ansi` render mode."""
        raise NotImplementedError

    def check_state(self) -> None:
        """Raise ValueError unless the state, which has been restored from a file, is possible."""
        check_ranges(self.games, self.ranges)

    def seed(self, index: int, generator: np.random.Generator) -> None:
        self.games["generator"][index] = generator.integers(2**64, dtype=np.uint64)

    def render(self, index: int, mode: str | None) -> Any:
        return self.text(index) if mode == "ansi" else self.draw(index)


def checked_actions(actions: np.ndarray, envs: int, count: int) -> np.ndarray:
    """Compiled code checks no bounds, so a bad action must not reach it."""
    actions = np.asarray(actions)
    well_formed = actions.shape == (envs,) and actions.dtype.kind in "iu"
    if not well_formed or actions.min() < 0 or actions.max() >= count:
        raise ValueError(f"actions must be {envs} integers from 0 to {count - 1}, not {actions}")
    return np.ascontiguousarray(actions, np.int64)


class SingleGameEnv(gymnasium.Env):
    """A batch of one, as a Gymnasium env."""

    metadata = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 30}

    def __init__(self, batch: GameBatch, render_mode: str | None) -> None:
        if render_mode is not None:
            check_choice("render_mode", render_mode, self.metadata["render_modes"])
        self.batch, self.render_mode = batch, render_mode
        self.observation_space, self.action_space = batch.observation_space, batch.action_space
        self._actions = range(batch.action_space.n)
        self._action = np.zeros(1, np.int64)
        self._only = np.arange(1)
        self._steps = 0
        self._window = Window(self.metadata["render_fps"])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if seed is not None or self._np_random is None:
            super().reset(seed=seed)
            self.batch.seed(0, self.np_random)
        self.batch.reset(self._only)
        self._steps = 0
        return self._observe()

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        index = int(action)
        if index != action or index not in self._actions:
            raise ValueError(f"an action is an integer from 0 to {self._actions[-1]}, not {action}")
        self._action[0] = index
        if self.render_mode == "human":
            for frame in self.render_move(index):
                self._window.show(frame)
        rewards, terminated = self.batch.step(self._action)
        observation, info = self._observe()
        self._steps += 1
        truncated = self._steps >= self.batch.max_steps
        return observation, rewards.item(), terminated.item(), truncated, info

    def render(self) -> Any:
        if self.render_mode == "human":
            self._window.show(self.batch.draw(0))
        elif self.render_mode is not None:
            return self.batch.render(0, self.render_mode)
        return None

    def render_move(self, action: int) -> Iterator[np.ndarray]:
        """The frames that animate `action`, to be taken before `step(action)`."""
        return self.batch.draw_move(0, int(action))

    def close(self) -> None:
        self._window.close()

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info: dict[str, Any] = self.batch.info()
        for key, values in info.items():
            info[key] = values.item() if values.ndim == 1 else values[0].copy()
        observations = self.batch.observe(self._only)
        return observations.item() if observations.ndim == 1 else observations[0], info


class VectorGameEnv(VectorEnv):
    """A batch as a Gymnasium vector env. A game that ends restarts within the same step."""

    metadata = {
        **SingleGameEnv.metadata,
        "render_modes": ["rgb_array", "ansi"],
        "autoreset_mode": AutoresetMode.SAME_STEP,
    }

    batch_class: Callable[..., GameBatch]
    saved = ("batch", "_steps")

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        if render_mode is not None:
            check_choice("render_mode", render_mode, self.metadata["render_modes"])
        if max_episode_steps is not None:
            check_integer("max_episode_steps", max_episode_steps, 1, 10**15)
        self.batch = batch = self.batch_class(num_envs, **options)
        self.render_mode = render_mode
        self.num_envs = len(batch.games)
        self.single_observation_space = batch.observation_space
        self.single_action_space = batch.action_space
        self.observation_space = batch_space(batch.observation_space, self.num_envs)
        self.action_space = batch_space(batch.action_space, self.num_envs)
        self._max_steps = min(max_episode_steps or np.inf, batch.max_steps)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._all = np.arange(self.num_envs)
        self._started = False

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Restart every game. Game i gets `seed + i`, or `seed[i]`, as a single env would."""
        if isinstance(seed, int | np.integer):
            seed = range(seed, seed + self.num_envs)
        seeds = [None] * self.num_envs if seed is None else seed
        for index, game_seed in zip(range(self.num_envs), seeds, strict=True):
            if game_seed is not None or not self._started:
                self.batch.seed(index, np_random(game_seed)[0])
        self._started = True
        self._restart(self._all)
        return self.batch.observe(self._all), self._info(np.ones(self.num_envs, bool))

    def step(
        self, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._started:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        actions = checked_actions(actions, self.num_envs, int(self.batch.action_space.n))
        rewards, terminated = self.batch.step(actions)
        self._steps += 1
        truncated = self._steps >= self._max_steps
        done = terminated | truncated
        final: dict[str, Any] = {}
        if done.any():
            ended = np.flatnonzero(done)
            final_obs = np.full(self.num_envs, None, object)
            final_obs[ended] = np.fromiter(self.batch.observe(ended), object, len(ended))
            final = {"final_obs": final_obs, "final_info": self._info(done)}
            final |= {"_final_obs": done, "_final_info": done}
            self._restart(ended)
        info = self._info(np.ones(self.num_envs, bool)) | final
        return self.batch.observe(self._all), rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        return tuple(self.batch.render(index, self.render_mode) for index in range(self.num_envs))

    def _restart(self, which: np.ndarray) -> None:
        self.batch.reset(which)
        self._steps[which] = 0

    def _info(self, present: np.ndarray) -> dict[str, np.ndarray]:
        info = {key: values.copy() for key, values in self.batch.info().items()}
        return info | {f"_{key}": present for key in info}
