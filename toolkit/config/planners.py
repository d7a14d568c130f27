"""The settings of the planners."""

import math
from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import PositiveFloat

from toolkit.config.schema import Config, Options
from toolkit.config.tabular import Policy, TableConfig

if TYPE_CHECKING:
    import gymnasium

    from custom_envs.table import TransitionTable
    from toolkit.tabular.planners import Planner
    from toolkit.trainer import Trainer


class PlannerConfig(TableConfig):
    run_defaults: ClassVar[Options] = TableConfig.run_defaults | {
        "steps": 1_000_000,
        "eval.count": 1,
    }
    benefit_of_doubt: ClassVar[float] = math.inf
    step_name: ClassVar[str] = "sweeps"

    tolerance: PositiveFloat = 1e-6
    """Stop once every value is known to be this near the exact one."""

    @classmethod
    def misfit(cls, env: "gymnasium.Env") -> str | None:
        from toolkit.tabular.tables import has_table

        return None if has_table(env) else "it has no table of transitions, P, to plan with"

    @abstractmethod
    def planner(self, table: "TransitionTable") -> "Planner": ...

    def trainer(self, config: Config) -> "Trainer":
        from toolkit.tabular.trainers import PlannerTrainer

        return PlannerTrainer(config, self)


class SweepingConfig(PlannerConfig):
    sweep: Literal["synchronous", "in-place", "accelerated"] | None = None
    """By default `synchronous` up to 2,500 states, and `accelerated` beyond."""


class ValueIterationConfig(SweepingConfig):
    name: Literal["value-iteration"] = "value-iteration"

    def planner(self, table: "TransitionTable") -> "Planner":
        from toolkit.tabular.dynamics import Dynamics
        from toolkit.tabular.planners import ValueIteration

        return ValueIteration(Dynamics.of(table), self.gamma, self.tolerance, self.sweep)


class PolicyEvaluationConfig(SweepingConfig):
    name: Literal["policy-evaluation"] = "policy-evaluation"
    policy: Policy = "uniform"
    """The policy to evaluate: `uniform`, a run, a CSV file like a run's, or a list by state."""
    exact: bool = False
    """Solve the linear equations in one go, in place of sweeping."""

    def planner(self, table: "TransitionTable") -> "Planner":
        from toolkit.tabular.dynamics import Dynamics
        from toolkit.tabular.planners import PolicyEvaluation
        from toolkit.tabular.policies import probabilities

        policy = probabilities(self.policy, table.legal)
        return PolicyEvaluation(
            Dynamics.of(table), self.gamma, self.tolerance, self.sweep, policy, self.exact
        )


class PolicyIterationConfig(PlannerConfig):
    step_name: ClassVar[str] = "iterations"

    name: Literal["policy-iteration"] = "policy-iteration"
    policy: Policy = "uniform"
    """The first policy: `uniform`, a run, a CSV file like a run's, or a list by state."""

    def planner(self, table: "TransitionTable") -> "Planner":
        from toolkit.tabular.dynamics import Dynamics
        from toolkit.tabular.planners import PolicyIteration
        from toolkit.tabular.policies import probabilities

        policy = probabilities(self.policy, table.legal)
        return PolicyIteration(Dynamics.of(table), self.gamma, self.tolerance, policy)
