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


APIS = {
    "chat": {"provider": "openai"},
    "responses": {"provider": "openai", "model": "gpt-5.6-sol", "api": "responses"},
    "messages": {"provider": "anthropic", "model": "claude-opus-5-5"},
}


@pytest.fixture(params=APIS)
def either(bench, request):
    """The bench, once with each API. The last two think, and refuse what their providers refuse."""
    bench.endpoint = bench.model.endpoint(**APIS[request.param])
    return bench
