"""A replay buffer that lives on the training device, with n-step returns and action masks."""

from typing import Any, NamedTuple

import numpy as np
import torch as th
from gymnasium import spaces
from stable_baselines3.common.buffers import BaseBuffer, ReplayBuffer
from stable_baselines3.common.vec_env import VecNormalize
from torch.utils._pytree import tree_map, tree_map_only

from toolkit.deep.frames import FrameRing, upload
from toolkit.saving.checkpoints import Ring

SHARE_OF_FREE_MEMORY = 0.8  # the rest is for the networks and their activations


class Batch(NamedTuple):
    """SB3's `ReplayBufferSamples`, the next legal actions, and what priorities need."""

    observations: Any
    actions: th.Tensor
    next_observations: Any
    dones: th.Tensor
    rewards: th.Tensor
    discounts: th.Tensor
    next_masks: th.Tensor
    rows: th.Tensor | None = None  # in the buffer
    weights: th.Tensor | None = None  # of each transition's loss

    @classmethod
    def of(cls, samples: Any, gamma: float, actions: int) -> "Batch":
        """From one of SB3's buffers, in which every action is legal."""
        rewards, discounts = samples.rewards, samples.discounts
        return cls(
            observations=samples.observations,
            actions=samples.actions.long(),
            next_observations=samples.next_observations,
            dones=samples.dones,
            rewards=rewards,
            discounts=th.full_like(rewards, gamma) if discounts is None else discounts,
            next_masks=rewards.new_ones((len(rewards), actions), dtype=th.bool),
        )


class DeviceReplayBuffer(ReplayBuffer):
    """Uniform replay whose `sample` has fixed shapes and never reads from the device.

    It stays on the host if the device has too little room. Each frame is stored once; an episode
    that a time limit cuts needs one more, which pushes out the oldest step a little early.

    :param frame_stack: how many frames an observation stacks along its first axis. Our games'
        spaces say so themselves.
    :param optimize_memory_usage: accepted for SB3's sake. Memory is always optimised.
    """

    saved: tuple[str, ...] = (
        *("pos", "full", "_added", "_held", "_running", "_oldest_frames"),
        *("_first_row", "_rows", "_rings"),
    )

    def __init__(
        self,
        buffer_size: int,
        observation_space: spaces.Space,
        action_space: spaces.Discrete,
        device: th.device | str = "auto",
        n_envs: int = 1,
        optimize_memory_usage: bool = False,
        handle_timeout_termination: bool = True,
        n_steps: int = 1,
        gamma: float = 0.99,
        frame_stack: int | None = None,
    ) -> None:
        steps = max(buffer_size // n_envs, 1)
        # Not ReplayBuffer's constructor, which allocates every observation twice.
        BaseBuffer.__init__(self, steps, observation_space, action_space, device, n_envs)
        self.handle_timeout_termination = handle_timeout_termination
        self.n_steps, self.gamma = n_steps, gamma

        parts = self._parts(observation_space)
        stacks = {key: frame_stack or getattr(space, "frames", 1) for key, space in parts.items()}
        self._rings = {
            key: FrameRing(space, steps, n_envs, stacks[key], self.device)
            for key, space in parts.items()
        }
        self.storage = self.device if _fits(self.frame_bytes, self.device) else th.device("cpu")
        for ring in self._rings.values():
            ring.device = self.storage

        def column(dtype: th.dtype, *shape: int) -> th.Tensor:
            return th.zeros((steps * n_envs, *shape), dtype=dtype, device=self.storage)

        # Row `step * n_envs + env` of each column describes one transition.
        self._numbers = {key: column(th.int64, stacks[key]) for key in parts}
        self._next_numbers = {key: column(th.int64, stacks[key]) for key in parts}
        self._actions, self._rewards = column(th.int64), column(th.float32)
        self._continued = column(th.bool)  # the env's following row is of the same episode
        self._next_masks = column(th.bool, int(action_space.n))  # a terminal state has none
        # Tensors, because a captured graph would freeze Python numbers.
        self._first_row = th.zeros((), dtype=th.int64, device=self.storage)
        self._rows = th.zeros_like(self._first_row)
        self._ahead = th.arange(n_steps, device=self.storage)
        self._powers = gamma ** th.arange(n_steps + 1.0, device=self.storage)

        self._oldest_frames = {key: np.zeros(steps, np.int64) for key in parts}
        self._held = self._added = 0
        self._running = np.zeros(n_envs, bool)

    @property
    def frame_bytes(self) -> int:
        return sum(ring.nbytes for ring in self._rings.values())

    def reset(self) -> None:
        super().reset()
        self._held = self._added = 0
        self.cut_episodes()

    def cut_episodes(self) -> None:
        """The next step begins new episodes. Those in progress count as cut short."""
        self._running[:] = False

    def rings(self) -> list[Ring]:
        """The bulk of the buffer, which `saved` leaves out."""
        columns = [
            *(*self._numbers.values(), *self._next_numbers.values()),
            *(self._actions, self._rewards, self._continued, self._next_masks),
        ]
        rows = [Ring(column, self._added * self.n_envs, self.n_envs) for column in columns]
        return rows + [frames.ring() for frames in self._rings.values()]

    def size(self) -> int:
        """The vector steps held."""
        return self._held

    def add(
        self,
        obs: Any,
        next_obs: Any,
        action: np.ndarray,
        reward: np.ndarray,
        done: np.ndarray,
        infos: list[dict[str, Any]],
    ) -> None:
        done = np.asarray(done, bool)
        terminated = done.copy()
        if self.handle_timeout_termination:
            for env in np.flatnonzero(done):
                terminated[env] = not infos[env].get("TimeLimit.truncated", False)

        obs, next_obs = self._parts(obs), self._parts(next_obs)
        continues = self._running
        for key, ring in self._rings.items():
            continues = continues & ring.continues(obs[key])
        upload(self._continued[self._slot(self.pos - 1)], continues)

        rows = self._slot(self.pos)
        for key, ring in self._rings.items():
            numbers, next_numbers = ring.add(obs[key], next_obs[key], continues, terminated)
            upload(self._numbers[key][rows], numbers)
            upload(self._next_numbers[key][rows], next_numbers)
            self._oldest_frames[key][self.pos] = numbers.min()
        upload(self._actions[rows], np.reshape(action, -1))
        upload(self._rewards[rows], np.reshape(reward, -1))
        upload(self._next_masks[rows], ~terminated[:, None])
        self._continued[rows].fill_(False)
        self._running = ~done
        self._advance()

    def mask_next_actions(self, masks: np.ndarray, running_only: bool = False) -> None:
        """Restrict the last step's next actions, in all envs or only in unfinished episodes."""
        keep = th.from_numpy(masks | ~self._running[:, None] if running_only else masks)
        self._next_masks[self._slot(self.pos - 1)].logical_and_(
            keep.to(self.storage, non_blocking=True)
        )

    def sample(self, batch_size: int, env: VecNormalize | None = None) -> Batch:  # type: ignore[override]
        batch = self.draw(batch_size, env)
        if self.storage == self.device:
            return batch
        return tree_map_only(th.Tensor, lambda part: part.to(self.device, non_blocking=True), batch)

    def draw(self, batch_size: int, env: VecNormalize | None) -> Batch:
        draws = th.randint(2**62, (batch_size,), device=self.storage)
        return self.gather(self._first_row + draws % self._rows, env)

    def gather(self, rows: th.Tensor, env: VecNormalize | None = None) -> Batch:
        """The n-step transitions that start at `rows`. They stop with the episode or the data."""
        path = (rows[:, None] + self.n_envs * self._ahead) % len(self._actions)
        first = last = path[:, 0]
        rewards = self._rewards[path]
        if env is not None:
            rewards = _on_host(env.normalize_reward, rewards).float()
        discounts = th.full_like(rewards, self.gamma)
        if self.n_steps > 1:
            extra_steps = self._continued[path[:, :-1]].cumprod(dim=1).sum(dim=1, keepdim=True)
            weights = self._powers[:-1] * (self._ahead <= extra_steps)
            rewards = (rewards * weights).sum(dim=1, keepdim=True)
            discounts = self._powers[extra_steps + 1]
            last = path.gather(1, extra_steps)[:, 0]
        next_masks = self._next_masks.index_select(0, last)
        return Batch(
            observations=self._read(self._numbers, first, env),
            actions=self._actions[first, None],
            next_observations=self._read(self._next_numbers, last, env),
            dones=(~next_masks.any(dim=1, keepdim=True)).float(),
            rewards=rewards,
            discounts=discounts,
            next_masks=next_masks,
            rows=first,
        )

    def _read(
        self, numbers: dict[str, th.Tensor], rows: th.Tensor, env: VecNormalize | None
    ) -> Any:
        parts = {key: ring.read(numbers[key][rows]) for key, ring in self._rings.items()}
        observations = parts if isinstance(self.observation_space, spaces.Dict) else parts[""]
        return observations if env is None else _on_host(env.normalize_obs, observations)

    def _parts(self, whole: Any) -> Any:
        return whole if isinstance(self.observation_space, spaces.Dict) else {"": whole}

    def _slot(self, step: int) -> slice:
        start = step % self.buffer_size * self.n_envs
        return slice(start, start + self.n_envs)

    def _advance(self) -> None:
        """Count the new step in, and drop the steps whose row or frames were overwritten."""
        self.pos = (self.pos + 1) % self.buffer_size
        self._added += 1
        self.full |= self.pos == 0
        self._held = min(self._held + 1, self.buffer_size)
        for key, ring in self._rings.items():
            while self._oldest_frames[key][self.pos - self._held] < ring.written - ring.capacity:
                self._held -= 1
        self._first_row.fill_(self._slot(self.pos - self._held).start)
        self._rows.fill_(self._held * self.n_envs)


def _fits(nbytes: int, device: th.device) -> bool:
    return device.type != "cuda" or nbytes < SHARE_OF_FREE_MEMORY * th.cuda.mem_get_info(device)[0]


def _on_host(function: Any, tensors: Any) -> Any:
    """Apply one of VecNormalize's NumPy functions to a tensor, or to a dict of them."""
    device = (next(iter(tensors.values())) if isinstance(tensors, dict) else tensors).device
    arrays = function(tree_map(lambda tensor: tensor.cpu().numpy(), tensors))
    return tree_map(lambda array: th.as_tensor(array, device=device), arrays)
