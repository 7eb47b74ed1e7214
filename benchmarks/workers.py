"""Gradings a second through real Celery workers, beside calling the evaluator directly. Times are by the clock.

The clock runs from the first zip being handed in until the last job, the update of the board, has ended.
"""

import argparse
import os
import tempfile
import time
from itertools import count
from pathlib import Path

import django
from django.core.management import call_command

from benchmarks.grading import attempt_all, chosen_examples, directly, publish, submit
from tests.site import Site, wait_for

_turns = count()


def rates(examples: dict[str, Path], scratch: Path, submissions: int) -> tuple[float, float]:
    """Directly, and through the workers."""
    from portal.models import Job

    runs = {scratch / f"run-{turn}": turn for turn in (next(_turns) for _ in range(submissions))}
    outputs = [output for run, turn in runs.items() for output in attempt_all(examples, run, turn)]
    began = time.perf_counter()
    directly(outputs)
    graded = time.perf_counter()
    for run in runs:
        submit(run)
    wait_for(lambda: not Job.objects.filter(due_at__isnull=False).exists(), seconds=3600)
    assert not Job.objects.exclude(status=Job.Status.DONE).exists()
    return len(outputs) / (graded - began), len(outputs) / (time.perf_counter() - graded)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=12)
    parser.add_argument("--mode", help="only the examples whose checks are all of this mode, such as tabular")
    parser.add_argument("--copies", type=int, default=1, help="list each example this often, for a larger release")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(LASTEXAM_DATA_DIR=f"{scratch}/data", DJANGO_SETTINGS_MODULE="portal.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        examples = publish(chosen_examples(options.mode) * options.copies)
        for workers in ("1", "2"):
            with Site(scratch, "--only", "worker", LASTEXAM_WORKERS=workers):
                rates(examples, Path(scratch), submissions=4)  # warms both sides up
                direct, ours = rates(examples, Path(scratch), options.submissions)
            print(f"With {workers}: {ours:.1f} gradings a second; directly {direct:.1f} ({direct / ours:.2f} times)")


if __name__ == "__main__":
    main()
