"""How runs differ, and the commands that repeat them."""

import json
import re
import shlex
from typing import Any

from toolkit.config import yaml_text
from toolkit.config.resolve import flat, resolve
from toolkit.config.schema import Config
from toolkit.experiments import Experiment
from toolkit.runs import Run

FLAGS = ("steps", "minutes", "seed", "device", "init_from", "demos")


def differences(configs: list[Config]) -> dict[str, list[str]]:
    """Each config's value of the settings that differ among the configs that have them."""
    tables = [_settings(config) for config in configs]
    rows = {}
    for key in dict.fromkeys(key for table in tables for key in table):
        values = [table.get(key) for table in tables if key in table or not key.startswith("algo.")]
        if any(value != values[0] for value in values):
            rows[key] = [
                "–" if table.get(key) is None else _as_text(table[key]) for table in tables
            ]
    return rows


def train_command(folder: Run | Experiment) -> str:
    """With only the settings that are not the preset's."""
    config, wanted = folder.config, _settings(folder.config)
    named = {"algo": config.algo.name}
    budget = "steps" if config.steps else "minutes"
    changes = {
        key: wanted[key] for key in wanted if key.startswith("env.") or key in (budget, "seed")
    }
    del changes["env.id"]
    # One setting can change the preset's others, as another CNN does.
    while True:
        reached = _settings(resolve(config.env.id, named, changes))
        missed = {
            key: wanted.get(key) for key in wanted | reached if wanted.get(key) != reached.get(key)
        }
        if missed.keys() <= changes.keys():
            break
        changes |= missed
    words = ["rlcade", "train", config.env.id, "--algo", config.algo.name]
    for key, value in changes.items():
        flag = [f"--{key.replace('_', '-')}", str(value)]
        words += flag if key in FLAGS else ["--set", f"{key}={_as_value(value)}"]
    if isinstance(folder, Experiment):
        words += ["--seeds", str(len(folder.seeds))]
    return shlex.join([*words, "--out", str(folder.path)])


def _settings(config: Config) -> dict[str, Any]:
    return {key: value for key, value in flat(config.model_dump()).items() if value != {}}


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as_value(value: Any) -> str:
    """What `--set` reads back as this value."""
    is_word = isinstance(value, str) and re.fullmatch(r"\w[\w-]*", value)
    if is_word and yaml_text.parse(value, value) == value:
        return value
    return json.dumps(value, ensure_ascii=False)
