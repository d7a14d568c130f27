"""Seeing a run through: its logs, evaluations and checkpoints, and stopping it."""

import math
import os
import statistics
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from toolkit.budget import Budget
from toolkit.config.schema import describe_options
from toolkit.errors import DivergenceError
from toolkit.events import append_scalars
from toolkit.files import reading
from toolkit.progress import TrainingDisplay
from toolkit.registry import find_game
from toolkit.runs import TABLES, Run
from toolkit.saving.checkpoints import Checkpoints
from toolkit.saving.snapshots import put, take
from toolkit.scores import Evaluation
from toolkit.selection import Selector
from toolkit.signals import StopSignals
from toolkit.trainer import Trainer

LOG_POINTS = 200  # in a run
PROGRESS_TAGS = {
    "loss": "train/loss",
    "max_q": "rollout/max_q_mean",
    "value": "rollout/value_mean",
    "entropy_loss": "train/entropy_loss",
    "exploration_rate": "rollout/exploration_rate",
    "learning_rate": "train/learning_rate",
    "value_error": "train/value_error",
    "intrinsic_reward": "rollout/intrinsic_reward_mean",
}


class _StopRequestedError(Exception):
    """A signal has come. It is raised only where a checkpoint would be whole."""


class RunMonitor:
    saved = ("_trainer", "_selector", "_recent", "_logs", "_evaluations", "_logged", "_evaluated")

    def __init__(
        self,
        run: Run,
        trainer: Trainer,
        display: TrainingDisplay,
        on_evaluation: Callable[[Evaluation], None] | None = None,
    ) -> None:
        self._run, self._trainer, self._display = run, trainer, display
        self._config, self._on_evaluation = trainer.config, on_evaluation
        self._selector, self._signals = Selector(run, trainer), StopSignals()
        self.budget = Budget(self._config.steps, self._config.minutes)
        self._checkpoints = Checkpoints(run.checkpoint_folder)
        self._checkpointed = time.monotonic()
        self._recent: deque[tuple[float, ...]] = deque(maxlen=100)  # games' scores and lengths
        self._logs, self._evaluations = 0, -1  # the marks of the budget that have been passed
        self._logged = self._evaluated = -1  # the steps at which that was last done
        self._log_ends = run.log_ends({})

    @property
    def spent(self) -> float:
        return 1.0 if self._trainer.finished else self.budget.spent(self._trainer.steps)

    def restore(self) -> None:
        """Take up the run's checkpoint. Nothing on disk is changed."""
        state = self._checkpoints.read()
        with reading(self._checkpoints.path, "is damaged, or config.yaml no longer fits it"):
            put(self, state["monitor"])
            self._log_ends = self._run.log_ends(state["logs"])
            if self.budget.carry_over(state["budget"], self._trainer.steps):
                self._logs = int(self.spent * LOG_POINTS)
                self._evaluations = min(
                    self._evaluations, int(self.spent * self._config.eval.count)
                )
        self._checkpoints.fill(self._trainer.rings())

    def supervise(self) -> None:
        """Train until the budget is spent. However that ends, the run's status says so."""
        outcome: dict[str, Any] = {"status": "failed"}
        with self._signals:
            for path, end in self._log_ends.items():
                os.truncate(path, end)  # what was logged after the checkpoint will be again
            try:
                self._run.update_info(status="training", error=None)
                self._trainer.begin(self._run)
                self._selector.rewrite()
                with self._display, self._trainer.threads():
                    self._train()
                outcome["status"] = "interrupted" if self._signals.received else "finished"
            except KeyboardInterrupt:
                outcome["status"] = "interrupted"
                raise
            except Exception as error:
                outcome["error"] = str(error)
                raise
            finally:
                with suppress(OSError):  # a full disk has been reported already
                    self._flush_episodes()
                    self._run.update_info(**outcome, steps=self._trainer.steps)
        if self._signals.received:
            way_on = " `rlcade resume` continues it." if self._config.checkpoint_minutes else ""
            self._display.say(f"Interrupted. The agent so far is in {self._run.path}.{way_on}")
            raise self._signals.exception()

    def _train(self) -> None:
        with suppress(_StopRequestedError):
            if self._evaluations < 0 and not self._trainer.steps:
                self._begin()
            self.budget.start()
            self._trainer.learn(self.budget, self._keep_going)
            self.budget.stop()
            self._evaluate(1.0)
            self._log(1.0)
        self._checkpoint()
        if remark := self._trainer.conclude(self._run):
            self._display.say(remark)

    def _begin(self) -> None:
        if self._config.demos and not self.budget.seconds:
            self.budget.start()  # imitation is training too
            self._display.say(self._trainer.imitate())
            self.budget.stop()
        self._evaluate(0.0)

    def _keep_going(self) -> bool:
        self._heed_signals()
        if (spent := self.spent) == 1:
            return False
        if self._display.due:
            self._show(spent)
        if int(spent * self._config.eval.count) > self._evaluations:
            self._evaluate(spent)
        if self._trainer.wants_log or int(spent * LOG_POINTS) > self._logs:
            self._log(spent)
        minutes = self._config.checkpoint_minutes or math.inf
        if time.monotonic() - self._checkpointed > 60 * minutes:
            self._checkpoint()
        return True

    def _heed_signals(self, share: float = 0) -> None:
        if self._signals.received:
            raise _StopRequestedError

    def _checkpoint(self) -> None:
        with self.budget.paused():
            self._trainer.check()
            self._flush_episodes()
            if self._config.checkpoint_minutes:
                state = {"monitor": take(self), "budget": take(self.budget)}
                self._checkpoints.write(
                    state | {"logs": self._run.sync_logs()}, self._trainer.rings()
                )
                self._run.update_info(checkpointed=True, steps=self._trainer.steps)
            self._selector.save_latest()
        self._checkpointed = time.monotonic()

    def _flush_episodes(self) -> None:
        rows, self._trainer.episodes = self._trainer.episodes, []
        self._recent.extend(row[2:4] for row in rows[-100:])
        self._run.append("episodes", rows)

    def _show(self, spent: float) -> None:
        self._flush_episodes()
        name = find_game(self._config.env.id).score_name
        score = f"{statistics.fmean(game[0] for game in self._recent):.1f}" if self._recent else "-"
        done = self._trainer.steps, self._config.algo.step_name, self.budget.seconds
        self._display.update(spent, *done, f"{name} {score}")

    def _evaluate(self, spent: float) -> None:
        if self._evaluated == self._trainer.steps:
            return
        self._show(spent)
        with self.budget.paused():
            self._trainer.check()
            results = self._selector.assess(self.budget.seconds, self._heed_signals)
            mark, plan = int(spent * self._config.eval.count), self._config.eval
            stage, last = (each * plan.stages // plan.count for each in (mark, self._evaluations))
            if stage > last and spent < 1:
                self._run.save_stage(self._trainer.serialise(), self._trainer.steps)
        self._evaluations, self._evaluated = mark, self._trainer.steps
        task, probe = results["task"], results.get("probe")
        scalars = {
            "eval/mean_reward": task.mean,
            "eval/mean_ep_length": statistics.fmean(task.lengths),
            "eval/truncated": task.truncated,
        }
        text = f"evaluation {task.headline()}"
        if probe:
            scalars["eval/probe_mean_reward"] = probe.mean
            text += f", with {describe_options(self._config.eval.probe_env)} {probe.headline()}"
        append_scalars(self._run.events_path, self._trainer.steps, scalars)
        if spent:
            self._display.announce(spent, text)
            if self._on_evaluation:
                self._on_evaluation(task)

    def _log(self, spent: float) -> None:
        steps, seconds = self._trainer.steps, self.budget.seconds
        if self._logged == steps:
            return
        self._logs, self._logged = int(spent * LOG_POINTS), steps
        self._flush_episodes()
        scalars = self._trainer.statistics() | {"time/fps": steps / max(seconds, 1e-9)}
        if not math.isfinite(loss := scalars.get("train/loss", 0)):
            raise DivergenceError(
                f"The loss became {loss} by step {steps:,}. {DivergenceError.ADVICE}"
            )
        if self._recent:
            means = map(statistics.fmean, zip(*self._recent, strict=True))
            scalars |= dict(zip(["rollout/ep_rew_mean", "rollout/ep_len_mean"], means, strict=True))
        figures = [scalars.get(PROGRESS_TAGS[column]) for column in TABLES["progress"][2:]]
        self._run.append("progress", [(steps, round(seconds, 3), *figures)])
        append_scalars(self._run.events_path, steps, scalars)
