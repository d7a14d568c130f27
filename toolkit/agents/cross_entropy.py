"""The noisy cross-entropy method (Szita and Lőrincz, 2006) for a Tetris controller's weights."""

import json
from collections.abc import Callable
from contextlib import closing

import numpy as np

from custom_envs.tetris.features import FEATURES
from toolkit.agents.tetris_controller import TetrisController
from toolkit.budget import Budget
from toolkit.config.cross_entropy import CrossEntropyConfig
from toolkit.config.schema import Config, EnvConfig
from toolkit.envs import make_env, make_envs
from toolkit.loading import Player
from toolkit.runs import Run
from toolkit.seeds import Purpose, game_seeds
from toolkit.trainer import Trainer


class CrossEntropyTrainer(Trainer):
    """Draw weights from a Gaussian, play them, and fit the Gaussian to the best.

    Every controller plays the same number of pieces, and is judged by its lines per game. So a
    generation takes the same time however good the controllers become.
    """

    saved = ("_mean", "_variance", "_generator", "_steps", "_games")

    def __init__(self, config: Config, settings: CrossEntropyConfig) -> None:
        super().__init__(config)
        self._settings = settings
        self._envs = make_envs(config.env.with_options(config.train_env), settings.population)
        self._mean = np.zeros(len(FEATURES))
        self._variance = np.full(len(FEATURES), settings.initial_deviation**2, float)
        self._generator = np.random.default_rng(game_seeds(config.seed, Purpose.TRAINING, 1))
        self._steps = self._games = 0
        for env in config.envs:
            self.player(env)  # a misfit fails before training

    @property
    def steps(self) -> int:
        return self._steps

    def learn(self, budget: Budget, keep_going: Callable[[], bool]) -> None:
        settings = self._settings
        while keep_going():
            noise = settings.noise * (1 - budget.spent(self._steps))
            shape = settings.population, len(FEATURES)
            weights = self._generator.normal(self._mean, np.sqrt(self._variance + noise), shape)
            ranking = np.argsort(-self._lines_per_game(weights, budget), kind="stable")
            elite = weights[ranking[: max(round(settings.elite * settings.population), 1)]]
            self._mean, self._variance = elite.mean(axis=0), elite.var(axis=0)

    def player(self, env: EnvConfig) -> Player:
        with closing(make_env(env)) as game:
            return Player(TetrisController(game.observation_space, self._mean), env, self._steps)

    def serialise(self) -> bytes:
        weights = dict(zip(FEATURES, self._mean.tolist(), strict=True))
        return json.dumps({"steps": self._steps, "weights": weights}, indent=2).encode()

    def start_from(self, run: Run) -> None:
        path = run.saved_agent(latest=False)
        self._mean = self._settings.load(path, self.config.env, "cpu", 0).weights

    def statistics(self) -> dict[str, float]:
        return {"rollout/exploration_rate": float(np.sqrt(self._variance).mean())}

    def _lines_per_game(self, weights: np.ndarray, budget: Budget) -> np.ndarray:
        controllers = TetrisController(self._envs.single_observation_space, weights)
        lines, games, lengths = np.zeros((3, len(weights)), int)
        observations, _ = self._envs.reset(seed=int(self._generator.integers(2**31)))
        for _ in range(self._settings.pieces):
            observations, cleared, *ended, info = self._envs.step(
                controllers.predict(observations)[0]
            )
            lines, lengths, self._steps = lines + cleared, lengths + 1, self._steps + len(weights)
            for env in np.flatnonzero(ended[0] | ended[1]):
                self._games += 1
                ending = info["final_info"]["lines"][env], lengths[env], int(not ended[0][env])
                self.episodes.append(
                    (self._steps, round(budget.seconds, 3), *map(int, ending), self._games)
                )
                games[env], lengths[env] = games[env] + 1, 0
        return lines / (games + 1)
