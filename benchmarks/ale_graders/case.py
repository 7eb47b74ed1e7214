"""One of ALE's tasks, restated in our checks, with made-up data and the outputs that both graders are given."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

import tomli_w

from benchmarks.ale_graders.files import File, by_name, save
from benchmarks.ale_graders.standard_trials import KEY, standard_trials
from evaluation.task import Task, load_task

Change = File | tuple[File, ...]
HEADING = {"title": "A task of ALE", "subdomain": "accounting", "prompt": "No agent is run."}


class Cause(Enum):
    LAYOUT = "The order of rows or columns, or an extra column, key or file"
    SPELLING = "The encoding, or how a value is spelled or stored"
    BOUNDARY = "Where a tolerance ends"
    UNREAD = "ALE's grader does not look at the damage"
    MEASURE = "ALE measures likeness in another way"
    LACKING = "Our checks cannot state one of ALE's conditions"


@dataclass(frozen=True)
class Explanation:
    ours_passes: bool
    cause: Cause
    text: str


def only_ours(cause: Cause, text: str) -> Explanation:
    return Explanation(True, cause, text)


def only_ale(cause: Cause, text: str) -> Explanation:
    return Explanation(False, cause, text)


@dataclass(frozen=True)
class Trial:
    name: str
    is_right: bool
    files: Mapping[str, File]


@dataclass(frozen=True)
class Case:
    """`right` and `damaged` give, by a trial's name, the files in which it differs from `output`."""

    id: str
    output: tuple[File, ...]  # the right output, which is our answer key too; the standard trials edit its first file
    checks: tuple[dict[str, Any], ...]
    ale_key: tuple[File, ...]  # reference/, as ALE's grader wants it
    right: Mapping[str, Change]
    damaged: Mapping[str, Change]
    explained: Mapping[str, Explanation] = field(default_factory=dict)
    inputs: tuple[File, ...] = ()
    opposite: tuple[str, ...] = ()  # standard trials that are right in most tasks and damaged here, or the reverse

    def trials(self) -> Iterator[Trial]:
        right, damaged = standard_trials(self.output)
        for is_right, changes in ((True, {KEY: (), **right, **self.right}), (False, {**damaged, **self.damaged})):
            for name, change in changes.items():
                changed = change if isinstance(change, tuple) else (change,)
                yield Trial(name, is_right != (name in self.opposite), by_name(*self.output, *changed))

    def restated(self, folder: Path) -> Task:
        save(folder / "reference", by_name(*self.output))
        save(folder / "input", by_name(*self.inputs))
        (folder / "task.toml").write_text(tomli_w.dumps(HEADING | {"check": self.checks}), encoding="utf-8")
        return load_task(folder)


def check(mode: str, file: File, **keys: Any) -> dict[str, Any]:
    return {"mode": mode, "output": file.name, "reference": file.name, **keys}


def phrases(file: File, *required: str) -> dict[str, Any]:
    return {"mode": "phrases", "output": file.name, "required": required}


def present(*files: File) -> dict[str, Any]:
    return {"mode": "files", "files": [file.name for file in files]}


def rule(kind: str, column: str, value: str = "", **keys: Any) -> dict[str, Any]:
    return {"kind": kind, "column": column, "value": value, **keys}


def condition(path: str, kind: str, value: str = "", **keys: Any) -> dict[str, Any]:
    return {"path": path, "kind": kind, "value": value, **keys}


def patterns(file: File, *required: str | tuple[str, str]) -> dict[str, Any]:
    """Each is an expression, or one with the amount that its first group must be."""
    pairs = ((each, "") if isinstance(each, str) else each for each in required)
    return phrases(file) | {"patterns": [{"pattern": pattern, "amount": amount} for pattern, amount in pairs]}


COLUMN_ORDER = only_ours(Cause.LAYOUT, "ALE wants the columns in the stated order.")
EXTRA_COLUMN = only_ours(Cause.LAYOUT, "ALE wants the stated columns and no others.")
EXTRA_KEY = only_ours(Cause.LAYOUT, "ALE wants the stated keys and no others.")
MARK = only_ours(Cause.SPELLING, "ALE reads the byte order mark as a part of the text.")
NUMBER_AS_TEXT = only_ale(Cause.SPELLING, "ALE turns text into a number, and in `fields` the type counts.")
FIXED_HEADER = {"columns reversed": COLUMN_ORDER, "an extra column": EXTRA_COLUMN}
