"""A tabular learner: its tables, its schedules, and whichever driver suits its env."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import flatdim

from custom_envs.options import check_ranges
from toolkit.config.tabular import LearnerConfig
from toolkit.memory import require_memory
from toolkit.saving.snapshots import put, take
from toolkit.seeds import Purpose, game_seeds
from toolkit.tabular.agent import TableAgent
from toolkit.tabular.drivers import EnvDriver, TableDriver
from toolkit.tabular.estimates import AGENT, BYTES_PER_ACTION, EPISODE, Behaviour, Estimates, Method
from toolkit.tabular.policies import probabilities
from toolkit.tabular.states import States
from toolkit.tabular.tables import step_limit, table_for_learning

FULLY_LOGGED = 100_000  # episodes. Then every 100th is kept, and after ten million every 10,000th.
SCHEDULE_STEPS = 500  # at least so many changes of ε and α in a run


class TabularLearner:
    def __init__(self, env: gymnasium.Env, settings: LearnerConfig, seed: int) -> None:
        self.settings, self.states = settings, States(env.observation_space)
        shape = self.states.count, flatdim(env.action_space)
        require_memory(f"A table of {shape[0]:,} states", BYTES_PER_ACTION * shape[0] * shape[1])
        self._known = known = Estimates.blank(*shape)
        self._agent = agent = np.zeros(1, AGENT)
        agent["generator"], env_seed = game_seeds(seed, Purpose.TRAINING, 2)
        agent["method"], agent["behaviour"] = Method[settings.method], Behaviour[settings.behaviour]
        agent["gamma"], agent["averages"] = settings.gamma, settings.learning_rate is None
        agent["every_visit"] = getattr(settings, "visits", "every") == "every"
        if settings.initial_value:
            known.q[:] = known.twins[:] = known.values[:] = settings.initial_value

        self.table = table_for_learning(env, settings.use_table)
        self._driver: TableDriver | EnvDriver
        if self.table is None:
            self._driver = EnvDriver(agent, known, env, env_seed)
        else:
            self._driver = TableDriver(agent, known, self.table, step_limit(env))
        self.fixed_policy = None
        if (policy := getattr(settings, "policy", None)) is not None:
            legal = np.ones(shape, bool) if self.table is None else self.table.legal
            known.policy[:] = self.fixed_policy = probabilities(policy, legal)
        self._logged: list[np.ndarray] = []

    @property
    def steps(self) -> int:
        return int(self._agent["steps"][0])

    @property
    def episode_count(self) -> int:
        return int(self._agent["episodes"][0])

    @property
    def episodes(self) -> np.ndarray:
        """Records of `step`, `score`, `length`, `truncated` and `episode`. Long runs thin them."""
        return np.concatenate([np.zeros(0, EPISODE), *self._logged])

    def take_episodes(self) -> np.ndarray:
        episodes, self._logged = self.episodes, []
        return episodes

    def advance(self, budget: int | None, rates: dict[str, float]) -> None:
        """Learn for a stretch, whose length depends on the steps alone, so that runs repeat."""
        for name, value in rates.items():
            self._agent[name] = value
        budget = budget or 2**62
        stretch = min(
            self.steps // 16 + 1, budget // SCHEDULE_STEPS + 1, self._driver.longest_stretch
        )
        until = min(self.steps + stretch, budget)
        while self.steps < until:
            self._driver.play(until)
            log = self._known.log[: self._agent["logged"][0]]
            if len(log) and log["episode"][-1] > FULLY_LOGGED:
                numbers = log["episode"]
                stride = np.select(
                    [numbers > 100 * FULLY_LOGGED, numbers > FULLY_LOGGED], [10_000, 100], 1
                )
                log = log[numbers % stride == 0]
            self._logged.append(log.copy())
            self._agent["logged"] = 0

    def agent(self) -> TableAgent:
        known = self._known
        q = np.where(known.legal, known.q, -np.inf)
        policy, values, actions = self.fixed_policy, known.values.copy(), q.argmax(axis=1)
        if self.settings.behaviour == "PREFERENCES":
            preferences = np.where(known.legal, known.preferences, -np.inf)
            odds = np.exp(preferences - preferences.max(axis=1, keepdims=True))
            policy, actions = odds / odds.sum(axis=1, keepdims=True), odds.argmax(axis=1)
        elif policy is None:
            values = q.max(axis=1)
        samples = self.fixed_policy is not None
        return TableAgent(q, values, actions, policy, samples, self.steps, self.states)

    def start_from(self, agent: TableAgent) -> None:
        known = self._known
        known.q[:] = known.twins[:] = np.nan_to_num(agent.q_values, neginf=0)
        known.values[:] = np.nan_to_num(agent.values, neginf=0)
        if self.settings.behaviour == "PREFERENCES":
            policy = agent.policy
            greedy = agent.actions[:, None] == np.arange(known.q.shape[1])
            known.preferences[:] = np.log((greedy if policy is None else policy) + 1e-3)

    def is_finite(self) -> bool:
        tables = self._known.q, self._known.values, self._known.preferences
        return all(np.isfinite(table).all() for table in tables)

    def take_state(self) -> dict[str, Any]:
        """Tables of zeros are left out, as is the part of the path that is not in use."""
        known = self._known._asdict()
        path, _ = known.pop("path")[: self._agent["remembered"][0]], known.pop("log")
        tables = {name: table for name, table in known.items() if table.any()}
        return {"agent": self._agent, "tables": tables, "path": path, "env": take(self._driver)}

    def put_state(self, state: dict[str, Any]) -> None:
        known, (states, actions), length = self._known, self._known.q.shape, len(state["path"])
        kind = self._agent[["method", "behaviour"]].item()
        put(self._agent, state["agent"])
        for name, table in zip(known._fields[:-2], known, strict=False):
            table[...] = put(table, state["tables"][name]) if name in state["tables"] else 0
        put(known.path[:length], state["path"])
        places = {"state": (0, states - 1), "action": (0, actions - 1)}
        check_ranges(known.path, places)
        counts = {"remembered": (length, min(length, len(known.path) - 1)), "logged": (0, 0)}
        check_ranges(self._agent, places | counts)
        if self._agent[["method", "behaviour"]].item() != kind or not known.legal.any(axis=1).all():
            raise ValueError("the checkpoint is of another learner")
        if self.table is not None and (known.legal != self.table.legal).any():
            raise ValueError("the checkpoint is of another table")
        put(self._driver, state["env"])
