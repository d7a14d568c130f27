"""Train, evaluate, film and plot agents.

Names are imported on first use, so that the command line starts without loading PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from toolkit.deep.a2c import A2C as A2C
    from toolkit.deep.dqn import DQN as DQN
    from toolkit.errors import DivergenceError as DivergenceError
    from toolkit.errors import UsageError as UsageError
    from toolkit.evaluation import evaluate as evaluate
    from toolkit.experiments import Experiment as Experiment
    from toolkit.loading import load as load
    from toolkit.plotting import plot as plot
    from toolkit.registry import catalogue as catalogue
    from toolkit.reports.verb import report as report
    from toolkit.resuming import resume as resume
    from toolkit.runs import Run as Run
    from toolkit.showing import draw as draw
    from toolkit.showing import show as show
    from toolkit.training import train as train
    from toolkit.tuner.verb import tune as tune
    from toolkit.viewing.playing import play as play
    from toolkit.viewing.recording import record as record
    from toolkit.viewing.watching import watch as watch

_MODULES = {
    "A2C": "deep.a2c",
    "DQN": "deep.dqn",
    "DivergenceError": "errors",
    "Experiment": "experiments",
    "Run": "runs",
    "UsageError": "errors",
    "catalogue": "registry",
    "draw": "showing",
    "evaluate": "evaluation",
    "load": "loading",
    "play": "viewing.playing",
    "plot": "plotting",
    "record": "viewing.recording",
    "report": "reports.verb",
    "resume": "resuming",
    "show": "showing",
    "train": "training",
    "tune": "tuner.verb",
    "watch": "viewing.watching",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'toolkit' has no attribute {name!r}")
    return getattr(import_module(f"toolkit.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
