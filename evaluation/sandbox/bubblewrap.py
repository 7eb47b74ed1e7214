"""The sandbox on this machine, built with bubblewrap."""

import os
import select
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evaluation.errors import GraderFailure, MissingPart
from evaluation.paths import walk
from evaluation.sandbox import host, init
from evaluation.sandbox.interface import MB, Limits, Log, Run, Stop, View
from evaluation.sandbox.scratch import copy_plain, hand_over, open_to_all, remove, unlock, write_protect
from evaluation.sandbox.supervisor import end, supervise

SET_UP_SECONDS = 60
WORKING_FOLDER = "/workspace"
PROGRAMS = "/lastexam/evaluation/sandbox"
WRITABLE = {"workspace": WORKING_FOLDER, "output": f"{WORKING_FOLDER}/output", "tmp": "/tmp", "shm": "/dev/shm"}
COPIES = "copies"
PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin:/lastexam/bin"
ENVIRONMENT = {
    "HOME": "/tmp",
    "USER": "agent",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
}
ISOLATION = (
    *("--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--hostname", "sandbox", "--new-session", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"),
)
UNPRIVILEGED_USER = 1000

NO_BUBBLEWRAP = (
    "This task runs code, which needs a sandbox, and bubblewrap (bwrap) is not installed. "
    "Install it with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`. It needs Linux."
)
NO_NAMESPACES = (
    "bubblewrap may not create a sandbox on this machine ({}). Allow user namespaces: on Ubuntu, "
    "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; in Docker, `--privileged`."
)


class BubblewrapSandbox:
    def __init__(self, view: View, limits: Limits, scratch: Path) -> None:
        if not (bwrap := shutil.which("bwrap")):
            raise MissingPart(NO_BUBBLEWRAP)
        self._scratch, self.writable = scratch, scratch / "writable"
        self.limits = _with_room_for(limits, [view.shown[name] for name in view.copied])
        self._places = WRITABLE | {f"top-{number}": place for number, place in enumerate(view.writable)}
        self._copied = {name: view.shown[name] for name in view.copied}
        self._path = f"{view.python}/bin:{PATH}" if view.python else PATH
        self._user = host.stand_in_user()
        self._bwrap = [bwrap, *ISOLATION, *self._user_options(), *self._mounts(view), "--chdir", WORKING_FOLDER]

    def start(self, output: Path | None = None) -> None:
        if self.writable.exists():
            remove(self.writable)
        if output:
            copy_plain(output, self.writable / "output")
        for name in self._places:
            (self.writable / name).mkdir(parents=True, exist_ok=True)
        for name, path in self._copied.items():
            _copy(path, self.writable / COPIES / name)
        hand_over(self.writable, self._user)
        if self._user:  # bwrap enters them as a root who has lost the right to ignore permissions
            for name in self._places:
                (self.writable / name).chmod(0o777)

    def run(self, command: Sequence[str], seconds: float, stdin: bytes = b"", log: Log | None = None) -> Run:
        ours, theirs = os.pipe()
        with os.fdopen(ours, "rb") as status, self.launch([f"{PROGRAMS}/init.py"], theirs, command, stdin) as bwrap:
            try:
                progress = status.read() if select.select([status], [], [], SET_UP_SECONDS)[0] else b""
                if progress not in (init.READY, init.READY + init.NOT_STARTED):
                    raise set_up_failure(bwrap)
                run = supervise(bwrap, seconds, self.limits, self.writable, log)
            finally:
                end(bwrap)
        if progress.endswith(init.NOT_STARTED):
            return replace(run, ending=replace(run.ending, stop=Stop.NOT_STARTED))
        if not run.ending.stop:
            self.own_up_to_faults(run)
        return run

    def collect(self, destination: Path) -> None:
        unlock(self.writable)
        copy_plain(self.writable / "output", destination, self.limits.written_mb * MB)

    def seal(self) -> None:
        """Take away the right to write in the copied folders."""
        if self._copied:
            write_protect(self.writable / COPIES)

    def own_up_to_faults(self, run: Run) -> None:
        if run.ending.exit_code < 0:
            raise GraderFailure(f"The sandbox was ended from outside, by signal {-run.ending.exit_code}.")
        if shutil.disk_usage(self._scratch).free < MB:
            raise GraderFailure(f"The disk that holds {self._scratch.parent} filled up while the sandbox ran.")

    def launch(
        self, program: Sequence[str], status: int, command: Sequence[str] = (), stdin: bytes = b""
    ) -> subprocess.Popen[bytes]:
        """Start a Python program as process 1. It takes over the descriptor `status`."""
        limits = self.limits
        numbers = (status, self._user or 0, limits.memory_mb * MB, limits.processes, limits.written_mb * MB)
        inside = [str(host.python()), "-I", "-S", *program, *map(str, numbers), *command]
        try:
            with tempfile.TemporaryFile(dir=self._scratch) as feed:
                feed.write(stdin)
                feed.seek(0)
                return subprocess.Popen(
                    [*self._bwrap, "--", *inside],
                    env=ENVIRONMENT | {"PATH": self._path},
                    stdin=feed,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    pass_fds=[status],
                    start_new_session=True,
                )
        except OSError as error:
            raise GraderFailure(f"The sandbox could not be started: {error}") from error
        finally:
            os.close(status)

    def _user_options(self) -> list[str]:
        if self._user:  # process 1 needs these to start and end commands as the stand-in user, who has none
            return ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_KILL"]
        return ["--unshare-user", "--uid", str(UNPRIVILEGED_USER), "--gid", str(UNPRIVILEGED_USER)]

    def _mounts(self, view: View) -> list[str | Path]:
        options: list[str | Path] = ["--proc", "/proc", "--dev", "/dev"]
        for name, place in self._places.items():
            options += ["--bind", self.writable / name, place]
        options += host.mounts(view.hidden, view.python)
        for name, path in view.shown.items():
            if name in self._copied:
                options += ["--bind", self.writable / COPIES / name, f"{WORKING_FOLDER}/{name}"]
            else:
                options += ["--ro-bind", self._readable(name, path), f"{WORKING_FOLDER}/{name}"]
        for number, (place, path) in enumerate(sorted(view.mounts.items())):
            if not path.exists():
                raise MissingPart(f"The agent needs {path} as its {place}, and there is no such folder.")
            options += ["--dir", Path(place).parent, "--ro-bind", self._readable(f"mount-{number}", path), place]
        for name, text in _account_files(self._user or UNPRIVILEGED_USER).items():
            (self._scratch / name).write_text(text)
            (self._scratch / name).chmod(0o644)
            options += ["--ro-bind", self._scratch / name, f"/etc/{name}"]
        options += ["--dir", "/lastexam/bin", "--symlink", host.python(), "/lastexam/bin/python3"]
        options += ["--symlink", shutil.which("python3", path=PATH) or host.python(), "/lastexam/bin/python"]
        options += ["--dir", PROGRAMS]
        for name in ("init.py", "resident.py"):
            options += ["--ro-bind", Path(__file__).with_name(name), f"{PROGRAMS}/{name}"]
        return [*options, "--remount-ro", "/dev", "--remount-ro", "/"]

    def _readable(self, name: str, path: Path) -> Path:
        """The path itself if the sandbox's user can read it; else a copy, which is empty for a missing folder."""
        if path.exists() and (not self._user or open_to_all(path)):
            return path.resolve()
        copy = self._scratch / "shown" / name
        _copy(path, copy)
        hand_over(copy, self._user)
        return copy


def _copy(path: Path, copy: Path) -> None:
    copy.parent.mkdir(exist_ok=True)
    if path.is_file():
        shutil.copyfile(path, copy)
    elif path.is_dir():
        shutil.copytree(path, copy, symlinks=True)
    else:
        copy.mkdir()


def _with_room_for(limits: Limits, folders: Sequence[Path]) -> Limits:
    sizes = [path.lstat().st_size for folder in folders for path in walk(folder)]
    return replace(limits, written_mb=limits.written_mb + sum(sizes) // MB, files=limits.files + len(sizes))


def _account_files(user: int) -> dict[str, str]:
    return {
        "passwd": f"agent:x:{user}:{user}::/tmp:/bin/sh\n",
        "group": f"agent:x:{user}:\n",
        "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    }


def set_up_failure(bwrap: subprocess.Popen[bytes]) -> GraderFailure:
    end(bwrap)
    lines = bwrap.communicate()[1].decode(errors="replace").strip().splitlines()
    complaint = lines[-1] if lines else "it gave no reason"
    if any(sign in complaint.lower() for sign in ("namespace", "uid map", "not permitted")):
        return MissingPart(NO_NAMESPACES.format(complaint))
    return GraderFailure(f"The sandbox could not be set up: {complaint}")
