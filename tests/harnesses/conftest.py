"""The real harnesses. They are large downloads, so they run only when `make test-harnesses` names their files."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from tests.harnesses.scripts import HarnessModel
from tests.images import build_image
from tests.model_server import API_KEY

LASTEXAM = Path(sys.executable).with_name("lastexam")
DATA_DIR = Path(__file__).parents[2] / ".tools/harness-data"  # kept, so that each version is fetched once

collect_ignore_glob = ["test_*.py"]
versions = {}


def lastexam(*words):
    return subprocess.check_output([LASTEXAM, *words], env=os.environ | {"LASTEXAM_DATA_DIR": str(DATA_DIR)}, text=True)


@cache
def installed(name):
    said = lastexam("harnesses", "install", name)
    versions[name] = said.partition(" is installed.")[0].split()[-1]
    return versions[name]


@pytest.fixture
def add_image(tmp_path):
    """Adds a tiny image with these further layers, and returns its digest."""

    def add_image(*layers):
        digest = build_image(tmp_path / "image.tar", *layers)
        lastexam("image", "add", tmp_path / "image.tar")
        return digest

    return add_image


@pytest.fixture
def model():
    with HarnessModel() as server:
        yield server


@pytest.fixture
def run(model, tmp_path):
    """Runs a task as the manual says, and returns the JSON report."""

    def run(pairing, task, *options):
        version = installed(pairing.harness)
        provider = pairing.model.partition("/")[0]
        environment = {
            "PATH": os.environ["PATH"],
            "LASTEXAM_DATA_DIR": str(DATA_DIR),
            f"LASTEXAM_{provider.upper()}_BASE_URL": model.url(provider),
            f"LASTEXAM_{provider.upper()}_API_KEY": API_KEY,
            "LASTEXAM_OPENAI_API": "responses" if "/gpt-" in pairing.model else "chat",  # as at OpenAI's own address
        }
        words = [LASTEXAM, "run", task, "--harness", pairing.harness, "--model", pairing.model, *options]
        words += ["--harness-version", version, "--max-seconds", "600", "--json"]
        report = json.loads(subprocess.run(words, cwd=tmp_path, env=environment, stdout=subprocess.PIPE).stdout)
        for log in tmp_path.glob("runs/*/agent.log"):
            print(log.read_text()[-4000:])  # shown if the test fails
        assert report["status"] == "error" or report["agent"]["version"] == version
        return report

    return run


def pytest_terminal_summary(terminalreporter):
    for name, version in versions.items():
        terminalreporter.write_line(f"Tested {name} {version}")
