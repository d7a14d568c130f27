"""The error for a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches


class UsageError(ValueError):
    """Bad input. The message names the cause, and the command line prints nothing else."""


class DivergenceError(ArithmeticError):
    """Training met a NaN or an infinity. The message says where."""


def unknown(kind: str, name: str, known: Iterable[str], listed_in: str = "") -> UsageError:
    """An error that offers the nearest spelling, or failing that all the choices."""
    known = sorted(known)
    nearest = get_close_matches(name, known, n=1)
    choices = f"See {listed_in}." if listed_in else f"Choose from: {', '.join(known)}."
    hint = f"Did you mean {nearest[0]}?" if nearest else choices
    return UsageError(f"Unknown {kind} {name!r}. {hint}")
