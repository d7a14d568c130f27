"""The settings that all deep algorithms share."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from toolkit.config.schema import AlgorithmConfig, Section
from toolkit.errors import UsageError

if TYPE_CHECKING:
    from gymnasium.vector import VectorEnv

    from toolkit.deep.learner import Learner

Share = Annotated[float, Field(ge=0, le=1)]
PositiveShare = Annotated[float, Field(gt=0, le=1)]


class CnnConfig(Section):
    """The size of a CNN. What is left out keeps the network's default."""

    channels: PositiveInt | None = None
    """Channels of the first convolution. Not for `nature`."""
    layers: PositiveInt | None = None
    """Convolutions; for `residual`, in each stage. Not for `nature`."""
    features_dim: PositiveInt | None = None
    """Units of the layer after the convolutions. Not for afterstates."""
    gain: PositiveFloat | None = None
    """Brightens an image that is nearly all black. Not for `nature` or afterstates."""
    mirror: bool | None = None
    """DQN on afterstates: train on flipped boards too."""


class PolicyConfig(Section):
    cnn: Literal["board", "columns", "screen", "nature", "residual"] | None = None
    """The CNN for images. By default `nature`, or `board` for one under 36×36."""
    net_arch: list[PositiveInt] | None = None
    """Hidden layers of the head."""
    activation_fn: Literal["ReLU", "NormReLU", "Tanh", "ELU", "SiLU"] = "NormReLU"
    """The head's activation. `NormReLU` is layer normalisation, then ReLU."""
    features_extractor_kwargs: CnnConfig = CnnConfig()


class DeepConfig(AlgorithmConfig):
    policy: Literal["auto", "MlpPolicy", "CnnPolicy", "MultiInputPolicy", "AfterstatePolicy"] = (
        "auto"
    )
    """The network. `auto` chooses by the observation space."""
    policy_kwargs: PolicyConfig = PolicyConfig()
    learning_rate: PositiveFloat = 2e-3
    """The optimiser's step size at the start."""
    learning_rate_decay: Share = 1.0
    """The share of it that is lost, linearly, by the end. 0 keeps it constant."""
    gamma: Share = 0.99
    """The discount."""
    max_grad_norm: PositiveFloat = 10.0
    """Gradients are scaled down to this norm."""

    @abstractmethod
    def make(self, envs: "VectorEnv", arguments: dict[str, Any]) -> "Learner":
        """The agent, from its constructor's arguments."""

    def build(self, envs: "VectorEnv", device: str, seed: int | None) -> "Learner":
        from stable_baselines3.common.utils import LinearSchedule
        from torch import nn

        from toolkit.deep.extractors import network_defaults, policy_for
        from toolkit.deep.networks import NormReLU

        space, network = envs.single_observation_space, self.policy_kwargs
        policy = policy_for(space) if self.policy == "auto" else self.policy
        if policy == "AfterstatePolicy" and not self.reads_afterstates:
            raise UsageError(f"{self.name} has no network for afterstates. Set env.obs_type=board.")
        final_rate = self.learning_rate * (1 - self.learning_rate_decay)
        arguments = self.model_dump(exclude={"name", "learning_rate_decay"}) | {
            "policy": policy,
            "policy_kwargs": network_defaults(policy, space, network.cnn)
            | network.model_dump(exclude={"cnn"}, exclude_none=True)
            | {"activation_fn": getattr(nn, network.activation_fn, NormReLU)},
            "learning_rate": LinearSchedule(self.learning_rate, final_rate, 1.0),
            "env": envs,
            "device": device,
            "seed": seed,
        }
        try:
            return self.make(envs, arguments)
        except TypeError as error:
            if "unexpected keyword" not in str(error):
                raise
            raise UsageError(f"algo.policy_kwargs does not fit {policy}: {error}.") from error
