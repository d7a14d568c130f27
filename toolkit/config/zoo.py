"""Reading an RL Zoo hyperparameter file as settings, with nothing in it evaluated."""

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from toolkit.config import yaml_text
from toolkit.config.resolve import chosen_algorithm
from toolkit.config.schema import Config, algorithm_class
from toolkit.errors import UsageError, unknown
from toolkit.registry import find_game

RESOLVED = {"env", "train_env", "algo", "steps", "minutes", "n_envs", "seed", "threads", "eval"}
FILE_NAMES = {
    "dqn": "dqn",
    "qrdqn": "qrdqn",
    "a2c": "a2c",
    "ppo": "ppo",
    "ppo_lstm": "recurrent-ppo",
}
# What the Zoo leaves out has SB3's default, which is often not ours.
_REPLAY = {
    **{"buffer_size": 1_000_000, "learning_starts": 100, "batch_size": 32, "train_freq": 4},
    **{"n_steps": 1, "target_update_interval": 10_000, "policy_kwargs": {"activation_fn": "ReLU"}},
}
_ACTOR_CRITIC = {"ent_coef": 0.0, "max_grad_norm": 0.5, "policy_kwargs": {"activation_fn": "Tanh"}}
_CLIPPED = _ACTOR_CRITIC | {
    "learning_rate": 3e-4,
    "n_steps": 2048,
    "batch_size": 64,
    "n_epochs": 10,
}
SB3_DEFAULTS: dict[str, dict[str, Any]] = {
    "dqn": _REPLAY
    | {"learning_rate": 1e-4, "exploration_fraction": 0.1}
    | {"double_q": False, "dueling": False, "loss": "huber"},
    "qrdqn": _REPLAY
    | {"learning_rate": 5e-5, "exploration_fraction": 0.005, "exploration_final_eps": 0.01}
    | {"n_quantiles": 200, "max_grad_norm": None},
    "a2c": _ACTOR_CRITIC
    | {"learning_rate": 7e-4, "n_steps": 5, "gae_lambda": 1.0}
    | {"normalize_advantage": False, "use_rms_prop": True},
    "ppo": _CLIPPED,
    "recurrent-ppo": _CLIPPED | {"n_steps": 128, "batch_size": 128, "lstm_hidden_size": 256},
}
ATARI_WRAPPER = "stable_baselines3.common.atari_wrappers.AtariWrapper"
WITHOUT_EFFECT = {"normalize": [False], "use_sde": [False], "optimize_memory_usage": [True, False]}


def read_config(path: Path, env: str, later: list[dict[str, Any]]) -> dict[str, Any]:
    """The settings in a file of ours or of the Zoo's. `later` are the layers that override it."""
    content = yaml_text.read(path)
    if content.keys() >= RESOLVED:  # it is complete, and a preset would add training aids to it
        return {"preset": False} | content
    entries = {key: value for key, value in content.items() if key not in Config.model_fields}
    if not any(isinstance(entry, dict) and "n_timesteps" in entry for entry in entries.values()):
        return content
    algo = chosen_algorithm(*later) or FILE_NAMES.get(path.stem)
    if algo not in SB3_DEFAULTS:
        raise UsageError(
            f"{path} is an RL Zoo file. Give --algo, as one of {', '.join(SB3_DEFAULTS)}."
        )
    if FILE_NAMES.get(path.stem, algo) != algo:
        raise UsageError(f"{path} holds RL Zoo's settings for {FILE_NAMES[path.stem]}, not {algo}.")
    game = find_game(env)
    names = [env, game.id, "atari" if game.preset == "atari" else "default"]
    name = next((name for name in names if name in entries), None)
    try:
        if name is None or not isinstance(entries[name], dict):
            raise unknown("entry", env, map(str, entries))
        return _translate(dict(entries[name]), algo, is_atari=game.preset == "atari")
    except UsageError as error:
        raise UsageError(f"{path}{f', {name}' if name else ''}: {error}") from error


def _translate(entry: dict[str, Any], algo: str, is_atari: bool) -> dict[str, Any]:
    fields = algorithm_class(algo).model_fields
    config: dict[str, Any] = {"preset": False, "n_envs": entry.pop("n_envs", 1)}
    if "n_timesteps" in entry:
        config["steps"] = entry.pop("n_timesteps")
    if is_atari:
        config |= _atari(entry)
    settings: dict[str, Any] = {"name": algo, "learning_rate_decay": 0.0} | SB3_DEFAULTS[algo]
    network = settings["policy_kwargs"] | _arguments(entry.pop("policy_kwargs", {}))
    if network.get("optimizer_class") == "RMSpropTFLike" and "rms_prop_eps" in fields:
        del network["optimizer_class"]
        settings["rms_prop_tf_like"] = True
        if set(network.get("optimizer_kwargs", ())) == {"eps"}:
            settings["rms_prop_eps"] = network.pop("optimizer_kwargs")["eps"]
    settings |= {key: network.pop(key) for key in list(network) if key in fields}
    settings["policy_kwargs"] = network

    known = fields["policy_kwargs"].annotation.model_fields  # type: ignore[union-attr]
    refused = [f"policy_kwargs.{key}" for key in network if key not in known]
    for key, value in entry.items():
        if isinstance(value, str) and value.startswith("lin_") and f"{key}_decay" in fields:
            settings |= {key: yaml_text.parse(value.removeprefix("lin_"), key), f"{key}_decay": 1.0}
        elif key == "train_freq" and isinstance(value, list) and value[1:] == ["step"]:
            settings[key] = value[0]
        elif key == "policy":
            settings[key] = str(value).replace("Lstm", "")
        elif key in fields and not str(value).startswith(("lin_", "[")):
            settings[key] = value
        elif value not in WITHOUT_EFFECT.get(key, []):
            refused.append(f"{key}: {value}")
    if refused:
        raise UsageError(f"rlcade cannot honour {'; '.join(refused)}. Remove it to train without.")
    return config | {"algo": settings}


def _atari(entry: dict[str, Any]) -> dict[str, Any]:
    """Take out the wrapper and the stack, whose work our Atari env does itself."""
    task = {"frame_stack": entry.pop("frame_stack", 1)}
    wrappers = entry.get("env_wrapper")
    (wrapper,) = wrappers if isinstance(wrappers, list) and len(wrappers) == 1 else [wrappers]
    options = (
        {} if wrapper == ATARI_WRAPPER else isinstance(wrapper, dict) and wrapper.get(ATARI_WRAPPER)
    )
    understood = {"terminal_on_life_loss", "clip_reward", "frame_skip", "noop_max"}
    if not isinstance(options, dict) or not set(options) <= understood:
        return {"env": task}
    del entry["env_wrapper"]
    task |= {key: options[key] for key in ("frame_skip", "noop_max") if key in options}
    aids = {"clip_rewards": options.get("clip_reward", True)}
    aids["terminal_on_life_loss"] = options.get("terminal_on_life_loss", True)
    return {"env": task, "train_env": aids, "eval": {"max_steps": 5000}}


def _arguments(text: Any) -> dict[str, Any]:
    """`"dict(net_arch=[64], activation_fn=nn.ReLU)"` as data. A class becomes its name."""

    def data(node: ast.expr) -> Any:
        match node:
            case ast.Call(func=ast.Name(id="dict"), args=[]):
                return {str(keyword.arg): data(keyword.value) for keyword in node.keywords}
            case ast.Name(id=name) | ast.Attribute(attr=name):
                return name
        return ast.literal_eval(node)

    try:
        arguments = (
            text if isinstance(text, Mapping) else data(ast.parse(text.strip(), mode="eval").body)
        )
        return dict(arguments)
    except (AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise UsageError(
            f"policy_kwargs must be dict(...) of plain values, not {text!r}."
        ) from error
