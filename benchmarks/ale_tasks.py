"""Grades an empty output against every Linux task of a checkout of the ALE harness, and counts the outcomes.

    python benchmarks/ale_tasks.py CHECKOUT [--data DIR]

Set LASTEXAM_TASK_PYTHONS to see what an environment with more packages changes.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluation.ale.checkout import LINUX, Checkout
from evaluation.errors import GraderFailure, InvalidTask
from evaluation.grading import grade
from evaluation.task import load_task


def attempt(folder: Path, data: Path | None) -> tuple[bool, float | str]:
    """Whether the task loads, and its score or the reason why there is none."""
    loaded = False
    try:
        task = load_task(folder, data)
        loaded = bool(task.main and task.main.declared)
        with TemporaryDirectory() as output:
            return loaded, grade(task, Path(output)).score
    except (GraderFailure, InvalidTask) as error:
        return loaded, str(error).partition(", which its sandbox lacks")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--data", type=Path, help="the tasks' data, as CLUSTER/NAME/VARIANT/")
    options = parser.parse_args()
    checkout = Checkout.read(options.checkout)
    results = {name: attempt(checkout.folders[name], options.data) for name in checkout.subsets[LINUX]}
    by_outcome = defaultdict(list)
    for name, (loaded, outcome) in results.items():
        by_outcome[f"{'Loads' if loaded else 'Does not load'}: {outcome}"].append(name)
    for outcome, names in sorted(by_outcome.items()):
        print(f"{len(names):3}  {outcome}\n     {', '.join(names)}")
    graded = sum(not isinstance(outcome, str) for _, outcome in results.values())
    print(f"\nOf {len(results)} tasks, {sum(loaded for loaded, _ in results.values())} load and {graded} grade.")


if __name__ == "__main__":
    main()
