import os
import subprocess
import sys

import pytest
from django.core.management import get_commands

from portal.command import STANDALONE, main


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("createsuperuser --noinput --email first@example.org", 0, "created successfully"),
        ("import-reported --paper", 0, "in the release ale-paper"),
        ("rotate --preview", 1, "CommandError"),
        ("verify-release release-1", 1, "There is no release"),
    ],
)
def test_a_command_works_before_the_first_start(tmp_path, words, status, said):
    bare = {"PATH": os.environ["PATH"], "LASTEXAM_DATA_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-m", "portal", *words.split()], env=bare, capture_output=True, text=True)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stderr


def test_a_reader_that_stops_early_gets_no_traceback():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        done = subprocess.run([sys.executable, "-m", "portal", "help"], stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "")


def test_a_reader_of_both_streams_may_stop_before_an_error_message(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        words = [sys.executable, "-m", "portal", "score", tmp_path, tmp_path]
        assert subprocess.run(words, env={"PATH": os.environ["PATH"]}, stdout=pipe, stderr=pipe).returncode == 1


@pytest.mark.parametrize("words", [[], ["help"], ["-h"], ["--help"]])
def test_the_help_names_every_command_of_the_product(words, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["lastexam", *words])
    ours = {name.replace("_", "-") for name, app in get_commands().items() if app in ("portal", "leaderboard")}
    assert main() == 0
    assert {*ours, *STANDALONE} - {*capsys.readouterr().out.replace(",", "").split()} == {"seed-demo"}
