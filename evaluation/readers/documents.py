"""The words of a document: text, PDF, docx, slides or SVG. One past a limit is refused, never cut short."""

import logging
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evaluation.errors import UnreadableFile
from evaluation.formats import Shape, format_of
from evaluation.readers.text import decode

MAX_CHARACTERS = 400_000
MAX_PAGES = 500
MAX_BYTES = 256 * 2**20  # of the file, and of what a docx or pptx unpacks to

logging.getLogger("pypdf").setLevel(logging.ERROR)  # it reports each small fault that it works round


def read_document(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path)
    text = format_of(path, Shape.DOCUMENT).read(path).strip()
    if not text:
        raise UnreadableFile(f"{path.name} holds no text. Pictures and scanned pages are not read.")
    if len(text) > MAX_CHARACTERS:
        raise UnreadableFile(f"{path.name} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    return text


def is_plain_text(path: Path) -> bool:
    """Whether the document's words are the file's own text, and are not packed in a format such as PDF."""
    return format_of(path, Shape.DOCUMENT).reader.endswith(":read_text")


def read_pdf(path: Path) -> str:
    from pypdf import PdfReader

    reader = PdfReader(path)
    if reader.is_encrypted and not reader.decrypt(""):
        raise UnreadableFile(f"{path.name} needs a password.")
    if len(reader.pages) > MAX_PAGES:
        raise UnreadableFile(f"{path.name} has {len(reader.pages):,} pages; the limit is {MAX_PAGES}.")
    pages = ["\n".join([page.extract_text().strip(), *_filled_fields(page)]).strip() for page in reader.pages]
    if not any(pages):
        return ""
    return "\n\n".join(text or f"[Page {number} holds no text.]" for number, text in enumerate(pages, 1))


def read_docx(path: Path) -> str:
    from evaluation.readers.word import text_of

    require_small_archive(path)
    return text_of(path)


def require_small_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise _too_large(path)


def write_docx(text: str, path: Path) -> None:
    from docx import Document

    document = Document()
    for line in text.splitlines():
        document.add_paragraph(re.sub(r"[\x00-\x08]|[\x0e-\x1f]", "", line))
    document.save(str(path))


def write_pdf(text: str, path: Path) -> None:
    """One page, however long the text: it is there to be extracted, not looked at."""
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def named(**entries: object) -> DictionaryObject:
        values = (NameObject(value) if isinstance(value, str) else value for value in entries.values())
        return DictionaryObject(zip((NameObject(f"/{key}") for key in entries), values, strict=True))

    writer = PdfWriter()
    page = writer.add_blank_page(595, 842)
    font = named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    page.update(named(Resources=named(Font=named(F=font))))
    lines = "".join(f"<{line.encode('cp1252', 'replace').hex()}> Tj T* " for line in text.splitlines())
    content = ContentStream(None, writer)
    content.set_data(f"BT /F 11 Tf 14 TL 72 770 Td {lines}ET".encode())
    page.replace_contents(content)
    writer.write(path)


def _filled_fields(page: Any) -> Iterator[str]:
    """What is typed into a form lies beside the page's text, and not in it."""
    for widget in (each.get_object() for each in page.annotations or ()):
        if isinstance(widget, dict) and widget.get("/Subtype") == "/Widget":
            label, value, kind = (_inherited(widget, key) for key in ("/TU", "/V", "/FT"))
            if kind == "/Btn":  # a box or a radio button, whose state is a name such as /Yes
                value = "" if (state := widget.get("/AS", value)) == "/Off" else str(state or "").lstrip("/")
            if value and kind != "/Sig":
                yield f"{label or _inherited(widget, '/T')}: {_field_text(value)}"


def _inherited(widget: Any, key: str) -> Any:
    return found.get_object() if (found := widget.get_inherited(key)) else None


def _field_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(_field_text(each.get_object()) for each in value)
    return decode(value.get_data()) if isinstance(value, dict) and hasattr(value, "get_data") else str(value)


def _too_large(path: Path) -> UnreadableFile:
    return UnreadableFile(f"{path.name} holds more than {MAX_BYTES // 2**20} MB, the limit for a document.")
