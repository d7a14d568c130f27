"""Running a planner or a tabular learner as a run."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import flatdim
from gymnasium.vector import VectorEnv

from custom_envs.table import TableVectorEnv, TransitionTable
from toolkit.budget import Budget
from toolkit.config.planners import PlannerConfig
from toolkit.config.schema import Config, EnvConfig
from toolkit.config.tabular import LearnerConfig
from toolkit.envs import make_env, make_envs, patience
from toolkit.errors import DivergenceError, UsageError
from toolkit.loading import Player
from toolkit.runs import Run
from toolkit.tabular import history, spreadsheets
from toolkit.tabular.agent import TableAgent
from toolkit.tabular.learner import TabularLearner
from toolkit.tabular.states import States
from toolkit.tabular.tables import step_limit, table_for_learning, table_for_planning
from toolkit.tabular.world import World
from toolkit.trainer import Trainer

MOST_STATES_FOR_ERROR = 20_000  # beyond that, the exact answer would cost more than the run


class TableTrainer(Trainer):
    saved: tuple[str, ...] = ("_history", "_next_frame", "wants_log")
    table: TransitionTable | None

    def __init__(self, config: Config, settings: PlannerConfig | LearnerConfig) -> None:
        super().__init__(config)
        self._settings, self._task = settings, config.env.with_options(config.train_env)
        self._env = make_env(self._task, flatten=False)
        self._states = States(self._env.observation_space)
        self._history, self._next_frame = history.History(), 0.0
        self._lent: dict[tuple[str, int], VectorEnv] = {}
        self._variants = {}
        for variant in config.evaluated_envs.values():
            env = self._env if variant == self._task else make_env(variant, flatten=False)
            if (env.observation_space, env.action_space) != (
                self._env.observation_space,
                self._env.action_space,
            ):
                raise UsageError(
                    "train_env and probe_env must keep the states and actions of a table."
                )
            self._variants[repr(variant)] = env

    @abstractmethod
    def agent(self) -> TableAgent: ...

    @abstractmethod
    def advance(self, budget: Budget) -> None: ...

    def learn(self, budget: Budget, keep_going: Callable[[], bool]) -> None:
        with budget.paused():
            self._exact  # noqa: B018
            self._note_frame()
        while keep_going():
            self.advance(budget)
            self._note_frame()

    def player(self, env: EnvConfig) -> Player:
        cap = step_limit(self._variants[repr(env)]) or patience(self._states.count)
        return Player(self.agent(), env, self.steps, lambda count: self._lend(env, count), cap)

    def serialise(self) -> bytes:
        return self.agent().serialise()

    def start_from(self, run: Run) -> None:
        shape = self._states.count, flatdim(self._env.action_space)
        self._take_over(TableAgent.read(run.saved_agent(latest=False), shape))

    def statistics(self) -> dict[str, float]:
        self.wants_log = False
        if self._exact is None:
            return {}
        counted, exact = self._exact
        errors = self.agent().values[counted] - exact
        return {"train/value_error": float(np.sqrt(np.mean(errors**2)))}

    def begin(self, run: Run) -> None:
        self._world.write(run.path / "world.npz")

    def conclude(self, run: Run) -> str | None:
        best = TableAgent.read(run.saved_agent(latest=False))
        spreadsheets.write_columns(
            run.path / "q_values.csv", spreadsheets.q_columns(best, self._world)
        )
        spreadsheets.write_columns(
            run.path / "policy.csv", spreadsheets.policy_columns(best, self._world)
        )
        if self._history.frames:
            self._note_frame(last=True)
            self._history.write(run.path / "history.npz")
        return None

    def close(self) -> None:
        for env in {self._env, *self._variants.values()}:
            env.close()
        for envs in self._lent.values():
            envs.close()

    @abstractmethod
    def _take_over(self, agent: TableAgent) -> None: ...

    @cached_property
    def _world(self) -> World:
        return World.of(self._env, self.table)

    @cached_property
    def _exact(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The states that can occur, and the values that they should reach, if those are known."""
        from toolkit.tabular.dynamics import Dynamics
        from toolkit.tabular.termination import NoFiniteValueError

        if self.table is not None and len(self.table) <= MOST_STATES_FOR_ERROR:
            with suppress(NoFiniteValueError):
                values = self._settings.exact_planner(self.table).solve().values
                counted = Dynamics.of(self.table).reachable() & np.isfinite(values)
                return counted, values[counted]
        return None

    def _episode_count(self) -> int:
        return 0

    def _note_frame(self, last: bool = False) -> None:
        if self.steps >= self._next_frame or (last and self._history.frames[-1].steps < self.steps):
            self._next_frame = max(self.steps + 1, self.steps * history.GROWTH)
            if self._world.is_grid and self._states.count <= history.MOST_STATES:
                self._history.frames.append(history.Frame.of(self.agent(), self._episode_count()))
            self.wants_log = True

    def _lend(self, variant: EnvConfig, count: int) -> AbstractContextManager[VectorEnv]:
        """Envs that last for the run, since a toy-text env takes longer to make than to play."""
        if (key := (repr(variant), count)) not in self._lent:
            env = self._variants[repr(variant)]
            table = table_for_learning(env, self._settings.use_table)
            self._lent[key] = (
                make_envs(variant, count, flatten=False)
                if table is None
                else TableVectorEnv(count, max_episode_steps=step_limit(env), table=table)
            )
        return nullcontext(self._lent[key])


class LearnerTrainer(TableTrainer):
    saved = (*TableTrainer.saved, "_learner", "_rates")

    def __init__(self, config: Config, settings: LearnerConfig) -> None:
        super().__init__(config, settings)
        self._learner = TabularLearner(self._env, settings, config.seed)
        self.table, self._rates = self._learner.table, settings.rates(0, 0)

    @property
    def steps(self) -> int:
        return self._learner.steps

    def agent(self) -> TableAgent:
        return self._learner.agent()

    def advance(self, budget: Budget) -> None:
        spent = budget.spent(self.steps)
        self._rates = self._learner.settings.rates(spent, max(spent, budget.explored))
        self._learner.advance(budget.steps, self._rates)
        seconds = round(budget.seconds, 3)
        self.episodes += [
            (step, seconds, *rest) for step, *rest in self._learner.take_episodes().tolist()
        ]

    def statistics(self) -> dict[str, float]:
        tags = {"alpha": "train/learning_rate", "exploration": "rollout/exploration_rate"}
        return super().statistics() | {
            tags[name]: self._rates[name] for name in tags if name in self._rates
        }

    def check(self) -> None:
        if not self._learner.is_finite():
            raise DivergenceError(
                f"The values overflowed by step {self.steps:,}. {DivergenceError.ADVICE}"
            )

    def _take_over(self, agent: TableAgent) -> None:
        self._learner.start_from(agent)

    def _episode_count(self) -> int:
        return self._learner.episode_count


class PlannerTrainer(TableTrainer):
    saved = (*TableTrainer.saved, "_planner")

    def __init__(self, config: Config, settings: PlannerConfig) -> None:
        super().__init__(config, settings)
        self.table = table_for_planning(self._env, settings.use_table)
        self._planner: Any = settings.planner(self.table)

    @property
    def steps(self) -> int:
        return self._planner.iterations

    @property
    def finished(self) -> bool:  # type: ignore[override]
        return self._planner.converged

    def agent(self) -> TableAgent:
        plan, policy = self._planner.plan(), self._planner.policy
        tables = plan.q_values, plan.values, plan.actions, policy
        return TableAgent(*tables, policy is not None, self.steps, self._states)

    def advance(self, budget: Budget) -> None:
        self._planner.advance()

    def conclude(self, run: Run) -> str:
        super().conclude(run)
        bound, done = self._planner.error_bound, f"{self.steps:,} {self._settings.step_name}"
        accuracy = (
            "exact but for rounding" if bound == 0 else f"within {bound:.2g} of the exact ones"
        )
        if self.finished:
            return f"Converged after {done}. The values are {accuracy}."
        return f"Not converged after {done}." + f" The values are {accuracy}." * (bound < np.inf)

    def _take_over(self, agent: TableAgent) -> None:
        raise UsageError(
            "A planner needs no head start. algo.policy sets policy iteration's first policy."
        )
