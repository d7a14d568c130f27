"""Writing a file so that a failure leaves the old one whole."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from toolkit.errors import UsageError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, in a scratch folder. It takes the place of `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".writing-", dir=path.parent) as scratch:
        draft = Path(scratch).absolute() / f"draft{path.suffix.lower()}"
        yield draft
        draft.replace(path)


def output_path(out: str | PathLike[str], suffixes: Collection[str]) -> Path:
    """Check a user's output file before the work that fills it."""
    path = Path(out).expanduser()
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"The output must end in {' or '.join(suffixes)}, and {path} does not.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder.")
    return path
