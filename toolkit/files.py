"""Writing a file so that a failure leaves the old one whole, and reading one that may not be."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from toolkit.errors import UsageError

SCRATCH_PREFIX = ".writing-"


class Media(type(Path())):  # type: ignore[misc]  # Path has no subclasses of its own before 3.12
    """The path of a picture, a video or a page, which shows itself in a notebook."""

    def _repr_html_(self) -> str | None:
        from toolkit.reports.notebook import file_html

        return file_html(self)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, in a scratch folder. It takes the place of `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=path.parent) as scratch:
        draft = Path(scratch).absolute() / f"draft{path.suffix.lower()}"
        yield draft
        sync(draft)
        draft.replace(path)


def sync(path: Path) -> None:
    """Wait until a file is on the disk, where it survives a loss of power."""
    with path.open("ab") as file:
        os.fsync(file.fileno())


@contextmanager
def reading(path: Path, verdict: str = "is damaged") -> Iterator[None]:
    """Whatever goes wrong in making sense of a file, name the file."""
    try:
        yield
    except (UsageError, MemoryError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:
        raise UsageError(f"{path} {verdict}.") from error


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays of an .npz file. One that holds pickled objects counts as damaged."""
    with reading(path), path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return dict(archive)


def output_path(out: str | PathLike[str], suffixes: Collection[str]) -> Path:
    """Check a user's output file before the work that fills it."""
    path = Path(out).expanduser()
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"The output must end in {' or '.join(suffixes)}, and {path} does not.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder.")
    return path
