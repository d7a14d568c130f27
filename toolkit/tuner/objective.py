"""A trial: train in a scratch folder, then score the run's best agent on fresh games."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from toolkit.config.resolve import resolve
from toolkit.config.schema import Config
from toolkit.errors import DivergenceError, UsageError
from toolkit.evaluation import evaluate
from toolkit.runs import Run
from toolkit.scores import Evaluation
from toolkit.training import train_config
from toolkit.workers import Registration
from tuning.errors import TrialError
from tuning.objective import Report, Settings
from tuning.workers.serving import Ask

FINAL_GAMES = 3  # times `eval.episodes`
OUT_OF_MEMORY = ("out of memory", "can't allocate memory")  # PyTorch's words, on CUDA and CPU


def changed(config: Config, settings: Settings) -> Config:
    """`config` with the values of dotted keys replaced."""
    return resolve(config.env.id, {"preset": False}, config.model_dump(), settings)


def predicts(config: Config) -> bool:
    """Whether the algorithm learns the values of a policy that it does not change."""
    return config.algo.name.endswith("-prediction")


@dataclass(frozen=True)
class TrainAndScore:
    """Scores `eval.probe_env` if there is one, since good agents all reach the task's own cap."""

    start: Config
    registration: Registration
    episodes: int

    @classmethod
    def of(cls, start: Config) -> "TrainAndScore":
        return cls(start, Registration.of(start), start.eval.episodes)

    def for_final(self) -> "TrainAndScore":
        return replace(self, episodes=FINAL_GAMES * self.episodes)

    def __call__(self, settings: Settings, seed: int, report: Report) -> float:
        self.registration.apply()
        unsaved = {"checkpoint_minutes": None, "eval.stages": 0}
        config = changed(self.start, settings | {"seed": seed} | unsaved)
        count, reported = config.eval.count, 0

        def on_evaluation(evaluation: Evaluation) -> None:
            nonlocal reported
            turn = reported + 1
            if config.steps:  # a long rollout can pass several evaluations' turns
                turn = evaluation.trained_steps * count // config.steps
            if min(turn, count) > reported and not predicts(config):
                reported, score = min(turn, count), evaluation.mean
                if config.eval.probe_env:
                    score = float(Run(folder).table("evaluations")["probe_mean"][-1])
                report(100 * reported // count, score)

        with TemporaryDirectory() as scratch, _blaming_the_settings():
            folder = Path(scratch, "run")
            return self._score(train_config(config, folder, False, on_evaluation))

    def rehearse(self, ask: Ask) -> None:
        """A trial of one step. It shows the mistakes that only building an agent can."""
        tiny = {"steps": 1, "eval": {"count": 1, "episodes": 1, "max_steps": 1}}
        with suppress(TrialError):
            replace(self, episodes=1)(tiny, 0, lambda percent, score: None)

    def _score(self, run: Run) -> float:
        config = run.config
        if predicts(config):
            if math.isnan(error := float(run.table("progress")["value_error"][-1])):
                raise UsageError(
                    f"{config.algo.name} is tuned by its distance from the exact values, "
                    f"which cannot be worked out for {config.env.id}."
                )
            return -error
        return evaluate(
            run,
            episodes=self.episodes,
            max_steps=config.eval.max_steps,
            seed=config.seed,
            overrides={f"env.{key}": value for key, value in config.eval.probe_env.items()},
            env=config.env.id,
            device=config.device,
            progress=False,
        ).mean


@contextmanager
def _blaming_the_settings() -> Iterator[None]:
    try:
        yield
    except DivergenceError as error:
        raise TrialError(f"diverged: {error}") from error
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError) or any(words in str(error) for words in OUT_OF_MEMORY):
            raise TrialError(f"out of memory: {error}") from error
        raise
