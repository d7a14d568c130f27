"""The gradient step that DQN and A2C share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch as th

from toolkit.deep.afterstates import AfterstateQNetwork
from toolkit.deep.graphs import prepare_optimizer, set_learning_rate
from toolkit.deep.learner import Learner
from toolkit.deep.precision import has_bfloat16, use_bfloat16


def clip(gradients: list[th.Tensor], max_norm: float) -> None:
    """PyTorch's `clip_grad_norm_`, without the checks that take most of its time."""
    norm = th.linalg.vector_norm(th.stack(th._foreach_norm(gradients)))
    th._foreach_mul_(gradients, (max_norm / (norm + 1e-6)).clamp_(max=1))


class TunedLearner(Learner):
    """A learner whose update reads nothing from the device, and on CUDA is replayed as a graph."""

    max_grad_norm: float
    cuda_graph: bool
    bfloat16: bool
    loss_tags: tuple[str, ...]  # where `_descend` logs its figures
    update_settings: tuple[str, ...]  # what an update reads from Python, and a graph would freeze
    _updates: dict[tuple[Any, ...], Callable[[], None]]  # by batch size and those settings
    _loss_sums: th.Tensor
    _logged_updates: int

    def record_statistics(self) -> None:
        if updates := self._n_updates - self._logged_updates:
            for tag, total in zip(self.loss_tags, self._loss_sums.tolist(), strict=True):
                self.logger.record(tag, total / updates)
            self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
            self._loss_sums.zero_()
            self._logged_updates = self._n_updates

    def dump_logs(self, *args: Any) -> None:
        self.record_statistics()
        super().dump_logs(*args)

    def set_parameters(self, *args: Any, **kwargs: Any) -> None:
        super().set_parameters(*args, **kwargs)
        self._updates = {}  # a captured graph points at the optimiser's old state

    def rate(self, observations: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """An afterstate network's score of the board that each action leaves."""
        network = next(m for m in self.policy.modules() if isinstance(m, AfterstateQNetwork))
        chosen = th.as_tensor(actions, device=self.device)[:, None]
        return self._evaluate(lambda seen, _: network.of(seen, chosen)[:, 0], observations, None)

    def _make_update(self, batch_size: int, capture: bool) -> Callable[[], None]:
        """A function that draws a batch and learns from it."""
        raise NotImplementedError

    def _run_updates(self, count: int, batch_size: int) -> None:
        if not self.policy.training:
            self.policy.set_training_mode(True)
        key = batch_size, *(getattr(self, name) for name in self.update_settings)
        if key not in self._updates:  # a callback may have changed one
            capturable = prepare_optimizer(self.policy.optimizer, self.device)
            self._updates = {key: self._make_update(batch_size, self.cuda_graph and capturable)}
        rate = self.lr_schedule(self._current_progress_remaining)
        set_learning_rate(self.policy.optimizer, rate)
        for _ in range(count):
            self._updates[key]()
        self._n_updates += count
        self.logger.record("train/learning_rate", rate)

    def _descend(self, loss: th.Tensor, *figures: th.Tensor) -> None:
        """Take a clipped gradient step, and add the loss and other figures to the running sums."""
        weights = [
            weight for group in self.policy.optimizer.param_groups for weight in group["params"]
        ]
        for weight in weights:
            weight.grad = None
        loss.backward()
        clip([weight.grad for weight in weights if weight.grad is not None], self.max_grad_norm)
        self.policy.optimizer.step()
        self._loss_sums += th.stack([loss, *figures]).detach()

    def _setup_model(self) -> None:
        super()._setup_model()
        if self.bfloat16 and has_bfloat16(self.device):
            use_bfloat16(self.policy, self.device)
        self._updates = {}
        self._loss_sums = th.zeros(len(self.loss_tags), device=self.device)
        self._logged_updates = self._n_updates

    def _setup_learn(self, *args: Any, **kwargs: Any) -> Any:
        self._updates = {}  # the env or the buffer may have been replaced
        return super()._setup_learn(*args, **kwargs)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_updates", "_loss_sums"]
