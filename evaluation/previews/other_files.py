"""A file that we read into no shape: the entries of a zip, or else its text, if it is text."""

import gzip
import re
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from evaluation.errors import UnreadableFile
from evaluation.formats import extension_of, formats_of
from evaluation.previews.documents import START_BYTES, passage, text_of
from evaluation.previews.rows import MAX_ROWS, cut_to_size
from evaluation.readers.zip_names import names_in
from evaluation.results import Passage, Table

_NOT_IN_TEXT = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")  # a log may hold a bell, a backspace or colours


def preview(path: Path, part: str = "") -> Table | Passage | None:
    formats = formats_of(path)
    if not formats and not is_zipfile(path):
        return _text(path)
    with (formats or formats_of("any.zip"))[0].opening(path):
        return _entries(path) if not formats or extension_of(path) == ".zip" else _text(path)


def _entries(path: Path) -> Table:
    with ZipFile(path) as archive:
        entries = zip(names_in(archive), archive.infolist(), strict=True)
        sizes = [(name, entry.file_size) for name, entry in entries if not name.endswith(("/", "\\"))]
    rows = [(name, f"{size:,}") for name, size in sizes[:MAX_ROWS]]
    title = f"{path.name}, a zip of {len(sizes):,} file{'' if len(sizes) == 1 else 's'}"
    return cut_to_size(title, ("file", "bytes"), rows, len(sizes)).model_copy(update={"title": title})


def _text(path: Path) -> Passage | None:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        start = file.read(START_BYTES)
    with suppress(UnreadableFile):
        if not _NOT_IN_TEXT.search(text := text_of(start, path.name)):
            return passage(path, text)
    return None
