import os

import pytest
from django.core.cache import cache


def pytest_collection_modifyitems(items):
    if os.environ.get("TEST_DATABASE_URL"):
        items[:] = filter(uses_database, items)


def uses_database(test):
    return test.get_closest_marker("django_db") or {"db", "transactional_db"} & set(test.fixturenames)


@pytest.fixture(autouse=True)
def fresh_cache():
    cache.clear()
