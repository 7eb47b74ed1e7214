"""Gradings a second through real Celery workers, beside calling the evaluator directly. Times are by the clock.

The clock runs from the first zip being handed in until the last job, the update of the board, has ended.
"""

import time
from itertools import count
from pathlib import Path

from benchmarks.grading import attempt_all, directly, site_of_examples, submit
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
    with site_of_examples(__doc__) as (examples, scratch, submissions):
        for workers in ("1", "2"):
            with Site(scratch, "--only", "worker", LASTEXAM_WORKERS=workers):
                rates(examples, scratch, submissions=4)  # warms both sides up
                direct, ours = rates(examples, scratch, submissions)
            print(f"With {workers}: {ours:.1f} gradings a second; directly {direct:.1f} ({direct / ours:.2f} times)")


if __name__ == "__main__":
    main()
