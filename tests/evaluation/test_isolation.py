import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import billiard
import psutil
import pytest

from evaluation.errors import GraderFailure, InvalidTask
from evaluation.isolation import MB, LimitExceeded, confined
from tests.evaluation.processes import eventually, has_ended


class Awkward(Exception):
    def __init__(self, line, column):
        super().__init__(f"line {line}, column {column}")


def refuse():
    raise InvalidTask("no checks")


def fail_awkwardly():
    raise Awkward(3, 4)


def hoard(size):
    held = b"x" * size
    time.sleep(10)
    return len(held)


def count(total, progress):
    for done in range(total):
        progress(done, total)
    return "counted"


def report_pid_and_wait(progress):
    progress(os.getpid())
    time.sleep(20)


def unpack_and_die():
    tempfile.mkstemp()
    os._exit(7)


def test_the_value_is_computed_in_another_process():
    assert confined(divmod, 7, 2) == (3, 1)
    assert confined(os.getpid) != os.getpid()


def test_an_error_keeps_its_type_and_message():
    with pytest.raises(InvalidTask) as raised:
        confined(refuse)
    assert str(raised.value) == "no checks"


def test_an_error_that_cannot_be_pickled_is_still_reported():
    with pytest.raises(GraderFailure, match="Awkward: line 3, column 4"):
        confined(fail_awkwardly)


def test_slow_work_is_ended_and_the_next_call_is_served():
    confined(count, 0, progress=print)
    pids = []
    with pytest.raises(LimitExceeded, match="longer than 1 seconds"):
        confined(report_pid_and_wait, seconds=1, progress=pids.append)
    assert not any(psutil.pid_exists(pid) for pid in pids)
    assert confined(abs, -1) == 1


def test_work_that_hoards_memory_is_ended():
    with pytest.raises(LimitExceeded, match="150 MB of memory"):
        confined(hoard, 200 * MB, memory_bytes=150 * MB)


def test_a_child_that_dies_is_a_grader_failure_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert confined(tempfile.gettempdir).startswith(str(tmp_path))
    with pytest.raises(GraderFailure, match="died with status 7"):
        confined(unpack_and_die)
    assert not any(tmp_path.iterdir())


def test_progress_is_relayed_in_order():
    seen = []
    assert confined(count, 3, progress=lambda *step: seen.append(step)) == "counted"
    assert seen == [(0, 3), (1, 3), (2, 3)]


def test_children_are_reused_and_see_the_current_environment(monkeypatch):
    assert len({confined(os.getpid) for _ in range(6)}) <= 2
    monkeypatch.setenv("LASTEXAM_PROBE", "new")
    assert confined(os.getenv, "LASTEXAM_PROBE") == "new"


def test_a_child_that_died_while_idle_is_replaced():
    idle = psutil.Process(confined(os.getpid))
    idle.kill()
    assert eventually(lambda: has_ended(idle))
    assert [confined(abs, -n) for n in range(3)] == [0, 1, 2]


def test_threads_each_get_their_own_answer():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda n: confined(abs, -n), range(12))) == list(range(12))


def test_a_daemonic_forked_worker_gets_children_of_its_own():
    confined(os.getpid)
    ours, theirs = billiard.Pipe()
    worker = billiard.Process(target=lambda: theirs.send(confined(os.getppid)), daemon=True)
    worker.start()
    assert ours.poll(20)
    assert ours.recv() == worker.pid
    worker.join()


def test_the_child_ends_when_its_caller_is_killed():
    program = (
        f"from {__name__} import confined, report_pid_and_wait\n"
        "confined(report_pid_and_wait, progress=lambda pid: print(pid, flush=True))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as caller:
        child = psutil.Process(int(caller.stdout.readline()))
        caller.kill()
    assert eventually(lambda: has_ended(child))
