import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("import-reported --paper", 0, "in the release ale-paper"),
        ("rotate --preview", 1, "CommandError"),
        ("verify-release release-1", 1, "There is no release"),
    ],
)
def test_a_command_works_before_the_first_start(tmp_path, words, status, said):
    bare = {"PATH": os.environ["PATH"], "LASTEXAM_DATA_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-m", "portal", *words.split()], env=bare, capture_output=True, text=True)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stderr
