import pytest

from tests.browser.driving import chromium


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright's event loop runs, Django refuses to query from this thread."""
    with chromium() as browser:
        yield browser
