import pytest
import tomli_w

from tests.evaluation.machines.vm_server import vm_server


@pytest.fixture(scope="session")
def vm_url(tmp_path_factory):
    with vm_server(tmp_path_factory.mktemp("vm")) as url:
        yield url


@pytest.fixture
def describe(tmp_path, monkeypatch):
    """Sets the operator's environments, each given as a dict."""

    def describing(*environments):
        file = tmp_path / "environments.toml"
        file.write_text(tomli_w.dumps({"environment": environments}))
        monkeypatch.setenv("LASTEXAM_ENVIRONMENTS", str(file))
        monkeypatch.setenv("LASTEXAM_DATA_DIR", str(tmp_path / "data"))

    return describing
