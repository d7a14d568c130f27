"""DQN's policies, and reading masked Q-values from any of them."""

from typing import Any

import torch as th
from gymnasium import spaces
from stable_baselines3.common.torch_layers import create_mlp
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import nn

from toolkit.deep.afterstates import AfterstateQNetwork
from toolkit.deep.extractors import network_defaults


class DuelingQNetwork(QNetwork):
    """Q(s, a) = V(s) + A(s, a) - the mean of A, so that every update also teaches V."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        layers = create_mlp(self.features_dim, 1, self.net_arch, self.activation_fn)
        self.value_net = nn.Sequential(*layers)

    def forward(self, obs: PyTorchObs) -> th.Tensor:
        features = self.extract_features(obs, self.features_extractor)
        advantages = self.q_net(features)
        return self.value_net(features) + advantages - advantages.mean(dim=1, keepdim=True)


class MlpPolicy(DQNPolicy):
    """SB3's policy with an optional dueling head. Without it, the weights are the same as SB3's."""

    kind = "MlpPolicy"

    def __init__(
        self, observation_space: spaces.Space, *args: Any, dueling: bool = False, **kwargs: Any
    ) -> None:
        self.dueling = dueling
        defaults = network_defaults(self.kind, observation_space)
        super().__init__(observation_space, *args, **defaults | kwargs)

    def make_q_net(self) -> QNetwork:
        network = DuelingQNetwork if self.dueling else QNetwork
        return network(**self._update_features_extractor(self.net_args)).to(self.device)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"dueling": self.dueling}


class CnnPolicy(MlpPolicy):
    """NatureCNN for a screen, and `BoardCNN` for an image too small for it."""

    kind = "CnnPolicy"


class MultiInputPolicy(MlpPolicy):
    """For Dict observations."""

    kind = "MultiInputPolicy"


class AfterstatePolicy(DQNPolicy):
    """One CNN scores the board that each action leaves. `net_arch` is the MLP for each row."""

    def __init__(
        self, observation_space: spaces.Space, *args: Any, add_rewards: bool = True, **kwargs: Any
    ) -> None:
        self.add_rewards = add_rewards
        defaults = network_defaults("AfterstatePolicy", observation_space)
        super().__init__(observation_space, *args, **defaults | kwargs)

    def make_q_net(self) -> AfterstateQNetwork:  # type: ignore[override]
        arguments = self._update_features_extractor(self.net_args)
        return AfterstateQNetwork(**arguments, add_rewards=self.add_rewards).to(self.device)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"add_rewards": self.add_rewards}


def q_values(network: nn.Module, observations: PyTorchObs, masks: th.Tensor | None) -> th.Tensor:
    """Q of every action, and minus infinity where `masks` is false."""
    if isinstance(network, AfterstateQNetwork):
        return network(observations, masks)
    q = network(observations)
    return q if masks is None else q.masked_fill(~masks, -th.inf)


def q_values_of(network: nn.Module, observations: Any, actions: th.Tensor) -> th.Tensor:
    """Q of the given (batch, k) actions."""
    if isinstance(network, AfterstateQNetwork):
        return network.of(observations, actions)
    return network(observations).gather(1, actions)
