"""`rlcade/Atari-v0`: any ALE game under the published protocol, on ALE's native vector env."""

from collections.abc import Sequence, Set
from copy import deepcopy
from difflib import get_close_matches
from typing import Any

import gymnasium
import numpy as np
from ale_py import ALEInterface, LoggerMode, roms
from ale_py import AtariVectorEnv as NativeVectorEnv
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from custom_envs.atari_sound import consoles
from custom_envs.batch import checked_actions
from custom_envs.options import check_choice, check_flag, check_integer
from custom_envs.realtime import FrameStackSpace
from custom_envs.window import Window

MAX_FRAMES = 108_000
SCREEN = {"img_height": 210, "img_width": 160, "grayscale": False, "stack_num": 1, "maxpool": False}
ZOOM = 3


class AtariVectorEnv(VectorEnv):
    """`num_envs` games of `AtariEnv`, emulated on all cores, with same-step autoreset."""

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        game: str = "breakout",
        frame_skip: int = 4,
        frame_stack: int = 4,
        noop_max: int = 30,
        sticky_actions: bool = False,
        sound: bool = False,
        clip_rewards: bool = False,
        terminal_on_life_loss: bool = False,
        max_episode_steps: int | None = None,
        _preprocessing: dict[str, Any] | None = None,
    ) -> None:
        if game not in roms.get_all_rom_ids():
            nearest = get_close_matches(str(game), roms.get_all_rom_ids(), n=1, cutoff=0)
            raise ValueError(f"ALE has no game {game!r}; the nearest is {nearest[0]}")
        check_integer("frame_skip", frame_skip, 1, 60)
        check_integer("frame_stack", frame_stack, 1, 32)
        check_integer("noop_max", noop_max, 0, 1000)
        check_flag("sticky_actions", sticky_actions)
        check_flag("clip_rewards", clip_rewards)
        check_flag("terminal_on_life_loss", terminal_on_life_loss)
        check_flag("sound", sound)
        most_frames = min(MAX_FRAMES, (max_episode_steps or MAX_FRAMES) * frame_skip)
        protocol: dict[str, Any] = {
            "frameskip": frame_skip,
            "noop_max": noop_max,
            "repeat_action_probability": 0.25 if sticky_actions else 0.0,
            "max_num_frames_per_episode": most_frames,
            "stack_num": frame_stack,
            "maxpool": frame_skip > 1,
        } | (_preprocessing or {})
        ALEInterface.setLoggerMode(LoggerMode.Error)
        self.native: Any
        if sound:
            self.native = consoles(game, num_envs, **protocol)
            self.single_observation_space = self.native.single_observation_space
            actions = self.native.envs[0].actions
        else:
            # ALE's own clipping hides the score, and its own lost-life modes restart the whole game
            # or leave the ball unserved. So it plays whole games with raw rewards.
            mode = AutoresetMode.SAME_STEP
            self.native = NativeVectorEnv(
                game, num_envs, autoreset_mode=mode, reward_clipping=False, **protocol
            )
            frame = spaces.Box(0, 255, (1, 84, 84), np.uint8)
            self.single_observation_space = FrameStackSpace(frame, frame_stack)
            actions = self.native.ale.get_action_set()
        self.num_envs, self.frame_skip, self.sound = num_envs, frame_skip, sound
        self.meanings = [action.name for action in actions]
        self.single_action_space = spaces.Discrete(len(self.meanings))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._clip_rewards, self._terminal_on_life_loss = clip_rewards, terminal_on_life_loss
        self._scores, self._lives = np.zeros(num_envs), np.zeros(num_envs, int)
        self._lost_a_life = np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if isinstance(seed, int | np.integer):
            seed = range(seed, seed + self.num_envs)
        seeds: Any = None if seed is None else np.array(seed) % 2**31
        observations, info = self.native.reset(
            seed=seeds.tolist() if self.sound and seed else seeds
        )
        self._scores[:], self._lost_a_life[:], self._lives = 0, False, info["lives"]
        return observations, self._info()

    def step(
        self, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        actions = checked_actions(actions, self.num_envs, len(self.meanings))
        if "FIRE" in self.meanings:
            actions = np.where(self._lost_a_life, self.meanings.index("FIRE"), actions)
        observations, rewards, terminated, truncated, native = self.native.step(actions)
        over = terminated | truncated
        self._lost_a_life = (native["lives"] < self._lives) & ~over
        self._scores += rewards
        if self._terminal_on_life_loss:
            terminated = terminated | self._lost_a_life

        final: dict[str, Any] = {}
        if (done := terminated | truncated).any():
            last = np.full(self.num_envs, None, object)
            for env in np.flatnonzero(done).tolist():
                last[env] = native["final_obs"][env] if over[env] else _nth(observations, env)
            # Of a game that is over, ALE reports only the next game's lives.
            lives = np.where(over, self._lives * truncated, native["lives"])
            ending = {"game_score": self._scores.copy(), "lives": lives, "game_over": over}
            final = {
                "final_obs": last,
                "final_info": ending,
                "_final_obs": done,
                "_final_info": done,
            }
        self._scores[over], self._lives = 0, native["lives"]
        rewards = np.sign(rewards) if self._clip_rewards else rewards
        return observations, rewards.astype(float), terminated, truncated, self._info() | final

    def _info(self) -> dict[str, np.ndarray]:
        return {"game_score": self._scores.copy(), "lives": self._lives.copy()}


class AtariEnv(gymnasium.Env):
    """An Atari 2600 game under the protocol of Mnih et al. (2015).

    ## Actions
    The game's own, each held for `frame_skip` frames. The step after a lost life plays FIRE.

    ## Observations
    The last `frame_stack` screens, as 84×84 grey, each the maximum of its step's last two frames.

    ## Rewards
    The game's points. `info["game_score"]` is their total, which no option shapes.

    ## Start
    Up to `noop_max` idle frames, then FIRE.

    ## End
    The game is over. It is cut short at 108,000 frames.

    ## Arguments
    - `game` (`"breakout"`): a ROM name of ALE's, such as `"space_invaders"`.
    - `frame_skip` (4), `frame_stack` (4), `noop_max` (30).
    - `sticky_actions` (False): each frame repeats the last action with probability 0.25.
    - `sound` (False): observe a Dict of the `screen` and the `sound`, which is each step's
      loudness in 32 bands of pitch.
    - Training aids: `clip_rewards` (False) keeps a reward's sign; `terminal_on_life_loss` (False)
      ends the episode at a lost life, and the next one goes on with the same game.
    """

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 15}
    controls = "Arrows or WASD are the joystick. Space fires."
    passes_options_to = (AtariVectorEnv,)

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        if render_mode is not None:
            check_choice("render_mode", render_mode, self.metadata["render_modes"])
        self.render_mode = render_mode
        self._game = AtariVectorEnv(1, **options)
        # ALE's vector env cannot render, so a twin plays the same game with the screen as its view.
        twinned = render_mode and not self._game.sound
        self._twin = AtariVectorEnv(1, **options, _preprocessing=SCREEN) if twinned else None
        self.observation_space = self._game.single_observation_space
        self.action_space = self._game.single_action_space
        self.metadata = self.metadata | {"render_fps": 60 / self._game.frame_skip}
        self._screen = np.zeros((210, 160, 3), np.uint8)
        self._next_life: tuple[np.ndarray, dict[str, Any]] | None = None
        self._window = Window(self.metadata["render_fps"])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        next_life, self._next_life = self._next_life, None
        if next_life and seed is None:
            return next_life
        super().reset(seed=seed)
        seeds = [int(self.np_random.integers(2**31)) if seed is None else seed]
        if self._twin:
            self._screen = self._twin.reset(seed=seeds)[0][0, 0]
        observations, info = self._game.reset(seed=seeds)
        self._show()
        return _nth(observations, 0), _first(info)

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        actions = np.reshape(action, 1)
        if self._twin:
            screens, *_, info = self._twin.step(actions)
            self._screen = info.get("final_obs", screens)[0][0]
        observations, rewards, terminated, truncated, info = self._game.step(actions)
        observation = _nth(info.get("final_obs", observations), 0)
        latest = _first(info.get("final_info", info))
        self._next_life = None if latest.get("game_over", True) else deepcopy((observation, latest))
        if not latest.get("game_over"):  # or the console would show its next game
            self._show()
        return observation, rewards.item(), terminated.item(), truncated.item(), latest

    def render(self) -> Any:
        picture = self._screen.repeat(ZOOM, axis=0).repeat(ZOOM, axis=1)
        if self.render_mode == "human":
            self._window.show(picture)
        return picture if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self._window.close()

    def get_action_meanings(self) -> list[str]:
        return self._game.meanings

    def keyboard_action(self, held: Set[str], pressed: str | None) -> int:
        """The action that uses the most of the held keys, and no other."""
        words = {"up": "UP", "down": "DOWN", "left": "LEFT", "right": "RIGHT", "space": "FIRE"}
        uses = [{key for key in words if words[key] in name} for name in self._game.meanings]
        return uses.index(max((keys for keys in uses if keys <= held), key=len))

    def _show(self) -> None:
        if self.render_mode and not self._twin:
            self._screen = self._game.native.envs[0].ale.getScreenRGB()
        if self.render_mode == "human":
            self.render()


def _nth(batch: Any, index: int) -> Any:
    return (
        {key: part[index] for key, part in batch.items()}
        if isinstance(batch, dict)
        else batch[index]
    )


def _first(info: dict[str, np.ndarray]) -> dict[str, Any]:
    return {key: values.item() for key, values in info.items()}
