"""Tiny envs whose right answers can be worked out by hand."""

import gymnasium
import numpy as np
from gymnasium import spaces


class Doors(gymnasium.Env):
    """Each step some doors are locked. Door d pays d, and trying a locked one is an error."""

    observation_space = spaces.Box(0, 1, (4,), np.float32)
    action_space = spaces.Discrete(4)

    def __init__(self, masks_in="method"):
        self.masks_in = masks_in
        if masks_in == "method":
            self.action_masks = lambda: self.open

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self._shuffle()

    def step(self, action):
        assert self.open[action], "a masked action was played"
        observation, info = self._shuffle()
        return observation, float(action), False, False, info

    def _shuffle(self):
        self.open = self.np_random.permutation([True, True, False, False])
        info = {"action_mask": self.open} if self.masks_in == "info" else {}
        return self.open.astype(np.float32), info


class Treadmill(gymnasium.Env):
    """One state, and a reward of 1 a step. It terminates after `length` steps, if that is given."""

    observation_space = spaces.Box(0, 1, (1,), np.float32)
    action_space = spaces.Discrete(2)

    def __init__(self, length=None):
        self.length = length

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return np.ones(1, np.float32), {}

    def step(self, action):
        self.steps += 1
        return np.ones(1, np.float32), 1.0, self.steps == self.length, False, {}


class Echo(gymnasium.Env):
    """Dict observations, and actions numbered from 5. Repeating the cue pays 1."""

    observation_space = spaces.Dict(cue=spaces.Discrete(3), noise=spaces.Box(-1, 1, (2,)))
    action_space = spaces.Discrete(3, start=5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue = int(self.np_random.integers(3))
        return {"cue": self.cue, "noise": self.np_random.uniform(-1, 1, 2).astype(np.float32)}, {}

    def step(self, action):
        assert action in self.action_space
        reward = float(action - 5 == self.cue)
        return self.reset()[0], reward, False, False, {}


class Recall(gymnasium.Env):
    """A cue is shown once, then two to four blank screens, then a prompt to name the cue."""

    observation_space = spaces.Box(0, 255, (3, 4, 4), np.uint8)
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.wait = self.np_random.integers([0, 3], [2, 6])
        return self._screen(self.cue), {}

    def step(self, action):
        self.wait -= 1
        over = self.wait < 0
        screen = self._screen(2) * np.uint8(self.wait == 0)
        return screen, float(over and action == self.cue), bool(over), False, {}

    def _screen(self, plane):
        screen = np.zeros((3, 4, 4), np.uint8)
        screen[plane] = 255
        return screen


gymnasium.register("Recall-v0", Recall)
gymnasium.register("Doors-v0", Doors, max_episode_steps=5)
gymnasium.register("Treadmill-v0", Treadmill, max_episode_steps=3)
gymnasium.register("Echo-v0", Echo, max_episode_steps=10)
