"""Train a softmax baseline and our CNNs on MNIST or CIFAR-10, to see whether a CNN can learn.

python scripts/classify.py data/mnist --cnn screen --cnn residual
"""

import math
import time
from pathlib import Path
from typing import Annotated

import numpy as np
import torch as th
import torch.nn.functional as F  # noqa: N812
from gymnasium import spaces
from torch import nn
from typer import Argument, Option

from toolkit.cli import run_script
from toolkit.datasets import Examples, read_dataset
from toolkit.deep.extractors import CNNS, FOR_SCREENS, SMALLEST_FOR_NATURE_CNN
from toolkit.deep.hardware import choose_device
from toolkit.errors import unknown

BATCH_SIZE = 64
FOR_ANY_IMAGE = [name for name in CNNS if name != "surface"]


def network(name: str, shape: tuple[int, ...], classes: int) -> nn.Module:
    if name == "softmax":
        return nn.Sequential(nn.Flatten(), nn.Linear(math.prod(shape), classes))
    least = SMALLEST_FOR_NATURE_CNN if name in FOR_SCREENS else 0
    size = max(shape[1], least), max(shape[2], least)
    extractor = CNNS[name](spaces.Box(0, 255, (shape[0], *size), np.uint8))
    enlarge = nn.Upsample(size, mode="bilinear") if size != shape[1:] else nn.Identity()
    return nn.Sequential(enlarge, extractor, nn.Linear(extractor.features_dim, classes))


def fit(model: nn.Module, examples: Examples, epochs: int, rate: float, device: str) -> None:
    images, labels = (th.as_tensor(part, device=device) for part in examples)
    optimizer = th.optim.Adam(model.parameters(), rate)
    updates = epochs * math.ceil(len(labels) / BATCH_SIZE)
    decay = th.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    for _ in range(epochs):
        for batch in th.randperm(len(labels)).split(BATCH_SIZE):
            optimizer.zero_grad()
            F.cross_entropy(model(images[batch] / 255), labels[batch]).backward()
            optimizer.step()
            decay.step()


@th.no_grad()
def accuracy(model: nn.Module, examples: Examples, device: str) -> float:
    batches = th.as_tensor(examples.images).split(256)
    guesses = th.cat([model(batch.to(device) / 255).argmax(dim=1).cpu() for batch in batches])
    return float(np.mean(guesses.numpy() == examples.labels))


def main(
    folder: Annotated[Path, Argument(help="It holds the data set's standard files.")],
    cnn: Annotated[list[str] | None, Option(help="Repeatable. By default all.")] = None,
    epochs: Annotated[int, Option(min=1)] = 5,
    learning_rate: Annotated[float, Option(min=0)] = 3e-3,
    seed: int = 0,
    device: str = "auto",
) -> None:
    """Report each network's accuracy on the test set."""
    for name in cnn or ():
        if name not in FOR_ANY_IMAGE:
            raise unknown("CNN", name, FOR_ANY_IMAGE)
    device, (training, test) = choose_device(device), read_dataset(folder.expanduser())
    shape, classes = training.images.shape[1:], int(training.labels.max()) + 1
    print(f"{len(training.labels):,} training and {len(test.labels):,} test images of {shape}")
    print(f"{'Network':<12}{'Weights':>10}{'Seconds':>9}{'Test accuracy':>15}")
    for name in ["softmax", *(cnn or FOR_ANY_IMAGE)]:
        th.manual_seed(seed)
        model, start = network(name, shape, classes).to(device), time.perf_counter()
        fit(model, training, epochs, learning_rate, device)
        weights, seconds = sum(map(th.numel, model.parameters())), time.perf_counter() - start
        print(f"{name:<12}{weights:>10,}{seconds:>9.1f}{accuracy(model, test, device):>15.1%}")


if __name__ == "__main__":
    run_script(main)
