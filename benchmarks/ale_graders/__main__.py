"""Gives the same outputs to ALE's graders and to our checks, and counts how often they agree on pass or fail.

    python -m benchmarks.ale_graders CHECKOUT [--only WORD ...]

LASTEXAM_TASK_PYTHONS must give ALE's graders the packages that docs/ale.md lists. The exit status is 1 if a task could
not be compared, a disagreement has no explanation, or an explanation is stale.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.ale_graders import report
from benchmarks.ale_graders.case import Case
from benchmarks.ale_graders.cases import CASES
from benchmarks.ale_graders.comparison import Comparison, compare
from benchmarks.ale_graders.coverage import read_coverage
from evaluation.ale.checkout import Checkout, is_demo
from evaluation.errors import GraderFailure, InvalidTask


def run(case: Case, checkout: Checkout) -> tuple[list[Comparison], list[str]]:
    """Prints the task's disagreements. Returns its comparisons and what is wrong with them."""
    if case.id not in checkout.folders:
        return [], [f"{case.id} is not in the checkout."]
    try:
        results = list(compare(case, checkout))
    except (GraderFailure, InvalidTask) as error:
        return [], [f"{case.id} was not compared: {error}"]
    differing = [f"\n    {report.disagreement(each)}" for each in results if not each.agrees]
    print(f"{case.id}: {len(results) - len(differing)} of {len(results)} agree", *differing, sep="", flush=True)
    unused = sorted(case.explained.keys() - {each.trial for each in results})
    stale = [f"{case.id}, {name}: Stale explanation: there is no such trial." for name in unused]
    return results, [*(report.fault(each) for each in results if each.fault), *stale]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="the tasks with such a word in the id")
    options = parser.parse_args()
    try:
        checkout = Checkout.read(options.checkout)
    except InvalidTask as error:
        parser.error(str(error))
    cases = [case for case in (make() for make in CASES) if any(word in case.id for word in options.only)]
    if not cases:
        parser.error("No restated task has such a word in its id.")
    runs, coverage = [run(case, checkout) for case in cases], read_coverage()
    results, faults = [each for found, _ in runs for each in found], [each for _, found in runs for each in found]
    tasks = {each.task for each in results}
    print(f"\nTasks compared: {len(tasks)}. Their clusters: {len({task.partition('/')[0] for task in tasks})}.")
    print(
        f"ALE's grader gave no score in {sum(each.ale.score is None for each in results)} trials, counted as fails.\n"
    )
    print(report.agreement(results, coverage), report.causes(results), sep="\n\n")
    print("\nThe model-labelled estimate:", report.estimate(coverage), report.lacks(coverage), sep="\n\n")
    unmatched = sorted({task for task in checkout.folders if not is_demo(task)} ^ coverage.keys())
    faults += [f"{task} is in only one of the checkout and coverage.csv." for task in unmatched]
    sys.exit("\n".join(["", *faults]) if faults else 0)


if __name__ == "__main__":
    main()
