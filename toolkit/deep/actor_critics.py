"""A2C's policies, and reading masked probabilities and values from any of them."""

from typing import Any

import torch as th
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import create_mlp
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from torch import nn

from toolkit.deep.afterstates import AfterstateQNetwork
from toolkit.deep.extractors import network_defaults

MASKED_LOGIT = -1e8  # not minus infinity, whose product with a probability of 0 is undefined


class CnnPolicy(ActorCriticPolicy):
    """NatureCNN for a screen, and `BoardCNN` for an image too small for it."""

    def __init__(self, observation_space: spaces.Space, *args: Any, **kwargs: Any) -> None:
        defaults = network_defaults("CnnPolicy", observation_space)
        super().__init__(observation_space, *args, **defaults | kwargs)


class AfterstatePolicy(ActorCriticPolicy):
    """An action's logit is the score of the board that it leaves. The critic scores this one."""

    def __init__(self, observation_space: spaces.Space, *args: Any, **kwargs: Any) -> None:
        defaults = network_defaults("AfterstatePolicy", observation_space)
        defaults["activation_fn"] = nn.ReLU
        super().__init__(observation_space, *args, **defaults | kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        assert isinstance(self.net_arch, list)
        # The gradient must be that of the policy which acted, and it saw no flipped boards.
        self.features_extractor.mirror = False  # type: ignore[assignment]
        arguments: dict[str, Any] = {
            "observation_space": self.observation_space,
            "action_space": self.action_space,
            "features_extractor": self.features_extractor,
            "features_dim": self.features_dim,
            "net_arch": self.net_arch,
            "activation_fn": self.activation_fn,
        }
        self.actor = AfterstateQNetwork(**arguments, normalize_images=False, add_rewards=False)
        self.critic = nn.Sequential(
            *create_mlp(self.features_dim, 1, self.net_arch, self.activation_fn)
        )
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def predict_values(self, obs: PyTorchObs) -> th.Tensor:
        parts = self.actor.space.split(obs)
        return self.critic(self.features_extractor(parts.board, parts.next_piece)).sum(dim=1)

    def get_distribution(self, obs: PyTorchObs) -> Any:
        return self.action_dist.proba_distribution(self.actor(obs).clamp(min=MASKED_LOGIT))

    def forward(self, obs: th.Tensor, deterministic: bool = False) -> Any:
        distribution = self.get_distribution(obs)
        actions = distribution.get_actions(deterministic)
        return actions, self.predict_values(obs), distribution.log_prob(actions)

    def evaluate_actions(self, obs: PyTorchObs, actions: th.Tensor) -> Any:
        distribution = self.get_distribution(obs)
        return self.predict_values(obs), distribution.log_prob(actions), distribution.entropy()


def log_probabilities_and_values(
    policy: ActorCriticPolicy, observations: PyTorchObs, masks: th.Tensor | None
) -> tuple[th.Tensor, th.Tensor]:
    """Log π of every action, and V. `torch.distributions` would wait on the device."""
    if isinstance(policy, AfterstatePolicy):
        logits = policy.actor(observations, masks).clamp(min=MASKED_LOGIT)
        return logits.log_softmax(dim=1), policy.predict_values(observations)[:, 0]
    features = policy.extract_features(observations)
    for_actor, for_critic = features if isinstance(features, tuple) else (features, features)
    logits = policy.action_net(policy.mlp_extractor.forward_actor(for_actor))
    values = policy.value_net(policy.mlp_extractor.forward_critic(for_critic))
    if masks is not None:
        logits = logits.masked_fill(~masks, MASKED_LOGIT)
    return logits.log_softmax(dim=1), values[:, 0]
