import pytest

from portal.drafts.editing import start_draft
from tests.people import client_of, make_person


@pytest.fixture
def expert(db):
    return make_person("expert")


@pytest.fixture
def client(expert):
    return client_of(expert)


@pytest.fixture
def draft(expert):
    return start_draft(expert, "Cost schedule")
