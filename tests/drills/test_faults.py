"""Five hundred gradings while one thing after another breaks. Each size's backup is restored on the other."""

import hashlib
import random
import socket
import zipfile
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from tests.drills import faults
from tests.drills.work import SETTINGS, TUS, Developer, board, rows_right, scores, settle
from tests.site import wait_for
from tests.sizes import SIZES

TASKS, ENTRIES = 25, 20
CRASH = "from portal.jobs import enqueue; from tests.drills.faults import crash; enqueue(crash)"
SCAN = random.Random(1).randbytes(6 * 2**20)
FAULTS = [
    faults.kill_workers_children,
    faults.kill_workers,
    faults.lose_every_message,
    faults.restart_database,
    faults.restart_broker,
]


@pytest.fixture(scope="module", params=["default", pytest.param("grown", marks=pytest.mark.repeat)])
def drill(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drill")
    with SIZES[request.param](folder / "site", **SETTINGS) as site:
        developer = Developer(site, TASKS, ENTRIES)
        batches = (developer.entries[start : start + 2] for start in range(0, ENTRIES, 2))

        def grading_begins():
            """Each fault strikes while a fresh batch is being graded."""
            graded = len(scores(site))
            for entry in next(batches):
                developer.submit(entry)
            wait_for(lambda: len(scores(site)) > graded)

        with faults.every_message_twice(site):
            for entry in next(batches):
                developer.submit(entry)
                developer.submit(entry)
        site.python(CRASH)
        for fault in FAULTS:
            grading_begins()
            fault(site)
        grading_begins()
        upload = upload_through_a_kill(site, developer)
        backup = back_up_under_load(site, developer, [entry for batch in batches for entry in batch], folder)
        settle(site)
        yield SimpleNamespace(size=request.param, site=site, developer=developer, upload=upload, backup=backup)


def upload_through_a_kill(site, developer):
    url = developer.begin_upload(SCAN)
    developer.insist("PATCH", url, TUS | {"Upload-Offset": "0"}, content=SCAN[:1000])
    headers = {"Host": "127.0.0.1", "Upload-Offset": 1000, "Content-Length": len(SCAN) - 1000} | TUS | developer.signed
    head = f"PATCH {urlsplit(url).path} HTTP/1.1\r\n" + "".join(f"{name}: {text}\r\n" for name, text in headers.items())
    with socket.create_connection(("127.0.0.1", site.port)) as link:
        link.sendall(f"{head}\r\n".encode() + SCAN[1000:-1000])
        wait_for(lambda: any(list(web.data.glob("scratch/*/part")) for web in site.webs))
        faults.kill_web(site)
    return developer.finish_upload(url, SCAN)


def back_up_under_load(site, developer, last_entries, folder):
    """The last entries are accepted before the backup begins, and still being graded when it does."""
    for entry in last_entries:
        developer.submit(entry)
    site.run("backup", folder / "backup.zip")
    return folder / "backup.zip"


def test_every_output_has_exactly_one_grade_and_it_is_right(drill):
    assert scores(drill.site) == drill.developer.expected_scores()
    assert drill.site.query("SELECT COUNT(*) FROM leaderboard_attempt") == [(TASKS * ENTRIES,)]
    assert drill.site.query("SELECT COUNT(*) FROM portal_job WHERE tries > 1 AND status = 'done'")[0][0] > 0


def test_the_board_is_that_of_an_undisturbed_run(drill):
    developer = drill.developer
    rows = [[rows_right(entry, task) for task in developer.tasks] for entry in developer.entries]
    expected = sorted(((right.count(5) / TASKS, sum(right) / 5 / TASKS) for right in rows), reverse=True)
    assert [(row[2], row[4]) for row in board(drill.site)] == [pytest.approx(pair, abs=1e-4) for pair in expected]


def test_only_the_job_that_always_crashes_has_failed(drill):
    unfinished = drill.site.query("SELECT function, status, tries FROM portal_job WHERE status <> 'done'")
    assert unfinished == [("tests.drills.faults.crash", "failed", 4)]


def test_an_upload_outlasts_the_web_process(drill):
    assert drill.upload["sha256"] == hashlib.sha256(SCAN).hexdigest()


def test_the_backup_gives_the_same_board_and_files_on_the_other_size(drill, tmp_path):
    [other] = SIZES.keys() - {drill.size}
    with SIZES[other](tmp_path / "other", backup=drill.backup, **SETTINGS) as moved:
        settle(moved)
        assert scores(moved) == scores(drill.site)
        assert board(moved) == board(drill.site)
        moved.run("backup", tmp_path / "again.zip")  # which reads every file, and compares it with its digest
    first, again = (set(zipfile.ZipFile(path).namelist()) for path in (drill.backup, tmp_path / "again.zip"))
    assert {name for name in first if name.startswith("files/sha256/")} <= again
