import pytest

from tests.review.steps import make_cast


@pytest.fixture
def cast(db):
    return make_cast()
