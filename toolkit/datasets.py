"""MNIST and CIFAR-10, from their standard files."""

import gzip
import io
import pickle
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from toolkit.errors import UsageError
from toolkit.files import reading


class Examples(NamedTuple):
    images: np.ndarray  # (count, channels, rows, columns) uint8
    labels: np.ndarray


def read_dataset(folder: Path) -> tuple[Examples, Examples]:
    """The training set and the test set, from files in `folder` or below it."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    mnist = [path for path in files if "ubyte" in path.name]
    cifar = [path for path in files if path.name.startswith(("data_batch_", "test_batch"))]
    cifar = cifar or [path for path in files if path.match("cifar-10-*.tar.gz")][:1]
    if bool(mnist) == bool(cifar) or len({path.parent for path in mnist + cifar}) > 1:
        raise UsageError(
            f"{folder} must hold one data set: MNIST's four idx files, or CIFAR-10's batches."
        )
    if mnist:
        return _mnist(mnist, "train"), _mnist(mnist, "t10k")
    batches = dict(batch for path in cifar for batch in _cifar_batches(path))
    return _joined(batches, "data_batch", folder), _joined(batches, "test_batch", folder)


def _mnist(files: list[Path], part: str) -> Examples:
    arrays = []
    for name in (f"{part}-images", f"{part}-labels"):
        if not (path := next((file for file in files if file.name.startswith(name)), None)):
            raise UsageError(f"{files[0].parent} has no {name} file.")
        with reading(path):
            content = (
                gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            )
            shape = np.frombuffer(content, ">u4", content[3], offset=4)
            arrays.append(np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape))
    images, labels = arrays
    if images.ndim != 3 or labels.shape != images.shape[:1]:
        raise UsageError(f"{path} does not have a label for each image.")
    return Examples(images[:, None].copy(), labels.astype(np.int64))


def _cifar_batches(path: Path) -> Iterator[tuple[str, Examples]]:
    with reading(path):
        if not path.name.endswith(".tar.gz"):
            yield path.name, _cifar_batch(path.name, path.read_bytes())
            return
        with tarfile.open(path) as archive:
            for member in archive:
                if "_batch" in (name := Path(member.name).name) and (
                    file := archive.extractfile(member)
                ):
                    yield name, _cifar_batch(name, file.read())


def _cifar_batch(name: str, content: bytes) -> Examples:
    if name.endswith(".bin"):
        rows = np.frombuffer(content, np.uint8).reshape(-1, 1 + 3 * 32 * 32)
        pixels, labels = rows[:, 1:], rows[:, 0]
    else:
        batch = _ArraysOnly(io.BytesIO(content), encoding="bytes").load()
        pixels, labels = batch[b"data"], batch[b"labels"]
    return Examples(pixels.reshape(len(labels), 3, 32, 32), np.array(labels, np.int64))


def _joined(batches: dict[str, Examples], prefix: str, folder: Path) -> Examples:
    if not (
        chosen := [batch for name, batch in sorted(batches.items()) if name.startswith(prefix)]
    ):
        raise UsageError(f"{folder} has no {prefix} file.")
    return Examples(*map(np.concatenate, zip(*chosen, strict=True)))


class _ArraysOnly(pickle.Unpickler):
    """CIFAR's Python version is a pickle, which could otherwise run any code."""

    def find_class(self, module: str, name: str) -> Any:
        rebuild = np.zeros(0).__reduce__()[0]
        return {"_reconstruct": rebuild, "ndarray": np.ndarray, "dtype": np.dtype}[name]
