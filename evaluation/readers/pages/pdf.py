"""The pages of a PDF, with its annotations and filled forms. This build of PDFium has no JavaScript."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image

from evaluation.errors import UnreadableFile
from evaluation.readers.documents import MAX_PAGES
from evaluation.readers.images import REMARKS, flattened
from evaluation.readers.pages import PAGE_PIXELS

_LEAST_SCALE = 100 / 72  # pixels a point: a large sheet gets more pixels, so that its lettering can still be read
_MOST_PIXELS = 4000
_FINER = 2  # PDFium moves each letter to a whole pixel, so a page is drawn larger and then reduced


def read_page(path: Path) -> Image.Image:
    return next(draw_pages(path))


def count_pages(path: Path) -> int:
    with _opened(path, path.name) as document:
        return len(document)


def draw_pages(path: Path, first: int = 1) -> Iterator[Image.Image]:
    return draw_pdf(path, path.name, first)


def draw_pdf(source: Path | bytes, name: str, first: int) -> Iterator[Image.Image]:
    with _opened(source, name) as document:
        is_xfa = document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL
        if not is_xfa:
            document.init_forms()
        for index in range(first - 1, len(document)):
            picture = _drawn(page := document[index])
            page.close()
            picture.info[REMARKS] = (f"{name} is an XFA form, whose fields are not drawn.",) * is_xfa
            yield picture


def write_page(content: Image.Image | Sequence[Image.Image], path: Path) -> None:
    """One picture or several, each filling a page."""
    with pdfium.PdfDocument.new() as document:
        for picture in [content] if isinstance(content, Image.Image) else content:
            width, height = (side / _LEAST_SCALE for side in picture.size)
            page, image = document.new_page(width, height), pdfium.PdfImage.new(document)
            image.set_bitmap(pdfium.PdfBitmap.from_pil(flattened(picture, "white")))
            image.set_matrix(pdfium.PdfMatrix().scale(width, height))
            page.insert_obj(image)
            page.gen_content()
        document.save(path)


@contextmanager
def _opened(source: Path | bytes, name: str) -> Iterator[pdfium.PdfDocument]:
    try:
        document = pdfium.PdfDocument(source)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise UnreadableFile(f"{name} needs a password.") from error
        raise
    with document:
        if len(document) > MAX_PAGES:
            raise UnreadableFile(f"{name} has {len(document):,} pages; the limit is {MAX_PAGES}.")
        yield document


def _drawn(page: pdfium.PdfPage) -> Image.Image:
    """`page.render` rounds each side up, so two programs' A4 pages could get different numbers of pixels."""
    sides = page.get_size()
    longer = min(max(PAGE_PIXELS, max(sides) * _LEAST_SCALE), _MOST_PIXELS)
    width, height = (_FINER * max(1, round(side * longer / max(sides))) for side in sides)
    bitmap = pdfium.PdfBitmap.new_native(width, height, pdfium.raw.FPDFBitmap_BGR)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
    arguments = (bitmap, page, 0, 0, width, height, 0, pdfium.raw.FPDF_ANNOT)
    pdfium.raw.FPDF_RenderPageBitmap(*arguments)
    if page.formenv:
        pdfium.raw.FPDF_FFLDraw(page.formenv, *arguments)
    return bitmap.to_pil().reduce(_FINER)
