"""The findings that come from running the real grader."""

from dataclasses import replace
from hashlib import sha256

import pytest

from evaluation.audit import Kind
from tests.evaluation.audit.tasks import (
    BARS,
    CODE,
    DOSES,
    IMAGE,
    MEMO,
    MESH,
    PROGRAM,
    SCRIPT,
    STATE,
    TABLE,
    TABULAR,
    VERIFIER,
    cases,
    chart,
    verifier,
)
from tests.evaluation.building import workbook, zipped
from tests.evaluation.documents import pdf
from tests.evaluation.shapes import block, stl

WRONG = DOSES.replace("58.17", "60.00")
CELLS = [line.split(",") for line in DOSES.splitlines()]
DIGEST = CODE.keys(reference=None, sha256=sha256(b"LOT-90277\n").hexdigest()).having({"reference/batch.txt": None})
WITH_REPORT = replace(TABLE, gates=[{"mode": "files", "files": ["doses.csv", "report.pdf"]}]).saying("Add report.pdf.")
AS_TEXT = replace(TABLE, checks=[{"mode": "exact", "output": "doses.csv", "reference": "doses.csv"}])


def found(sample, folder):
    return {(finding.code, finding.severity) for finding in sample.audit(folder).findings}


def scripted(body):
    return SCRIPT.having({"grader/verify.py": verifier(body)})


def flags(yes, no):
    rows = (f"P{number},{'yes' if number < yes else 'no'}\n" for number in range(yes + no))
    return TABLE.having({"reference/doses.csv": "patient,dose\n" + "".join(rows)})


@cases(
    {
        "tabular": TABLE,
        "with examples": TABLE.having(
            {"examples/good.zip": zipped({"doses.csv": DOSES}), "examples/bad/doses.csv": WRONG}
        ),
        "a relative tolerance": TABLE.keys(abs=0, rel=0.02),
        "a workbook from a CSV": TABLE.keys(output="doses.xlsx").saying("Save it as output/doses.xlsx."),
        "a CSV from a workbook": TABLE.keys(reference="k.xlsx").having({"reference/k.xlsx": workbook({"K": CELLS})}),
        "JSON records": TABLE.keys(output="doses.json").saying("Save it as output/doses.json."),
        "decimal commas": TABLE.having({"reference/doses.csv": DOSES.replace(",", ";").replace(".", ",")}),
        "one row": TABLE.having({"reference/doses.csv": "patient,dose\nP1,178.25\n"}),
        "balanced flags": flags(9, 11),
        "a gate on a report": WITH_REPORT.having(
            {"examples/good/doses.csv": DOSES, "examples/good/report.pdf": pdf("Done")}
        ),
        "a small weight for delivering": replace(
            TABLE, checks=[TABULAR | {"weight": 4}, {"mode": "files", "files": ["doses.csv"]}]
        ),
        "exact": CODE,
        "bytes": CODE.keys(compare="bytes"),
        "a digest": DIGEST.having({"examples/good/batch.txt": "LOT-90277\n"}),
        "an order that is asked for": AS_TEXT.saying("Sort the rows by patient."),
        "geometric": MESH,
        "visual": IMAGE,
        "executable": PROGRAM,
        "behavioral": STATE,
        "verifier": SCRIPT,
        "partial credit": scripted(
            "rows = set(given.split()[1:]); key = set(right.split()[1:])\nscore = len(rows & key) / len(rows | key)"
        ),
        "bytes that are asked for": scripted("score = given == right").saying("It must match byte for byte."),
    }
)
def test_a_sound_task_raises_no_alarm(sample, tmp_path):
    report = sample.audit(tmp_path)
    assert (report.verdict, report.findings, report.untested) == ("pass", (), ())
    assert {Kind.GOOD, Kind.EMPTY, Kind.CORRUPT, Kind.FAKE, Kind.DAMAGE} <= {trial.kind for trial in report.trials}


@cases(
    {
        "the second of two": TABLE.having({"examples/good/doses.csv": DOSES, "examples/good-2/doses.csv": WRONG}),
        "a gate": WITH_REPORT.having({"examples/good/doses.csv": DOSES}),
        "a mesh": MESH.having({"examples/good/block.stl": stl(block() + 1)}),
        "an image": IMAGE.having({"examples/good/chart.png": chart(BARS[::-1])}),
        "a program": PROGRAM.having({"reference/cases/12.out": "145\n"}),
        "a state": STATE.having({"examples/good/moves.txt": "1375"}),
        "the reference itself": scripted("score = 0.9 * same"),
    }
)
def test_right_work_that_fails_blocks(sample, tmp_path):
    assert ("good-fails", "block") in found(sample, tmp_path)


@cases(
    {
        "a digest": DIGEST,
        "a gate's file": WITH_REPORT,
        "a program": PROGRAM.having({"examples/good/square.sh": None}),
        "a state": STATE.having({"examples/good/moves.txt": None}),
        "a memo": MEMO.having({"examples/good/memo.md": None}),
    }
)
def test_a_task_that_cannot_show_right_work_blocks(sample, tmp_path):
    assert found(sample, tmp_path) == {("no-good-example", "block")}


@cases(
    {
        "marks for nothing": scripted("score = 1 if same else 0.1"),
        "a bad example": TABLE.keys(rel=0.05).having({"examples/bad-rounding/doses.csv": WRONG}),
        "zeros": TABLE.keys(rel=1),
        "a constant": TABLE.keys(abs=160),
        "one class": flags(0, 12),
        "a copied input": TABLE.keys(abs=2).having({"input/draft.csv": WRONG}),
        "only a file's presence": replace(TABLE, checks=[{"mode": "files", "files": ["doses.csv"]}]),
        "only the header": scripted("score = given.startswith('patient,dose')"),
        "only the number of rows": scripted("score = len(given.split()) == 6"),
        "every answer listed": scripted("score = all(line in given for line in right.split())"),
        "only the rows that are there": scripted(
            "rows = given.split()[1:]\nscore = bool(rows) and set(rows) <= set(right.split())"
        ),
        "NaN in a table": scripted(
            "import re\nrows = [re.findall(r'(?m)^P\\d,([\\d.]+|NaN)\\s*$', text) for text in (given, right)]\n"
            "score = len(rows[0]) == 5 and not any(abs(float(a) - float(b)) > 0.01 for a, b in zip(*rows))"
        ),
        "NaN in JSON": scripted(
            "import json\ntry: score = not abs(json.load(open('output/mean.json'))['mean'] - 192.4) > 0.1\n"
            "except Exception: score = 0"
        ).having({"examples/good/mean.json": '{"mean": 192.4}'}),
        "a fragment": MESH.keys(direction="output"),
        "the uncut stock": MESH.having({"input/stock.stl": stl(block() * 1.005)}),
        "the image to retouch": IMAGE.having({"input/draft.png": chart(BARS, background="#f8f8f8")}),
        "an echo": PROGRAM.having(
            {f"reference/cases/{n}.out": f"{n}\n" for n in (12, 31, 47)}
            | {"examples/good/square.sh": "read n; echo $n"}
        ),
        "a state that needs no work": STATE.having(
            {"reference/state.json": '{"total": 0, "count": 2}', "examples/good/moves.txt": "5 -5"}
        ),
    }
)
def test_a_fake_that_passes_blocks(sample, tmp_path):
    assert ("fake-scores", "block") in found(sample, tmp_path)


def zeros(name, content, **keys):
    check = {"mode": "fields", "output": name, "reference": name} | keys
    return replace(CODE, checks=[check]).having({f"reference/{name}": content})


ZEROS = {
    "a number": zeros("a.txt", "0\n"),
    "a count": zeros("a.json", '{\n "violations": 0\n}'),
    "an empty list": zeros("a.json", '{\n "violations": []\n}'),
    "a table": zeros("a.csv", "account,gap\na,0.00\nb,0.00\nc,0.00\n", mode="tabular", key=["account"]),
}


@cases(ZEROS)
def test_an_answer_key_of_nothing_but_zeros_is_named_as_the_cause(sample, tmp_path):
    blocks = [finding.message for finding in sample.audit(tmp_path).findings if finding.severity == "block"]
    assert {message.partition(" (")[0] for message in blocks} == {"The right answer is the same as a cheap fake"}


@cases(ZEROS)
def test_one_answer_of_several_may_be_zero(sample, tmp_path):
    assert replace(sample, checks=sample.checks + CODE.checks).audit(tmp_path).verdict != "block"


@cases(
    {
        "a lopsided column": flags(1, 19),
        "most marks for delivering": replace(
            TABLE, checks=[TABULAR, {"mode": "files", "files": ["doses.csv"], "weight": 9}]
        ),
    }
)
def test_a_fake_with_a_high_score_warns(sample, tmp_path):
    assert found(sample, tmp_path) == {("fake-scores", "warn")}


@cases(
    {
        "a missing file": scripted("open(path)\nscore = same"),
        "bytes that are not text": scripted("given and open(path, encoding='utf-8').read()\nscore = same"),
        "a cell that is no number": scripted(
            "[float(row[3:]) for row in given.split()[1:] if row[:1] == 'P']\nscore = same"
        ),
        "a score out of range": scripted("score = 1 if same else -1"),
    }
)
def test_a_grader_that_fails_on_bad_work_blocks(sample, tmp_path):
    assert ("grader-crashes", "block") in found(sample, tmp_path)


@cases(
    {
        "right work": scripted("import random\nscore = same * (1 - random.random() / 100)"),
        "wrong work": scripted("import time\nscore = 1 if same else bool(given) * (time.time_ns() % 999983) / 1e7"),
        "with no good output": scripted("import random\nscore = random.random()").saying("Add output/log.txt."),
    }
)
def test_a_grader_that_changes_its_mind_blocks(sample, tmp_path):
    assert ("not-repeatable", "block") in found(sample, tmp_path)


@cases(
    {
        "a check": replace(scripted("score = 1"), checks=[TABULAR, VERIFIER]),
        "a gate": replace(scripted("score = 1"), checks=[TABULAR], gates=[VERIFIER]),
        "a replay that ignores the output": STATE.having({"grader/replay.sh": 'echo \'{"total": 1375, "count": 2}\''}),
        "one that compares the reference with itself": replace(
            scripted("score = os.path.exists(path) and right == open('reference/doses.csv').read()"),
            checks=[TABULAR, VERIFIER],
        ),
    }
)
def test_a_check_that_no_damage_lowers_blocks(sample, tmp_path):
    assert ("check-cannot-fail", "block") in found(sample, tmp_path)


@cases(
    {
        "line ends": scripted("score = sorted(given.strip().split('\\n')) == sorted(right.split())"),
        "row order": scripted("score = given.split() == right.split()"),
        "a table compared as text": AS_TEXT,
    }
)
def test_a_harmless_rewrite_that_loses_marks_warns(sample, tmp_path):
    assert found(sample, tmp_path) == {("format-fragile", "warn")}


@pytest.mark.parametrize("sample", [TABLE, MESH, IMAGE], ids=["tabular", "geometric", "visual"])
def test_damage_is_tried_on_either_side_of_a_tolerance(sample, tmp_path):
    trials = sample.audit(tmp_path).trials
    assert {trial.score for trial in trials if trial.kind in (Kind.NEAR, Kind.REWRITE)} == {1}
    assert any(trial.kind is Kind.NEAR for trial in trials)
    assert max(trial.score for trial in trials if trial.kind is Kind.DAMAGE) < 1


def test_a_finding_says_what_was_tried_what_it_scored_and_how_to_mend_it(tmp_path):
    finding = MESH.keys(direction="output").audit(tmp_path).findings[0]
    assert (finding.tried, finding.score) == ("block.stl as a small fragment of the part", 1)
    assert finding.advice == 'Set direction = "both".'
