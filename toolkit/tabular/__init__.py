"""Planning and learning with a table of values, on env objects and without a run folder."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from toolkit.errors import unknown
from toolkit.wrappers import standardise

if TYPE_CHECKING:
    from toolkit.tabular.learner import TabularLearner
    from toolkit.tabular.planners import Plan, Planner


def evaluate_policy(env: gymnasium.Env, policy: Any = "uniform", *, gamma: float) -> np.ndarray:
    """The exact value of each state under a policy.

    :param policy: `"uniform"`, an action for each state, or (states, actions) probabilities.
    """
    planner = _planner(env, "policy-evaluation", {"policy": policy, "gamma": gamma, "exact": True})
    return planner.solve().values


def evaluation_sweeps(
    env: gymnasium.Env, policy: Any = "uniform", **settings: Any
) -> Iterator[np.ndarray]:
    """A policy's values after each sweep, until they are within the tolerance."""
    planner = _planner(env, "policy-evaluation", {"policy": policy, **settings})
    while not planner.converged:
        planner.advance()
        yield planner.plan().values


def policy_iteration(env: gymnasium.Env, **settings: Any) -> "Plan":
    """The optimal values and policy. The settings are those of `--algo policy-iteration`."""
    return _planner(env, "policy-iteration", settings).solve()


def value_iteration(env: gymnasium.Env, **settings: Any) -> "Plan":
    """The optimal values and policy. The settings are those of `--algo value-iteration`."""
    return _planner(env, "value-iteration", settings).solve()


def learn(
    env: gymnasium.Env, algo: str, steps: int, *, seed: int = 0, **settings: Any
) -> "TabularLearner":
    """Run a learner such as `"sarsa"`. The result has `agent()`, and `episodes` as they went."""
    from toolkit.config.tabular import LearnerConfig
    from toolkit.tabular.learner import TabularLearner

    config = _settings(algo, settings, LearnerConfig)
    learner = TabularLearner(standardise(env, flatten=False), config, seed)
    while learner.steps < steps:
        spent = learner.steps / steps
        learner.advance(steps, config.rates(spent, spent))
    return learner


def _planner(env: gymnasium.Env, algo: str, settings: dict[str, Any]) -> "Planner":
    from toolkit.config.planners import PlannerConfig
    from toolkit.tabular.tables import table_for_planning

    config = _settings(algo, settings, PlannerConfig)
    return config.planner(table_for_planning(env, config.use_table))


def _settings(algo: str, values: dict[str, Any], kind: type) -> Any:
    from toolkit.config.schema import algorithm_class
    from toolkit.registry import ALGORITHMS

    known = [name for name in ALGORITHMS if issubclass(algorithm_class(name), kind)]
    if algo not in known:
        raise unknown("tabular learner", algo, known)
    plain = {
        key: value.tolist() if hasattr(value, "tolist") else value for key, value in values.items()
    }
    return algorithm_class(algo).checked(plain | {"name": algo})
