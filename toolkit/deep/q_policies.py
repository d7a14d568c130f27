"""DQN's policies, and reading masked Q-values from any of them."""

from typing import Any

import torch as th
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.torch_layers import CombinedExtractor, NatureCNN, create_mlp
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import nn

from custom_envs.afterstates import AfterstateSpace
from toolkit.deep.afterstates import AfterstateCNN, AfterstateQNetwork
from toolkit.deep.networks import BoardCNN
from toolkit.errors import UsageError

SMALLEST_FOR_NATURE_CNN = 36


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

    def __init__(
        self, observation_space: spaces.Space, *args: Any, dueling: bool = False, **kwargs: Any
    ) -> None:
        self.dueling = dueling
        super().__init__(observation_space, *args, **self.defaults(observation_space) | kwargs)

    def defaults(self, observation_space: spaces.Space) -> dict[str, Any]:
        return {}

    def make_q_net(self) -> QNetwork:
        network = DuelingQNetwork if self.dueling else QNetwork
        return network(**self._update_features_extractor(self.net_args)).to(self.device)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"dueling": self.dueling}


class CnnPolicy(MlpPolicy):
    """NatureCNN for a screen, and `BoardCNN` for an image too small for it."""

    def defaults(self, observation_space: spaces.Space) -> dict[str, Any]:
        shape = observation_space.shape or ()
        if len(shape) != 3:
            raise UsageError(
                f"CnnPolicy needs images, and the observations are {observation_space}"
            )
        if min(shape[1:]) >= SMALLEST_FOR_NATURE_CNN:
            return {"features_extractor_class": NatureCNN}
        return {"features_extractor_class": BoardCNN, "net_arch": []}


class MultiInputPolicy(MlpPolicy):
    """For Dict observations."""

    def defaults(self, observation_space: spaces.Space) -> dict[str, Any]:
        if not isinstance(observation_space, spaces.Dict):
            raise UsageError("MultiInputPolicy needs Dict observations.")
        return {"features_extractor_class": CombinedExtractor}


class AfterstatePolicy(DQNPolicy):
    """One CNN scores the board that each action leaves. `net_arch` is the MLP for each row."""

    def __init__(
        self, observation_space: spaces.Space, *args: Any, add_rewards: bool = True, **kwargs: Any
    ) -> None:
        if not isinstance(observation_space, AfterstateSpace):
            raise UsageError("AfterstatePolicy needs an env with obs_type=afterstates.")
        self.add_rewards = add_rewards
        defaults: dict[str, Any] = {"features_extractor_class": AfterstateCNN, "net_arch": [32]}
        super().__init__(observation_space, *args, **defaults | kwargs)

    def make_q_net(self) -> AfterstateQNetwork:  # type: ignore[override]
        arguments = self._update_features_extractor(self.net_args)
        return AfterstateQNetwork(**arguments, add_rewards=self.add_rewards).to(self.device)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"add_rewards": self.add_rewards}


def policy_for(space: spaces.Space) -> str:
    """The name of the policy that suits an observation space."""
    if isinstance(space, AfterstateSpace):
        return "AfterstatePolicy"
    if isinstance(space, spaces.Dict):
        return "MultiInputPolicy"
    return "CnnPolicy" if is_image_space(space) else "MlpPolicy"


def q_values(network: nn.Module, observations: PyTorchObs, masks: th.Tensor | None) -> th.Tensor:
    """Q of every action, and minus infinity where `masks` is false."""
    if isinstance(network, AfterstateQNetwork):
        return network(observations, masks)
    q = network(observations)
    return q if masks is None else th.where(masks, q, -th.inf)


def q_values_of(network: nn.Module, observations: Any, actions: th.Tensor) -> th.Tensor:
    """Q of the given (batch, k) actions."""
    if isinstance(network, AfterstateQNetwork):
        return network.of(observations, actions)
    return network(observations).gather(1, actions)
