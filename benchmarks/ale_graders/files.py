"""The made-up files of a case: plain values, the edits that trials make to them, and how they are saved."""

import csv
import io
import json
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import reduce
from operator import getitem
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
from openpyxl import Workbook
from PIL import Image

Rows = list[dict[str, Any]]
BOM = "\ufeff".encode()


@dataclass(frozen=True)
class File:
    """`content` is bytes, text, rows, a tree or arrays, as the extension suits. None leaves the file out."""

    name: str
    content: Any

    def instead(self, content: Any) -> Self:
        return replace(self, content=content)

    def named(self, name: str) -> Self:
        return replace(self, name=name)

    def set(self, *path: Any, to: Any) -> Self:
        return self._edited(path, lambda parent, key: parent.__setitem__(key, to))

    def shift(self, *path: Any, by: float) -> Self:
        return self.set(*path, to=round(self.at(*path) + by, 12))

    def scale(self, *path: Any, by: float) -> Self:
        return self.set(*path, to=self.at(*path) * by)

    def without(self, *path: Any) -> Self:
        return self._edited(path, lambda parent, key: parent.__delitem__(key))

    def each(self, column: str, change: Callable[[Any], Any]) -> Self:
        return self.instead([row | {column: change(row[column])} for row in self.content])

    def at(self, *path: Any) -> Any:
        return reduce(getitem, path, self.content)

    def _edited(self, path: tuple[Any, ...], edit: Callable[[Any, Any], None]) -> Self:
        copy = self.instead(deepcopy(self.content))
        edit(copy.at(*path[:-1]), path[-1])
        return copy

    def encoded(self) -> bytes:
        if isinstance(self.content, bytes):
            return self.content
        if isinstance(self.content, str):
            return self.content.encode()
        return _ENCODERS[Path(self.name).suffix](self.content)


def save(folder: Path, files: Mapping[str, File]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, file in files.items():
        if file.content is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(file.encoded())
    return folder


def by_name(*files: File) -> dict[str, File]:
    """A later file takes the place of an earlier one."""
    return {file.name: file for file in files}


def written(name: str, write: Callable[[Path], Any]) -> File:
    """For a library that writes only to a path."""
    with TemporaryDirectory() as folder:
        write(path := Path(folder, Path(name).name))
        return File(name, path.read_bytes())


def picture(name: str) -> File:
    return written(name, Image.linear_gradient("L").save)


def workbook(rows: list[list[Any]], title: str = "Sheet1") -> Workbook:
    book = Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    return book


def _buffered(write: Callable[[io.BytesIO], Any]) -> bytes:
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def _grid(rows: Rows) -> list[list[Any]]:
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def _delimited(rows: Rows, delimiter: str) -> bytes:
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n").writerows(_grid(rows))
    return text.getvalue().encode()


_ENCODERS: dict[str, Callable[[Any], bytes]] = {
    ".csv": lambda rows: _delimited(rows, ","),
    ".tsv": lambda rows: _delimited(rows, "\t"),
    ".xlsx": lambda rows: _buffered(workbook(_grid(rows)).save),
    ".json": lambda tree: json.dumps(tree, indent=2).encode(),
    ".npy": lambda array: _buffered(lambda buffer: np.save(buffer, array)),
    ".npz": lambda arrays: _buffered(lambda buffer: np.savez(buffer, **arrays)),
}
