"""One game of an agent, as the frames that `record` saves and `watch` shows."""

from collections.abc import Iterator
from contextlib import closing
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

from toolkit.agents.interface import act
from toolkit.envs import make_env
from toolkit.errors import UsageError
from toolkit.loading import Player


class CannotRenderError(UsageError):
    """The env draws no pictures."""


class Replay:
    """The game is played as its frames are taken. `score`, `steps` and `truncated` follow it."""

    def __init__(self, player: Player, overlay: bool, saliency: bool) -> None:
        self._agent, self._overlay, self.env_id = player.agent, overlay, player.env.id
        if overlay and not hasattr(player.agent, "preferences"):
            raise UsageError("This agent has no Q-values or probabilities to overlay.")
        with closing(make_env(player.env)) as env:
            if "rgb_array" not in env.metadata.get("render_modes", ()):
                raise CannotRenderError(
                    f"{player.env.id} cannot be shown: it has no rgb_array render mode."
                )
            self._saliency = None
            if saliency:
                from toolkit.viewing.saliency import Saliency

                self._saliency = Saliency(player.agent, env.observation_space)
        self._env = make_env(player.env, "rgb_array", player.flatten)
        self.fps = self._env.metadata.get("render_fps") or 30
        self.score, self.steps, self.truncated = 0.0, 0, True

    def frames(self, seed: int, max_steps: float) -> Iterator[np.ndarray]:
        env = self._env
        animate = getattr(env.unwrapped, "render_move", lambda action: ())
        observation, info = env.reset(seed=seed)
        self.score, self.steps = 0.0, 0
        over, state = False, None
        while not over and self.steps < max_steps:
            masks = info.get("action_mask")
            choice, next_state = act(self._agent, observation, masks, state)
            action = int(np.reshape(choice, ()))
            compose = self._composer(observation, state, masks, action)
            yield compose(env.render())
            yield from map(compose, animate(action))

            observation, reward, terminated, truncated, info = env.step(action)
            self.score = float(info.get("game_score", self.score + float(reward)))
            self.steps, state = self.steps + 1, next_state
            over = (terminated or truncated) and info.get("game_over", True)
            self.truncated = not (over and terminated)
        # A second to read the score.
        yield from repeat(compose(env.render()), max(1, round(self.fps)))

    def close(self) -> None:
        self._env.close()

    def _composer(self, observation: Any, state: Any, masks: np.ndarray | None, action: int) -> Any:
        """A function that puts this step's panels on the right of a frame."""
        panels: list[Any] = []
        if self._saliency:
            panels.append(self._saliency.panel(observation, state, masks, action))
        if self._overlay:
            panels.append(self._preferences(observation, state, masks, action))
        drawn = cache(lambda height: [panel(height) for panel in panels])
        return lambda frame: np.hstack([frame, *drawn(len(frame))]) if panels else frame

    def _preferences(
        self, observation: Any, state: Any, masks: np.ndarray | None, action: int
    ) -> Any:
        from toolkit.viewing.overlay import Overlay

        agent: Any = self._agent
        values = agent.preferences(observation, state, masks)
        meanings = getattr(self._env.unwrapped, "get_action_meanings", lambda: range(len(values)))()
        return Overlay(agent.preference_name, list(map(str, meanings)), values, masks, action)
