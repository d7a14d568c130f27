"""A test that needs another program is skipped without it, or with REQUIRE_SERVERS=1 fails."""

import os

import pytest


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("REQUIRE_SERVERS") else pytest.skip)(f"needs {what}")
