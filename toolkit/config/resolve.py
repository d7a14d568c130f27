"""Merging a preset, a file and flags, each of which overrides the one before."""

from collections.abc import Collection, Mapping
from functools import reduce
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from toolkit.config import yaml_text
from toolkit.config.schema import Config, algorithm_class
from toolkit.config.tabular import TableConfig
from toolkit.errors import UsageError
from toolkit.registry import find_game, short_name

PRESETS = Path(__file__).parent.parent / "presets"
_NAME_KEYS = {"env": "id", "algo": "name"}  # `algo: dqn` is short for `algo: {name: dqn}`


def resolve(env: str, *sources: Mapping[str, Any]) -> Config:
    """The config for `env`, with later sources overriding earlier ones."""
    env = short_name(env)
    layers = [_as_layer(source) for source in sources]
    given = reduce(merged, layers, {"env": {"id": env}, "algo": {"name": find_game(env).algorithm}})
    if short_name(str(given["env"]["id"])) != env:
        raise UsageError(f"The settings are for {given['env']['id']}, not {env}.")

    named = {"env": {"id": env}, "algo": {"name": given["algo"]["name"]}}
    game, algorithm = find_game(env), algorithm_class(given["algo"]["name"])
    if game.obs_type == "afterstates" and not algorithm.reads_afterstates:
        named["env"]["obs_type"] = given["env"].setdefault("obs_type", "board")
    discounted = game.discount and "gamma" in algorithm.model_fields
    defaults = nested(
        algorithm.run_defaults | ({"algo.gamma": game.discount} if discounted else {})
    )
    preset = _preset(env, given) if given.get("preset", True) else {}
    values = reduce(merged, [defaults, preset, *layers, named])
    if not isinstance(values.pop("preset", True), bool):
        raise UsageError("preset must be true or false.")
    for parent, key in [(values, "train_env"), (values.get("eval"), "probe_env")]:
        if isinstance(parent, dict) and isinstance(options := parent.get(key) or {}, dict):
            parent[key] = {name: value for name, value in options.items() if value is not None}
    _take_in_files(values)
    return Config.checked(values)


def chosen_algorithm(*sources: Mapping[str, Any]) -> str | None:
    """The algorithm that the sources name, if they name one."""
    names = [_as_layer(source).get("algo", {}).get("name") for source in sources]
    return next(filter(None, reversed(names)), None)


def env_options(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The env arguments in `overrides`, which may hold nothing else."""
    sections = nested(overrides)
    options = sections.pop("env", {})
    if sections or not isinstance(options, dict) or "id" in options:
        raise UsageError(
            "Only the env's arguments can be set here, as in env.height=10; "
            f"got {', '.join(overrides)}."
        )
    return {
        key: fspath(value) if isinstance(value, PathLike) else value
        for key, value in options.items()
    }


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Expand dotted keys: `{"env.height": 10}` becomes `{"env": {"height": 10}}`."""
    result: dict[str, Any] = {}
    for key, value in values.items():
        head, dot, rest = str(key).partition(".")
        inner = {rest: value} if dot else value
        is_section = isinstance(inner, Mapping) and all(isinstance(name, str) for name in inner)
        result = merged(result, {head: nested(inner) if is_section else inner})
    return result


def flat(values: Mapping[Any, Any], leaves: Collection[str] = ()) -> dict[str, Any]:
    """Dotted keys. A mapping that has one of `leaves` is a value, and not a section."""
    result: dict[str, Any] = {}
    for key, value in values.items():
        section = isinstance(value, Mapping) and value and not set(value) & set(leaves)
        inner = flat(value, leaves) if section else {"": value}
        for name, leaf in inner.items():
            if (dotted := f"{key}.{name}".removesuffix(".")) in result:
                raise UsageError(f"{dotted} is set twice.")
            result[dotted] = leaf
    return result


def merged(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` updated section by section. An empty section replaces, so `{}` clears a preset's."""
    result = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both_sections and value else value
    return result


def _take_in_files(values: dict[str, Any]) -> None:
    """Put a map or a policy in the place of its file's name, so that a run needs no other file."""
    if find_game(values["env"]["id"]).is_grid:
        from custom_envs.grid.layout import read_layout

        evaluation = values.get("eval")
        probe = evaluation.get("probe_env") if isinstance(evaluation, dict) else None
        for options in [values["env"], values["train_env"], probe]:
            if isinstance(options, dict) and "layout" in options:
                try:
                    options["layout"] = str(read_layout(options["layout"]))
                except ValueError as error:
                    raise UsageError(f"{error}.") from error
    policy = values["algo"].get("policy", "uniform")
    tabular = issubclass(algorithm_class(values["algo"]["name"]), TableConfig)
    if tabular and isinstance(policy, str | PathLike) and policy != "uniform":
        from toolkit.tabular.spreadsheets import read_policy

        values["algo"]["policy"] = read_policy(Path(policy).expanduser())


def _as_layer(source: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(source)
    for section, name_key in _NAME_KEYS.items():
        if not values.get(section):
            values.pop(section, None)
        elif not isinstance(values[section], Mapping):
            values[section] = {name_key: values[section]}
    layer = nested(values)
    # A budget of one kind replaces an earlier one of the other.
    for budget, other in [("steps", "minutes"), ("minutes", "steps")]:
        if layer.get(budget) is not None:
            layer.setdefault(other, None)
    return layer


def _preset(env: str, given: dict[str, Any]) -> dict[str, Any]:
    game = find_game(env)
    env, obs_type = game.preset or env, given["env"].get("obs_type", game.obs_type)
    presets = {(path.parent.name, path.stem): path for path in PRESETS.glob("*/*.yaml")}
    path = presets.get((str(given["algo"]["name"]), f"{env}.{obs_type}" if obs_type else env))
    preset = _as_layer(yaml_text.read(path)) if path else {}
    network, chosen = (
        preset.get("algo", {}).get("policy_kwargs", {}),
        given["algo"].get("policy_kwargs"),
    )
    if isinstance(chosen, dict) and chosen.get("cnn") not in (None, network.get("cnn")):
        network.pop("features_extractor_kwargs", None)  # they size the preset's own CNN
    return preset
