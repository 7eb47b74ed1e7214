"""A backup is one zip: manifest.json, tables/APP.MODEL.jsonl, and files/ under their names in the storage."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.core.files.storage import storages
from django.core.management import call_command
from django.db import connection
from django.db.models import Model
from django.utils import timezone
from pydantic import BaseModel, ValidationError

from portal.events import record
from portal.files import CHUNK_BYTES, ScratchFile, scratch
from portal.housekeeping import BACKUP_BEGUN
from portal.models import Blob, Person, Task, Upload, UploadPart
from portal.operations import rows
from portal.refusals import Refused

LEFT_OUT = ("sessions.session",)  # a session is of no use without the secret key, which no backup holds


class Manifest(BaseModel):
    format: Literal[1] = 1
    made_at: datetime
    migrations: list[tuple[str, str]]
    files: int
    # Uploads whose parts were joined, or discarded, before they could be copied. They have to be sent again.
    broken_uploads: list[str]


def back_up(path: Path) -> Manifest:
    """The site as it was at one moment. It may keep running meanwhile."""
    if list(rows.applied_migrations()) != rows.known_migrations():
        raise Refused("The database is empty, or from another version. Run `lastexam prepare` first.")
    record(BACKUP_BEGUN, "Began a backup")
    with _whole_or_absent(path) as archive:
        with rows.one_moment():
            made_at, migrations = timezone.now(), list(rows.applied_migrations())
            _write_tables(archive, migrations)
            blobs = [(blob.storage_name, blob.sha256) for blob in Blob.objects.iterator()]
            parts = list(UploadPart.objects.values_list("upload", "storage_name"))
        broken = {str(upload) for upload, name in parts if not _copied(archive, name)}
        for name, sha256 in blobs:
            if _copied(archive, name) != sha256:
                raise Refused(f"The stored file {name} is missing or damaged. Put it back from an earlier backup.")
        manifest = Manifest(made_at=made_at, migrations=migrations, files=len(blobs), broken_uploads=sorted(broken))
        archive.writestr("manifest.json", manifest.model_dump_json(indent=1))
    return manifest


def restore(path: Path, *, replace: bool = False) -> Manifest:
    """Files come first and the rows change last, so a damaged backup leaves the site as it was."""
    if not replace and _holds_data():
        raise Refused("This site already holds data. Add --replace to overwrite it with the backup.")
    try:
        with ZipFile(path) as archive:
            manifest = _manifest(archive)
            _restore_files(archive)
            with rows.emptied(manifest.migrations):
                for label, table in rows.tables(manifest.migrations).items():
                    rows.load_lines(table, () if label in LEFT_OUT else archive.open(f"tables/{label}.jsonl"))
    except (BadZipFile, KeyError, ValidationError) as error:
        raise Refused(f"{path} is not a whole backup of Last Exam: {error}") from error
    call_command("prepare")
    Upload.objects.filter(pk__in=manifest.broken_uploads, blob=None).delete()
    record("restored", f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC")
    return manifest


@contextmanager
def _whole_or_absent(path: Path) -> Iterator[ZipFile]:
    """Only its owner may read it: it holds every answer key."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", delete=False) as partial:
        try:
            with ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                yield archive
            os.fsync(partial.fileno())
            Path(partial.name).replace(path)
        finally:
            Path(partial.name).unlink(missing_ok=True)


def _write_tables(archive: ZipFile, migrations: rows.Migrations) -> None:
    for label, table in rows.tables(migrations).items():
        if label not in LEFT_OUT:
            with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as member:
                member.writelines(rows.lines_of(table))


def _copied(archive: ZipFile, name: str) -> str | None:
    """The file's SHA-256, unless it is gone. It is not compressed: most large files already are."""
    digest = hashlib.sha256()
    with suppress(FileNotFoundError), storages["default"].open(name) as source:
        with archive.open(ZipInfo(f"files/{name}"), "w", force_zip64=True) as member:
            while chunk := source.read(CHUNK_BYTES):
                digest.update(chunk)
                member.write(chunk)
        return digest.hexdigest()
    return None


def _holds_data() -> bool:
    present = connection.introspection.table_names()
    models: list[type[Model]] = [Person, Task, Blob]
    return any(model._meta.db_table in present and model._base_manager.exists() for model in models)


def _manifest(archive: ZipFile) -> Manifest:
    manifest = Manifest.model_validate_json(archive.read("manifest.json"))
    if not set(manifest.migrations) <= set(rows.known_migrations()):
        raise Refused("This backup was made by a later version of Last Exam. Upgrade, and then restore it.")
    for name in archive.namelist():
        if name.startswith("tables/"):
            with archive.open(name) as member:
                while member.read(CHUNK_BYTES):  # its checksum is tested at the end
                    pass
    return manifest


def _restore_files(archive: ZipFile) -> None:
    for name in archive.namelist():
        if name.startswith("files/"):
            with scratch() as folder, (folder / "file").open("w+b") as copy, archive.open(name) as member:
                shutil.copyfileobj(member, copy, CHUNK_BYTES)
                copy.flush()
                storages["default"].save(name.removeprefix("files/"), ScratchFile(copy))
