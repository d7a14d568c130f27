"""A study's space: the algorithm's default from `toolkit/spaces/`, or a user's file."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from toolkit.config import yaml_text
from toolkit.config.resolve import flat
from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.registry import find_game
from toolkit.training import check_fit
from toolkit.tuner.objective import changed
from tuning.spaces import FIELDS, Parameter, Range, Space, parameter

DEFAULTS = Path(__file__).parent.parent / "spaces"
SHARED = {
    **dict.fromkeys(["sarsa", "expected-sarsa", "double-q", "monte-carlo"], "q-learning"),
    "actor-critic": "reinforce",
    "monte-carlo-prediction": "td-prediction",
}
SECTIONS = ("algo", "env", "train_env")
NAMES = ("algo.name", "env.id")


def build_space(start: Config, given: Mapping[str, Any] | None, fixed: Collection[str]) -> Space:
    """The entries that are `given`, or else the defaults, without the keys that are `fixed`.

    Every extreme is tried on `start`, so a mistake shows now and not in the fortieth trial.
    """
    entries = flat(given or {}, [*FIELDS, "min", "max"])  # the last two get a clear refusal
    keep_defaults = entries.pop("keep_defaults", given is None)
    if not isinstance(keep_defaults, bool):
        raise UsageError(f"keep_defaults must be true or false, not {keep_defaults!r}.")
    defaults = _defaults(start) if keep_defaults else {}
    if idle := [key for key, entry in entries.items() if entry is None and key not in defaults]:
        raise UsageError(
            f"{idle[0]} has no values. null drops a key that keep_defaults brought in."
        )
    prefixes = tuple(f"{name}." for name in fixed if name not in SECTIONS)
    parameters = {
        key: _checked(start, key, entry)
        for key, entry in (defaults | entries).items()
        if entry is not None and not f"{key}.".startswith(prefixes)
    }
    if not parameters:
        raise UsageError("There is nothing to tune: the space is empty, or --set fixes all of it.")
    return Space(parameters)


def _defaults(start: Config) -> dict[str, Any]:
    """An entry with `only_if` is for configs that have those values."""
    name, values = start.algo.name, flat(start.model_dump())
    entries = yaml_text.read(DEFAULTS / f"{SHARED.get(name, name)}.yaml")
    if find_game(start.env.id).discount:  # there, γ is part of the task
        entries.pop("algo.gamma", None)
    return {
        key: entry
        for key, entry in entries.items()
        if entry.pop("only_if", {}).items() <= values.items()
    }


def _checked(start: Config, key: str, entry: Any) -> Parameter:
    section, _, name = key.partition(".")
    if key != "n_envs" and not (section in SECTIONS and name and key not in NAMES):
        hint = f"Did you mean algo.{key}?" if key in type(start.algo).model_fields else ""
        raise UsageError(
            f"{key} cannot be tuned. A space holds algo.*, env.*, train_env.* and n_envs. {hint}"
        )
    found = parameter(key, entry)
    typed = [_as_its_type(start, key, value) for value in found.extremes]
    if not isinstance(found, Range):
        return parameter(key, typed)
    # `low: 0, high: 1` is a range of floats for a discount, and `1e3` is whole for a buffer.
    whole = all(isinstance(end, int) for end in typed)
    step = int(found.step) if whole and found.step and found.step % 1 == 0 else found.step
    return parameter(key, vars(found) | {"low": typed[0], "high": typed[1], "step": step})


def _as_its_type(start: Config, key: str, value: Any) -> Any:
    try:
        config = changed(start, {key: value})
        if key.startswith(("env.", "train_env.")):
            check_fit(config)
    except UsageError as error:
        raise UsageError(f"In the space, {key}: {str(error).removeprefix(f'{key} ')}") from error
    return flat(config.model_dump()).get(key, value)
