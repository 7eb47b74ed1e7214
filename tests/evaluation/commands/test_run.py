import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.evaluation.building import write_files, write_task

LASTEXAM = Path(sys.executable).with_name("lastexam")
CHECK = {"mode": "exact", "output": "code.txt", "reference": "code.txt"}
SOLVE = "echo working; tr a-z A-Z < input/word.txt > output/code.txt"


@pytest.fixture
def run(tmp_path):
    write_task(tmp_path / "task", [CHECK])
    for word in ("ash", "elm"):
        write_files(tmp_path / "data/variants" / word, {"input/word.txt": word, "reference/code.txt": word.upper()})

    def run(*options, **environment):
        words = [LASTEXAM, "run", "task", "--data", "data", "--agent-command", SOLVE, *options]
        return subprocess.run(words, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)

    return run


def test_each_run_of_a_variant_is_graded_and_kept_in_a_folder_of_its_own(run, tmp_path):
    report = json.loads(run("--json", "--variant", "elm", "--out", "runs").stdout)
    assert (report["status"], report["score"], report["agent"]["ending"]) == ("scored", 1, "finished")
    assert Path(report["folder"], "output/code.txt").read_text() == "ELM"

    done = run()
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Score 1: passed")
    assert done.stderr.startswith("working\nThe agent finished")
    assert sorted(path.read_text() for path in tmp_path.glob("runs/*/output/code.txt")) == ["ASH", "ELM"]


def test_an_unknown_variant_exits_2(run):
    done = run("--variant", "oak")
    assert (done.returncode, done.stderr) == (2, "Error: There is no variant 'oak'. The task has: ash, elm.\n")


def test_without_a_sandbox_there_is_no_score(run, tmp_path):
    done = run("--json", PATH=str(tmp_path))
    report = json.loads(done.stdout)
    assert (done.returncode, report["score"]) == (3, None)
    assert "bubblewrap" in report["error"]
