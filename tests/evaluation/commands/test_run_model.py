import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from evaluation.commands.run import main
from tests.evaluation.agent.running import CHECK, DONE, FILES, SOLVE
from tests.evaluation.building import write_task
from tests.model_server import Http, ModelServer

LASTEXAM = Path(sys.executable).with_name("lastexam")


@pytest.fixture
def run(tmp_path):
    write_task(tmp_path / "task", [CHECK], FILES)

    def run(*options, **settings):
        environment = {"PATH": os.environ["PATH"], **settings}
        words = [LASTEXAM, "run", "task", *options]
        return subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def test_a_run_prints_its_score_tokens_and_cost(run):
    prices = json.dumps({"openai/small": {"input": 1000, "output": 2000}})
    with ModelServer(SOLVE, DONE) as model:
        done = run("--model", "openai/small", "--json", LASTEXAM_OPENAI_BASE_URL=model.url(), LASTEXAM_PRICES=prices)

    report = json.loads(done.stdout)
    assert (done.returncode, report["status"], report["score"], done.stderr) == (0, "scored", 1, "")
    assert (report["agent"]["usage"]["input_tokens"], report["agent"]["cost_usd"]) == (240, pytest.approx(0.3))
    assert model.requests[0].body["model"] == "small"
    assert Path(report["folder"], "trajectory.json").is_file()


def test_an_outage_exits_3_with_no_score(run):
    with ModelServer(SOLVE, Http(500)) as model:
        done = run("--model", "anthropic/small", LASTEXAM_ANTHROPIC_BASE_URL=model.url("anthropic"))

    assert (done.returncode, done.stdout) == (3, "")
    assert done.stderr.startswith('> shell {"command": "tr a-z')
    assert done.stderr.splitlines()[-1].startswith("Error: anthropic/small answered with HTTP 500")


def test_a_key_and_address_that_merely_lie_in_the_environment_are_not_used(run):
    with ModelServer(DONE) as model:
        done = run("--model", "openai/small", "--json", OPENAI_BASE_URL=model.url(), OPENAI_API_KEY="stray")

    assert (done.returncode, model.requests) == (3, [])
    assert "LASTEXAM_OPENAI_API_KEY" in json.loads(done.stdout)["error"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "give --model"),
        (["--agent-command", "true", "--max-cost", "1"], "need --model"),
        (["--agent-command", "true", "--effort", "low"], "for the built-in agent"),
        (["--model", "openai/a", "--max-cost", "nan"], "not a number above 0"),
        (["--model", "openai/a", "--max-steps", "1.5"], "invalid number"),
    ],
)
def test_options_that_cannot_work_are_refused(capsys, options, cause):
    with pytest.raises(SystemExit, match="2"):
        main(["task", *options])

    assert cause in capsys.readouterr().err
