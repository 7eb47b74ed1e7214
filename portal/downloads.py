"""Stored files sent to a person: streamed, and always as attachments, so that none is rendered in our origin."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from zipstream import ZipStream

from portal.files import CHUNK_BYTES, chunks, open_blob
from portal.models import Blob


def file_download(blob: Blob, path: str) -> FileResponse:
    name = PurePosixPath(path).name
    response = FileResponse(open_blob(blob), as_attachment=True, filename=name, content_type="application/octet-stream")
    response.block_size = CHUNK_BYTES
    response["Content-Length"] = blob.size
    return response


def zip_download(contents: Mapping[str, Blob | bytes], name: str) -> StreamingHttpResponse:
    archive = ZipStream(sized=True)
    for path, content in sorted(contents.items()):
        if isinstance(content, Blob):
            archive.add(_streamed(content), path, size=content.size)
        else:
            archive.add(content, path)
    headers = {"Content-Length": str(len(archive)), **_attachment(name)}
    return StreamingHttpResponse(archive, content_type="application/zip", headers=headers)


def csv_download(rows: Iterable[Sequence[object]], name: str) -> HttpResponse:
    """Safe to open in a spreadsheet: the mark says UTF-8, and no text is taken for a formula."""
    response = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8", headers=_attachment(name))
    csv.writer(response).writerows(map(_inert, row) for row in rows)
    return response


def _inert(cell: object) -> object:
    looks_like_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if looks_like_formula else cell


def _streamed(blob: Blob) -> Iterator[bytes]:
    with open_blob(blob) as stream:
        yield from chunks(stream)


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, name) or "attachment"}
