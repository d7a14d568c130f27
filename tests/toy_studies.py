"""A study of one number, in this process or as a command: `URL TRIALS OBJECTIVE ARGUMENT`."""

import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial

from tests import toy_objectives
from tuning import study as studies
from tuning.final import hold_final
from tuning.search import search
from tuning.spaces import Range, Space
from tuning.storage import reporting, storage_at
from tuning.workers import local
from tuning.workers.pool import Pool


@contextmanager
def study_of_x(url, workers=1, pool=None, **changes):
    plan = {
        "name": "toy",
        "space": Space({"x": Range(0.0, 1.0)}),
        "baseline": {"x": 0},
        "fixed": {},
    }
    storage = storage_at(url)
    with ExitStack() as stack:
        stack.enter_context(reporting(storage))
        study = stack.enter_context(studies.opened(storage, studies.Plan(**plan | changes)))
        yield (
            study,
            stack.enter_context(pool or Pool(local.launchers(workers, False) if workers else [])),
        )


def searched(url, objective, total, **options):
    with study_of_x(url, **options) as (study, pool):
        search(study, objective, pool, total, None)
        return study.trials


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def when_stalled(marker, action):
    """Call `action` with the id of the process that `stalls_once` hangs in."""

    def watch():
        wait_for(marker.exists)
        action(int(marker.read_text()))

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    url, total, name, argument = sys.argv[1:]
    objective = partial(getattr(toy_objectives, name), argument)
    print("ready", flush=True)
    sys.stdin.readline()
    with study_of_x(url) as (study, pool):
        search(study, objective, pool, int(total), None)
        print(hold_final(study, objective, pool, 2, 3)[0].trial.number)
