"""Training an SB3 model as a run."""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import torch as th
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import KVWriter, Logger

from toolkit.budget import Budget
from toolkit.config.deep import DeepConfig
from toolkit.config.schema import Config, EnvConfig
from toolkit.deep import imitation
from toolkit.deep.curiosity import Curiosity
from toolkit.deep.dqn import DQN
from toolkit.deep.hardware import choose_device, describe
from toolkit.deep.restoring import ModelState
from toolkit.deep.updates import TunedLearner
from toolkit.deep.weights import build_for, read_weights, transfer
from toolkit.demos import Demonstrations, replay_log
from toolkit.envs import make_envs
from toolkit.errors import DivergenceError
from toolkit.loading import Player
from toolkit.runs import Run
from toolkit.saving.checkpoints import Ring
from toolkit.saving.snapshots import take
from toolkit.seeds import Purpose, game_seeds
from toolkit.trainer import Trainer

if TYPE_CHECKING:
    from toolkit.deep.learner import Learner


class DeepTrainer(Trainer):
    """The learner is copied into networks built for the task and the probe, which are scored.

    The task's copy is what gets saved, so a saved agent fits `env.*` whatever `train_env.*` was.
    """

    saved = ("_curiosity", "_state", "_games")

    def __init__(self, config: Config, settings: DeepConfig) -> None:
        super().__init__(config)
        task = config.env.with_options(config.train_env)
        with closing(make_envs(task, 1)) as one:
            settings.check_memory(one.single_observation_space, config.n_envs)
        envs = make_envs(task, config.n_envs)
        self.model = model = settings.build(envs, choose_device(config.device), config.seed)
        self.device = describe(model.device)
        self._scalars = _LastScalars()
        model.set_logger(Logger(None, [self._scalars]))
        self._state = ModelState(model, envs, game_seeds(config.seed, Purpose.TRAINING, 1)[0])
        self._games = 0
        self._demos: Demonstrations | None = None
        self._curiosity = Curiosity(model, settings.curiosity) if settings.curiosity else None
        self._copies: list[tuple[EnvConfig, Learner]] = []
        for env in config.evaluated_envs.values():
            copy = build_for(env, settings, config.device)
            transfer(model.policy.state_dict(), copy, env)  # a misfit fails before training
            self._copies.append((env, copy))

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def learn(self, budget: Budget, keep_going: Callable[[], bool]) -> None:
        model: Any = self.model
        model.progress = lambda: budget.spent(self.steps)
        if schedule := getattr(model, "exploration_schedule", None):
            model.exploration_schedule = lambda left: schedule(min(left, 1 - budget.explored))
        self._check_input("an observation", model._last_obs)
        hooks = _Hooks(keep_going, lambda step: self._after_step(step, budget))
        callback: Any = [hooks, self._curiosity] if self._curiosity else hooks
        try:
            with suppress(_BudgetSpentError):
                model.learn(2**62, callback, log_interval=None, reset_num_timesteps=False)
        except (ValueError, AssertionError) as error:
            self.check()  # NaN weights upset whatever meets them first
            if "found invalid values" in str(error):  # says a `torch.distributions` class
                raise self._divergence("the probabilities") from error
            raise

    def player(self, env: EnvConfig) -> Player:
        return Player(self._copy(env), env, self.steps)

    def serialise(self) -> bytes:
        content = io.BytesIO()
        self._copy(self.config.env).save(content)
        return content.getvalue()

    def start_from(self, run: Run) -> None:
        transfer(read_weights(run.saved_agent(latest=False))[0], self.model, self.config.env)

    def threads(self) -> AbstractContextManager[None]:
        return self.model.limit_threads(self.config.threads)

    def read_demos(self) -> None:
        self._demos = replay_log(self.config)

    def imitate(self) -> str:
        model, updates = self.model, self.config.algo.imitation_updates  # type: ignore[attr-defined]
        assert isinstance(model, TunedLearner) and self._demos
        (choices, experience), self._demos = self._demos, None
        remark = f"Replayed {len(choices):,} steps of {self.config.demos}."
        if isinstance(model, DQN):
            imitation.fill_buffer(model, experience)
        if updates:
            share = imitation.imitate(model, choices, updates, self.config.seed)
            remark += f" The network copies {share:.0%} of their actions."
        return remark

    def statistics(self) -> dict[str, float]:
        self.model.dump_logs()
        return self._scalars.values

    def check(self) -> None:
        if not all(th.isfinite(weight).all() for weight in self.model.policy.parameters()):
            raise self._divergence("the weights")

    def rings(self) -> list[Ring]:
        buffer = getattr(self.model, "replay_buffer", None)
        return buffer.rings() if buffer else []

    def close(self) -> None:
        assert self.model.env is not None
        self.model.env.close()

    def _after_step(self, step: dict[str, Any], budget: Budget) -> None:
        self._check_input("a reward", step["rewards"])
        self._check_input("an observation", step["new_obs"])
        for env in np.flatnonzero(step["dones"]):
            info = step["infos"][env]
            self._check_input("an observation", info["terminal_observation"])
            if game := info.get("episode"):  # a lost life is not the end of a game
                self._games += 1
                ending = game["r"], game["l"], int(info["TimeLimit.truncated"]), self._games
                self.episodes.append((self.steps, round(budget.seconds, 3), *map(take, ending)))

    def _check_input(self, what: str, values: Any) -> None:
        for part in values.values() if isinstance(values, dict) else [values]:
            if np.asarray(part).dtype.kind == "f" and not np.isfinite(part).all():
                raise DivergenceError.from_env(self.config.env.id, what, self.steps)

    def _divergence(self, what: str) -> DivergenceError:
        cause = f"The loss or {what} became NaN or infinite by step {self.steps:,}."
        return DivergenceError(f"{cause} {DivergenceError.ADVICE}")

    def _copy(self, env: EnvConfig) -> "Learner":
        copy = next(copy for variant, copy in self._copies if variant == env)
        copy.set_parameters(self.model.get_parameters())  # type: ignore[arg-type]
        copy.num_timesteps = self.steps
        if hasattr(self.model, "exploration_rate"):
            copy.exploration_rate = self.model.exploration_rate  # type: ignore[attr-defined]
        return copy


class _BudgetSpentError(Exception):
    """Leaves `learn` between two rollouts. A callback's own way stops it in mid-step."""


class _Hooks(BaseCallback):
    def __init__(
        self, keep_going: Callable[[], bool], after_step: Callable[[dict[str, Any]], None]
    ) -> None:
        super().__init__()
        self._keep_going, self._after_step = keep_going, after_step

    def _on_rollout_start(self) -> None:
        if not self._keep_going():
            raise _BudgetSpentError

    def _on_step(self) -> bool:
        self._after_step(self.locals)
        return True


class _LastScalars(KVWriter):
    """Keeps what SB3 would have sent to TensorBoard."""

    def __init__(self) -> None:
        self.values: dict[str, float] = {}

    def write(
        self, key_values: dict[str, Any], key_excluded: dict[str, Any], step: int = 0
    ) -> None:
        self.values = {
            tag: float(value)
            for tag, value in key_values.items()
            if isinstance(value, Real) and "tensorboard" not in key_excluded[tag]
        }
