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


class Listed(gymnasium.Env):
    """A user's env that plays whatever `P` it is given, from state 0."""

    def __init__(self, lists):
        self.P = lists
        self.observation_space = spaces.Discrete(len(lists))
        self.action_space = spaces.Discrete(max(map(len, lists)))
        self.initial_state_distrib = np.eye(len(lists))[0]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = 0
        return 0, self._info()

    def step(self, action):
        outcomes = self.P[self.state][action]
        drawn = np.cumsum([outcome[0] for outcome in outcomes]).searchsorted(
            self.np_random.random()
        )
        _, self.state, reward, terminated = outcomes[drawn]
        return self.state, reward, terminated, False, self._info()

    def _info(self):
        return {"action_mask": np.arange(self.action_space.n) < len(self.P[self.state])}


class Faulty(gymnasium.Env):
    """From its `after`th step on, its reward or its observation is not a number."""

    action_space = spaces.Discrete(2)

    def __init__(self, part="reward", after=100, finite=False):
        self.part, self.left, self.finite = part, after, finite
        self.observation_space = spaces.Discrete(1) if finite else spaces.Box(-1, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0 if self.finite else np.zeros(1, np.float32), {}

    def step(self, action):
        self.left -= 1
        values = {"reward": 0.0, "observation": 0.0} | (
            {self.part: np.nan} if self.left < 0 else {}
        )
        seen = 0 if self.finite else np.full(1, values["observation"], np.float32)
        return seen, values["reward"], False, False, {}


class Forgetful(gymnasium.Env):
    """It draws from a generator that no seed reaches, so its episodes cannot be replayed."""

    observation_space = spaces.Discrete(1000)
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return int(np.random.default_rng().integers(1, 1000)), 1.0, False, False, {}


gymnasium.register("Faulty-v0", Faulty, max_episode_steps=5, disable_env_checker=True)
gymnasium.register("Forgetful-v0", Forgetful, max_episode_steps=50)
