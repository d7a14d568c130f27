"""A study's folder: whose it is, and the files that a study leaves there."""

import csv
import re
from pathlib import Path
from typing import Any

from filelock import FileLock

from toolkit.config import yaml_text
from toolkit.config.resolve import merged, nested
from toolkit.config.schema import Config
from toolkit.errors import UsageError
from toolkit.files import replacing
from tuning.final import Finalist
from tuning.study import Plan, check_unchanged
from tuning.trials import Trial

LOCK = ".study.lock"  # not a run's .lock, since it marks a folder as a study's


def study_name(config: Config) -> str:
    return re.sub(r"[^\w.-]+", "-", f"{config.env.id}-{config.algo.name}")


class StudyFolder:
    """Several commands may share one. Each file is replaced whole."""

    def __init__(self, path: Path, plan: Plan, storage_url: str | None) -> None:
        """Check that the folder is new, empty or this study's. Nothing is made yet."""
        self.path, self._plan = path, plan
        self.holds_storage = storage_url is None
        self._identity = plan.definition | {"the storage": storage_url or "its own study.db"}
        self._check()

    def claim(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / LOCK):
            self._check()
            self._write("study.yaml", yaml_text.dump(self._identity))

    def write_trials(self, trials: list[Trial], start: Config) -> None:
        """A table of them, and the config that repeats each."""
        keys = list(self._plan.space.parameters)
        rows = [
            [
                *(trial.number, trial.state, trial.score, trial.seconds, _spaced(trial.seeds)),
                *map((self._plan.baseline if trial.baseline else trial.settings).get, keys),
                trial.cause,
            ]
            for trial in trials
        ]
        header = ["trial", "state", "score", "seconds", "seeds", *keys, "cause"]
        self._write_table("trials.csv", [header, *rows])
        for trial in trials:
            name = f"trials/{trial.number}.yaml"
            if trial.seeds and not (self.path / name).exists():
                # Unchecked, since a trial may have failed for settings that do not go together.
                changes = nested(trial.settings | {"seed": trial.seeds[0]})
                values = merged(start.model_dump(), changes)
                self._write(name, yaml_text.dump(values))

    def write_final(self, finalists: list[Finalist], best: Config, headline: str) -> None:
        rows = [
            [f.trial.number, f.mean, f.stderr, _spaced(f.scores), _spaced(f.seeds), f.cause]
            for f in finalists
        ]
        header = ["trial", "mean", "stderr", "scores", "seeds", "cause"]
        self._write_table("final.csv", [header, *rows])
        comment = "".join(f"# {line}\n" for line in headline.splitlines())
        self._write("best.yaml", comment + yaml_text.dump(best.model_dump()))

    def _check(self) -> None:
        names = {each.name for each in self.path.iterdir()} if self.path.is_dir() else set()
        if "study.yaml" in names:
            check_unchanged(
                yaml_text.read(self.path / "study.yaml"), self._identity, str(self.path)
            )
        elif self.path.is_file() or (names and LOCK not in names):
            raise UsageError(
                f"{self.path} already exists and holds no study. Choose another --out."
            )

    def _write(self, name: str, text: str) -> None:
        with replacing(self.path / name) as draft:
            draft.write_text(text, encoding="utf-8")

    def _write_table(self, name: str, rows: list[list[Any]]) -> None:
        with (
            replacing(self.path / name) as draft,
            draft.open("w", encoding="utf-8", newline="") as file,
        ):
            csv.writer(file, lineterminator="\n").writerows(rows)


def _spaced(numbers: list[Any]) -> str:
    return " ".join(map(str, numbers))
