"""The trials that every task gets, whatever its grader makes of them, so that none is chosen to suit a side."""

import json
from pathlib import Path

from benchmarks.ale_graders.files import BOM, File

KEY = "the key itself"
Trials = dict[str, File]


def standard_trials(output: tuple[File, ...]) -> tuple[Trials, Trials]:
    """The right ones and the damaged ones, each as the one file that it changes."""
    first, whole = output[0], output[0].encoded()
    right = {"an extra file": File("scratch.log", "Started again.\n")}
    damaged = {f"{file.name} missing": file.instead(None) for file in (first, output[-1])}
    damaged["cut off halfway"] = first.instead(whole[: len(whole) // 2])
    suffix = Path(first.name).suffix
    if suffix in (".csv", ".tsv", ".json", ".txt", ".dat", ".bed", ".smi"):
        right["Windows line ends"] = first.instead(whole.replace(b"\n", b"\r\n"))
        right["a byte order mark"] = first.instead(BOM + whole)
    if suffix == ".json":
        right |= _rewritten_tree(first)
        damaged["a key missing"] = first.without(list(first.content)[-1])
    elif isinstance(first.content, list):
        right |= _rewritten_table(first)
        damaged |= _damaged_table(first)
    return right, damaged


def _rewritten_tree(file: File) -> Trials:
    return {
        "keys sorted, on one line": file.instead(json.dumps(file.content, sort_keys=True)),
        "an extra key": file.set("remark", to="Checked twice."),
    }


def _rewritten_table(file: File) -> Trials:
    trials = {
        "rows reversed": file.instead(file.content[::-1]),
        "an extra column": file.instead([row | {"remark": "checked"} for row in file.content]),
    }
    if len(file.at(0)) > 1:
        trials["columns reversed"] = file.instead([dict(reversed(row.items())) for row in file.content])
    return trials


def _damaged_table(file: File) -> Trials:
    last = file.at(-1)
    return {
        "a row missing": file.without(-1),
        "a row repeated": file.instead([*file.content, last]),
        "an unknown row": file.instead([*file.content, last | {next(iter(last)): "999"}]),
    }
