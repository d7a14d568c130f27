"""DQN's settings. The defaults are the preset for an env that has none of its own."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from toolkit.config.schema import AlgorithmConfig, Section
from toolkit.errors import UsageError

if TYPE_CHECKING:
    from gymnasium.vector import VectorEnv

    from toolkit.deep.dqn import DQN

Share = Annotated[float, Field(ge=0, le=1)]
PositiveShare = Annotated[float, Field(gt=0, le=1)]


class CnnConfig(Section):
    """The size of a CNN. What is left out keeps the network's default."""

    channels: PositiveInt | None = None
    """Channels of each convolution, in the board and afterstate CNNs."""
    layers: PositiveInt | None = None
    """Convolutions, in the board and afterstate CNNs."""
    features_dim: PositiveInt | None = None
    """Units of the layer after the convolutions, in the board and Nature CNNs."""
    mirror: bool | None = None
    """Train the afterstate CNN on flipped boards too."""


class PolicyConfig(Section):
    net_arch: list[PositiveInt] | None = None
    """Hidden layers of the head."""
    activation_fn: Literal["ReLU", "NormReLU", "Tanh", "ELU", "SiLU"] = "NormReLU"
    """The head's activation. `NormReLU` is layer normalisation, then ReLU."""
    features_extractor_kwargs: CnnConfig = CnnConfig()


class DQNConfig(AlgorithmConfig):
    name: Literal["dqn"] = "dqn"
    """The algorithm."""
    policy: Literal["auto", "MlpPolicy", "CnnPolicy", "MultiInputPolicy", "AfterstatePolicy"] = (
        "auto"
    )
    """The network. `auto` chooses by the observation space."""
    policy_kwargs: PolicyConfig = PolicyConfig()
    learning_rate: PositiveFloat = 2e-3
    """Adam's step size at the start."""
    learning_rate_decay: Share = 1.0
    """The share of it that is lost, linearly, by the end. 0 keeps it constant."""
    buffer_size: PositiveInt = 25_000
    """Transitions kept for replay."""
    learning_starts: NonNegativeInt = 1_000
    """Random steps before the first update."""
    batch_size: PositiveInt = 128
    """Transitions in an update."""
    gamma: Share = 0.99
    """The discount."""
    n_steps: PositiveInt = 5
    """Steps of real reward in a target. 1 is plain Q-learning."""
    train_freq: PositiveInt = 1
    """Vector steps, each of `n_envs` transitions, between rounds of updates."""
    gradient_steps: PositiveInt = 1
    """Updates in a round."""
    target_update_interval: PositiveInt = 250
    """Transitions between updates of the target network."""
    tau: PositiveShare = 1.0
    """How far the target network moves at each. 1 copies."""
    max_grad_norm: PositiveFloat = 10.0
    """Gradients are scaled down to this norm."""
    double_q: bool = True
    """The online network chooses the target's action."""
    dueling: bool | None = None
    """A value and advantages head. By default on, except for afterstates."""
    loss: Literal["huber", "squared"] = "squared"
    """The loss of the `return` objective."""
    objective: Literal["return", "survival"] = "return"
    """Learn the discounted return, or the log-odds that the episode goes on."""
    target_shortlist: PositiveInt | None = None
    """Take the target's maximum over only this many actions, the best when the state was played."""
    exploration: Literal["epsilon-greedy", "softmax"] = "epsilon-greedy"
    """How training picks actions."""
    exploration_fraction: PositiveShare = 0.2
    """The share of the budget over which ε or the temperature falls."""
    exploration_initial_eps: Share = 1.0
    """ε at the start."""
    exploration_final_eps: Share = 0.05
    """ε at the end."""
    softmax_initial_temperature: NonNegativeFloat = 1.0
    """The temperature at the start."""
    softmax_final_temperature: NonNegativeFloat = 0.05
    """The temperature at the end."""
    exploration_spread: bool = False
    """The envs explore at rates from 0 up to the scheduled one."""
    cuda_graph: bool = True
    """On CUDA, replay the update as a graph."""

    def build(self, envs: "VectorEnv", device: str, seed: int | None) -> "DQN":
        from stable_baselines3.common.utils import LinearSchedule
        from torch import nn

        from toolkit.deep.dqn import DQN
        from toolkit.deep.networks import NormReLU
        from toolkit.deep.policies import policy_for

        arguments = self.model_dump(exclude={"name", "learning_rate_decay"})
        if self.policy == "auto":
            arguments["policy"] = policy_for(envs.single_observation_space)
        final_rate = self.learning_rate * (1 - self.learning_rate_decay)
        arguments["learning_rate"] = LinearSchedule(self.learning_rate, final_rate, 1.0)
        arguments["policy_kwargs"] = self.policy_kwargs.model_dump(exclude_none=True)
        activation = getattr(nn, self.policy_kwargs.activation_fn, NormReLU)
        arguments["policy_kwargs"]["activation_fn"] = activation
        try:
            return DQN(env=envs, device=device, seed=seed, **arguments)
        except TypeError as error:
            if "unexpected keyword" not in str(error):
                raise
            raise UsageError(
                f"algo.policy_kwargs does not fit {arguments['policy']}: {error}."
            ) from error
