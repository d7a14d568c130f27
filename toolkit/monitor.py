"""The callback that logs a run, has it evaluated, and stops it when its budget is spent."""

import statistics
from typing import TYPE_CHECKING, Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from toolkit.budget import Budget
from toolkit.config.schema import describe_options
from toolkit.progress import TrainingDisplay
from toolkit.registry import find_game
from toolkit.runs import Run
from toolkit.selection import Selector

if TYPE_CHECKING:
    from toolkit.deep.learner import Learner

LOG_POINTS = 200  # in a run
PROGRESS_TAGS = {
    "loss": "train/loss",
    "max_q": "rollout/max_q_mean",
    "value": "rollout/value_mean",
    "entropy_loss": "train/entropy_loss",
    "exploration_rate": "rollout/exploration_rate",
    "learning_rate": "train/learning_rate",
}


class RunMonitor(BaseCallback):
    model: "Learner"

    def __init__(
        self,
        run: Run,
        budget: Budget,
        selector: Selector,
        display: TrainingDisplay,
        on_evaluation: Any,
    ) -> None:
        super().__init__()
        self._run, self._budget, self._selector, self._display = run, budget, selector, display
        self._episodes: list[dict[str, Any]] = []
        self._logs = self._evaluations = 0
        self._on_evaluation = on_evaluation

    @property
    def spent(self) -> float:
        return self._budget.spent(self.model.num_timesteps)

    def flush_episodes(self) -> None:
        self._run.append("episodes", self._episodes)
        self._episodes.clear()

    def _on_training_start(self) -> None:
        self._evaluate(0.0)
        self._budget.start()

    def _on_step(self) -> bool:
        for env in np.flatnonzero(self.locals["dones"]):
            info = self.locals["infos"][env]
            if "episode" not in info:  # a lost life, in a game that goes on
                continue
            self._episodes.append(
                {
                    "step": self.num_timesteps,
                    "seconds": round(self._budget.seconds, 3),
                    "return": info["episode"]["r"],
                    "length": info["episode"]["l"],
                    "truncated": int(info["TimeLimit.truncated"]),
                }
            )
        # SB3 ends a budget of steps itself, after the last update.
        return self._budget.minutes is None or self.spent < 1

    def _on_rollout_start(self) -> None:
        spent = self.spent
        if spent == 1:
            return
        if self._display.due:
            self._show(spent)
        if (due := int(spent * self._run.config.eval.count)) > self._evaluations:
            self._evaluations = due
            self._evaluate(spent)
            self._log(spent)
        elif int(spent * LOG_POINTS) > self._logs:
            self._log(spent)

    def _on_training_end(self) -> None:
        self._evaluate(1.0)
        self._log(1.0)

    def _show(self, spent: float) -> None:
        returns = [episode["r"] for episode in self.model.ep_info_buffer or []]
        name = find_game(self._run.config.env.id).score_name
        score = f"{name} {statistics.fmean(returns):.1f}" if returns else f"{name} -"
        self._display.update(spent, self.model.num_timesteps, self._budget.seconds, score)

    def _evaluate(self, spent: float) -> None:
        self._show(spent)
        with self._budget.paused():
            results = self._selector.assess(self._run, self._budget.seconds)
        task, probe = results["task"], results.get("probe")
        self.logger.record("eval/mean_reward", task.mean)
        self.logger.record("eval/mean_ep_length", statistics.fmean(task.lengths))
        self.logger.record("eval/truncated", task.truncated)
        text = f"evaluation {task.headline()}"
        if probe:
            self.logger.record("eval/probe_mean_reward", probe.mean)
            text += f", with {describe_options(self._run.config.eval.probe_env)} {probe.headline()}"
        if spent:
            self._display.announce(spent, text)
            if self._on_evaluation:
                self._on_evaluation(task)
        else:
            self.logger.dump(step=0)

    def _log(self, spent: float) -> None:
        self._logs = int(spent * LOG_POINTS)
        self.model.record_statistics()
        row = {name: self.logger.name_to_value.get(tag) for name, tag in PROGRESS_TAGS.items()}
        row |= {"step": self.model.num_timesteps, "seconds": round(self._budget.seconds, 3)}
        self._run.append("progress", [row])
        self.flush_episodes()
        self.model.dump_logs()
