"""Runs a function of ours in a child process, under limits on time and memory.

The children are fresh interpreters, never forks, so threads and Celery's daemonic workers may call this. One that
behaved is kept for the next call, which then pays for neither start-up nor imports.
"""

import math
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NoReturn, TypeVar

import psutil

from evaluation.errors import GraderFailure

T = TypeVar("T")

MB = 2**20
POLL_SECONDS = 0.05
KEPT_CHILDREN = 2
KEPT_CHILD_BYTES = 400 * MB


class LimitExceeded(GraderFailure):
    """The work needed more time or memory than it was given."""


def confined(
    function: Callable[..., T],
    *args: Any,
    seconds: float = 600,
    memory_bytes: int = 4096 * MB,
    progress: Callable[..., object] | None = None,
) -> T:
    """Return `function(*args)` as computed in a child process, or raise what it raised.

    The function must be importable without Django, and its arguments and value must pickle. With `progress`, the
    function is also given a keyword `progress`, whose calls are repeated here, in the caller's thread. Temporary files
    that the function makes are removed, however it ends.
    """
    work = pickle.dumps(partial(function, *args))
    with tempfile.TemporaryDirectory(prefix="lastexam-", ignore_cleanup_errors=True) as scratch:
        call = _Call(work, progress is not None, seconds, dict(os.environ), Path.cwd(), scratch)
        child = _idle_child() or _Child()
        try:
            reply = child.answer(call, memory_bytes, progress)
        except BaseException:
            child.end()
            raise
    _keep_or_end(child)
    if isinstance(reply, _Raised):
        raise reply.error
    return reply.value


@dataclass(frozen=True)
class _Call:
    pickled_function: bytes
    reports_progress: bool
    seconds: float
    environment: dict[str, str]
    folder: Path
    scratch: str


@dataclass(frozen=True)
class _Progress:
    args: tuple[Any, ...]


@dataclass(frozen=True)
class _Returned:
    value: Any


@dataclass(frozen=True)
class _Raised:
    error: BaseException


class _Child:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            program = f"from {__name__} import _serve; _serve({theirs.fileno()}, {os.getpid()})"
            self.process = psutil.Popen(
                [sys.executable, "-P", "-c", program],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def answer(self, call: _Call, memory_bytes: int, progress: Callable[..., object] | None) -> _Returned | _Raised:
        deadline = time.monotonic() + call.seconds
        with suppress(ConnectionError):  # a dead child is reported when its reply is read
            self.connection.send(call)
        while time.monotonic() < deadline:
            message = self._receive()
            if isinstance(message, _Returned | _Raised):
                return message
            if message and progress:
                progress(*message.args)
            # Measured from outside: an rlimit does nothing on macOS, and elsewhere raises a MemoryError that a
            # reader could take for a corrupt file.
            if self.memory_bytes() > memory_bytes:
                raise LimitExceeded(f"The work needed more than {memory_bytes // MB:,} MB of memory.")
        raise LimitExceeded(f"The work took longer than {call.seconds:g} seconds.")

    def _receive(self) -> _Progress | _Returned | _Raised | None:
        try:
            return self.connection.recv() if self.connection.poll(POLL_SECONDS) else None
        except (EOFError, OSError):
            raise GraderFailure(f"The process doing the work died with status {self.process.wait()}.") from None

    def memory_bytes(self) -> int:
        try:
            return self.process.memory_info().rss
        except psutil.NoSuchProcess:
            return 0

    def end(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.process.wait()
        self.connection.close()


_idle: SimpleQueue[_Child] = SimpleQueue()


def _idle_child() -> _Child | None:
    with suppress(Empty):
        while (child := _idle.get_nowait()).process.poll() is not None:
            child.end()
        return child
    return None


def _keep_or_end(child: _Child) -> None:
    if _idle.qsize() < KEPT_CHILDREN and child.memory_bytes() < KEPT_CHILD_BYTES:
        _idle.put(child)
    else:
        child.end()


def _forget_children() -> None:
    """A forked process must not talk to its parent's children."""
    global _idle
    _idle = SimpleQueue()


os.register_at_fork(after_in_child=_forget_children)


def _serve(descriptor: int, parent: int) -> None:
    """The child's whole life."""
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    connection = Connection(descriptor)
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send_bytes(_perform(connection.recv(), connection))


def _end_with(parent: int) -> NoReturn:
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)


def _perform(call: _Call, connection: Connection) -> bytes:
    signal.alarm(math.ceil(call.seconds) + 5)  # ends an orphan that is stuck in C code, where no thread gets a turn
    try:
        os.environ.clear()
        os.environ.update(call.environment)
        os.chdir(call.folder)
        tempfile.tempdir = call.scratch
        function = pickle.loads(call.pickled_function)
        if call.reports_progress:
            function = partial(function, progress=lambda *args: connection.send(_Progress(args)))
        return pickle.dumps(_Returned(function()))
    except MemoryError:
        return pickle.dumps(_Raised(LimitExceeded("The work needed more memory than this machine has.")))
    except Exception as error:
        return pickle.dumps(_Raised(_portable(error)))
    finally:
        signal.alarm(0)


def _portable(error: Exception) -> Exception:
    """The error with its traceback as a note, or a stand-in if it would not survive pickling."""
    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = GraderFailure(f"{type(error).__name__}: {error}")
    copy.add_note("In the confined process:\n" + "".join(traceback.format_exception(error)))
    return copy
