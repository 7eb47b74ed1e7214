"""Audits generated tasks, some sound and some with one planted flaw, and counts what the audit finds.

    python -m benchmarks.audit_flaws --seed N [--kind WORD ...] [--mode MODE ...] [--keep DIR]

A flaw counts as found if a finding has the right code and, where the flaw lies in a named part, names that part. Any
finding on a sound task is a false alarm. Each miss and false alarm is printed with the audit's findings.
"""

import argparse
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.audit_flaws.draft import Draft
from benchmarks.audit_flaws.flaws import FLAWS
from benchmarks.audit_flaws.sound import SOUND
from evaluation.audit import audit
from evaluation.task import load_task

NO_FLAW = "sound"
# A script costs a sandbox for every trial, and an example is the same in every draw.
DRAWN_ONCE = {"verifier", "main.py", "executable", "behavioral", "features", "notes", "sound"}
DRAWS_WITH_FLAW, DRAWS_WITHOUT = 2, 4


@dataclass(frozen=True)
class Case:
    kind: str
    name: str
    draft: Draft

    @property
    def mode(self) -> str:
        return str(self.draft.checks[0]["mode"]) if self.draft.checks else "main.py"


@dataclass(frozen=True)
class Outcome:
    kind: str
    mode: str
    right: bool
    cpu_seconds: float
    seconds: float


def cases(seed: int) -> Iterator[Case]:
    for kind, makers in ({NO_FLAW: SOUND} | {kind: flaw.makers for kind, flaw in FLAWS.items()}).items():
        for name, make in makers.items():
            for draw in range(1, (DRAWS_WITHOUT if kind == NO_FLAW else DRAWS_WITH_FLAW) + 1):
                case = Case(kind, f"{name} {draw}", make(Random(f"{seed} {kind} {name} {draw}")))
                yield case
                if case.mode in DRAWN_ONCE:
                    break


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def run(case: Case, root: Path) -> Outcome:
    folder = root / f"{case.kind} {case.name}".replace(",", "").replace(" ", "-")
    case.draft.write(folder)
    cpu, start = cpu_seconds(), perf_counter()
    findings = audit(load_task(folder)).findings
    cpu, seconds = cpu_seconds() - cpu, perf_counter() - start
    if case.kind == NO_FLAW:
        right = not findings
    else:
        right = any(each.code in FLAWS[case.kind].codes and case.draft.culprit in each.message for each in findings)
    if not right:
        said = "".join(f"\n    {each.code}: {each.message}" for each in findings)
        print(f"{'False alarm' if case.kind == NO_FLAW else 'Missed'}: {folder.name}{said}", flush=True)
    return Outcome(case.kind, case.mode, right, cpu, seconds)


def share(count: int, total: int) -> str:
    return f"{count:4} of {total:<4}{count / total:7.1%}" if total else " " * 19


def line(title: str, outcomes: list[Outcome]) -> str:
    found = [each.right for each in outcomes if each.kind != NO_FLAW]
    alarms = [not each.right for each in outcomes if each.kind == NO_FLAW]
    seconds = [each.seconds for each in outcomes]
    shares = f"{share(sum(found), len(found))}  {share(sum(alarms), len(alarms))}"
    return f"{title:18}{shares}{median(seconds):9.2f}{max(seconds):8.2f}"


def report(outcomes: list[Outcome]) -> None:
    for by in ("kind", "mode"):
        print(f"\n{by:18}{'found':>19}{'false alarms':>21}{'median s':>9}{'worst s':>8}")
        for group in dict.fromkeys(getattr(each, by) for each in outcomes):
            print(line(group, [each for each in outcomes if getattr(each, by) == group]))
    print(f"\n{line('all', outcomes)}")
    cpu = [each.cpu_seconds for each in outcomes]
    print(f"CPU seconds: median {median(cpu):.2f}, worst {max(cpu):.2f}, in all {sum(cpu):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--kind", nargs="+", default=[""], metavar="WORD", help=f"of: {'; '.join([NO_FLAW, *FLAWS])}")
    parser.add_argument("--mode", nargs="+", help="such as tabular, verifier or main.py")
    parser.add_argument("--jobs", type=int, default=1, help="how many audits run at once")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the tasks here, and leave them")
    options = parser.parse_args()
    chosen = [
        case
        for case in cases(options.seed)
        if any(word in case.kind for word in options.kind) and case.mode in (options.mode or [case.mode])
    ]
    if not chosen:
        parser.error("No task is of that kind and mode.")
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(options.jobs, get_context("fork")) as pool:
        report(list(pool.map(partial(run, root=options.keep or Path(scratch)), chosen)))


if __name__ == "__main__":
    main()
