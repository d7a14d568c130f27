"""Evaluating an agent as it trains, and keeping the best."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from toolkit.errors import DivergenceError
from toolkit.evaluation import play_games
from toolkit.registry import find_game
from toolkit.runs import TABLES, Run
from toolkit.scores import Evaluation
from toolkit.seeds import Purpose, game_seeds
from toolkit.trainer import Trainer

SATURATED = 0.8  # of the games reach the cap


def supersedes(newer: Evaluation, best: Evaluation | None, benefit_of_doubt: float = 0) -> bool:
    """Whether a newer agent becomes the best. It wins ties.

    In an endless game, agents that nearly always reach the cap tie too: their means differ by the
    lines left on the board or by one unlucky game, which says nothing of which is stronger.

    :param benefit_of_doubt: by how many standard errors of the difference it may fall short.
    """
    if best is None or benefit_of_doubt == math.inf:
        return True
    endless = find_game(newer.env).loss_name is not None
    saturated = endless and newer.truncated >= SATURATED * newer.episodes
    # The best one's spread stands for both, or an agent could excuse its losses by being erratic.
    doubt = benefit_of_doubt * math.sqrt(2) * (best.stderr or 0)
    return newer.mean >= best.mean - doubt or saturated


class Selector:
    """Scores the trainer's agent on the task and the probe, and saves the latest and the best."""

    def __init__(self, run: Run, trainer: Trainer) -> None:
        self._run, self._trainer, self._config = run, trainer, trainer.config
        self._seeds = game_seeds(self._config.seed, Purpose.SELECTION, self._config.eval.episodes)
        self.best: Evaluation | None = None
        self._best_agent = b""
        self._saved_at = -1

    def assess(self, seconds: float, report: Callable[[float], None]) -> dict[str, Evaluation]:
        """Score the agent, save it, and log the result. An untrained agent is only scored."""
        steps, cap = self._trainer.steps, self._config.eval.max_steps
        results = {
            name: play_games(self._trainer.player(env), self._seeds, cap, report)
            for name, env in self._config.evaluated_envs.items()
        }
        task = results["task"]
        if not np.isfinite(task.returns).all():
            raise DivergenceError(f"{task.env} gave a reward that is not finite in an evaluation.")
        if steps or self._config.init_from or self._config.demos:
            if supersedes(task, self.best, self._config.algo.benefit_of_doubt):
                self.best = task
            self._save(as_best=self.best is task)

        row: dict[str, Any] = {"step": steps, "seconds": round(seconds, 3)}
        row |= {"episodes": task.episodes, "best": int(self.best is task)}
        for name, result in results.items():
            prefix = "probe_" if name == "probe" else ""
            row |= {prefix + key: getattr(result, key) for key in ("mean", "stderr", "truncated")}
        self._run.append("evaluations", [[row.get(column) for column in TABLES["evaluations"]]])
        return results

    def save_latest(self) -> None:
        """Save the agent as it is now. It is the best too, if none has been evaluated."""
        if self._saved_at != self._trainer.steps:
            self._save(as_best=self.best is None)

    def rewrite(self) -> None:
        """Make the files agree with a checkpoint, which may be older than they are."""
        for steps, file in self._run.stages().items():
            if steps > self._trainer.steps:
                file.unlink()
        if self.best:
            self._run.save_agent(self._best_agent, latest=False)
        if self._trainer.steps:
            self.save_latest()

    def take_state(self) -> dict[str, Any]:
        best = self.best and vars(self.best)
        return {"best": best, "agent": np.frombuffer(self._best_agent, np.uint8)}

    def put_state(self, state: dict[str, Any]) -> None:
        self.best = state["best"] and Evaluation(**state["best"])
        self._best_agent = state["agent"].tobytes()

    def _save(self, as_best: bool) -> None:
        content = self._trainer.serialise()
        self._run.save_agent(content, latest=True)
        if as_best:
            self._run.save_agent(content, latest=False)
            self._best_agent = content
        self._saved_at = self._trainer.steps
