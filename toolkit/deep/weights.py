"""From a saved SB3 zip to an agent, with nothing unpickled."""

import json
import zipfile
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import torch as th

from toolkit.config.deep import DeepConfig
from toolkit.config.schema import EnvConfig
from toolkit.deep.hardware import choose_device
from toolkit.deep.learner import Learner
from toolkit.envs import make_envs
from toolkit.errors import UsageError
from toolkit.files import reading

FOR_PLAY = {"buffer_size": 1, "bfloat16": False}  # so a score is the same on any hardware


def read_weights(path: Path) -> tuple[dict[str, Any], int]:
    """A saved agent's weights, and the steps that trained it."""
    with (
        reading(path, "is damaged, or holds more than tensors"),
        zipfile.ZipFile(path) as archive,
        archive.open("policy.pth") as weights,
    ):
        steps = int(json.loads(archive.read("data"))["num_timesteps"])
        return dict(th.load(weights, map_location="cpu", weights_only=True)), steps


def build_for(task: EnvConfig, settings: DeepConfig, device: str) -> Learner:
    """An untrained agent that only plays the task. The global generators are left unseeded."""
    unused = {name: value for name, value in FOR_PLAY.items() if hasattr(settings, name)}
    with closing(make_envs(task, 1)) as envs:
        model = settings.model_copy(update=unused).build(envs, choose_device(device), seed=None)
    for name in unused:  # for whoever trains it on after SB3's own `load`
        setattr(model, name, getattr(settings, name))
    return model


def transfer(weights: Mapping[str, Any], model: Learner, task: EnvConfig) -> None:
    """Put weights into a network that may have been built for another variant of the env."""
    try:
        model.policy.load_state_dict(weights)
    except RuntimeError as error:
        raise UsageError(
            f"The network does not fit {task.id} with {task.options or 'its defaults'}: it is tied "
            "to its layers and to the observations that it trains on. Only AfterstatePolicy plays "
            "other board sizes."
        ) from error
