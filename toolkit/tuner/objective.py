"""A trial: train in a scratch folder, then score the run's best agent on fresh games."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from toolkit.config.resolve import merged, nested
from toolkit.config.schema import Config
from toolkit.errors import DivergenceError
from toolkit.evaluation import Evaluation, evaluate
from toolkit.runs import Run
from toolkit.training import train_config
from toolkit.workers import Registration
from tuning.errors import TrialError
from tuning.objective import Report, Settings
from tuning.workers.serving import Ask

FINAL_GAMES = 3  # times `eval.episodes`
OUT_OF_MEMORY = ("out of memory", "can't allocate memory")  # PyTorch's words, on CUDA and CPU


def changed(config: Config, settings: Settings) -> Config:
    """`config` with the values of dotted keys replaced."""
    values = merged(config.model_dump(), nested(settings))
    values["train_env"] = {k: v for k, v in values["train_env"].items() if v is not None}
    return Config.checked(values)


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
        config = changed(self.start, settings | {"seed": seed, "checkpoint_minutes": None})
        probe, count, reported = config.eval.probe_env, config.eval.count, 0

        def on_evaluation(evaluation: Evaluation) -> None:
            nonlocal reported
            # A long rollout can pass several evaluations' turns, so steps tell which this is.
            turn = (
                evaluation.trained_steps * count // config.steps if config.steps else reported + 1
            )
            if min(turn, count) > reported:
                reported = min(turn, count)
                curve = (
                    Run(folder).table("evaluations")["probe_mean"] if probe else [evaluation.mean]
                )
                report(100 * reported // count, float(curve[-1]))

        with TemporaryDirectory() as scratch, _blaming_the_settings():
            folder = Path(scratch, "run")
            return evaluate(
                train_config(config, folder, False, on_evaluation),
                episodes=self.episodes,
                max_steps=config.eval.max_steps,
                seed=seed,
                overrides={f"env.{key}": value for key, value in probe.items()},
                env=config.env.id,
                device=config.device,
                progress=False,
            ).mean

    def rehearse(self, ask: Ask) -> None:
        """A trial of one step. It shows the mistakes that only building an agent can."""
        tiny = {"steps": 1, "minutes": None, "eval": {"count": 1, "episodes": 1, "max_steps": 1}}
        with suppress(TrialError):
            replace(self, episodes=1)(tiny, 0, lambda percent, score: None)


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
