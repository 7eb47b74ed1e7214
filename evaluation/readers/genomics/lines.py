"""The lines of a text file that may be compressed with gzip or bgzip."""

import gzip
from collections.abc import Iterable
from pathlib import Path

from evaluation.errors import UnreadableFile
from evaluation.readers.text import MAX_TEXT_BYTES, decode, without_code_fence

_GZIP = b"\x1f\x8b"


def starts_with(path: Path, signature: bytes | tuple[bytes, ...]) -> bool:
    with path.open("rb") as file:
        return file.read(16).startswith(signature)


def read_lines(path: Path) -> list[str]:
    with gzip.open(path) if starts_with(path, _GZIP) else path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise UnreadableFile(f"{path.name} holds more than {MAX_TEXT_BYTES // 2**20} MB, the limit for text.")
    text = without_code_fence(decode(data, path.name).removesuffix("\x1a"))
    if not text or text.isspace():
        raise UnreadableFile(f"{path.name} is empty.")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def packed(lines: Iterable[str], name: str) -> bytes:
    data = "".join(f"{line}\n" for line in lines).encode()
    return gzip.compress(data, compresslevel=1, mtime=0) if name.lower().endswith(".gz") else data


def whole_number(text: str) -> str | None:
    """R writes the position 100000 as 1e+05, and pandas may write 100000.0."""
    if text.isascii() and text.isdigit():
        return text.lstrip("0") or "0"
    try:
        number = float(text)
    except ValueError:
        return None
    return str(int(number)) if number.is_integer() and number >= 0 else None


def faulty_line(path: Path, number: int, fault: str) -> UnreadableFile:
    return UnreadableFile(f"Line {number:,} of {path.name} {fault}.")
