"""The typed config of a run."""

import re
from abc import abstractmethod
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from toolkit.errors import UsageError, unknown
from toolkit.registry import ALGORITHMS

if TYPE_CHECKING:
    import gymnasium

    from toolkit.trainer import Trainer

Options = dict[str, JsonValue]
Seed = Annotated[int, Field(ge=0, le=2**32 - 1)]
Share = Annotated[float, Field(ge=0, le=1)]
PositiveShare = Annotated[float, Field(gt=0, le=1)]
DEVICES = r"auto|cpu|cuda(:(0|[1-9]\d?))?"
LIMITS = {"minimum": "at least", "exclusiveMinimum": "greater than", "maximum": "at most"}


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
                joint = " " if str(cause).startswith("must") else ": "
                raise UsageError(f"{key}{joint}{cause}" if key else str(cause)) from None
            if error["type"] == "missing":
                raise UsageError(f"{key} is missing.") from None
            problem = error["msg"].replace("Input should", "must", 1)
            raise UsageError(f"{key} {problem}, not {error['input']!r}.") from None

    @field_validator("*", mode="wrap")
    @classmethod
    def _state_the_range(cls, value: Any, check: Any, about: ValidationInfo) -> Any:
        """Pydantic names only the bound that was passed."""
        try:
            return check(value)
        except ValidationError as failure:
            error = failure.errors()[0]
            if error["loc"] or not error["type"].startswith(("greater_than", "less_than")):
                raise
            schema = cls.model_json_schema()["properties"][about.field_name]
            limits = schema.get("anyOf", [schema])[0]
            words = " and ".join(
                f"{word} {limits[key]}" for key, word in LIMITS.items() if key in limits
            )
            raise UsageError(f"must be {words}, not {value!r}.") from None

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

    def __str__(self) -> str:
        return self.id + f" with {describe_options(self.options)}" * bool(self.options)

    def with_options(self, options: Options) -> "EnvConfig":
        return EnvConfig.checked({**self.options, **options, "id": self.id})


class AlgorithmConfig(Section):
    """An algorithm's settings, which can train and load its agent."""

    reads_afterstates: ClassVar[bool] = False
    imitates: ClassVar[bool] = False
    agent_file: ClassVar[str]
    step_name: ClassVar[str] = "steps"
    run_defaults: ClassVar[Options] = {}  # its own defaults for keys outside `algo`
    benefit_of_doubt: ClassVar[float] = 0  # see `selection.supersedes`

    name: str
    """The algorithm."""

    @classmethod
    def misfit(cls, env: "gymnasium.Env") -> str | None:
        """Why the algorithm cannot be used on this env, if it cannot."""
        return None

    @abstractmethod
    def trainer(self, config: "Config") -> "Trainer": ...

    @abstractmethod
    def load(self, path: Path, task: EnvConfig, device: str, seed: int) -> Any:
        """A saved agent, fitted to `task`, with the steps that trained it in `num_timesteps`."""


class EvalConfig(Section):
    """Evaluation during training."""

    count: PositiveInt = 10
    """Evaluations, spread evenly over the budget. The last is at the end."""
    episodes: PositiveInt = 10
    """Games in each."""
    max_steps: PositiveInt | None = None
    """The cap on a game. By default that of `rlcade evaluate`."""
    stages: NonNegativeInt = 5
    """Agents kept from along the way, the untrained one first, for `record --checkpoints`."""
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
    init_from: str | None = None
    """A run whose best agent is the starting point."""
    demos: str | None = None
    """A log of games, from `play --save` or `evaluate --save`, to learn from first."""
    eval: EvalConfig = EvalConfig()

    @property
    def budget(self) -> tuple[int | None, float | None]:
        return self.steps, self.minutes

    @property
    def evaluated_envs(self) -> dict[str, EnvConfig]:
        probe = {"probe": self.env.with_options(self.eval.probe_env)} if self.eval.probe_env else {}
        return {"task": self.env} | probe

    @property
    def envs(self) -> list[EnvConfig]:
        """Every variant of the env that the run plays."""
        training = [self.env.with_options(self.train_env)] if self.train_env else []
        return [*self.evaluated_envs.values(), *training]

    @field_validator("device")
    @classmethod
    def _names_a_device(cls, name: str) -> str:
        if not re.fullmatch(DEVICES, name):
            raise UsageError(f"must be auto, cpu, cuda or cuda:N, not {name!r}.")
        return name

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

    @model_validator(mode="after")
    def _can_use_its_demos(self) -> Self:
        if self.demos and not self.algo.imitates:
            raise UsageError(f"Only dqn and a2c learn from demos, and this is {self.algo.name}.")
        return self


def algorithm_class(name: object) -> type[AlgorithmConfig]:
    if str(name) not in ALGORITHMS:
        raise unknown("algorithm", str(name), ALGORITHMS)
    return resolve_name(ALGORITHMS[str(name)])


def describe_options(options: Options) -> str:
    shown = {key: "…" if "\n" in str(value) else value for key, value in options.items()}
    return ", ".join(f"{key}={value}" for key, value in shown.items())
