"""The settings of the cross-entropy method."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from toolkit.config.schema import AlgorithmConfig, Config, EnvConfig, PositiveShare

if TYPE_CHECKING:
    import gymnasium

    from toolkit.trainer import Trainer


class CrossEntropyConfig(AlgorithmConfig):
    reads_afterstates: ClassVar[bool] = True
    agent_file: ClassVar[str] = "weights.json"

    name: Literal["cross-entropy"] = "cross-entropy"
    population: Annotated[int, Field(ge=2, le=2**16)] = 100
    """Controllers in a generation."""
    elite: PositiveShare = 0.1
    """The share of them that the next generation is fitted to."""
    pieces: PositiveInt = 1000
    """Pieces that each one plays."""
    initial_deviation: PositiveFloat = 10
    """Of each weight, around 0."""
    noise: NonNegativeFloat = 4
    """Variance that is added to each generation, against settling early. It falls to 0."""

    @classmethod
    def misfit(cls, env: "gymnasium.Env") -> str | None:
        is_tetris = env.spec is not None and env.spec.id == "rlcade/Tetris-v0"
        return None if is_tetris else "it weighs the features of Tetris placements"

    def trainer(self, config: Config) -> "Trainer":
        from toolkit.agents.cross_entropy import CrossEntropyTrainer

        return CrossEntropyTrainer(config, self)

    def load(self, path: Path, task: EnvConfig, device: str, seed: int) -> Any:
        from custom_envs.tetris.features import FEATURES
        from toolkit.agents.tetris_controller import TetrisController
        from toolkit.envs import make_env
        from toolkit.files import reading

        with reading(path):
            saved = json.loads(path.read_bytes())
            weights, steps = (
                [float(saved["weights"][name]) for name in FEATURES],
                int(saved["steps"]),
            )
        with make_env(task) as env:
            return TetrisController(env.observation_space, weights, steps)
