"""Stable-Baselines3's DQN with masks, the usual extensions, and an update that never waits."""

import warnings
from collections.abc import Callable
from typing import Any, ClassVar

import gymnasium
import numpy as np
import stable_baselines3
import torch as th
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import GymEnv
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack, unwrap_vec_wrapper

from toolkit.deep import exploration, policies, targets
from toolkit.deep.graphs import CapturedUpdate, prepare_optimizer, set_learning_rate
from toolkit.deep.memory import keep_freed_memory
from toolkit.deep.replay import Batch, DeviceReplayBuffer
from toolkit.errors import UsageError, unknown
from toolkit.vec_env import GymnasiumVecEnv
from toolkit.wrappers import standardise


class DQN(stable_baselines3.DQN):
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
    :param cuda_graph: on CUDA, replay the update as a graph. Turn it off for a network of your own
        whose shapes vary.

    The env may also be a Gymnasium vector env with same-step autoreset.
    """

    _updates: dict[int, Callable[[], None]]  # by batch size
    _loss_sum: th.Tensor
    _logged_updates: int

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "MlpPolicy": policies.MlpPolicy,
        "CnnPolicy": policies.CnnPolicy,
        "MultiInputPolicy": policies.MultiInputPolicy,
        "AfterstatePolicy": policies.AfterstatePolicy,
    }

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
        cuda_graph: bool = True,
        _init_setup_model: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, _init_setup_model=False, **kwargs)  # type: ignore[misc]
        self.double_q, self.dueling = double_q, dueling
        self.loss, self.objective = loss, objective
        self.exploration, self.exploration_spread = exploration, exploration_spread
        self.softmax_initial_temperature = softmax_initial_temperature
        self.softmax_final_temperature = softmax_final_temperature
        self.target_shortlist, self.cuda_graph = target_shortlist, cuda_graph
        # The share of the budget spent, for schedules that follow the clock and not the steps.
        self.progress: Callable[[], float] | None = None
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
        if self.policy.training:
            self.policy.set_training_mode(False)
        tensor, batched = self.policy.obs_to_tensor(observation)
        masks = None
        if action_masks is not None:
            masks = th.tensor(np.atleast_2d(action_masks), dtype=th.bool, device=self.device)
        with th.no_grad():
            q = policies.q_values(self.q_net, tensor, masks).cpu().numpy()
        return q if batched else q[0]

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        self.policy.set_training_mode(True)
        if batch_size not in self._updates:
            self._updates = {batch_size: self._make_update(batch_size)}
        rate = self.lr_schedule(self._current_progress_remaining)
        set_learning_rate(self.policy.optimizer, rate)
        for _ in range(gradient_steps):
            self._updates[batch_size]()
        self._n_updates += gradient_steps
        self.logger.record("train/learning_rate", rate)

    def update(self, batch: Batch) -> None:
        """One gradient step. The CPU calls it, and CUDA replays it as a graph."""
        next_q = targets.next_values(batch, self.q_net, self.q_net_target, self.double_q)
        q = policies.q_values_of(self.q_net, batch.observations, batch.actions)
        if self.objective == "survival":
            loss = targets.survival_loss(q, next_q, batch)
        else:
            loss = targets.return_loss(q, next_q, batch, targets.LOSSES[self.loss])

        self.policy.optimizer.zero_grad()
        loss.backward()
        th.nn.utils.clip_grad_norm_(self._online_weights, self.max_grad_norm)
        self.policy.optimizer.step()
        self._loss_sum += loss.detach()

    def record_statistics(self) -> None:
        """Log the mean loss since the last call. Only this reads it from the device."""
        if self._n_updates > self._logged_updates:
            updates = self._n_updates - self._logged_updates
            self.logger.record("train/loss", self._loss_sum.item() / updates)
            self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
            self._loss_sum.zero_()
            self._logged_updates = self._n_updates

    def dump_logs(self) -> None:
        self.record_statistics()
        super().dump_logs()

    def set_parameters(self, *args: Any, **kwargs: Any) -> None:
        super().set_parameters(*args, **kwargs)
        self._updates = {}  # a captured graph points at the optimiser's old state

    def _make_update(self, batch_size: int) -> Callable[[], None]:
        buffer = self.replay_buffer
        is_adam = prepare_optimizer(self.policy.optimizer, self.device)
        if not (self.cuda_graph and is_adam and self.device.type == "cuda"):
            return lambda: self.update(self._sample(batch_size))
        on_device = isinstance(buffer, DeviceReplayBuffer) and buffer.storage == self.device
        return self._capture_update(batch_size, on_device and self._vec_normalize_env is None)

    def _capture_update(self, batch_size: int, with_sampling: bool) -> Callable[[], None]:
        if with_sampling:
            return CapturedUpdate(lambda: self.update(self._sample(batch_size)), self.device)
        captured = CapturedUpdate(self.update, self.device)
        return lambda: captured(self._sample(batch_size))

    def _sample(self, batch_size: int) -> Batch:
        assert self.replay_buffer is not None
        samples = self.replay_buffer.sample(batch_size, env=self._vec_normalize_env)
        return (
            samples
            if isinstance(samples, Batch)
            else Batch.of(samples, self.gamma, self._n_actions)
        )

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

    def _action_masks(self) -> np.ndarray:
        assert self.env is not None
        if isinstance(self.env, GymnasiumVecEnv):
            return self.env.action_masks()
        if self._env_has_masks:
            return np.array(self.env.env_method("action_masks"), bool)
        return np.ones((self.n_envs, self._n_actions), bool)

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

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        spent = self.progress() if self.progress else num_timesteps / total_timesteps
        self._current_progress_remaining = max(0.0, 1 - spent)  # the last step may overshoot

    def _setup_learn(self, *args: Any, **kwargs: Any) -> tuple[int, BaseCallback]:
        total_timesteps, callback = super()._setup_learn(*args, **kwargs)
        assert self.env is not None
        self._env_has_masks = self.env.has_attr("action_masks")
        self._updates = {}
        self._update_current_progress_remaining(self.num_timesteps, max(total_timesteps, 1))
        self.exploration_rate = self.exploration_schedule(self._current_progress_remaining)
        return total_timesteps, callback

    def _setup_model(self) -> None:
        self._check_options()
        self._configure_policy()
        self._configure_buffer()
        with warnings.catch_warnings():
            # Our buffer does honour n_steps, and a target update at every step is a fair choice.
            if self.replay_buffer_class is DeviceReplayBuffer:
                warnings.filterwarnings("ignore", "`n_steps=.*` is ignored")
            warnings.filterwarnings("ignore", "The number of environments used is greater")
            super()._setup_model()
        if self.exploration == "softmax":
            self.exploration_schedule = LinearSchedule(
                self.softmax_initial_temperature,
                self.softmax_final_temperature,
                self.exploration_fraction,
            )
        keep_freed_memory()
        self._n_actions = int(self.q_net.action_space.n)
        self._generator = np.random.default_rng(self.seed)
        self._online_weights: list[th.Tensor] = list(self.q_net.parameters())
        self._target_weights: list[th.Tensor] = list(self.q_net_target.parameters())
        self._updates = {}
        self._loss_sum = th.zeros((), device=self.device)
        self._logged_updates = self._n_updates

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
        self.replay_buffer_class = self.replay_buffer_class or DeviceReplayBuffer
        if issubclass(self.replay_buffer_class, DeviceReplayBuffer):
            options = {**self.replay_buffer_kwargs, "n_steps": self.n_steps, "gamma": self.gamma}
            if self.env and (stacker := unwrap_vec_wrapper(self.env, VecFrameStack)):
                options.setdefault("frame_stack", stacker.stacked_obs.n_stack)
            self.replay_buffer_kwargs = options

    @staticmethod
    def _wrap_env(env: GymEnv, verbose: int = 0, monitor_wrapper: bool = True) -> VecEnv:
        if isinstance(env, gymnasium.vector.VectorEnv):
            env = GymnasiumVecEnv(env)
        elif isinstance(env, gymnasium.Env):
            env = standardise(env)
        return stable_baselines3.DQN._wrap_env(env, verbose, monitor_wrapper)

    def _excluded_save_params(self) -> list[str]:
        transient = ["progress", "_updates", "_loss_sum", "_online_weights", "_target_weights"]
        return [*super()._excluded_save_params(), *transient]
