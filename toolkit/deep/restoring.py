"""Everything that an SB3 model's next update depends on."""

import random
from typing import Any

import numpy as np
import torch as th
from gymnasium.vector import VectorEnv

from toolkit.deep.learner import Learner
from toolkit.saving.snapshots import put, take
from toolkit.seeds import Purpose, game_seeds

# Each algorithm has some of these.
ATTRIBUTES = (
    *("num_timesteps", "_episode_num", "_n_updates", "_n_calls", "_current_progress_remaining"),
    *("exploration_rate", "_generator", "replay_buffer", "_loss_sums", "_logged_updates"),
    *("_last_obs", "_last_episode_starts", "_last_lstm_states"),
)


def put_moments(optimizer: th.optim.Optimizer, saved: dict[str, Any]) -> None:
    moments = {
        int(index): {name: th.as_tensor(value) for name, value in parts.items()}
        for index, parts in saved.items()
    }
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})


class ModelState:
    """Starts the model's games, and can save and restore them along with the model."""

    def __init__(self, model: Learner, envs: VectorEnv, seed: int) -> None:
        self._model: Any = model
        self._envs: Any = envs
        self._seed = seed
        self._names = [name for name in ATTRIBUTES if hasattr(model, name)]
        self._start_games(seed)

    def take_state(self) -> dict[str, Any]:
        model, logger = self._model, self._model.logger
        return {
            "attributes": take({name: getattr(model, name) for name in self._names}),
            "weights": take(model.policy.state_dict()),
            "optimizer": take(model.policy.optimizer.state_dict()["state"]),
            "logger": take([logger.name_to_value, logger.name_to_count, logger.name_to_excluded]),
            "adapter": take(model.env.unwrapped),
            "games": self._take_games(),
            "python": take(random.getstate()),
            "numpy": np.random.get_state(legacy=False),
            "torch": take(th.get_rng_state()),
            "cuda": take(th.cuda.get_rng_state(model.device)) if self._on_cuda else None,
            "actions": take(model.action_space.np_random),
        }

    def put_state(self, state: dict[str, Any]) -> None:
        model, logger, optimizer = self._model, self._model.logger, self._model.policy.optimizer
        for name in self._names:
            setattr(model, name, put(getattr(model, name), state["attributes"][name]))
        put(model.policy.state_dict(), state["weights"])
        put_moments(optimizer, state["optimizer"])
        for table, saved in zip(
            [logger.name_to_value, logger.name_to_count, logger.name_to_excluded],
            state["logger"],
            strict=True,
        ):
            table.update(saved)
        put(model.env.unwrapped, state["adapter"])
        if not self._put_games(state["games"]):
            self._start_games(game_seeds(self._seed + model.num_timesteps, Purpose.TRAINING, 1)[0])
            if "replay_buffer" in self._names:
                model.replay_buffer.cut_episodes()

        version, words, spare = state["python"]
        random.setstate((version, tuple(words), spare))
        np.random.set_state(state["numpy"])
        th.set_rng_state(th.from_numpy(state["torch"]))
        if self._on_cuda and state["cuda"] is not None:
            th.cuda.set_rng_state(th.from_numpy(state["cuda"]), model.device)
        put(model.action_space.np_random, state["actions"])

    @property
    def _on_cuda(self) -> bool:
        return self._model.device.type == "cuda"

    def _start_games(self, seed: int) -> None:
        model = self._model
        model.env.seed(seed)
        model._last_obs = model.env.reset()
        model._last_episode_starts = np.ones(model.n_envs, bool)

    def _take_games(self) -> Any:
        if hasattr(self._envs, "saved"):
            return take(self._envs)
        return [env.history() for env in getattr(self._envs, "envs", [])]  # ALE's has none

    def _put_games(self, games: Any) -> bool:
        if hasattr(self._envs, "saved"):
            put(self._envs, games)
            self._envs.batch.check_state()
            return True
        pairs = zip(getattr(self._envs, "envs", []), games, strict=True)
        return bool(games) and all(env.replay(history) for env, history in pairs)
