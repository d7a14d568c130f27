"""What the folders of runs and experiments share: naming, locking, and their two kinds of file."""

import json
import re
from contextlib import AbstractContextManager
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import filelock

from toolkit.config import yaml_text
from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.files import reading, replacing

FORMAT = 2


def read_info(path: Path) -> dict[str, Any]:
    with reading(path):
        info = json.loads(path.read_bytes())
        info["format"] = int(info["format"])
    if info["format"] > FORMAT:
        raise UsageError(f"{path} is from a newer rlcade. Upgrade to open it.")
    return info


def read_config(folder: Path) -> Config:
    values = yaml_text.read(path := folder / "config.yaml")
    try:
        return Config.checked(values)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error


def write_config(folder: Path, config: Config) -> None:
    with replacing(folder / "config.yaml") as draft:
        draft.write_text(yaml_text.dump(config.model_dump()), "utf-8")


def lock_folder(folder: Path) -> AbstractContextManager[Any]:
    """The system lets go of the lock however the process ends."""
    try:
        return filelock.FileLock(folder / ".lock", blocking=False).acquire()
    except filelock.Timeout:
        raise UsageError(f"Another process is writing to {folder}.") from None


def check_unused(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UsageError(f"{path} already exists and is not an empty folder. Choose another --out.")


def claim_folder(out: str | PathLike[str] | None, name: str) -> Path:
    """`out`, if it is new or empty. Without it, a fresh folder under `runs/` with this name."""
    if out is not None:
        check_unused(path := Path(out).expanduser())
        return path
    name = re.sub(r"[^\w.-]+", "-", name)
    for number in count(1):
        path = Path("runs", f"{name}-{number}")
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return path


def write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=2) + "\n")
