"""Private files, stored once under their SHA-256 through Django's storage API."""

import hashlib
import io
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages
from django.utils import timezone

from portal.models import Blob

CHUNK_BYTES = 1 << 20


class ScratchFile(File):
    """A file that the storage may move instead of copying, which also makes its arrival atomic."""

    def temporary_file_path(self) -> str:
        assert self.file
        return self.file.name


@contextmanager
def scratch() -> Iterator[Path]:
    """A private folder on the data directory's disk, removed afterwards."""
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR) as folder:
        yield Path(folder)


def chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK_BYTES), b"")


def store_chunks(content: Iterable[bytes]) -> Blob:
    digest = hashlib.sha256()
    with scratch() as folder, (folder / "incoming").open("w+b") as incoming:
        for chunk in content:
            digest.update(chunk)
            incoming.write(chunk)
        return _keep(incoming, digest.hexdigest())


def adopt(path: Path) -> Blob:
    """Store a file from the storage's own disk without copying it. Nothing may write to it afterwards."""
    with scratch() as folder:
        (link := folder / "incoming").hardlink_to(path)
        with link.open("rb") as incoming:
            return _keep(incoming, hashlib.file_digest(incoming, "sha256").hexdigest())


def _keep(incoming: IO[bytes], sha256: str) -> Blob:
    blob = Blob(sha256=sha256, size=incoming.tell(), stored_at=timezone.now())
    # Renewing the date first keeps housekeeping away from a blob that is about to be used again.
    if not Blob.objects.filter(pk=blob.pk).update(stored_at=blob.stored_at):
        incoming.flush()
        os.fsync(incoming.fileno())
        storages["default"].save(blob.storage_name, ScratchFile(incoming))
        Blob.objects.bulk_create([blob], ignore_conflicts=True)
    return blob


def store(stream: IO[bytes]) -> Blob:
    return store_chunks(chunks(stream))


def store_bytes(content: bytes) -> Blob:
    return store(io.BytesIO(content))


def open_blob(blob: Blob) -> IO[bytes]:
    """To be read from start to end: on S3 storage it cannot seek."""
    return storages["default"].open(blob.storage_name)


def read_blob(blob: Blob) -> bytes:
    with open_blob(blob) as stream:
        return stream.read()


def place(blob: Blob, target: Path) -> None:
    """Make the content appear at a path in a scratch folder. It may be the stored file itself: never write to it."""
    storage = storages["default"]
    target.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(storage, FileSystemStorage):
        target.hardlink_to(storage.path(blob.storage_name))
        return
    try:
        target.hardlink_to(settings.LOCAL_COPIES_DIR / blob.sha256)
        target.touch()
    except FileNotFoundError:
        _fetch(blob, target)


def _fetch(blob: Blob, target: Path) -> None:
    with open_blob(blob) as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy, CHUNK_BYTES)
    target.chmod(0o555)
    if blob.size >= CHUNK_BYTES:
        with suppress(FileExistsError):
            (settings.LOCAL_COPIES_DIR / blob.sha256).hardlink_to(target)
        _trim_local_copies()


def _trim_local_copies() -> None:
    """Large files stay on this machine, so that a task's inputs are not fetched again for each output."""
    with suppress(FileNotFoundError):  # another worker is trimming too
        copies = sorted(settings.LOCAL_COPIES_DIR.iterdir(), key=lambda copy: -copy.stat().st_mtime)
        for copy, total in zip(copies, list(accumulate(copy.stat().st_size for copy in copies)), strict=True):
            if total > settings.LOCAL_COPIES_BYTES:
                copy.unlink()
