"""Evaluating an agent as it trains, and keeping the best."""

from typing import TYPE_CHECKING, Any

from toolkit.config.schema import Config, EnvConfig
from toolkit.evaluation import Evaluation, play_games
from toolkit.loading import Player, build_for, transfer
from toolkit.registry import find_game
from toolkit.runs import Run
from toolkit.seeds import Purpose, game_seeds

if TYPE_CHECKING:
    from toolkit.deep.learner import Learner

SATURATED = 0.8  # of the games reach the cap


def supersedes(newer: Evaluation, best: Evaluation | None) -> bool:
    """Whether a newer agent becomes the best. It wins ties.

    In an endless game, agents that nearly always reach the cap tie too: their means differ by the
    lines left on the board or by one unlucky game, which says nothing of which is stronger.
    """
    endless = find_game(newer.env).loss_name is not None
    saturated = endless and newer.truncated >= SATURATED * newer.episodes
    return best is None or newer.mean >= best.mean or saturated


class Selector:
    """Copies the learner into networks built for the task and the probe, and scores those.

    The task's copy is what gets saved, so a saved agent fits `env.*` whatever `train_env.*` was.
    """

    def __init__(self, config: Config, learner: "Learner") -> None:
        self._config, self._learner = config, learner
        self._seeds = game_seeds(config.seed, Purpose.SELECTION, config.eval.episodes)
        self._envs = {"task": config.env}
        if config.eval.probe_env:
            self._envs["probe"] = config.env.with_options(config.eval.probe_env)
        self._copies = {name: self._build(env) for name, env in self._envs.items()}
        self.best: Evaluation | None = None

    def save_unscored(self, run: Run) -> None:
        """Save the learner as it is now. It is the best too, if none has been evaluated."""
        self._save(run, self._copy("task"), as_best=self.best is None)

    def assess(self, run: Run, seconds: float) -> dict[str, Evaluation]:
        """Score the learner, save it, and log the result. An untrained agent is only scored."""
        steps, cap = self._learner.num_timesteps, self._config.eval.max_steps
        results = {
            name: play_games(Player(self._copy(name), env, steps), self._seeds, cap)
            for name, env in self._envs.items()
        }
        task = results["task"]
        if steps:
            if supersedes(task, self.best):
                self.best = task
            self._save(run, self._copies["task"], as_best=self.best is task)

        row: dict[str, Any] = {"step": steps, "seconds": round(seconds, 3)}
        row |= {"episodes": task.episodes, "best": int(self.best is task)}
        for name, result in results.items():
            prefix = "probe_" if name == "probe" else ""
            row |= {prefix + key: getattr(result, key) for key in ("mean", "stderr", "truncated")}
        run.append("evaluations", [row])
        return results

    def _save(self, run: Run, agent: "Learner", as_best: bool) -> None:
        run.save_model(agent, latest=True)
        if as_best:
            run.save_model(agent, latest=False)

    def _build(self, env: EnvConfig) -> "Learner":
        copy = build_for(env, self._config.algo, self._config.device)
        transfer(self._learner.policy.state_dict(), copy, env)  # a misfit fails before training
        return copy

    def _copy(self, name: str) -> "Learner":
        copy = self._copies[name]
        copy.set_parameters(self._learner.get_parameters())  # type: ignore[arg-type]
        copy.num_timesteps = self._learner.num_timesteps
        if hasattr(self._learner, "exploration_rate"):
            copy.exploration_rate = self._learner.exploration_rate  # type: ignore[attr-defined]
        return copy
