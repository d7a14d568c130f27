"""Moving a folder between machines in pieces, since a checkpoint may be larger than memory."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PIECE_BYTES = 16 << 20


class Piece(NamedTuple):
    name: str  # of its file, from the folder
    content: bytes

    def append_in(self, folder: Path) -> None:
        path = folder / self.name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(self.content)


def pieces_of(folder: Path) -> Iterator[Piece]:
    """None if there is no such folder."""
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with path.open("rb") as file:
            for _ in range(path.stat().st_size // PIECE_BYTES + 1):
                yield Piece(path.relative_to(folder).as_posix(), file.read(PIECE_BYTES))
