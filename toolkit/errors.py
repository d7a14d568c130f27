"""The error for a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches


class UsageError(ValueError):
    """Bad input. The message names the cause, and the command line prints nothing else."""


class DivergenceError(ArithmeticError):
    """Training met a NaN or an infinity. The message says where."""

    ADVICE = "Try a lower algo.learning_rate, or smaller rewards."

    @classmethod
    def from_env(cls, env: str, what: str, steps: int) -> "DivergenceError":
        return cls(f"{env} gave {what} that is NaN or infinite, at step {steps:,}.")


def suggestion(name: str, known: Iterable[str], listed_in: str = "") -> str:
    """The nearest spelling, or failing that all the choices."""
    known = sorted(known)
    if nearest := get_close_matches(name, known, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"See {listed_in}." if listed_in else f"Choose from: {', '.join(known)}."


def unknown(kind: str, name: str, known: Iterable[str], listed_in: str = "") -> UsageError:
    return UsageError(f"Unknown {kind} {name!r}. {suggestion(name, known, listed_in)}")
