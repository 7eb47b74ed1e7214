"""Bytes as text."""

from pathlib import Path
from unicodedata import normalize

from charset_normalizer import from_bytes

from evaluation.errors import UnreadableFile

MAX_TEXT_BYTES = 512 * 2**20

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode(data: bytes, name: str = "The file") -> str:
    # With a sample of one byte, the first encoding that fits wins. Judged by its looks, "€5" in UTF-8 is misread.
    match = from_bytes(data, steps=1, chunk_size=1, threshold=99, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    if not match or "\0" in (text := str(match.best())):
        raise UnreadableFile(f"{name} is not text, or is in an unusual encoding. Save it as UTF-8.")
    return text


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise UnreadableFile(f"{path.name} is larger than {MAX_TEXT_BYTES // 2**20} MB, the limit for text.")
    return decode(path.read_bytes(), path.name)


def comparable_lines(text: str) -> list[str]:
    """The lines of a text, less what an editor may change unseen: line ends, and white space at the ends."""
    return [line.rstrip() for line in normalize("NFC", text).rstrip().splitlines()]
