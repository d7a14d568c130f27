"""Where a study is kept: an SQLite file, or a PostgreSQL database."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Protocol

import sqlalchemy
from filelock import FileLock
from optuna.exceptions import StorageInternalError
from sqlalchemy.engine import URL, Engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from tuning.errors import SetupError

FORMS = "sqlite:///FILE or postgresql://USER@HOST/DATABASE"
ADVISORY_LOCK = int.from_bytes(b"rlcade")


class Storage(Protocol):
    url: str  # it holds no password, so it is safe to show

    def engine_arguments(self) -> tuple[str, dict[str, Any]]:
        """The URL and the keywords for SQLAlchemy's `create_engine`."""

    def lock(self) -> AbstractContextManager[object]:
        """Keeps out every other command that uses this storage. A killed holder lets go."""

    def close(self) -> None: ...


class SQLite:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self.url = URL.create("sqlite", database=str(self._path)).render_as_string()

    def engine_arguments(self) -> tuple[str, dict[str, Any]]:
        # The path goes around the URL, in which Optuna would take braces for a template.
        connect = partial(sqlite3.connect, self._path, timeout=60, check_same_thread=False)
        return "sqlite:///study.db", {"creator": connect}

    def lock(self) -> AbstractContextManager[object]:
        return FileLock(f"{self._path}.lock")

    def close(self) -> None:
        pass


class PostgreSQL:
    """The password goes to the driver alone. Optuna and its errors see a URL without it."""

    def __init__(self, url: URL) -> None:
        secrets = {key: value for key, value in url.query.items() if "password" in key}
        public = url.difference_update_query(secrets)._replace(password=None)
        driver = url.drivername.partition("+")[2] or "psycopg"
        self.url = public.set(drivername=f"postgresql+{driver}").render_as_string()
        self._options: dict[str, Any] = {"connect_timeout": url.query.get("connect_timeout", 10)}
        self._options |= secrets | ({"password": url.password} if url.password else {})

    def engine_arguments(self) -> tuple[str, dict[str, Any]]:
        return self.url, {"connect_args": self._options, "pool_pre_ping": True}

    @contextmanager
    def lock(self) -> Iterator[None]:
        with self._engine.begin() as connection:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({ADVISORY_LOCK})")
            yield

    def close(self) -> None:
        if "_engine" in vars(self):
            self._engine.dispose()

    @cached_property
    def _engine(self) -> Engine:
        url, keywords = self.engine_arguments()
        try:
            return sqlalchemy.create_engine(url, **keywords)
        except (ImportError, ArgumentError) as error:
            raise SetupError(
                'The PostgreSQL driver is not installed. In the clone: pip install ".[postgres]"'
            ) from error


def storage_at(address: str) -> Storage:
    """No error here repeats the address, which may hold a password."""
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise SetupError(f"The storage must be {FORMS}.") from None
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return SQLite(Path(str(url.database)).expanduser())
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise SetupError(f"The storage must be {FORMS}.")
    if url.password is not None and address.split(":", 2)[2].count("@") > 1:
        # The rest of the password would be taken for the host, and shown.
        raise SetupError("In the storage's password, write @ as %40. Or set PGPASSWORD.")
    return PostgreSQL(url)


@contextmanager
def reporting(storage: Storage) -> Iterator[None]:
    """Word a database's refusal or loss for a user, and disconnect at the end."""
    try:
        yield
    except (DBAPIError, StorageInternalError) as error:
        cause = getattr(error, "orig", None) or getattr(error.__cause__, "orig", error)
        reason = str(cause).strip().splitlines()[0]
        raise SetupError(f"Cannot use the storage {storage.url}: {reason}") from None
    finally:
        storage.close()
