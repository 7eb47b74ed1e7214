import os
from itertools import filterfalse

import pytest
from django.core.cache import cache

pytest_plugins = ["tests.damage", "tests.remote_machines"]

# Tests of whole sites come first, so that the parallel processes end together on quick ones.
SLOW = {"drills", "browser", "security", "installed", "released"}


@pytest.hookimpl(tryfirst=True)  # before the marks are used to choose tests
def pytest_collection_modifyitems(items):
    items.sort(key=lambda test: test.path.parent.name not in SLOW)
    if os.environ.get("TEST_DATABASE_URL"):
        items[:] = filter(uses_database, items)
        for test in filterfalse(commits, items):
            test.add_marker("repeat")


def commits(test):
    """Such a test has threads, locks or a backup, which is where the two databases differ most."""
    mark = test.get_closest_marker("django_db")
    return (mark and mark.kwargs.get("transaction")) or "transactional_db" in test.fixturenames


def uses_database(test):
    return test.get_closest_marker("django_db") or {"db", "transactional_db"} & set(test.fixturenames)


@pytest.fixture(autouse=True)
def fresh_cache():
    cache.clear()
