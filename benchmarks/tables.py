"""Grades large tables beside a plain pandas read, merge and compare. The target is at most 3 times its time."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from evaluation.grading import grade
from evaluation.task import load_task

TASK = """
format = 1
title = "A large ledger"
subdomain = "accounting"
prompt = "Write output/ledger.csv."

[[check]]
mode = "tabular"
output = "ledger.csv"
reference = "ledger.csv"
key = ["entry"]
abs = 0.01
"""

OUTPUTS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "identical": lambda table: table,
    "reordered, within tolerance": lambda table: shuffled(table.assign(amount=(table.amount + 0.004).round(3))),
    "reordered, on the boundary": lambda table: shuffled(table.assign(amount=(table.amount + 0.01).round(2))),
    "reordered, all amounts wrong": lambda table: shuffled(table.assign(amount=(table.amount + 5).round(2))),
}


def ledger(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "entry": [f"E{number:07}" for number in range(rows)],
            "amount": random.uniform(-5000, 5000, rows).round(2),
            "quantity": random.integers(1, 500, rows),
            "due": (np.datetime64("2026-01-01") + random.integers(0, 365, rows)).astype(str),
        }
    )


def shuffled(table: pd.DataFrame) -> pd.DataFrame:
    return table.sample(frac=1, random_state=0)


def with_pandas(folder: Path) -> float:
    reference, output = pd.read_csv(folder / "reference/ledger.csv"), pd.read_csv(folder / "output/ledger.csv")
    both = reference.merge(output, on="entry", how="left")
    amounts = (both.amount_x - both.amount_y).abs() <= 0.01 + 1e-9
    return float(np.mean([amounts, both.quantity_x == both.quantity_y, both.due_x == both.due_y]))


def with_ours(folder: Path) -> float:
    return grade(load_task(folder), folder / "output").score


def timed(grader: Callable[[Path], float], folder: Path) -> tuple[float, float]:
    start = time.process_time()
    score = grader(folder)
    return time.process_time() - start, score


def write_case(folder: Path, reference: pd.DataFrame, output: pd.DataFrame) -> None:
    (folder / "task.toml").write_text(TASK)
    for name, table in (("reference", reference), ("output", output)):
        (folder / name).mkdir()
        table.to_csv(folder / name / "ledger.csv", index=False)


def command_seconds(folder: Path) -> float:
    start = time.perf_counter()
    command = Path(sys.executable).with_name("lastexam")
    subprocess.run([command, "score", folder, folder / "output"], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    print(f"{'rows':>9}  {'output':30}{'ours':>8}{'pandas':>8}{'ratio':>7}  score (CPU seconds)")
    for rows in (100_000, 1_000_000):
        reference = ledger(rows)
        for name, rewrite in OUTPUTS.items():
            # A new folder for each case, so that no reference is already in memory.
            with TemporaryDirectory() as scratch:
                write_case(Path(scratch), reference, rewrite(reference))
                (ours, score), (theirs, expected) = (timed(way, Path(scratch)) for way in (with_ours, with_pandas))
            assert abs(score - expected) < 1e-9, f"pandas scores {expected}, and we score {score}"
            print(f"{rows:9,}  {name:30}{ours:8.2f}{theirs:8.2f}{ours / theirs:7.1f}  {score:.3f}")
    with TemporaryDirectory() as scratch:
        write_case(Path(scratch), ledger(10), ledger(10))
        print(f"`lastexam score` on 10 rows: {min(command_seconds(Path(scratch)) for _ in range(5)):.2f} s in all")


if __name__ == "__main__":
    main()
