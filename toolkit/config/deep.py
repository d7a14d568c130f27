"""The settings that all deep algorithms share."""

import math
from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from toolkit.config.schema import AlgorithmConfig, Config, EnvConfig, Section, Share
from toolkit.errors import UsageError

if TYPE_CHECKING:
    from gymnasium import Space
    from gymnasium.vector import VectorEnv

    from toolkit.deep.learner import Learner
    from toolkit.trainer import Trainer


NOT_FOR_SB3 = {"name", "learning_rate_decay", "curiosity", "imitation_updates"}


class CnnConfig(Section):
    """The size of a CNN. What is left out keeps the network's default."""

    channels: PositiveInt | None = None
    """Channels of the first convolution. Not for `nature`."""
    layers: PositiveInt | None = None
    """Convolutions; for `residual`, in each stage. Not for `nature`."""
    features_dim: PositiveInt | None = None
    """Units of the layer after the convolutions. Not for afterstates."""
    gain: PositiveFloat | None = None
    """Brightens an image that is nearly all black. Not for `nature`, `surface` or afterstates."""
    mirror: bool | None = None
    """DQN on afterstates: train on flipped boards too."""


class PolicyConfig(Section):
    cnn: (
        Literal["board", "columns", "surface", "screen", "attention", "nature", "residual"] | None
    ) = None
    """The CNN for images. By default `nature`, or `board` for one under 36×36."""
    net_arch: list[PositiveInt] | dict[Literal["pi", "vf"], list[PositiveInt]] | None = None
    """Hidden layers of the head. An actor and a critic may differ, as `{pi: [64], vf: [32]}`."""
    ortho_init: bool | None = None
    """Actor-critics: start from orthogonal weights, as they do by default."""
    activation_fn: Literal["ReLU", "NormReLU", "Tanh", "ELU", "SiLU"] = "NormReLU"
    """The head's activation. `NormReLU` is layer normalisation, then ReLU."""
    features_extractor_kwargs: CnnConfig = CnnConfig()


class DeepConfig(AlgorithmConfig):
    agent_file: ClassVar[str] = "model.zip"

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
    curiosity: NonNegativeFloat = 0
    """The weight of a reward for surprise, from an intrinsic curiosity module. 0 is off."""

    @abstractmethod
    def make(self, envs: "VectorEnv", arguments: dict[str, Any]) -> "Learner":
        """The agent, from its constructor's arguments."""

    def trainer(self, config: Config) -> "Trainer":
        from toolkit.deep.trainer import DeepTrainer

        return DeepTrainer(config, self)

    def load(self, path: Path, task: EnvConfig, device: str, seed: int) -> "Learner":
        from toolkit.deep.weights import build_for, read_weights, transfer

        weights, steps = read_weights(path)
        model = build_for(task, self, device)
        transfer(weights, model, task)
        model.num_timesteps = steps
        return model

    def check_memory(self, space: "Space", n_envs: int) -> None:
        """Raise if so many envs, or the experience that is kept of them, cannot fit."""
        from toolkit.memory import require_memory

        size = bytes_of(space)
        # Several copies of a step's observations are alive at once, some as 4-byte floats.
        require_memory(f"n_envs={n_envs:,}", 8 * size * n_envs)
        parts = space.values() if hasattr(space, "values") else [space]
        frame = sum(bytes_of(part) / getattr(part, "frames", 1) for part in parts)
        for what, needed in self.memory_needs(size, frame, n_envs).items():
            require_memory(what, needed)

    @abstractmethod
    def memory_needs(self, observation: float, frame: float, n_envs: int) -> dict[str, float]:
        """Bytes by their cause, given the bytes of an observation and of one frame of it."""

    def build(self, envs: "VectorEnv", device: str, seed: int | None) -> "Learner":
        from stable_baselines3.common.utils import LinearSchedule
        from torch import nn

        from toolkit.deep.extractors import network_defaults, policy_for
        from toolkit.deep.networks import NormReLU

        space, network = envs.single_observation_space, self.policy_kwargs
        policy = policy_for(space) if self.policy == "auto" else self.policy
        if policy == "AfterstatePolicy" and not self.reads_afterstates:
            raise UsageError(f"{self.name} has no network for afterstates. Set env.obs_type=board.")
        if isinstance(network.net_arch, dict) and (
            policy == "AfterstatePolicy" or "dqn" in self.name
        ):
            raise UsageError(
                "algo.policy_kwargs.net_arch must be a list of layers for this network."
            )
        final_rate = self.learning_rate * (1 - self.learning_rate_decay)
        arguments = self.model_dump(exclude=NOT_FOR_SB3) | {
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


class TunedConfig(DeepConfig):
    """What DQN and A2C share."""

    reads_afterstates: ClassVar[bool] = True
    imitates: ClassVar[bool] = True

    cuda_graph: bool = True
    """On CUDA, replay the update as a graph."""
    bfloat16: bool = False
    """Train the CNN in bfloat16, on a device that has it. The saved agent plays in float32."""
    imitation_updates: NonNegativeInt = 3000
    """With `demos`, batches of them that the network learns to copy before it plays."""


def bytes_of(space: Any) -> int:
    if hasattr(space, "values"):
        return sum(map(bytes_of, space.values()))
    return math.prod(space.shape) * space.dtype.itemsize
