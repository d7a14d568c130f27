"""PPO and QR-DQN from SB3 and sb3-contrib, with the interface that all agents share."""

from typing import Any

import numpy as np
import sb3_contrib
import stable_baselines3
import torch as th

from toolkit.deep.learner import Learner


class PPO(Learner, stable_baselines3.PPO):
    preference_name = "probability"

    def preferences(self, observation: Any, state: Any, masks: np.ndarray | None) -> np.ndarray:
        return self._evaluate(lambda seen, _: _probabilities(self.policy, seen), observation, None)


class MaskablePPO(Learner, sb3_contrib.MaskablePPO):  # type: ignore[misc]
    preference_name = "probability"

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = True,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        return self.policy.predict(observation, state, episode_start, deterministic, action_masks)

    def preferences(self, observation: Any, state: Any, masks: np.ndarray | None) -> np.ndarray:
        return self._evaluate(lambda *seen: _probabilities(self.policy, *seen), observation, masks)


class RecurrentPPO(Learner, sb3_contrib.RecurrentPPO):
    preference_name = "probability"

    def preferences(self, observation: Any, state: Any, masks: np.ndarray | None) -> np.ndarray:
        policy: Any = self.policy
        state = state or [np.zeros(policy.lstm_hidden_state_shape)] * 2
        memory = [th.tensor(part, dtype=th.float32, device=self.device) for part in state]

        def network(seen: Any, masks: None) -> th.Tensor:
            size = len(next(iter(seen.values())) if isinstance(seen, dict) else seen)
            shared = tuple(part.expand(-1, size, -1).contiguous() for part in memory)
            starts = th.zeros(size, device=self.device)
            return policy.get_distribution(seen, shared, starts)[0].distribution.probs

        return self._evaluate(network, observation, None)


class QRDQN(Learner, sb3_contrib.QRDQN):
    preference_name = "Q"

    def preferences(self, observation: Any, state: Any, masks: np.ndarray | None) -> np.ndarray:
        return self._evaluate(lambda seen, _: self.quantile_net(seen).mean(1), observation, None)


def _probabilities(policy: Any, *inputs: Any) -> th.Tensor:
    return policy.get_distribution(*inputs).distribution.probs
