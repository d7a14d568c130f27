"""`rlcade/Mario-v0`: Super Mario Bros. on `gym-super-mario-bros`, which is an optional extra."""

import re
import sys
from collections import deque
from collections.abc import Sequence, Set
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from custom_envs.options import check_choice, check_integer, check_number
from custom_envs.realtime import FrameStackSpace
from custom_envs.window import Window

BITS = {"A": 1, "B": 2, "up": 16, "down": 32, "left": 64, "right": 128}  # of the NES controller
BUTTON_SETS = {
    "right-only": "RIGHT_ONLY",
    "simple": "SIMPLE_MOVEMENT",
    "complex": "COMPLEX_MOVEMENT",
}
KEYS = {"space": "A", "x": "B", "up": "up", "down": "down", "left": "left", "right": "right"}
PLAYFIELD, BLOCK, ZOOM = slice(32, 224), 4, 3  # the rows under the status lines, and two scales
LONGEST_STRIDE = 8  # pixels in a frame. More than that is a pipe or a maze, and no progress.


class MarioEnv(gymnasium.Env):
    """One stage of Super Mario Bros., with one life.

    ## Actions
    A combination of buttons, held for `frame_skip` frames.

    ## Observations
    The last `frame_stack` screens, without the status lines, as 48×64 grey.

    ## Rewards
    `progress_weight` for each pixel gained to the right and `flag_weight` for the flag, less
    `time_weight` for each tick of the game's clock and `death_weight` for dying.
    `info["game_score"]` is the furthest x reached, and `info["is_success"]` tells of the flag.

    ## Start
    One of the levels at random, after up to `noop_max` idle frames.

    ## End
    Mario dies, runs out of time, or reaches the flag or the axe.

    ## Arguments
    - `world` (1) and `stage` (1), or `levels`, such as `["1-1", "2-1"]`.
    - `buttons` (`"right-only"`): 5 actions. `"simple"` has 7 and `"complex"` 12.
    - `frame_skip` (4), `frame_stack` (4), `noop_max` (30).
    - `progress_weight` (0.02), `time_weight` (0.02), `flag_weight` (5), `death_weight` (1).
    - `patience` (None): a training aid that cuts a game short after so many steps without progress.
    """

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 15}
    controls = "Arrows or WASD move. Space jumps, X runs."

    def __init__(
        self,
        render_mode: str | None = None,
        *,
        world: int | None = None,
        stage: int | None = None,
        levels: Sequence[str] | str | None = None,
        buttons: str = "right-only",
        frame_skip: int = 4,
        frame_stack: int = 4,
        noop_max: int = 30,
        progress_weight: float = 0.02,
        time_weight: float = 0.02,
        flag_weight: float = 5,
        death_weight: float = 1,
        patience: int | None = None,
    ) -> None:
        _require_emulator()
        from gym_super_mario_bros import actions

        if render_mode is not None:
            check_choice("render_mode", render_mode, self.metadata["render_modes"])
        check_choice("buttons", buttons, BUTTON_SETS)
        check_integer("frame_skip", frame_skip, 1, 60)
        check_integer("frame_stack", frame_stack, 1, 32)
        check_integer("noop_max", noop_max, 0, 60)
        check_integer("patience", 1 if patience is None else patience, 1, 10**6)
        weights = progress_weight, time_weight, flag_weight, death_weight
        for name, weight in zip(["progress", "time", "flag", "death"], weights, strict=True):
            check_number(f"{name}_weight", weight, 0, 10**6)
        self._weights = np.array(weights) * [1, -1, 1, -1]
        self._levels = _levels(world, stage, levels)
        self._buttons = [set(held) - {"NOOP"} for held in getattr(actions, BUTTON_SETS[buttons])]
        self._frame_skip, self._noop_max, self._patience = frame_skip, noop_max, patience or np.inf

        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": 60 / frame_skip}
        self.action_space = spaces.Discrete(len(self._buttons))
        self.observation_space = FrameStackSpace(
            spaces.Box(0, 255, (1, 48, 64), np.uint8), frame_stack
        )
        self._frames: deque[np.ndarray] = deque(maxlen=frame_stack)
        self._consoles: dict[
            tuple[int, int], Any
        ] = {}  # a level's is started when it first comes up
        self._level, self._status = self._levels[0], {"x_pos": 0, "time": 0, "flag_get": False}
        self._furthest = self._stalled = 0
        self._window = Window(self.metadata["render_fps"])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        from gym_super_mario_bros import SuperMarioBrosEnv

        super().reset(seed=seed)
        self._level = self._levels[self.np_random.integers(len(self._levels))]
        if self._level not in self._consoles:
            self._consoles[self._level] = SuperMarioBrosEnv(target=self._level)
        console = self._consoles[self._level]
        console.reset()
        for _ in range(
            1 + self.np_random.integers(self._noop_max + 1)
        ):  # one frame draws the screen
            self._status = console.step(0)[-1]
        self._furthest, self._stalled = self._status["x_pos"], 0
        self._frames.extend([self._look()] * (self._frames.maxlen or 1))
        return np.stack(self._frames), self._info()

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if action not in self.action_space:
            raise ValueError(
                f"an action is an integer from 0 to {len(self._buttons) - 1}, not {action}"
            )
        held, clock, gained = (
            sum(BITS[name] for name in self._buttons[action]),
            self._status["time"],
            0,
        )
        self._stalled += 1
        for _ in range(self._frame_skip):
            before = self._status["x_pos"]
            _, _, over, _, self._status = self._consoles[self._level].step(held)
            x = self._status["x_pos"]
            if abs(x - before) <= LONGEST_STRIDE:
                gained += x - before
                if x > self._furthest:
                    self._furthest, self._stalled = x, 0
            if over:
                break
        won = self._status["flag_get"]
        events = gained, max(clock - self._status["time"], 0), won, over and not won
        self._frames.append(self._look())
        stalled = self._stalled >= self._patience
        return np.stack(self._frames), float(self._weights @ events), over, stalled, self._info()

    def render(self) -> Any:
        picture = self._consoles[self._level].screen.repeat(ZOOM, axis=0).repeat(ZOOM, axis=1)
        if self.render_mode == "human":
            self._window.show(picture)
        return picture if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self._window.close()
        while self._consoles:
            self._consoles.popitem()[1].close()

    def get_action_meanings(self) -> list[str]:
        return [" + ".join(sorted(held, reverse=True)) or "nothing" for held in self._buttons]

    def keyboard_action(self, held: Set[str], pressed: str | None) -> int:
        """The action that uses the most of the held keys, and no other."""
        wanted = {KEYS[key] for key in held if key in KEYS}
        return self._buttons.index(max((b for b in self._buttons if b <= wanted), key=len))

    def _look(self) -> np.ndarray:
        if self.render_mode == "human":
            self.render()
        grey = self._consoles[self._level].observation("grayscale")[PLAYFIELD]
        rows = grey.reshape(48, BLOCK, -1).sum(axis=1, dtype=np.uint16)
        return (rows.reshape(48, 64, BLOCK).sum(axis=2) // BLOCK**2).astype(np.uint8)

    def _info(self) -> dict[str, Any]:
        return {"game_score": self._furthest, "is_success": self._status["flag_get"]}


def _require_emulator() -> None:
    """Older releases install on older Pythons, and then crash under NumPy 2."""
    try:
        usable = int(version("gym-super-mario-bros").partition(".")[0]) >= 9
    except PackageNotFoundError:
        usable = False
    if not usable:
        python = "{}.{}".format(*sys.version_info)
        newer = f"Python 3.13 or later (this is {python}), and there " * (
            sys.version_info < (3, 13)
        )
        raise gymnasium.error.DependencyNotInstalled(
            f'it needs {newer}the mario extra: pip install ".[mario]" in a clone of rlcade'
        )


def _levels(
    world: int | None, stage: int | None, names: Sequence[str] | str | None
) -> list[tuple[int, int]]:
    if names is None:
        world, stage = 1 if world is None else world, 1 if stage is None else stage
        check_integer("world", world, 1, 8)
        check_integer("stage", stage, 1, 4)
        return [(world, stage)]
    if world is not None or stage is not None:
        raise ValueError("give either levels, or world and stage")
    names = names if isinstance(names, list | tuple) else str(names).split(",")
    found = [re.fullmatch(r"\s*([1-8])-([1-4])\s*", str(name)) for name in names]
    if not found or not all(found):
        raise ValueError(f"levels must be a list of names from 1-1 to 8-4, not {names!r}")
    return [(int(match[1]), int(match[2])) for match in found if match]
