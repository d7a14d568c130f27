"""RL Zoo's command, with the space that `tuning_speed.py` gives both tools in place of its own."""

from typing import Any

from optuna import Trial
from rl_zoo3.hyperparams_opt import HYPERPARAMS_SAMPLER
from rl_zoo3.train import train


def sample(trial: Trial, *sizes: Any) -> dict[str, float]:
    return {
        "learning_rate": trial.suggest_float("learning_rate", 1e-4, 1e-2, log=True),
        "gamma": 1 - trial.suggest_float("1 - gamma", 0.001, 0.2, log=True),
    }


if __name__ == "__main__":
    HYPERPARAMS_SAMPLER.update(dict.fromkeys(HYPERPARAMS_SAMPLER, sample))
    train()
