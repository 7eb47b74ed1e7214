"""The words of a document: plain text, Markdown, PDF or docx. One past a limit is refused, never cut short."""

import logging
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evaluation.errors import UnreadableFile
from evaluation.readers.text import read_text

MAX_CHARACTERS = 400_000
MAX_PAGES = 500
MAX_BYTES = 256 * 2**20  # of the file, and of what a docx unpacks to

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ENDINGS = {
    _WORD + "p": "\n",
    _WORD + "br": "\n",
    _WORD + "cr": "\n",
    _WORD + "tab": "\t",
    _WORD + "noBreakHyphen": "-",
}
# Settings, text that a tracked change took away, and the second copy that Word keeps of each text box.
_UNSEEN = ("pPr", "del", "moveFrom", "Fallback")
_SIDE_PARTS = ("header", "footer", "footnotes", "endnotes")

logging.getLogger("pypdf").setLevel(logging.ERROR)  # it reports each small fault that it works round


def read_document(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path)
    text = _words(path).strip()
    if not text:
        raise UnreadableFile(f"{path.name} holds no text. Pictures and scanned pages are not read.")
    if len(text) > MAX_CHARACTERS:
        raise UnreadableFile(f"{path.name} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    return text


def _words(path: Path) -> str:
    kind = path.suffix.lower()
    if kind not in {".pdf", ".docx"}:
        return read_text(path)
    try:
        return _pdf(path) if kind == ".pdf" else _docx(path)
    except (UnreadableFile, MemoryError, ImportError):
        raise
    except Exception as error:  # neither library has one type for a damaged file
        raise UnreadableFile(f"{path.name} does not open as a {kind} file.") from error


def _pdf(path: Path) -> str:
    from pypdf import PdfReader

    reader = PdfReader(path)
    if reader.is_encrypted and not reader.decrypt(""):
        raise UnreadableFile(f"{path.name} needs a password.")
    if len(reader.pages) > MAX_PAGES:
        raise UnreadableFile(f"{path.name} has {len(reader.pages):,} pages; the limit is {MAX_PAGES}.")
    pages = [page.extract_text().strip() for page in reader.pages]
    if not any(pages):
        return ""
    return "\n\n".join(text or f"[Page {number} holds no text.]" for number, text in enumerate(pages, 1))


def _docx(path: Path) -> str:
    from docx import Document
    from docx.oxml import parse_xml

    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise _too_large(path)
    document = Document(str(path))
    sides = [link.target_part for link in document.part.rels.values() if link.reltype.endswith(_SIDE_PARTS)]
    return _text_of([document.element, *(parse_xml(part.blob) for part in sides)])


def _text_of(elements: Iterable[Any]) -> str:
    return "".join(map(_seen_text, elements))


def _seen_text(element: Any) -> str:
    """python-docx's own `.text` leaves out tracked insertions, content controls, text boxes and nested tables."""
    name = str(element.tag).rpartition("}")[2]
    if name in _UNSEEN or element.find(f"{_WORD}rPr/{_WORD}vanish") is not None:
        return ""
    if name == "t":
        return element.text or ""
    if name == "tr":
        cells = (" ".join(_text_of(cell).split()) for cell in element if not str(cell.tag).endswith(("Pr", "PrEx")))
        return f"| {' | '.join(cells)} |\n"
    return _text_of(element) + _ENDINGS.get(element.tag, "")


def _too_large(path: Path) -> UnreadableFile:
    return UnreadableFile(f"{path.name} holds more than {MAX_BYTES // 2**20} MB, the limit for a document.")
