"""Stable-Baselines3's A2C with masks, and a rollout and update that stay on the device."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import stable_baselines3
import torch as th
import torch.nn.functional as F  # noqa: N812
from gymnasium import spaces
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecEnv

from toolkit.deep import actor_critics, exploration
from toolkit.deep.actor_critics import log_probabilities_and_values
from toolkit.deep.graphs import CapturedUpdate
from toolkit.deep.rollouts import Experience, Rollout
from toolkit.deep.updates import TunedLearner
from toolkit.errors import UsageError


class A2C(TunedLearner, stable_baselines3.A2C):
    """A2C for any env with discrete actions. It takes SB3's arguments, and these besides.

    :param cuda_graph: on CUDA, replay the update as a graph. Turn it off for a network of your own
        whose shapes vary.
    :param bfloat16: run the CNN in bfloat16, on a device that has it.

    The env may also be a Gymnasium vector env with same-step autoreset. Experience is kept in
    `rollout`, and SB3's `rollout_buffer` stays empty.
    """

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        **stable_baselines3.A2C.policy_aliases,
        "CnnPolicy": actor_critics.CnnPolicy,
        "AfterstatePolicy": actor_critics.AfterstatePolicy,
    }
    loss_tags = (
        *("train/loss", "train/policy_loss", "train/value_loss", "train/entropy_loss"),
        "rollout/value_mean",
    )
    update_settings = (
        *("gamma", "gae_lambda", "normalize_advantage"),
        *("ent_coef", "vf_coef", "max_grad_norm"),
    )
    preference_name = "probability"

    def __init__(
        self,
        *args: Any,
        policy_kwargs: dict[str, Any] | None = None,
        cuda_graph: bool = True,
        bfloat16: bool = False,
        **kwargs: Any,
    ) -> None:
        self.cuda_graph, self.bfloat16 = cuda_graph, bfloat16
        own = dict(policy_kwargs or {})  # SB3 writes into this dict
        if (
            "RMSprop" in getattr(own.get("optimizer_class"), "__name__", "")
            and "rms_prop_eps" in kwargs
        ):
            # SB3 drops `rms_prop_eps` when it is given an optimiser, such as RMSpropTFLike.
            own["optimizer_kwargs"] = {
                "eps": kwargs["rms_prop_eps"],
                **own.get("optimizer_kwargs", {}),
            }
        super().__init__(*args, policy_kwargs=own, **kwargs)  # type: ignore[misc]

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = True,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        """The likeliest legal action. Unlike SB3's, it samples only if `deterministic` is false."""
        logits = self._evaluate(self._log_probabilities, observation, action_masks)
        actions = exploration.softmax(
            np.atleast_2d(logits), float(not deterministic), self._generator
        )
        return actions.reshape(logits.shape[:-1]), state

    def preferences(self, observation: Any, state: Any, masks: np.ndarray | None) -> np.ndarray:
        return np.exp(self._evaluate(self._log_probabilities, observation, masks))

    def train(self) -> None:
        self._run_updates(1, self.n_steps * self.n_envs)

    def update(self, batch: Experience) -> None:
        """One gradient step. The CPU calls it, and CUDA replays it as a graph."""
        log_pi, values = log_probabilities_and_values(self.policy, batch.observations, batch.masks)
        advantages = batch.advantages
        if self.normalize_advantage:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

        policy_loss = -(advantages * log_pi.gather(1, batch.actions[:, None])[:, 0]).mean()
        value_loss = F.mse_loss(values, batch.returns)
        entropy_loss = (log_pi.exp() * log_pi).sum(dim=1).mean()
        loss = policy_loss + self.vf_coef * value_loss + self.ent_coef * entropy_loss
        self._descend(loss, policy_loss, value_loss, entropy_loss, values.mean())

    def collect_rollouts(
        self, env: VecEnv, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int
    ) -> bool:
        self.policy.set_training_mode(False)
        callback.on_rollout_start()
        for step in range(n_rollout_steps):
            actions = self._act(step)
            new_obs, rewards, dones, infos = env.step(actions)
            self.num_timesteps += env.num_envs
            callback.update_locals(locals())
            if not callback.on_step():
                return False
            self._update_info_buffer(infos, dones)
            self.rollout.conclude(step, rewards, dones)
            for index in np.flatnonzero(dones):
                if infos[index].get("TimeLimit.truncated"):  # which is not a terminal state
                    final = self._values(infos[index]["terminal_observation"])
                    self.rollout.rewards[step, index] += self.gamma * final[0]
            self._last_obs, self._last_episode_starts = new_obs, dones  # type: ignore[assignment]
        self.rollout.last_values.copy_(self._values(self._last_obs))
        callback.on_rollout_end()
        return True

    @th.no_grad()
    def _act(self, step: int) -> np.ndarray:
        seen = self.rollout.observe(step, self._last_obs, self._action_masks())
        log_pi, self.rollout.values[step] = log_probabilities_and_values(self.policy, *seen)
        # The Gumbel-max trick: the largest log π - log(an exponential draw) is a draw from π.
        noise = th.empty_like(log_pi).exponential_().clamp_(min=1e-30).log_()
        self.rollout.actions[step] = actions = (log_pi - noise).argmax(dim=1)
        return actions.cpu().numpy()

    @th.no_grad()
    def _values(self, observations: Any) -> th.Tensor:
        return self.policy.predict_values(self.policy.obs_to_tensor(observations)[0])[:, 0]

    def _log_probabilities(self, observations: Any, masks: th.Tensor | None) -> th.Tensor:
        return log_probabilities_and_values(self.policy, observations, masks)[0]

    def _make_update(self, batch_size: int, capture: bool) -> Callable[[], None]:
        def update() -> None:
            self.update(self.rollout.experience(self.gamma, self.gae_lambda))

        return CapturedUpdate(update, self.device) if capture else update

    def _setup_model(self) -> None:
        if not isinstance(self.action_space, spaces.Discrete):
            raise UsageError(f"A2C needs discrete actions, not {self.action_space}.")
        super()._setup_model()
        actions = int(self.action_space.n)
        self.rollout = Rollout(
            self.n_steps, self.n_envs, self.observation_space, actions, self.device
        )
        self._generator = np.random.default_rng(self.seed)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "rollout"]
