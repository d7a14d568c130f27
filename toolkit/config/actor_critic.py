"""The settings of A2C and the PPOs. The defaults are the preset for an env with none of its own."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from toolkit.config.deep import DeepConfig, TunedConfig
from toolkit.config.schema import Share

if TYPE_CHECKING:
    from gymnasium.vector import VectorEnv

    from toolkit.deep.learner import Learner


class ActorCriticConfig(DeepConfig):
    n_steps: PositiveInt = 16
    """Steps of each env in a rollout."""
    gae_lambda: Share = 0.95
    """From 0, the one-step advantage, to 1, the whole rollout's."""
    ent_coef: NonNegativeFloat = 0.01
    """The weight of the entropy bonus."""
    vf_coef: NonNegativeFloat = 0.5
    """The weight of the critic's loss."""
    normalize_advantage: bool = True
    """Scale each batch's advantages to mean 0 and deviation 1."""

    def memory_needs(self, observation: float, frame: float, n_envs: int) -> dict[str, float]:
        rollout = f"A rollout of algo.n_steps={self.n_steps:,} in {n_envs:,} envs"
        return {rollout: self.n_steps * n_envs * (5 * observation + 32)}  # with a copy as floats


class A2CConfig(TunedConfig, ActorCriticConfig):
    name: Literal["a2c"] = "a2c"
    use_rms_prop: bool = False
    """RMSprop, as in the paper, in place of Adam."""
    rms_prop_eps: PositiveFloat = 1e-5
    """RMSprop's ε."""
    rms_prop_tf_like: bool = False
    """TensorFlow's variant of RMSprop, which the published Atari agents used."""

    def make(self, envs: "VectorEnv", arguments: dict[str, Any]) -> "Learner":
        from stable_baselines3.common.sb2_compat.rmsprop_tf_like import RMSpropTFLike

        from toolkit.deep.a2c import A2C

        if arguments.pop("rms_prop_tf_like"):
            arguments["policy_kwargs"]["optimizer_class"] = RMSpropTFLike
        return A2C(**arguments)


class ClippedConfig(ActorCriticConfig):
    """What the PPOs share."""

    learning_rate: PositiveFloat = 1e-3
    n_steps: Annotated[int, Field(ge=2)] = 64
    batch_size: Annotated[int, Field(ge=2)] = 256
    """Transitions in an update."""
    n_epochs: PositiveInt = 4
    """Passes over each rollout."""
    clip_range: PositiveFloat = 0.2
    """How far a probability's ratio may move before it stops counting."""
    clip_range_decay: Share = 0
    """The share of that which is lost, linearly, by the end."""

    def fitted(self, envs: "VectorEnv", arguments: dict[str, Any]) -> dict[str, Any]:
        """A batch is at most a rollout, which is short in the one-env copies that only play."""
        from stable_baselines3.common.utils import LinearSchedule

        final_range = self.clip_range * (1 - arguments.pop("clip_range_decay"))
        arguments["clip_range"] = LinearSchedule(self.clip_range, final_range, 1.0)
        return arguments | {"batch_size": min(self.batch_size, self.n_steps * envs.num_envs)}


class PPOConfig(ClippedConfig):
    name: Literal["ppo"] = "ppo"

    def make(self, envs: "VectorEnv", arguments: dict[str, Any]) -> "Learner":
        from toolkit.deep.borrowed import PPO, MaskablePPO

        return (MaskablePPO if "action_mask" in envs.reset()[1] else PPO)(
            **self.fitted(envs, arguments)
        )


class RecurrentPPOConfig(ClippedConfig):
    name: Literal["recurrent-ppo"] = "recurrent-ppo"
    lstm_hidden_size: PositiveInt = 64
    """Units of the LSTM."""
    enable_critic_lstm: bool = True
    """The critic has an LSTM of its own."""

    def make(self, envs: "VectorEnv", arguments: dict[str, Any]) -> "Learner":
        from toolkit.deep.borrowed import RecurrentPPO

        arguments["policy"] = arguments["policy"].replace("Policy", "LstmPolicy")
        for key in ("lstm_hidden_size", "enable_critic_lstm"):
            arguments["policy_kwargs"][key] = arguments.pop(key)
        return RecurrentPPO(**self.fitted(envs, arguments))
