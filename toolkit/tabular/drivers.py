"""The two ways to feed a learner: from a table in compiled code, and by stepping an env."""

import math
from typing import Any

import gymnasium
import numpy as np

from custom_envs.table import TransitionTable, draw_outcome, draw_start
from toolkit.errors import DivergenceError
from toolkit.saving.rewinding import Rewindable
from toolkit.tabular.estimates import Estimates, kernel
from toolkit.tabular.states import States
from toolkit.tabular.updates import begin, learn


class TableDriver:
    """`agent` is an array of one `AGENT`. Its generator draws the outcomes too."""

    saved = ()
    longest_stretch = 1_000_000  # steps, of about 30 ms

    def __init__(
        self, agent: np.ndarray, known: Estimates, table: TransitionTable, limit: int | None
    ) -> None:
        self._agent, self._known = agent, known
        self._world = table.first, table.outcomes, *table.start_odds(), limit or 2**62
        known.legal[:] = table.legal
        self.play(0)  # which loads the compiled code, before any clock starts

    def play(self, until: int) -> None:
        """Go on until so many steps are done, or the log is full."""
        _play(self._agent[0], self._known, *self._world, until)


@kernel
def _play(
    agent: np.record,
    known: Estimates,
    first: np.ndarray,
    outcomes: np.ndarray,
    starts: np.ndarray,
    start_totals: np.ndarray,
    limit: int,
    until: int,
) -> None:
    over = not agent.steps
    while agent.steps < until and agent.logged < len(known.log):
        if over:
            begin(agent, known, draw_start(starts, start_totals, agent))
        pair = agent.state * known.q.shape[1] + agent.action
        outcome = outcomes[draw_outcome(first, outcomes, pair, agent)]
        truncated = agent.length + 1 >= limit
        learn(agent, known, outcome.reward, outcome.next_state, outcome.terminated, truncated)
        over = outcome.terminated or truncated
    if over and agent.steps:
        begin(agent, known, draw_start(starts, start_totals, agent))


class EnvDriver:
    """The same for any env. It honours the env's masks, and logs its `game_score` if it has one."""

    longest_stretch = 2_000

    def __init__(self, agent: np.ndarray, known: Estimates, env: gymnasium.Env, seed: int) -> None:
        self._agent, self._known, self._seed = agent[0], known, seed
        self._env, self._states = Rewindable(env), States(env.observation_space)
        self._first = self._see(*self._env.reset(seed=seed))

    def play(self, until: int) -> None:
        agent, known, env = self._agent, self._known, self._env
        if not agent["steps"]:
            begin(agent, known, self._first)
        for step in range(agent["steps"], min(until, agent["steps"] + len(known.log))):
            observation, reward, terminated, truncated, info = env.step(int(agent["action"]))
            if not math.isfinite(reward):
                raise DivergenceError.from_env("The env", "a reward", step + 1)
            state = self._see(observation, info)
            learn(agent, known, float(reward), state, bool(terminated), bool(truncated))
            if terminated or truncated:
                if "game_score" in info:
                    known.log["score"][agent["logged"] - 1] = info["game_score"]
                begin(agent, known, self._see(*env.reset()))

    def take_state(self) -> dict[str, Any]:
        return self._env.history()

    def put_state(self, state: dict[str, Any]) -> None:
        if not self._env.replay(state):
            self._first = self._see(*self._env.reset(seed=self._seed + int(self._agent["steps"])))
            self._agent["remembered"] = 0
            self._known.last_episode[:] = self._known.state_last_episode[:] = 0
            begin(self._agent, self._known, self._first)

    def _see(self, observation: Any, info: dict[str, Any]) -> int:
        state = int(self._states.of(observation))
        if "action_mask" in info and info["action_mask"].any():
            self._known.legal[state] = info["action_mask"]
        return state
