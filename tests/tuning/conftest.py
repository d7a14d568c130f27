"""Real servers on loopback."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from urllib.parse import quote
from uuid import uuid4

import pytest

from tests.servers import need

PASSWORD = "hush{0}@%/:hush"
# Ray reads these when it is imported. The last keeps it on loopback, on Linux too.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_AUTH_MODE"] = "disabled"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"


@pytest.fixture(scope="session")
def postgres_port():
    places = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    initdb = shutil.which("initdb", path=os.pathsep.join(places))
    need(initdb and find_spec("psycopg"), "PostgreSQL's server, and the postgres extra")
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        run("initdb", "--no-sync", "-U", "tuner", "-A", "scram-sha-256", "--pwfile", "password")
        options = f"-h 127.0.0.1 -p {port} -k '' -F"
        run("pg_ctl", "start", "--wait", "--log", "log", "--options", options)
        yield port
        run("pg_ctl", "stop", "--mode", "immediate")


@pytest.fixture
def postgres(postgres_port):
    """The URL of a new database. Its password holds the word `hush`."""
    import psycopg

    server, name = (
        f"postgresql://tuner:{quote(PASSWORD, '')}@127.0.0.1:{postgres_port}",
        uuid4().hex,
    )
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f'CREATE DATABASE "{name}"')
    return f"{server}/{name}"


@pytest.fixture(params=["sqlite", "postgres"])
def storage_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'study.db'}"
    return request.getfixturevalue("postgres")


@pytest.fixture(scope="module")
def ray_cluster():
    """Two nodes of one CPU each: their `address`, and the folder of their `logs`."""
    need(find_spec("ray"), "the ray extra")
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", folder)
        with _running(Path(__file__).with_name("ray_cluster.py")) as address:
            yield SimpleNamespace(address=address, logs=Path(folder))


@contextmanager
def _running(script):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script], text=True, **pipes) as process:
        address = process.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        yield address
