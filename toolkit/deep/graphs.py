"""Replaying an update as one CUDA graph, which spares the launch of each of its small kernels."""

import warnings
from collections.abc import Callable
from typing import Any

import torch as th
from torch.utils._pytree import tree_leaves

WARM_UP_CALLS = 3


class CapturedUpdate:
    """Calls `update(*inputs)`: as it is at first, and from then on as a captured graph.

    A graph repeats the same kernels on the same memory. So `update` must have fixed shapes, read
    nothing back to the host, and find whatever changes between calls in tensors changed in place.
    """

    def __init__(self, update: Callable[..., None], device: th.device) -> None:
        self._update, self._device = update, device
        self._graph = th.cuda.CUDAGraph()
        self._stream = th.cuda.Stream(device)
        self._inputs: tuple[Any, ...] = ()
        self._calls = 0

    def __call__(self, *inputs: Any) -> None:
        self._calls += 1
        with th.cuda.device(self._device):
            if self._calls <= WARM_UP_CALLS:
                self._warm_up(inputs)
                return
            if self._calls == WARM_UP_CALLS + 1:
                self._inputs = inputs
                with th.cuda.graph(self._graph, stream=self._stream):
                    self._update(*inputs)  # recorded, and not yet run
            else:
                for fixed, fresh in zip(
                    tree_leaves(self._inputs), tree_leaves(inputs), strict=True
                ):
                    if fixed is not None:
                        fixed.copy_(fresh)
            self._graph.replay()

    def _warm_up(self, inputs: tuple[Any, ...]) -> None:
        """A real update on the capture's stream, which lets libraries allocate their state."""
        self._stream.wait_stream(th.cuda.current_stream())
        with th.cuda.stream(self._stream), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "This instance was constructed with capturable")
            self._update(*inputs)
        th.cuda.current_stream().wait_stream(self._stream)


def prepare_optimizer(optimizer: th.optim.Optimizer, device: th.device) -> bool:
    """Fuse Adam's step, and move state to the device. Return whether a graph can hold the step.

    This is done to the live optimiser, not in its arguments, so a model can move between devices.
    """
    is_adam, on_cuda = isinstance(optimizer, th.optim.Adam), device.type == "cuda"
    known = is_adam or isinstance(optimizer, th.optim.RMSprop)
    if not known or device.type not in ("cpu", "cuda"):
        return False
    for group in optimizer.param_groups:
        rate = float(group["lr"])
        group.update(
            lr=th.tensor(rate, device=device) if on_cuda or is_adam else rate, capturable=on_cuda
        )
        group.update({"fused": True, "foreach": False} if is_adam else {"foreach": True})
    for state in optimizer.state.values():
        if "step" in state:
            state["step"] = state["step"].to(device)
    return on_cuda


def set_learning_rate(optimizer: th.optim.Optimizer, rate: float) -> None:
    for group in optimizer.param_groups:
        if isinstance(group["lr"], th.Tensor):
            group["lr"].fill_(rate)
        else:
            group["lr"] = rate
