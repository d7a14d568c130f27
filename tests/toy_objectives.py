"""Objectives and jobs that take no time. Workers import this module, so it stays light."""

import os
import random
import signal
import time
from pathlib import Path

from tuning.errors import TrialError


def hill(settings, seed, report):
    """0 at x = 0.7, and lower on both sides. The baseline has x = 0."""
    score = -((settings.get("x", 0) - 0.7) ** 2)
    for percent in (20, 50, 100):
        report(percent, score)
    return score


def lottery(settings, seed, report):
    """Low x is better, but high x is lucky on even seeds, and as unlucky on odd ones."""
    x = settings.get("x", 0.5)
    return 1 - x + 10 * x**4 * (1 if seed % 2 == 0 else -1)


def the_seed(settings, seed, report):
    report(100, seed)
    return seed


def cliff(settings, seed, report):
    """Diverges above x = 0.5."""
    if settings.get("x", 0) > 0.5:
        raise TrialError("diverged: the loss is NaN")
    return settings.get("x", 0)


def bug(settings, seed, report):
    return settings["no such key"]


def logged(folder, settings, seed, report):
    """`hill`, with a file for each call that names the worker's parent."""
    Path(folder, f"{os.getppid()} {seed} {settings.get('x')} {random.random()}").touch()
    time.sleep(0.03)
    return hill(settings, seed, report)


def stalls_once(marker, settings, seed, report):
    """The first trial after the baseline reports, writes its process id, and hangs."""
    if settings and not Path(marker).exists():
        report(10, -1)
        Path(f"{marker}.draft").write_text(str(os.getpid()))
        Path(f"{marker}.draft").rename(marker)
        for _ in range(6000):
            time.sleep(0.01)
    return hill(settings, seed, report)


def fatal_above(limit, settings, seed, report):
    if settings.get("x", 0) > limit:
        die(None)
    return 0


def die(ask):
    os.kill(os.getpid(), signal.SIGKILL)
