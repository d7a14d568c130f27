"""The settings of DQN and QR-DQN. The defaults are the preset for an env with none of its own."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from toolkit.config.deep import DeepConfig, TunedConfig
from toolkit.config.schema import PositiveShare, Share

if TYPE_CHECKING:
    from gymnasium.vector import VectorEnv

    from toolkit.deep.learner import Learner


class ReplayConfig(DeepConfig):
    buffer_size: PositiveInt = 25_000
    """Transitions kept for replay."""
    learning_starts: NonNegativeInt = 1_000
    """Random steps before the first update."""
    batch_size: PositiveInt = 128
    """Transitions in an update."""
    n_steps: PositiveInt = 5
    """Steps of real reward in a target. 1 is plain Q-learning."""
    train_freq: PositiveInt = 1
    """Vector steps, each of `n_envs` transitions, between rounds of updates."""
    gradient_steps: Annotated[int, Field(ge=-1)] = 1
    """Updates in a round. -1 is one for each transition."""
    target_update_interval: PositiveInt = 250
    """Transitions between updates of the target network."""
    tau: PositiveShare = 1.0
    """How far the target network moves at each. 1 copies."""
    exploration_fraction: PositiveShare = 0.2
    """The share of the budget over which ε or the temperature falls."""
    exploration_initial_eps: Share = 1.0
    """ε at the start."""
    exploration_final_eps: Share = 0.05
    """ε at the end."""

    def memory_needs(self, observation: float, frame: float, n_envs: int) -> dict[str, float]:
        bookkeeping = 32 + 16 * observation / frame  # action, reward, mask, and frame numbers
        return {
            f"algo.buffer_size={self.buffer_size:,}": self.buffer_size * (frame + bookkeeping),
            f"algo.batch_size={self.batch_size:,}": 10 * self.batch_size * observation,
        }


class DQNConfig(TunedConfig, ReplayConfig):
    name: Literal["dqn"] = "dqn"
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
    softmax_initial_temperature: NonNegativeFloat = 1.0
    """The temperature at the start."""
    softmax_final_temperature: NonNegativeFloat = 0.05
    """The temperature at the end."""
    exploration_spread: bool = False
    """The envs explore at rates from 0 up to the scheduled one."""
    prioritized_replay: bool = False
    """Replay transitions with large errors more often."""
    prioritized_replay_alpha: Share = 0.6
    """How much errors matter. 0 is uniform."""
    prioritized_replay_beta0: Share = 0.4
    """How fully weights undo the bias at the start. It rises to 1."""

    def make(self, envs: "VectorEnv", arguments: dict[str, Any]) -> "Learner":
        from toolkit.deep.dqn import DQN

        return DQN(**arguments)


class QRDQNConfig(ReplayConfig):
    name: Literal["qrdqn"] = "qrdqn"
    max_grad_norm: PositiveFloat | None = 10.0  # type: ignore[assignment]
    n_quantiles: PositiveInt = 32
    """Quantiles of each action's return."""

    def make(self, envs: "VectorEnv", arguments: dict[str, Any]) -> "Learner":
        from toolkit.deep.borrowed import QRDQN
        from toolkit.deep.replay import DeviceReplayBuffer

        arguments["policy_kwargs"]["n_quantiles"] = arguments.pop("n_quantiles")
        returns = {"n_steps": arguments.pop("n_steps"), "gamma": self.gamma}
        return QRDQN(
            **arguments, replay_buffer_class=DeviceReplayBuffer, replay_buffer_kwargs=returns
        )
