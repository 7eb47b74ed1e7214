"""The model-labelled estimate of which of ALE's tasks our checks can express. docs/ale.md gives the rule."""

import csv
from dataclasses import dataclass
from pathlib import Path

LABELS = {"yes": "Yes", "part": "In part", "no": "No"}
SCRIPTS = {"script": "A script serves", "program": "A script and a program", "none": "Only a main.py with a judge"}


@dataclass(frozen=True)
class Coverage:
    task: str
    label: str  # one of LABELS
    modes: str
    lacking: str  # what our checks lack, as words parted by spaces
    script: str  # one of SCRIPTS, unless the label is yes
    read: str  # the label rests on the task's "grader", or only on its "card"
    note: str


def read_coverage() -> dict[str, Coverage]:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        return {row["task"]: Coverage(**row) for row in csv.DictReader(file)}
