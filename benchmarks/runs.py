"""Imports many run folders with the real command, and opens a trajectory of 1,000 steps.

    python benchmarks/runs.py [--folders 10000]

The import is made at a tenth of the size too: memory is flat if the two peaks are alike. On a terminal, the command
shows its progress bar.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.evaluation.ale.run_folders import exchange, png, trajectory, write_run
from tests.evaluation.ale.trees import card
from tests.evaluation.building import write_files

LASTEXAM = Path(sys.executable).with_name("lastexam")
TASKS = [f"business_finance/task_{number}" for number in range(100)]
REPEATS = 10


def write_runs(root: Path, count: int) -> None:
    """Each has a trajectory of its own, so that none is stored as another's copy."""
    for number in range(count):
        agent, place = divmod(number, len(TASKS) * REPEATS)
        steps = [step for at in range(10) for step in exchange("bash", "line\n" * 100, command=f"do {number} {at}")]
        options = {"minute": place % REPEATS, "task": TASKS[place // REPEATS], "agent": f"agent_{agent}"}
        write_run(root, number % 5 / 4, **options, files={"trajectory.json": trajectory(*steps)})


def measured(data: Path, *words: str | Path) -> tuple[dict, float, float]:
    """What the command printed, its seconds, and the peak megabytes of it and its children together."""
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("LASTEXAM_", "DATABASE_"))}
    began, peak = time.perf_counter(), 0
    command = psutil.Popen(
        [LASTEXAM, *words, "--json"], env=settings | {"LASTEXAM_DATA_DIR": str(data)}, stdout=subprocess.PIPE
    )
    while command.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (command, *command.children())))
        time.sleep(0.2)
    return json.load(command.stdout), time.perf_counter() - began, peak / 2**20


def time_imports(root: Path, count: int) -> None:
    cards = {path: text for task in TASKS for path, text in card(task).items()}
    write_files(root / "checkout", cards | {"selected_tasks/full/near-term.txt": "\n".join(TASKS)})
    write_runs(root / "runs", count)
    measured(root / "data", "import-tasks", root / "checkout")
    for which in ("first", "second"):
        report, seconds, peak = measured(root / "data", "import-runs", root / "runs")
        counts = f"{report['created']} created, {report['unchanged']} unchanged, {report['skipped']} skipped"
        print(f"{count:,} folders, {which} import: {seconds:.1f} s, peak {peak:.0f} MB ({counts})")


def time_viewer(root: Path) -> None:
    """1,000 calls, each with 4 kB of result and every third with a screenshot."""
    os.environ.update(DJANGO_SETTINGS_MODULE="portal.settings", LASTEXAM_DATA_DIR=str(root / "data"), DATABASE_URL="")
    shots = {f"screenshots/{number:04}.png": png((number % 256, number // 256, 0)) for number in range(0, 1000, 3)}
    images = ({"path": path} if (path := f"screenshots/{number:04}.png") in shots else None for number in range(1000))
    steps = [step for image in images for step in exchange("bash", "a line of output\n" * 240, image, command="make")]
    write_run(root / "runs", files={"trajectory.json": trajectory(*steps), **shots})
    measured(root / "data", "import-runs", root / "runs")

    import django

    django.setup()
    from tests.people import client_of, make_person

    client, times = client_of(make_person("reviewer"), SERVER_NAME="localhost"), []
    for page in range(1, 22):
        began = time.perf_counter()
        assert client.get("/trajectories/1/", {"page": page}).status_code == 200
        times.append(time.perf_counter() - began)
    print(f"A page of a 1,000-step trajectory: median {statistics.median(times) * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folders", type=int, default=10_000)
    count = parser.parse_args().folders
    with TemporaryDirectory() as scratch:
        for size in (count // 10, count):
            time_imports(Path(scratch, str(size)), size)
        time_viewer(Path(scratch, "viewer"))


if __name__ == "__main__":
    main()
