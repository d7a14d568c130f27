"""Stable-Baselines3's DQN with masks, the usual extensions, and an update that never waits."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np
import stable_baselines3
import torch as th
from gymnasium.spaces import flatdim
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecFrameStack, unwrap_vec_wrapper

from toolkit.deep import exploration, targets
from toolkit.deep import q_policies as policies
from toolkit.deep.graphs import CapturedUpdate
from toolkit.deep.priorities import PrioritizedReplayBuffer
from toolkit.deep.replay import Batch, DeviceReplayBuffer
from toolkit.deep.updates import TunedLearner
from toolkit.errors import UsageError, unknown


class DQN(TunedLearner, stable_baselines3.DQN):
    """DQN for any env with discrete actions. It takes SB3's arguments, and these besides.

    :param double_q: let the online network choose the target's action.
    :param dueling: split Q into a value and advantages. The default is on for the policies that
        have a head for it, which are ours except `AfterstatePolicy`.
    :param loss: `"huber"` or `"squared"`.
    :param objective: `"return"`, or `"survival"`, which has a cross-entropy loss of its own.
    :param exploration: `"epsilon-greedy"` or `"softmax"`.
    :param softmax_initial_temperature: falls to the final one over `exploration_fraction`.
    :param exploration_spread: give the envs rates from 0 up to the scheduled one.
    :param target_shortlist: take the target's maximum over only the actions, this many, that looked
        best when the state was played. It spares an afterstate network most of its work.
    :param prioritized_replay: replay in proportion to |error| ** `prioritized_replay_alpha`, with
        weights whose exponent rises from `prioritized_replay_beta0` to 1.
    :param cuda_graph: on CUDA, replay the update as a graph. Turn it off for a network of your own
        whose shapes vary.
    :param bfloat16: run the CNN in bfloat16, on a device that has it.

    The env may also be a Gymnasium vector env with same-step autoreset.
    """

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": policies.MlpPolicy,
        "CnnPolicy": policies.CnnPolicy,
        "MultiInputPolicy": policies.MultiInputPolicy,
        "AfterstatePolicy": policies.AfterstatePolicy,
    }
    loss_tags = ("train/loss",)
    update_settings = ("max_grad_norm", "double_q", "loss", "objective")
    preference_name = "Q"

    def __init__(
        self,
        *args: Any,
        double_q: bool = True,
        dueling: bool | None = None,
        loss: str = "huber",
        objective: str = "return",
        exploration: str = "epsilon-greedy",
        softmax_initial_temperature: float = 1.0,
        softmax_final_temperature: float = 0.05,
        exploration_spread: bool = False,
        target_shortlist: int | None = None,
        prioritized_replay: bool = False,
        prioritized_replay_alpha: float = 0.6,
        prioritized_replay_beta0: float = 0.4,
        cuda_graph: bool = True,
        bfloat16: bool = False,
        _init_setup_model: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, _init_setup_model=False, **kwargs)  # type: ignore[misc]
        self.double_q, self.dueling = double_q, dueling
        self.loss, self.objective = loss, objective
        self.exploration, self.exploration_spread = exploration, exploration_spread
        self.softmax_initial_temperature = softmax_initial_temperature
        self.softmax_final_temperature = softmax_final_temperature
        self.target_shortlist = target_shortlist
        self.cuda_graph, self.bfloat16 = cuda_graph, bfloat16
        self.prioritized_replay = prioritized_replay
        self.prioritized_replay_alpha = prioritized_replay_alpha
        self.prioritized_replay_beta0 = prioritized_replay_beta0
        if _init_setup_model:
            self._setup_model()

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = True,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        """The best legal action. Unlike SB3's, it explores only if `deterministic` is false."""
        q = self.q_values(observation, action_masks)
        batch = np.atleast_2d(q)
        actions = batch.argmax(axis=1) if deterministic else self._explore(batch, 1.0)
        return actions.reshape(q.shape[:-1]), state

    def q_values(self, observation: Any, action_masks: np.ndarray | None = None) -> np.ndarray:
        """Q of every action, for one observation or a batch. Illegal ones are minus infinity."""
        return self._evaluate(partial(policies.q_values, self.q_net), observation, action_masks)

    def preferences(self, observation: Any, state: Any, masks: np.ndarray | None) -> np.ndarray:
        return self.q_values(observation, masks)

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        if isinstance(self.replay_buffer, PrioritizedReplayBuffer):
            uncorrected = (1 - self.prioritized_replay_beta0) * self._current_progress_remaining
            self.replay_buffer.beta.fill_(1 - uncorrected)
        self._run_updates(gradient_steps, batch_size)

    def update(self, batch: Batch) -> None:
        """One gradient step. The CPU calls it, and CUDA replays it as a graph."""
        next_q = targets.next_values(batch, self.q_net, self.q_net_target, self.double_q)
        q = policies.q_values_of(self.q_net, batch.observations, batch.actions)
        if self.objective == "survival":
            losses, errors = targets.survival_errors(q, next_q, batch)
        else:
            losses, errors = targets.return_errors(q, next_q, batch, targets.LOSSES[self.loss])
        if isinstance(self.replay_buffer, PrioritizedReplayBuffer):
            assert batch.rows is not None and batch.weights is not None
            self.replay_buffer.update_priorities(batch.rows, errors)
            losses = losses * batch.weights
        self._descend(losses.mean())

    def _make_update(self, batch_size: int, capture: bool) -> Callable[[], None]:
        def sample_and_update() -> None:
            self.update(self._sample(batch_size))

        buffer = self.replay_buffer
        on_device = isinstance(buffer, DeviceReplayBuffer) and buffer.storage == self.device
        if capture and on_device and self._vec_normalize_env is None:
            return CapturedUpdate(sample_and_update, self.device)
        # Priorities on the host need each update's errors, which a graph cannot send.
        if capture and not isinstance(buffer, PrioritizedReplayBuffer):
            captured = CapturedUpdate(self.update, self.device)
            return lambda: captured(self._sample(batch_size))
        return sample_and_update

    def _sample(self, batch_size: int) -> Batch:
        assert self.replay_buffer is not None
        samples = self.replay_buffer.sample(batch_size, env=self._vec_normalize_env)
        if isinstance(samples, Batch):
            return samples
        return Batch.of(samples, self.gamma, flatdim(self.action_space))

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        masks = self._action_masks()
        if self.num_timesteps < learning_starts:
            actions = exploration.epsilon_greedy(np.where(masks, 0, -np.inf), 1.0, self._generator)
            return actions, actions

        q = self.q_values(self._last_obs, masks)
        self.logger.record_mean("rollout/max_q_mean", float(q.max(axis=1).mean()))
        if self.target_shortlist and isinstance(self.replay_buffer, DeviceReplayBuffer):
            best = exploration.shortlist(q, self.target_shortlist)
            self.replay_buffer.mask_next_actions(best, running_only=True)
        spread = self.exploration_spread and n_envs > 1
        actions = self._explore(q, np.linspace(0, 1, n_envs) if spread else 1.0)
        return actions, actions

    def _explore(self, q: np.ndarray, scale: float | np.ndarray) -> np.ndarray:
        strategy = exploration.STRATEGIES[self.exploration]
        return strategy(q, scale * self.exploration_rate, self._generator)

    def _store_transition(
        self,
        replay_buffer: Any,
        buffer_action: np.ndarray,
        new_obs: Any,
        reward: np.ndarray,
        dones: np.ndarray,
        infos: list[dict[str, Any]],
    ) -> None:
        masks = self._action_masks().copy()
        for env in np.flatnonzero(dones):  # these envs have already begun their next episode
            masks[env] = infos[env].get("action_mask", True)
        super()._store_transition(replay_buffer, buffer_action, new_obs, reward, dones, infos)
        if isinstance(replay_buffer, DeviceReplayBuffer):
            replay_buffer.mask_next_actions(masks)
        elif not masks.all():
            raise UsageError(
                f"{type(replay_buffer).__name__} cannot store this env's action masks."
            )

    def _on_step(self) -> None:
        self._n_calls += 1
        if self._n_calls % max(self.target_update_interval // self.n_envs, 1) == 0:
            with th.no_grad():
                th._foreach_lerp_(self._target_weights, self._online_weights, self.tau)
                if self.batch_norm_stats:
                    th._foreach_copy_(self.batch_norm_stats_target, self.batch_norm_stats)
        self.exploration_rate = self.exploration_schedule(self._current_progress_remaining)
        self.logger.record("rollout/exploration_rate", self.exploration_rate)

    def _setup_learn(self, *args: Any, **kwargs: Any) -> tuple[int, BaseCallback]:
        total_timesteps, callback = super()._setup_learn(*args, **kwargs)
        self._update_current_progress_remaining(self.num_timesteps, total_timesteps)
        self.exploration_rate = self.exploration_schedule(self._current_progress_remaining)
        return total_timesteps, callback

    def _setup_model(self) -> None:
        self._check_options()
        self._configure_policy()
        self._configure_buffer()
        with warnings.catch_warnings():
            # Our buffer does honour n_steps, and a target update at every step is a fair choice.
            if self.replay_buffer_kwargs.get("n_steps") == self.n_steps:
                warnings.filterwarnings("ignore", "`n_steps=.*` is ignored")
            warnings.filterwarnings("ignore", "The number of environments used is greater")
            super()._setup_model()
        if self.exploration == "softmax":
            self.exploration_schedule = LinearSchedule(
                self.softmax_initial_temperature,
                self.softmax_final_temperature,
                self.exploration_fraction,
            )
        self._generator = np.random.default_rng(self.seed)
        self._online_weights: list[th.Tensor] = list(self.q_net.parameters())
        self._target_weights: list[th.Tensor] = list(self.q_net_target.parameters())

    def _check_options(self) -> None:
        for name, value, known in [
            ("loss", self.loss, targets.LOSSES),
            ("objective", self.objective, targets.OBJECTIVES),
            ("exploration", self.exploration, exploration.STRATEGIES),
        ]:
            if value not in known:
                raise unknown(name, value, known)

    def _configure_policy(self) -> None:
        self.policy_kwargs = dict(self.policy_kwargs)  # the caller's dict stays as it was
        if issubclass(self.policy_class, policies.MlpPolicy):
            self.policy_kwargs.setdefault("dueling", self.dueling is not False)
        elif self.dueling:
            raise UsageError(f"{self.policy_class.__name__} has no dueling head.")
        if issubclass(self.policy_class, policies.AfterstatePolicy):
            self.policy_kwargs["add_rewards"] = self.objective == "return"

    def _configure_buffer(self) -> None:
        if self.prioritized_replay:
            if self.replay_buffer_class not in (None, PrioritizedReplayBuffer):
                raise UsageError("prioritized_replay cannot be combined with replay_buffer_class.")
            self.replay_buffer_class = PrioritizedReplayBuffer
            self.replay_buffer_kwargs = self.replay_buffer_kwargs | {
                "alpha": self.prioritized_replay_alpha
            }
        self.replay_buffer_class = self.replay_buffer_class or DeviceReplayBuffer
        if issubclass(self.replay_buffer_class, DeviceReplayBuffer):
            options = {**self.replay_buffer_kwargs, "n_steps": self.n_steps, "gamma": self.gamma}
            if self.env and (stacker := unwrap_vec_wrapper(self.env, VecFrameStack)):
                options.setdefault("frame_stack", stacker.stacked_obs.n_stack)
            self.replay_buffer_kwargs = options

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_online_weights", "_target_weights"]
