import pytest
import tomli_w

TINY = {
    "title": "Tiny",
    "registry": "pypi",
    "package": "tiny-harness",
    "program": "packages/tiny*.py",
    "providers": ["openai"],
    "efforts": ["low", "high"],
    "command": 'exec python3 -S "$LASTEXAM_PROGRAM" "$LASTEXAM_MODEL" "$LASTEXAM_EFFORT" "$GREETING"',
    "environment": {"GREETING": "hello"},
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The harnesses' folder in a new data directory."""
    monkeypatch.setenv("LASTEXAM_DATA_DIR", str(tmp_path / "data"))
    (tmp_path / "data/harnesses").mkdir(parents=True)
    return tmp_path / "data/harnesses"


@pytest.fixture
def add_preset(folder):
    def add_preset(name="tiny", **changes):
        (folder / f"{name}.toml").write_text(tomli_w.dumps(TINY | changes))
        return folder / f"{name}.toml"

    return add_preset
