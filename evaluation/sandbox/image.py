"""An unpacked image as the root folder of a sandbox's commands.

Process 1 stays on this machine's own programs, so it loads nothing of the image and the image needs no Python. It moves
each command into the image as it starts it.
"""

import fcntl
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from evaluation.sandbox import host
from evaluation.sandbox.interface import Image

ROOT = "/image"  # where process 1 sees it
OURS, HOST = "/lastexam", "/lastexam/host"  # where a command finds this machine's Python
# Root gives an image's files to this group, since each sandbox has a user of its own.
GROUP = host.UNASSIGNED_USERS.stop
STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()

NO_OVERLAY = (
    "The sandbox cannot put a writable layer over the image ({}). That needs bubblewrap 0.11 and Linux 5.11 or newer, "
    "and a TMPDIR on a local disk. In a container, put TMPDIR on a volume."
)


@contextmanager
def in_use(image: Image | None) -> Iterator[None]:
    """Keeps the image from being removed."""
    if not image:
        yield
        return
    descriptor = os.open(image.root, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def prepare_layer(image: Image, layer: Path, mount_points: Iterable[str], accounts: Mapping[str, str]) -> None:
    """What is in the layer covers the image's entry of the same name, so no mount follows a link of the image."""
    for place in (*mount_points, "/etc", OURS):
        (layer / place.lstrip("/")).mkdir(parents=True, exist_ok=True)
    for name, text in accounts.items():
        (layer / "etc" / name).write_bytes(text.encode() + _own_file(image.root, f"etc/{name}"))


def mounts(image: Image, layer: Path, work: Path, hidden: Iterable[Path]) -> list[str | Path]:
    """Options for bwrap. This machine's Python is lent to an image that has none.

    It comes without its packages, which differ from one worker to the next.
    """
    ours, library = f"{ROOT}{OURS}", f"{ROOT}{OURS}/{sys.platlibdir}"
    options: list[str | Path] = ["--overlay-src", image.root, "--overlay", layer, work, ROOT, "--tmpfs", ours]
    options += ["--dir", f"{ROOT}{HOST}", "--dir", f"{ours}/bin", "--dir", library]
    options += host.mounts((*hidden, STANDARD_LIBRARY / "site-packages"), under=f"{ROOT}{HOST}")
    options += ["--symlink", f"{HOST}{STANDARD_LIBRARY}", f"{library}/{STANDARD_LIBRARY.name}"]
    for name, command in {"python": "python3", "python3": _our_python()}.items():
        (script := work.with_name(name)).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        script.chmod(0o755)
        options += ["--ro-bind", script, f"{ours}/bin/{name}"]
    return [*options, "--remount-ro", ours]


def _own_file(root: Path, name: str) -> bytes:
    """A link would be followed on this machine, not in the image."""
    path = root.resolve() / name
    if os.path.realpath(path) != str(path) or not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(2**20)


@cache
def _our_python() -> str:
    """The command that starts it with this machine's loader and libraries, whichever C library the image has."""
    listed = subprocess.run(["ldd", host.python()], env={"PATH": os.defpath}, capture_output=True, text=True).stdout
    libraries = [Path(path).resolve() for path in re.findall(r"=> (/.*) \(0x", listed)]
    folders = ":".join(dict.fromkeys(f"{HOST}{library.parent}" for library in libraries))
    loader = re.search(r"^\s*(/\S+)", listed, re.MULTILINE)
    options = ["--library-path", folders, "--argv0", "/lastexam/bin/python3"]
    start = [f"{HOST}{Path(loader[1]).resolve()}", *options] if loader else []  # a static program has none
    return shlex.join([*start, f"{HOST}{host.python()}"])
