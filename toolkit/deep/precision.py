"""Running a policy's CNNs in bfloat16, which has twice the arithmetic where it is native."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch as th
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn


def has_bfloat16(device: th.device) -> bool:
    """Elsewhere PyTorch emulates it, which is slower than float32."""
    if device.type == "cuda":
        return th.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and th.cpu._is_avx512_bf16_supported()


def use_bfloat16(module: nn.Module, device: th.device) -> None:
    """Weights and heads stay float32: three digits are too few for an update or a Q-value."""
    if not isinstance(module, BaseFeaturesExtractor):
        for child in module.children():
            use_bfloat16(child, device)
    elif any(isinstance(layer, nn.Conv2d) for layer in module.modules()):
        module.forward = partial(_autocast, type(module).forward, module, device)  # type: ignore[method-assign]


def _autocast(
    forward: Callable[..., th.Tensor], module: nn.Module, device: th.device, *inputs: Any
) -> th.Tensor:
    with th.autocast(device.type, th.bfloat16, cache_enabled=False):  # a graph cannot hold a cache
        return forward(module, *inputs).float()
