"""Sound tasks of every mode, which tests spoil one way at a time."""

import io
from dataclasses import dataclass, field, replace

import pytest
from PIL import Image, ImageDraw

from evaluation.audit import audit
from tests.evaluation.building import build_task
from tests.evaluation.shapes import block, stl


@dataclass(frozen=True)
class Sample:
    prompt: str
    checks: list
    files: dict
    gates: list = field(default_factory=list)

    def having(self, files):
        """With more files, or without those given as None."""
        return replace(self, files={name: data for name, data in (self.files | files).items() if data is not None})

    def keys(self, **keys):
        """With other keys in its first check, or without those given as None."""
        first = {key: value for key, value in (self.checks[0] | keys).items() if value is not None}
        return replace(self, checks=[first, *self.checks[1:]])

    def saying(self, more):
        return replace(self, prompt=f"{self.prompt} {more}")

    def build(self, folder):
        return build_task(folder, self.checks, self.files, self.gates, prompt=self.prompt)

    def audit(self, folder, judge=None):
        return audit(self.build(folder), judge)


def cases(samples):
    return pytest.mark.parametrize("sample", samples.values(), ids=list(samples))


def chart(heights, format="PNG", background="white"):
    image = Image.new("RGB", (160, 96), background)
    for place, height in enumerate(heights):
        ImageDraw.Draw(image).rectangle((10 + 36 * place, 90 - height, 34 + 36 * place, 90), "navy")
    image.save(buffer := io.BytesIO(), format, quality=92)
    return buffer.getvalue()


def verifier(body):
    """A script that has the output's text as `given` and the reference's as `right`. The body sets `score`."""
    return (
        "import os\n"
        "path = 'output/doses.csv'\n"
        "given = open(path, errors='replace', newline='').read() if os.path.isfile(path) else ''\n"
        "right = open('reference/doses.csv').read()\n"
        "same = sorted(given.split()) == sorted(right.split())\n"
        f"{body}\n"
        "print('{\"score\": %s}' % float(score))\n"
    )


WEIGHTS = "patient,weight,rate\nP1,71.3,2.5\nP2,58.9,4.1\nP3,90.2,1.3\nP4,66.7,5.5\nP5,83.1,0.7\n"
DOSES = "patient,dose\nP1,178.25\nP2,241.49\nP3,117.26\nP4,366.85\nP5,58.17\n"
TABULAR = {"mode": "tabular", "output": "doses.csv", "reference": "doses.csv", "key": ["patient"], "abs": 0.01}
VERIFIER = {"mode": "verifier", "command": ["python3", "-S", "grader/verify.py"]}

TABLE = Sample(
    "From input/weights.csv write output/doses.csv with the columns patient and dose.",
    [TABULAR],
    {"input/weights.csv": WEIGHTS, "reference/doses.csv": DOSES},
)
SCRIPT = replace(TABLE, checks=[VERIFIER]).having({"grader/verify.py": verifier("score = same")})
CODE = Sample(
    "Find the faulty batch in input/log.txt and write its number to output/batch.txt.",
    [{"mode": "exact", "output": "batch.txt", "reference": "batch.txt"}],
    {"input/log.txt": "LOT-48113 pH 7.0\nLOT-90277 pH 3.1\nLOT-11902 pH 7.1\n", "reference/batch.txt": "LOT-90277\n"},
)
MESH = Sample(
    "Model the block in input/drawing.txt as output/block.stl.",
    [{"mode": "geometric", "output": "block.stl", "reference": "block.stl", "bands": [{"within": 0.2, "weight": 1}]}],
    {"input/drawing.txt": "40 by 20 by 10", "reference/block.stl": stl(block())},
).keys(samples=300)
BARS = (30, 70, 50, 20)
IMAGE = Sample(
    "Draw the figures in input/sales.txt as output/chart.png.",
    [{"mode": "visual", "output": "chart.png", "reference": "chart.png"}],
    {"input/sales.txt": "30 70 50 20", "reference/chart.png": chart(BARS)},
)
PROGRAM = Sample(
    "Write output/square.sh, which reads a number and prints its square.",
    [{"mode": "executable", "command": ["sh", "output/square.sh"], "cases": "cases"}],
    {f"reference/cases/{n}.{end}": f"{text}\n" for n in (12, 31, 47) for end, text in (("in", n), ("out", n * n))}
    | {"examples/good/square.sh": "read n\necho $((n * n))\n"},
)
STATE = Sample(
    "Write output/moves.txt, one amount a line, so that the ledger in input/brief.txt balances.",
    [{"mode": "behavioral", "command": ["sh", "grader/replay.sh"], "reference": "state.json"}],
    {
        "input/brief.txt": "Two payments are due.",
        "grader/replay.sh": "t=0; c=0\nfor n in $(cat output/moves.txt); do t=$((t + n)); c=$((c + 1)); done\n"
        'echo "{\\"total\\": $t, \\"count\\": $c}"\n',
        "reference/state.json": '{"total": 1375, "count": 2}',
        "examples/good/moves.txt": "1200 175",
    },
)
MEMO = Sample(
    "Advise the tenant in output/memo.md.",
    [{"mode": "semantic", "output": "memo.md", "rubric": ["Does it give the date for the notice?"]}],
    {"examples/good/memo.md": "The lease has a break clause, and costs are modest.\nServe the notice by 1 March.\n"},
)
