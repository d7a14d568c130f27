"""The typed config of a run."""

from abc import abstractmethod
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    ValidationError,
    field_validator,
    model_validator,
)

from toolkit.errors import UsageError, unknown
from toolkit.registry import ALGORITHMS

if TYPE_CHECKING:
    from gymnasium.vector import VectorEnv

    from toolkit.deep.learner import Learner

Options = dict[str, JsonValue]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Section(BaseModel):
    """A group of settings. The docstring under a field is its help."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        """Validate, and word the first mistake for a user."""
        try:
            return cls.model_validate(values)
        except ValidationError as failure:
            error = failure.errors()[0]
            key = ".".join(map(str, error["loc"]))
            if cause := error.get("ctx", {}).get("error"):
                raise UsageError(f"{key}: {cause}" if key else str(cause)) from None
            problem = error["msg"].replace("Input should", "must", 1)
            raise UsageError(f"{key} {problem}, not {error['input']!r}.") from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, dict) and cls.model_config["extra"] == "forbid":
            for key in values:
                if key not in cls.model_fields:
                    raise unknown("key", str(key), cls.model_fields)
        return values


class EnvConfig(Section):
    """The task. Every other key is an argument of the env."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: Options = Field(init=False)

    id: str
    """A short name or a Gymnasium id."""

    @property
    def options(self) -> Options:
        return self.__pydantic_extra__

    def with_options(self, options: Options) -> "EnvConfig":
        return EnvConfig.checked({**self.options, **options, "id": self.id})


class AlgorithmConfig(Section):
    """An algorithm's settings, which can build its agent."""

    reads_afterstates: ClassVar[bool] = False

    name: str
    """The algorithm."""

    @abstractmethod
    def build(self, envs: "VectorEnv", device: str, seed: int | None) -> "Learner": ...


class EvalConfig(Section):
    """Evaluation during training."""

    count: PositiveInt = 10
    """Evaluations, spread evenly over the budget. The last is at the end."""
    episodes: PositiveInt = 10
    """Games in each."""
    max_steps: PositiveInt | None = None
    """The cap on a game. By default that of `rlcade evaluate`."""
    probe_env: Options = {}
    """Env arguments of a harder variant that is also scored, for a curve that no cap flattens."""


class Config(Section):
    """Everything that defines a run."""

    env: EnvConfig
    train_env: Options = {}
    """Env arguments for training only, such as a short board. `null` drops one."""
    algo: SerializeAsAny[AlgorithmConfig]
    steps: PositiveInt | None = 100_000
    """The budget in env steps."""
    minutes: PositiveFloat | None = None
    """The budget in minutes of training, in place of `steps`."""
    n_envs: Annotated[int, Field(ge=1, le=2**16)] = 16
    """Games played at once."""
    seed: Seed = 0
    """Seeds the networks, exploration, replay and games."""
    device: str = "auto"
    """`auto`, `cpu`, `cuda` or `cuda:N`."""
    threads: PositiveInt | None = None
    """PyTorch's CPU threads. By default 1 for a plain MLP, and otherwise a core each up to 8."""
    checkpoint_minutes: PositiveFloat | None = 2
    """Minutes between checkpoints. With `null` there are none, and the run cannot be resumed."""
    eval: EvalConfig = EvalConfig()

    @field_validator("algo", mode="before")
    @classmethod
    def _as_its_own_class(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return algorithm_class(values.get("name")).model_validate(values)

    @model_validator(mode="after")
    def _has_one_budget(self) -> Self:
        if (self.steps is None) == (self.minutes is None):
            raise UsageError("Give a budget in either steps or minutes.")
        return self


def algorithm_class(name: object) -> type[AlgorithmConfig]:
    if str(name) not in ALGORITHMS:
        raise unknown("algorithm", str(name), ALGORITHMS)
    return resolve_name(ALGORITHMS[str(name)])


def describe_options(options: Options) -> str:
    return ", ".join(f"{key}={value}" for key, value in options.items())
