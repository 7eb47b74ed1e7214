import pytest

from tests.evaluation.agent.running import Bench
from tests.model_server import ModelServer


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def bench(model, tmp_path):
    return Bench(model, tmp_path)


@pytest.fixture(params=["openai", "anthropic"])
def either(bench, request):
    """The bench, once with each provider's SDK."""
    bench.provider = request.param
    return bench
