"""A large file sent to a real server by tus, beside copying and hashing it locally.

The upload is timed until the server reports the file's SHA-256. Memory is summed over all of the server's processes.
"""

import argparse
import hashlib
import http.client
import json
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.site import Site

MB = 2**20
REQUEST_BYTES = 32 * MB  # as the page sends it
TOKEN = """
from portal.accounts.tokens import issue_token
from portal.models import Person
print(issue_token(Person.objects.create_user("expert@example.org", roles=["expert"]), "benchmark", ["submit"]))
"""


def make_file(path: Path, size: int) -> None:
    with path.open("wb") as file:
        for start in range(0, size, REQUEST_BYTES):
            file.write(os.urandom(min(REQUEST_BYTES, size - start)))
    os.sync()


def copy_and_hash(source: Path, target: Path) -> str:
    """Like the server, it makes sure that the copy is on the disk."""
    digest = hashlib.sha256()
    with source.open("rb") as original, target.open("wb") as copy:
        while chunk := original.read(MB):
            digest.update(chunk)
            copy.write(chunk)
        copy.flush()
        os.fsync(copy.fileno())
    return digest.hexdigest()


def upload(source: Path, port: int, token: str) -> str:
    size, link = source.stat().st_size, http.client.HTTPConnection("127.0.0.1", port)

    def call(
        method: str, url: str, headers: dict[str, str | int], offset: int = 0, count: int = 0
    ) -> tuple[str, bytes]:
        link.request(method, url, headers={"Authorization": f"Bearer {token}", "Tus-Resumable": "1.0.0", **headers})
        if count:
            with source.open("rb") as file:
                link.sock.sendfile(file, offset, count)
        answer = link.getresponse()
        body = answer.read()
        assert answer.status < 300, body
        return answer.getheader("Location", ""), body

    url, _ = call("POST", "/api/v1/uploads/", {"Upload-Length": size})
    for offset in range(0, size, REQUEST_BYTES):
        count = min(REQUEST_BYTES, size - offset)
        headers = {"Upload-Offset": offset, "Content-Length": count, "Content-Type": "application/offset+octet-stream"}
        call("PATCH", url, headers, offset, count)
    while not (digest := json.loads(call("GET", url, {})[1])["sha256"]):
        time.sleep(0.1)
    return digest


@contextmanager
def watching_memory(server: psutil.Process) -> Iterator[list[int]]:
    processes, done = server.children(recursive=True), threading.Event()

    def resident() -> int:
        total = 0
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total

    def watch() -> None:
        while not done.wait(0.1):
            readings.append(resident())

    readings = [resident()]
    threading.Thread(target=watch).start()
    try:
        yield readings
    finally:
        done.set()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=5)
    size = int(parser.parse_args().gigabytes * 10**9)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "project.bin")
        make_file(source, size)
        started = time.perf_counter()
        expected = copy_and_hash(source, Path(folder, "copy.bin"))
        local = time.perf_counter() - started
        Path(folder, "copy.bin").unlink()
        with Site(folder) as site:
            token = site.python(TOKEN).strip()
            time.sleep(5)  # until the workers have started
            with watching_memory(psutil.Process(site.process.pid)) as readings:
                started = time.perf_counter()
                arrived = upload(source, site.port, token)
                ours = time.perf_counter() - started
    growth = (max(readings) - readings[0]) / MB
    print(f"copy and hash: {local:.1f} s, {size / MB / local:.0f} MB/s")
    print(f"upload:        {ours:.1f} s, {size / MB / ours:.0f} MB/s, {local / ours:.2f} of that speed")
    print(f"the server's memory grew by {growth:.0f} MB; the SHA-256 is {'right' if arrived == expected else 'WRONG'}")
    return int(arrived != expected or growth >= 100 or local / ours < 0.5)


if __name__ == "__main__":
    sys.exit(main())
