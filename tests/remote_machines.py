"""Fixtures of remote machines. The "cloud" is a folder with a file for each machine, and one real server."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest
import tomli_w

from tests.evaluation.building import write_files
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


@dataclass
class Cloud:
    folder: Path
    disk: Path
    environment: dict

    def machines(self):
        return sorted(path.name for path in self.folder.glob("[!.]*"))


@pytest.fixture
def cloud(tmp_path, vm_url, describe):
    folder, disk = write_files(tmp_path / "cloud", {}), tmp_path / "disk"
    there = f"cd {shlex.quote(str(folder))};"
    environment = {
        "name": "cloud",
        "licences": ["solidworks"],
        "folder": str(disk),
        "create": f'{there} env > .told; touch "$MACHINE_NAME"; echo booting; echo {vm_url}',
        "destroy": f'{there} [ ! -e .outage ] && rm -f "$MACHINE_NAME"',
        "list": f"{there} ls",
    }
    describe(environment)
    return Cloud(folder, disk, environment)
