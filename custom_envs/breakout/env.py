"""`rlcade/Breakout-v0`."""

import math
from collections.abc import Set
from typing import Any

import numpy as np
from gymnasium import spaces

from custom_envs.batch import SingleGameEnv, VectorGameEnv
from custom_envs.breakout import observations, rules
from custom_envs.options import check_choice, check_flag, check_integer, check_number
from custom_envs.realtime import RealTimeBatch


class BreakoutBatch(RealTimeBatch):
    """Games of Breakout. `BreakoutEnv` describes the options."""

    ranges = {
        "bat": (rules.LEFT_WALL + rules.BAT_WIDTH / 2, rules.RIGHT_WALL - rules.BAT_WIDTH / 2),
        "x": (rules.LEFT_WALL, rules.RIGHT_WALL),
        "y": (rules.CEILING, rules.SCREEN_HEIGHT + rules.TOP_SPEED),
        "dx": (-1, 1),
        "dy": (-1, 1),
        "speed": (rules.SERVE_SPEED, rules.TOP_SPEED),
    }

    def __init__(
        self,
        size: int,
        *,
        obs_type: str = "pixels",
        frame_skip: int = 4,
        frame_stack: int | None = None,
        lives: int = 3,
        clip_rewards: bool = False,
        life_penalty: float = 0.0,
        chase_bonus: float = 0.0,
        aim_bonus: float = 0.0,
    ) -> None:
        check_choice("obs_type", obs_type, ["pixels", "state"])
        check_integer("lives", lives, 1, 99)
        check_flag("clip_rewards", clip_rewards)
        check_number("life_penalty", life_penalty, 0, 1000)
        check_number("chase_bonus", chase_bonus, 0, 1000)
        check_number("aim_bonus", aim_bonus, 0, 1000)
        frame: spaces.Box
        if obs_type == "pixels":
            frame = spaces.Box(0, 255, (1, observations.SIZE, observations.SIZE), np.uint8)
            self._observer, usual_stack = observations.pixels, 2  # one picture shows no motion
        else:
            frame = spaces.Box(-1, 1, (observations.STATE_SIZE,), np.float32)
            self._observer, usual_stack = observations.state, 1
        super().__init__(
            size, frame, frame_skip, usual_stack if frame_stack is None else frame_stack
        )
        self.action_space = spaces.Discrete(3)
        self.max_steps = math.ceil(rules.MAX_FRAMES / frame_skip)
        self.games = np.zeros(size, rules.GAME)
        self._lives = lives
        self._shaping = (
            bool(clip_rewards),
            float(life_penalty),
            float(chase_bonus),
            float(aim_bonus),
        )

    def start(self, which: np.ndarray) -> None:
        rules.reset(self.games, self._lives, which)

    def advance(
        self, actions: np.ndarray, frames: int, rewards: np.ndarray, terminated: np.ndarray
    ) -> None:
        rules.step(self.games, actions, frames, *self._shaping, rewards, terminated)

    def look(self, which: np.ndarray, out: np.ndarray) -> None:
        self._observer(self.games, which, out)

    def info(self) -> dict[str, np.ndarray]:
        return {"game_score": self.games["score"], "lives": self.games["lives"]}

    def draw(self, index: int) -> np.ndarray:
        from custom_envs.breakout import drawing

        return drawing.picture(self.games[index])


class BreakoutEnv(SingleGameEnv):
    """Breakout with two walls of 108 bricks and three lives.

    ## Actions
    0 left, 1 stay, 2 right, held for `frame_skip` frames.

    ## Observations
    - `"pixels"`: 36×36 grey uint8 images, channel first, that SB3's `CnnPolicy` accepts.
    - `"state"`: the bat's x, the ball's x, y and velocity, and 1 for each brick that stands.

    ## Rewards
    7, 7, 4, 4, 1 and 1 for a brick, by row from the top: 864 in all. `info["game_score"]` is the
    game's total, which no option shapes.

    ## Start
    The ball is served downward from a random place, at a random angle.

    ## End
    The last life is lost, or the second wall is cleared. A game is cut short at 108,000 frames.

    ## Arguments
    - `obs_type` (`"pixels"`), `frame_skip` (4), `frame_stack` (2 for pixels, 1 for the state).
    - Training aids: `lives` (3); `clip_rewards` (False) pays 1 for any brick; `life_penalty` (0)
      is taken from the reward when a life is lost; `chase_bonus` (0) is paid for each bat's width
      that the bat moves towards the ball, and charged for each that it moves away;
      `aim_bonus` (0) is the same for the place where the ball will come down.
    """

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 30}
    controls = "Left and right, or A and D, move the bat."

    passes_options_to = (BreakoutBatch,)

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        super().__init__(BreakoutBatch(1, **options), render_mode)

    def get_action_meanings(self) -> list[str]:
        return ["left", "stay", "right"]

    def keyboard_action(self, held: Set[str], pressed: str | None) -> int:
        return rules.STAY + ("right" in held) - ("left" in held)


class BreakoutVectorEnv(VectorGameEnv):
    """`num_envs` games of `BreakoutEnv`, advanced by one compiled call."""

    batch_class = BreakoutBatch
    metadata = VectorGameEnv.metadata | {"render_modes": ["rgb_array"]}
