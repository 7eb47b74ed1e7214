"""The start of a text or a document."""

from pathlib import Path

from evaluation.formats import Shape, format_of
from evaluation.previews import is_small
from evaluation.readers.documents import is_plain_text
from evaluation.readers.text import decode
from evaluation.results import Passage

START_BYTES = 2**20
_CHARACTERS = 20_000


def preview(path: Path, part: str = "") -> Passage | None:
    if is_plain_text(path):
        return passage(path, start_of(path))
    if not is_small(path):
        return None
    shown = passage(path, format_of(path, Shape.DOCUMENT).read(path).strip())
    note = f"{shown.note} Pictures and layout are not shown.".strip()
    return shown.model_copy(update={"is_prose": True, "note": note})


def start_of(path: Path) -> str:
    """The first part of a text file of any size."""
    with path.open("rb") as file:
        return text_of(file.read(START_BYTES), path.name)


def text_of(start: bytes, name: str) -> str:
    """If it is only the start, it is cut between lines or words so that no character is split."""
    cut = start.rfind(b"\n") if b"\n" in start else start.rfind(b" ")
    return decode(start[:cut] if len(start) == START_BYTES and cut > 0 else start, name)


def passage(path: Path, text: str) -> Passage:
    if len(text) <= _CHARACTERS:
        return Passage(title=path.name, text=text, note="" if text.strip() else "It holds no text.")
    note = f"Only the first {_CHARACTERS:,} characters are shown."
    return Passage(title=f"The start of {path.name}", text=text[:_CHARACTERS], note=note)
