"""Grading scripts. Each is the body of `score(given, expected)`, which gets the bytes of the two files."""

from textwrap import indent

from benchmarks.audit_flaws.draft import Draft

SCORE = """import csv, hashlib, io, json, math, re, struct, zipfile


def close(a, b):
    return abs(float(a) - float(b)) <= {step} * 1.001


def table(content):
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig").strip()))
    return [{{name.strip().lower(): cell.strip() for name, cell in row.items()}} for row in rows]


def score(given, expected):
{body}


def safely(given, expected):
    try:
        return float(score(given, expected))
    except Exception:
        return 0.0

"""
VERIFIER = """
from pathlib import Path

output = Path("output/{name}")
result = safely(output.read_bytes(), Path("reference/{name}").read_bytes()) if output.is_file() else 0.0
print(json.dumps({{"score": result}}))
"""
MAIN = """
async def evaluate(task, session):
    output = task.metadata["remote_output_dir"] + "/{name}"
    if not await session.file_exists(output):
        return [0.0]
    expected = await session.read_bytes(task.metadata["reference_dir"] + "/{name}")
    return [safely(await session.read_bytes(output), expected)]
"""

NUMBER = 'return close(given.decode("utf-8-sig"), expected)'
FIELDS = """got, want = json.loads(given), json.loads(expected)
names = {names}
return sum({test} for name in names) / len(names)"""
TABLE = """rows, want = table(given), table(expected)
got = {{row[{key!r}]: row for row in rows}}
right = 0
for row in want:
    mine = got.get(row[{key!r}])
    if mine and all({test} for name in {numbers}):
        right += all(mine[name].lower() == row[name] for name in {labels})
return right / max(len(rows), len(want))"""
MEMBERS = """got, want = (zipfile.ZipFile(io.BytesIO(content)) for content in (given, expected))
return sorted(got.namelist()) == sorted(want.namelist()) and all(
    got.read(name).split() == want.read(name).split() for name in want.namelist()
)"""
FRAMES = """def values(content):
    start = 10 + struct.unpack("<H", content[8:10])[0]
    return struct.unpack("<%dd" % ((len(content) - start) // 8), content[start:])
got, want = values(given), values(expected)
return len(got) == len(want) and all(close(a, b) for a, b in zip(got[:{count}], want))"""


def graded_by(draft: Draft, mode: str, name: str, body: str, step: float = 0) -> Draft:
    """Puts a verifier or a main.py in place of the draft's checks."""
    code = SCORE.format(step=step, body=indent(body, "    "))
    if mode == "main.py":
        draft.checks = []
        draft.files["main.py"] = (code + MAIN.format(name=name)).encode()
    else:
        draft.checks = [{"mode": "verifier", "command": ["python3", "grader/verify.py"]}]
        draft.files["grader/verify.py"] = (code + VERIFIER.format(name=name)).encode()
    return draft
