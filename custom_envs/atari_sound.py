"""Atari with its sound. ALE's vector env is mute, so these consoles are stepped one by one."""

from collections import deque
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from ale_py import Action, ALEInterface, roms
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from PIL import Image

from custom_envs.realtime import FrameStackSpace

BANDS = 32
# The bands' edges in a frame's 256 frequencies, which reach 15.7 kHz. Low ones are narrower.
EDGES = np.round(np.geomspace(1, 257 - BANDS, BANDS, endpoint=False)).astype(int) + np.arange(BANDS)


def spectrum(frames: list[np.ndarray]) -> np.ndarray:
    """The loudest that each band was in some frames' samples, from 0 for silence to about 1."""
    loudest = np.abs(np.fft.rfft(frames, axis=1)).max(axis=0)
    return np.minimum(np.log1p(np.maximum.reduceat(loudest, EDGES)) / 10, 1).astype(np.float32)


class Console(gymnasium.Env):
    """One game, under the protocol and the argument names of ALE's vector env."""

    def __init__(
        self,
        game: str,
        *,
        frameskip: int,
        noop_max: int,
        repeat_action_probability: float,
        max_num_frames_per_episode: int,
        stack_num: int,
        maxpool: bool,
    ) -> None:
        self.ale = ale = ALEInterface()
        ale.setBool("sound_obs", True)
        ale.setFloat("repeat_action_probability", repeat_action_probability)
        ale.setInt("max_num_frames_per_episode", max_num_frames_per_episode)
        self._rom, self._skip, self._noop_max = str(roms.get_rom_path(game)), frameskip, noop_max
        ale.loadROM(self._rom)
        self.actions, self._pooled = ale.getMinimalActionSet(), 1 + maxpool
        self.action_space = spaces.Discrete(len(self.actions))
        self.observation_space = spaces.Dict(
            screen=FrameStackSpace(spaces.Box(0, 255, (1, 84, 84), np.uint8), stack_num),
            sound=FrameStackSpace(spaces.Box(0, 1, (1, BANDS), np.float32), stack_num),
        )
        self._steps: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=stack_num)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self.ale.setInt("random_seed", seed)
            self.ale.loadROM(self._rom)
        self.ale.reset_game()
        for _ in range(self.np_random.integers(self._noop_max + 1)):
            self.ale.act(Action.NOOP)
        self._run(Action.FIRE if Action.FIRE in self.actions else Action.NOOP, 1)
        self._steps.extend([self._steps[-1]] * (self._steps.maxlen or 1))
        return self._observe()

    def step(self, action: int) -> tuple[dict[str, np.ndarray], float, bool, bool, dict[str, Any]]:
        reward = self._run(self.actions[action], self._skip)
        observation, info = self._observe()
        over = self.ale.game_over(with_truncation=False)
        return observation, reward, over, self.ale.game_truncated(), info

    def _run(self, action: Action, frames: int) -> float:
        reward, screens, samples = 0.0, [], []
        for left in reversed(range(frames)):
            reward += self.ale.act(action)
            samples.append(self.ale.getAudio())
            if left < self._pooled:
                screens.append(self.ale.getScreenGrayscale())
        small = Image.fromarray(np.max(screens, axis=0)).resize((84, 84), Image.Resampling.BOX)
        self._steps.append((np.asarray(small), spectrum(samples)))
        return reward

    def _observe(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        screens, sounds = map(np.stack, zip(*self._steps, strict=True))
        return {"screen": screens, "sound": sounds}, {"lives": self.ale.lives()}


def consoles(game: str, count: int, **protocol: Any) -> SyncVectorEnv:
    makers = [partial(Console, game, **protocol)] * count
    return SyncVectorEnv(makers, autoreset_mode=AutoresetMode.SAME_STEP)
