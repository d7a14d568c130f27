"""Several commands on one storage, on SQLite and on PostgreSQL."""

import signal
import subprocess
import sys
import traceback
from collections import Counter
from pathlib import Path

import psutil
import pytest

from tests import toy_objectives as toys
from tests.toy_studies import searched, study_of_x, wait_for
from tuning import study as studies
from tuning.errors import SetupError
from tuning.storage import storage_at


def commands(count, *arguments):
    """Start them at the same moment, once all have done their imports."""
    line = [sys.executable, "-m", "tests.toy_studies", *map(str, arguments)]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    root = Path(__file__).parents[2]
    started = [subprocess.Popen(line, cwd=root, text=True, **pipes) for _ in range(count)]
    assert [each.stdout.readline() for each in started] == ["ready\n"] * count
    for each in started:
        print(file=each.stdin, flush=True)
    return started


def test_two_commands_on_a_new_storage_share_the_work_out_exactly(storage_url, tmp_path):
    (calls := tmp_path / "calls").mkdir()
    first, second = (each.communicate() for each in commands(2, storage_url, 20, "logged", calls))
    assert first == second
    assert first[1] == ""

    calls = [path.name.split()[:3] for path in calls.iterdir()]
    assert len({(seed, x) for _, seed, x in calls}) == len(calls) == 20 + 3 * 3
    assert min(Counter(command for command, _, _ in calls).values()) < len(calls)
    with study_of_x(storage_url, workers=0) as (study, _):
        assert len({trial.settings.get("x") for trial in study.trials}) == len(study.trials) == 20
        assert [trial.number for trial in study.trials if trial.baseline] == [0]


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stopped_in_mid_trial(url, marker, how):
    (command,) = commands(1, url, 3, "stalls_once", marker)
    wait_for(marker.exists)
    command.send_signal(how)
    command.communicate()
    wait_for(lambda: gone(int(marker.read_text())), 10)
    return command.returncode


def test_a_killed_commands_trial_is_taken_over(storage_url, tmp_path, monkeypatch):
    stopped_in_mid_trial(storage_url, tmp_path / "pid", signal.SIGKILL)
    monkeypatch.setattr(studies, "HEARTBEAT_SECONDS", 0.2)
    monkeypatch.setattr(studies, "GRACE_SECONDS", 1)
    trials = searched(storage_url, toys.hill, 2)
    assert [trial.state for trial in trials] == ["complete", "retried", "complete"]
    assert trials[2].settings == trials[1].settings


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, -2), (signal.SIGTERM, 143)])
def test_an_interrupted_trial_is_queued_again_at_once(tmp_path, how, status):
    url = f"sqlite:///{tmp_path / 'study.db'}"
    assert stopped_in_mid_trial(url, tmp_path / "pid", how) == status
    with study_of_x(url, workers=0) as (study, _):
        assert [trial.state for trial in study.trials] == ["complete", "retried", "waiting"]
        assert study.trials[1].cause == "interrupted"


def test_a_command_that_wakes_up_leaves_its_old_trial_to_the_new_owner(storage_url, monkeypatch):
    monkeypatch.setattr(studies, "HEARTBEAT_SECONDS", 0.1)
    monkeypatch.setattr(studies, "GRACE_SECONDS", 0.3)
    with study_of_x(storage_url, 0) as (sleeper, _), study_of_x(storage_url, 0) as (other, _):
        sleeper.start(1)
        wait_for(lambda: other.beat() or other.start(1))
        assert not sleeper.report(0, 50, 1.0)
        sleeper.complete(0, 1.0)
        assert [trial.state for trial in sleeper.trials] == ["retried", "running"]


def test_a_password_in_the_query_works_and_is_hidden(postgres):
    credentials, _, place = postgres.rpartition("@")
    url = f"postgres://tuner@{place}?password={credentials.rpartition(':')[2]}"
    assert storage_at(url).url == storage_at(postgres).url == f"postgresql+psycopg://tuner@{place}"
    assert len(searched(url, toys.hill, 1)) == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("hush@", "hush2@", "password authentication failed"),
        ("hush@", "@hush@", "write @ as %40"),
        ("hush@", "hush", "must be sqlite:///FILE or postgresql://"),
        ("://", ":", "must be sqlite:///FILE or postgresql://"),
        ("postgresql", "mysql", "must be sqlite:///FILE or postgresql://"),
    ],
)
def test_no_error_shows_the_password(postgres, old, new, cause):
    with pytest.raises(SetupError, match=cause) as failure:
        searched(postgres.replace(old, new), toys.hill, 1)
    assert "hush" not in "".join(traceback.format_exception(failure.value))


def test_a_file_that_is_no_database_is_refused_and_kept(tmp_path):
    (path := tmp_path / "notes {0}.db").write_text("mine" * 100)
    with pytest.raises(SetupError, match="not a database"):
        searched(f"sqlite:///{path}", toys.hill, 1)
    assert path.read_text() == "mine" * 100
