"""Search spaces: the values that each setting may take, and how Optuna draws them."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from tuning.errors import SetupError
from tuning.objective import Settings

DIGITS = 4  # significant digits of a drawn number, so that a config stays readable


@dataclass(frozen=True)
class Choices:
    """Unordered values. Optuna stores only scalars, so a list or a mapping goes in as JSON."""

    choices: list[Any]

    def __post_init__(self) -> None:
        if not isinstance(self.choices, list) or not self.choices:
            raise SetupError("choices must be a list of one value or more")

    @property
    def extremes(self) -> list[Any]:
        """The values to check, for a caller that wants to know that all are valid."""
        return self.choices

    @property
    def distribution(self) -> BaseDistribution:
        return CategoricalDistribution([self.drawn(choice) for choice in self.choices])

    def label(self, key: str) -> str:
        return key

    def __contains__(self, value: Any) -> bool:
        return value in self.choices

    def drawn(self, value: Any) -> Any:
        return json.dumps(value) if isinstance(value, list | dict) else value

    def value(self, drawn: Any) -> Any:
        return next(choice for choice in self.choices if self.drawn(choice) == drawn)


@dataclass(frozen=True)
class Range:
    """Numbers from `low` to `high`, both included. They are whole if both ends are."""

    low: float
    high: float
    log: bool = False
    step: float | None = None
    complement: bool = False  # draw 1 − x, which with `log` suits a discount
    powers_of_two: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value, flag = getattr(self, field.name), field.type is bool
            if flag and not isinstance(value, bool):
                raise SetupError(f"{field.name} must be true or false, not {value!r}")
            if not flag and not _is_number(value) and value is not field.default:
                raise SetupError(f"{field.name} must be a number, not {value!r}")
        if self.low > self.high:
            raise SetupError(f"low, {self.low}, is above high, {self.high}")
        if self.log + self.powers_of_two + (self.step is not None) > 1:
            raise SetupError("give only one of log, step and powers_of_two")
        if self.complement and (self.powers_of_two or self.step):
            raise SetupError("complement is for a continuous range")
        if self.step is not None and not (self.step > 0 and self._on_grid(self.high)):
            raise SetupError("step must be above 0, and divide the distance from low to high")
        if self.powers_of_two and not (self._whole and all(map(self._on_grid, self.extremes))):
            raise SetupError("low and high must be powers of two")
        if self.log and min(map(self.drawn, self.extremes)) <= 0:
            needed = "high below 1" if self.complement else "low above 0"
            raise SetupError(f"a log scale needs {needed}")

    @property
    def extremes(self) -> list[float]:
        return [self.low, self.high]

    @property
    def distribution(self) -> BaseDistribution:
        low, high = sorted(map(self.drawn, self.extremes))
        if self._whole:
            return IntDistribution(low, high, self.log, int(self.step or 1))
        return FloatDistribution(low, high, self.log, self.step)

    def label(self, key: str) -> str:
        return f"1 - {key}" if self.complement else f"log2 {key}" if self.powers_of_two else key

    def __contains__(self, value: Any) -> bool:
        return _is_number(value) and self.low <= value <= self.high and self._on_grid(value)

    def drawn(self, value: float) -> Any:
        if self.powers_of_two:
            return round(math.log2(value))
        return round(1 - value, 12) if self.complement else value

    def value(self, drawn: float) -> float:
        if self.powers_of_two:
            return 2**drawn
        if not self._whole:
            # Rounding keeps as many digits of the range's width, however narrow it is.
            scale = min(abs(drawn), self.high - self.low) or 1
            drawn = round(drawn, 12 if self.step else DIGITS - 1 - math.floor(math.log10(scale)))
        return min(max(round(1 - drawn, 12) if self.complement else drawn, self.low), self.high)

    @property
    def _whole(self) -> bool:
        return all(isinstance(number, int) for number in (self.low, self.high, self.step or 1))

    def _on_grid(self, value: float) -> bool:
        if self.powers_of_two:
            return value >= 1 and math.log2(value).is_integer()
        step = self.step or int(self._whole)
        return not step or round((value - self.low) / step, 9).is_integer()


Parameter = Choices | Range
FIELDS = [field.name for kind in (Choices, Range) for field in fields(kind)]


def parameter(key: str, entry: Any) -> Parameter:
    """A list of choices, a single value, or a mapping with the fields of `Range` or `Choices`."""
    try:
        if not isinstance(entry, Mapping):
            return Choices(entry if isinstance(entry, list) else [entry])
        if strangers := [name for name in entry if name not in FIELDS]:
            raise SetupError(f"{strangers[0]!r} is not one of {', '.join(FIELDS)}")
        if set(entry) == {"choices"}:
            return Choices(**entry)
        if "choices" in entry or not {"low", "high"} <= set(entry):
            raise SetupError("give either low and high, or choices")
        return Range(**{name: _unquoted(value) for name, value in entry.items()})
    except SetupError as error:
        raise SetupError(f"{key}: {error}.") from None


@dataclass(frozen=True)
class Space:
    """Converts between settings and what Optuna draws, such as `1 - gamma`."""

    parameters: Mapping[str, Parameter]

    @property
    def distributions(self) -> dict[str, BaseDistribution]:
        return {each.label(key): each.distribution for key, each in self.parameters.items()}

    def settings(self, drawn: Mapping[str, Any]) -> Settings:
        return {key: each.value(drawn[each.label(key)]) for key, each in self.parameters.items()}

    def drawn(self, settings: Settings) -> dict[str, Any]:
        """The draws that give these settings, for those that are inside the space."""
        return {
            each.label(key): each.drawn(settings[key])
            for key, each in self.parameters.items()
            if key in settings and settings[key] in each
        }

    def as_dict(self) -> dict[str, Any]:
        """Entries that `parameter` reads."""
        return {
            key: {
                name: value for name, value in asdict(each).items() if value or name in FIELDS[:3]
            }
            for key, each in self.parameters.items()
        }


def _unquoted(value: Any) -> Any:
    with suppress(TypeError, ValueError):
        return json.loads(value)
    return value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
