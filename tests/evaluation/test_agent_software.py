from dataclasses import dataclass, field

import pytest

from evaluation.errors import MissingPart
from evaluation.harness import CommandHarness
from evaluation.lifecycle import run_agent
from tests.evaluation.building import build_task

CHECK = {"mode": "exact", "output": "code.txt", "reference": "code.txt"}
FILES = {"input/word.txt": "lantern", "reference/code.txt": "LANTERN"}


@dataclass(frozen=True)
class Equipped(CommandHarness):
    mounts: dict = field(default_factory=dict)


@pytest.fixture
def harness(tmp_path):
    (folder := tmp_path / "harness").mkdir()
    (folder / "solve").write_text("#!/bin/sh\ntr a-z A-Z < input/word.txt > output/code.txt\n")
    (folder / "solve").chmod(0o755)
    return Equipped("/opt/harness/solve; touch /opt/harness/mark", mounts={"/opt/harness": folder})


def test_an_agents_folders_are_shown_read_only(tmp_path, harness):
    run = run_agent(build_task(tmp_path / "task", [CHECK], FILES), harness, tmp_path / "run")
    assert run.result.passed
    assert "Read-only file system" in (tmp_path / "run/agent.log").read_text()


def test_a_remote_machine_refuses_an_agents_folders(tmp_path, harness, monkeypatch):
    (tmp_path / "machines.toml").write_text('[[environment]]\nname = "far"\nurl = "http://127.0.0.1:9"\n')
    monkeypatch.setenv("LASTEXAM_ENVIRONMENTS", str(tmp_path / "machines.toml"))
    with pytest.raises(MissingPart, match="far cannot be given the agent's program"):
        run_agent(build_task(tmp_path / "task", [CHECK], FILES), harness, tmp_path / "run", environment="far")
