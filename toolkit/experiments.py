"""An experiment: a folder with a run for each of several seeds."""

from os import PathLike
from pathlib import Path
from typing import TypeGuard

from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.files import reading
from toolkit.folders import FORMAT, read_config, read_info, write_config, write_json
from toolkit.runs import Run

MANIFEST = "experiment.json"


class Experiment:
    """`resume`, `evaluate`, `record`, `plot` and `report` take it wherever they take a run."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        if not is_experiment(self.path):
            raise UsageError(f"{self.path} is not an experiment: it has no {MANIFEST}.")
        info = read_info(self.path / MANIFEST)
        self.config = read_config(self.path)  # of its first seed
        with reading(self.path / MANIFEST):
            self.seeds = range(self.config.seed, self.config.seed + info["seeds"])

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Experiment({str(self.path)!r})"

    @classmethod
    def create(cls, path: Path, config: Config, seeds: int) -> "Experiment":
        write_config(path, config)
        write_json(path / MANIFEST, {"format": FORMAT, "seeds": seeds})
        return cls(path)

    @property
    def runs(self) -> list[Run]:
        """Those that have begun."""
        folders = map(self.folder_of, self.seeds)
        return [Run(folder) for folder in folders if (folder / "run.json").exists()]

    def folder_of(self, seed: int) -> Path:
        return self.path / f"seed-{seed}"

    def finished_runs(self) -> list[Run]:
        """The runs to score. A mean that left out a seed that failed would flatter."""
        runs = [run for run in self.runs if run.info["status"] == "finished"]
        if missing := sorted(set(self.seeds) - {run.config.seed for run in runs}):
            raise UsageError(
                f"In {self.path}, seed {missing[0]} has not finished. `rlcade resume` finishes "
                "the experiment, and each seed's folder can be used alone."
            )
        return runs

    def _repr_html_(self) -> str:
        from toolkit.reports.notebook import runs_html

        return runs_html(self)


def is_experiment(source: object) -> TypeGuard[str | PathLike[str]]:
    return isinstance(source, str | PathLike) and Path(source, MANIFEST).expanduser().is_file()


def open_folder(path: str | PathLike[str]) -> Run | Experiment:
    return Experiment(path) if is_experiment(path) else Run(path)


def runs_in(folder: Run | Experiment) -> list[Run]:
    return folder.runs if isinstance(folder, Experiment) else [folder]


def labels_of(paths: list[Path]) -> list[str]:
    """The shortest endings of the paths that tell them apart."""
    parts = [path.resolve().parts for path in paths]
    for depth in range(1, max(map(len, parts)) + 1):
        labels = ["/".join(each[-depth:]) for each in parts]
        if len(set(labels)) == len(set(parts)):
            break
    return labels
