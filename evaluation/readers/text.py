"""Bytes as text."""

from pathlib import Path
from unicodedata import normalize

from charset_normalizer import from_bytes

from evaluation.errors import UnreadableFile

MAX_TEXT_BYTES = 512 * 2**20


def decode(data: bytes, name: str = "The file") -> str:
    match = from_bytes(data).best()
    if match is None:
        raise UnreadableFile(f"{name} is not text.")
    return str(match)


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise UnreadableFile(f"{path.name} is larger than {MAX_TEXT_BYTES // 2**20} MB, the limit for text.")
    return decode(path.read_bytes(), path.name)


def comparable_lines(text: str) -> list[str]:
    """The lines of a text, less what an editor may change unseen: line ends, and white space at the ends."""
    return [line.rstrip() for line in normalize("NFC", text).rstrip().splitlines()]
