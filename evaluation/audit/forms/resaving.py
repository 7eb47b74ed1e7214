"""A file as another program, or the same one on another day, would save it. Nothing that it holds is lost."""

import gzip
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from evaluation.readers.archives import entry_content

_MOST_UNPACKED = 256 * 2**20
_DAY = (2031, 5, 6, 7, 8, 10)
_OFFICE_DATE = re.compile(rb"(<(?:dcterms:modified|dc:date)\b[^>]*>)\d{4}")


def resaved_container(path: Path) -> Iterator[tuple[str, bytes]]:
    """What was changed, and the new bytes. A file is known by its first bytes, and most yield nothing."""
    with path.open("rb") as file:
        start = file.read(16)
    for signature, (tried, resave) in _CONTAINERS.items():
        if start.startswith(signature):
            content = b""
            with suppress(Exception):  # damaged, encrypted or too large, and each library has errors of its own
                content = resave(path)
            yield from [(tried, content)] if content else []


def _zip(path: Path) -> bytes:
    with ZipFile(path) as original, ZipFile(packed := BytesIO(), "w") as copy:
        if sum(entry.file_size for entry in original.infolist()) > _MOST_UNPACKED:
            raise ValueError("too large")
        for entry in original.infolist():
            content, again = b"".join(entry_content(original, entry)), ZipInfo(entry.filename, _DAY)
            if entry.filename in ("docProps/core.xml", "meta.xml"):
                content = _OFFICE_DATE.sub(rb"\g<1>%d" % _DAY[0], content)
            again.external_attr = entry.external_attr
            copy.writestr(again, content, ZIP_STORED if entry.filename == "mimetype" else ZIP_DEFLATED, 1)
    return packed.getvalue()


def _gzip(path: Path) -> bytes:
    """Only the date in its header changes. Packing it again would lose the blocks that an index points to."""
    content = path.read_bytes()
    gzip.GzipFile(fileobj=BytesIO(content)).read(1)
    return content[:4] + (int.from_bytes(content[4:8], "little") ^ 1).to_bytes(4, "little") + content[8:]


def _pdf(path: Path) -> bytes:
    from pypdf import PdfWriter

    writer = PdfWriter(clone_from=path)
    writer.add_metadata({"/ModDate": f"D:{_DAY[0]}0506070810Z"})
    writer.write(saved := BytesIO())
    return saved.getvalue()


def _sqlite(path: Path) -> bytes:
    with TemporaryDirectory(prefix="lastexam-") as folder:
        (copy := Path(folder, "copy")).write_bytes(path.read_bytes())
        with closing(sqlite3.connect(copy)) as database:
            database.executescript("PRAGMA trusted_schema = OFF; PRAGMA journal_mode = DELETE; VACUUM")
        return copy.read_bytes()


def _parquet(path: Path) -> bytes:
    from pyarrow import parquet

    parquet.write_table(parquet.read_table(path), saved := BytesIO(), compression="gzip")
    return saved.getvalue()


_CONTAINERS = {
    b"PK\x03\x04": ("saved again with a new date and other compression", _zip),
    b"\x1f\x8b": ("packed again on another day", _gzip),
    b"%PDF-": ("saved again with a new date", _pdf),
    b"SQLite format 3": ("saved again with the same rows", _sqlite),
    b"PAR1": ("saved again with other compression", _parquet),
}
