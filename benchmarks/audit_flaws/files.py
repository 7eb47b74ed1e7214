"""Writes records and values as the files that people supply."""

import csv
import gzip
import io
import json
import sqlite3
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import closing
from typing import Any

import docx
import numpy as np
import openpyxl
import scipy.io
from PIL import Image

Rows = list[dict[str, Any]]


def saved(save: Callable[[io.BytesIO], object]) -> bytes:
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def lines(texts: Any) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def grid(rows: Rows) -> list[list[Any]]:
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def as_csv(rows: Rows, separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(grid(rows))
    return text.getvalue().encode()


def as_json(value: Any) -> bytes:
    return json.dumps(value, indent=2).encode()


def as_workbook(sheets: dict[str, list[list[Any]]], hidden: str = "") -> bytes:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == hidden else "visible"
        for row in cells:
            sheet.append(row)
    return saved(book.save)


def as_database(tables: dict[str, Rows]) -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        for name, rows in tables.items():
            header, *body = grid(rows)
            database.execute(f"create table {name} ({', '.join(f'[{column}]' for column in header)})")
            database.executemany(f"insert into {name} values ({', '.join('?' * len(header))})", body)
        database.commit()
        return database.serialize()


def as_table(ending: str, rows: Rows) -> bytes:
    return {
        "csv": lambda: as_csv(rows),
        "tsv": lambda: as_csv(rows, "\t"),
        "json": lambda: as_json(rows),
        "xlsx": lambda: as_workbook({"Data": grid(rows)}),
        "sqlite": lambda: as_database({"data": rows}),
    }[ending]()


def as_html(rows: Rows) -> bytes:
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in grid(rows))
    return f"<!doctype html><html><body><h1>Export</h1><table>\n{body}\n</table></body></html>".encode()


def as_docx(paragraphs: list[str], rows: Rows | None = None) -> bytes:
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if rows:
        table = document.add_table(0, len(rows[0]))
        for row in grid(rows):
            for cell, value in zip(table.add_row().cells, row, strict=True):
                cell.text = str(value)
    return saved(document.save)


def as_zip(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_tar_gz(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(buffer.getvalue())


def as_npy(values: np.ndarray) -> bytes:
    return saved(lambda buffer: np.save(buffer, values))


def as_npz(arrays: dict[str, np.ndarray]) -> bytes:
    return saved(lambda buffer: np.savez(buffer, **arrays))


def as_mat(arrays: dict[str, np.ndarray]) -> bytes:
    return saved(lambda buffer: scipy.io.savemat(buffer, arrays, do_compression=True))


def as_picture(picture: Image.Image, kind: str = "PNG", **options: Any) -> bytes:
    return saved(lambda buffer: picture.save(buffer, kind, **options))
