"""The settings of the tabular learners."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from toolkit.config.schema import AlgorithmConfig, Config, EnvConfig, Options, PositiveShare, Share

if TYPE_CHECKING:
    import gymnasium

    from custom_envs.table import TransitionTable
    from toolkit.tabular.agent import TableAgent
    from toolkit.tabular.planners import Planner
    from toolkit.trainer import Trainer

Policy = Annotated[
    Literal["uniform"] | list[NonNegativeInt] | list[list[Share]], Field(union_mode="left_to_right")
]


class TableConfig(AlgorithmConfig):
    """What the planners and the tabular learners share."""

    agent_file: ClassVar[str] = "agent.npz"
    run_defaults: ClassVar[Options] = {"eval.episodes": 50}
    benefit_of_doubt: ClassVar[float] = 2  # a table's estimates only improve, but for bad luck

    gamma: Share = 0.99
    """The discount. Each gridworld has its own default."""
    use_table: bool | None = None
    """`true` trusts the env's `P` whatever the env does. `false` makes a learner step the env."""

    @classmethod
    def misfit(cls, env: "gymnasium.Env") -> str | None:
        from toolkit.tabular.states import ranges_of

        return (
            None if ranges_of(env.observation_space) else "a table cannot list all its observations"
        )

    def load(self, path: Path, task: EnvConfig, device: str, seed: int) -> "TableAgent":
        import numpy as np
        from gymnasium.spaces import flatdim

        from toolkit.envs import make_env
        from toolkit.tabular.agent import TableAgent
        from toolkit.tabular.states import States

        with make_env(task, flatten=False) as env:
            states = States(env.observation_space)
            agent = TableAgent.read(path, (states.count, flatdim(env.action_space)))
        agent.states, agent.generator = states, np.random.default_rng(seed)
        return agent

    def exact_planner(self, table: "TransitionTable") -> "Planner":
        """The planner whose answer this method should approach."""
        from toolkit.config.planners import PolicyEvaluationConfig, PolicyIterationConfig

        if self.name.endswith(("-prediction", "-evaluation")):
            policy = self.policy  # type: ignore[attr-defined]
            return PolicyEvaluationConfig(gamma=self.gamma, policy=policy, exact=True).planner(
                table
            )
        return PolicyIterationConfig(gamma=self.gamma, tolerance=1e-10).planner(table)


class LearnerConfig(TableConfig):
    run_defaults: ClassVar[Options] = TableConfig.run_defaults | {"steps": 500_000}

    learning_rate: PositiveShare | None = 0.3
    """α at the start. `null` averages all the targets so far, with α = 1 / visits."""
    learning_rate_decay: Share = 1.0
    """The share of it that is lost, linearly, by the end. 0 keeps it constant."""
    initial_value: float = 0
    """Every value at the start. An optimistic one encourages exploration."""

    @property
    def method(self) -> str:
        return self.name.removesuffix("-prediction").replace("-", "_").upper()

    @property
    def behaviour(self) -> str:
        return "FIXED"

    def rates(self, spent: float, explored: float) -> dict[str, float]:
        """The scheduled fields of an `AGENT`, with these shares of the budget gone."""
        decay = 1 - self.learning_rate_decay * spent
        return {} if self.learning_rate is None else {"alpha": self.learning_rate * decay}

    def trainer(self, config: Config) -> "Trainer":
        from toolkit.tabular.trainers import LearnerTrainer

        return LearnerTrainer(config, self)


class TDPredictionConfig(LearnerConfig):
    benefit_of_doubt: ClassVar[float] = math.inf  # the policy stays the same

    name: Literal["td-prediction"] = "td-prediction"
    learning_rate: PositiveShare | None = 0.05
    policy: Policy = "uniform"
    """The policy to evaluate: `uniform`, a run, a CSV file like a run's, or a list by state."""

    @property
    def method(self) -> str:
        return "TD_ZERO"


class MonteCarloPredictionConfig(LearnerConfig):
    benefit_of_doubt: ClassVar[float] = math.inf

    name: Literal["monte-carlo-prediction"] = "monte-carlo-prediction"
    learning_rate: PositiveShare | None = None
    policy: Policy = "uniform"
    """The policy to evaluate: `uniform`, a run, a CSV file like a run's, or a list by state."""
    visits: Literal["first", "every"] = "first"
    """Which of an episode's visits to a state count."""


class ControlConfig(LearnerConfig):
    exploration: Literal["epsilon-greedy", "softmax"] = "epsilon-greedy"
    """How training picks actions. Ties are broken at random."""
    exploration_fraction: PositiveShare = 0.5
    """The share of the budget over which ε or the temperature falls."""
    exploration_initial_eps: Share = 1.0
    """ε at the start."""
    exploration_final_eps: Share = 0.05
    """ε at the end."""
    softmax_initial_temperature: NonNegativeFloat = 1.0
    """The temperature at the start."""
    softmax_final_temperature: NonNegativeFloat = 0.05
    """The temperature at the end."""

    @property
    def behaviour(self) -> str:
        return self.exploration.replace("-", "_").upper()

    def rates(self, spent: float, explored: float) -> dict[str, float]:
        first, last = self.exploration_initial_eps, self.exploration_final_eps
        if self.exploration == "softmax":
            first, last = self.softmax_initial_temperature, self.softmax_final_temperature
        left = max(1 - explored / self.exploration_fraction, 0)
        return super().rates(spent, explored) | {"exploration": last + (first - last) * left}


class TDControlConfig(ControlConfig):
    name: Literal["sarsa", "expected-sarsa", "q-learning", "double-q"]


class MonteCarloConfig(ControlConfig):
    name: Literal["monte-carlo"] = "monte-carlo"
    learning_rate: PositiveShare | None = 0.02
    visits: Literal["first", "every"] = "first"
    """Which of an episode's visits to a state count."""


class PolicyGradientConfig(LearnerConfig):
    name: Literal["reinforce", "actor-critic"]
    learning_rate: PositiveShare | None = 0.1
    policy_learning_rate: PositiveFloat = 0.05
    """The step size of the action preferences. It decays as `learning_rate` does."""

    @property
    def behaviour(self) -> str:
        return "PREFERENCES"

    def rates(self, spent: float, explored: float) -> dict[str, float]:
        rate = self.policy_learning_rate * (1 - self.learning_rate_decay * spent)
        return super().rates(spent, explored) | {"policy_alpha": rate}
