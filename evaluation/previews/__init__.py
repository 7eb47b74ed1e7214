"""A glimpse of a file, for a person who is deciding how to grade it, or whether it is right.

Each shape has a module here, and so may a family of formats. A module has `preview(path, part)` and, if a file can have
several views, `parts(path)`, which names them. The first is the one that `preview` shows by default.
"""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from evaluation.errors import MissingPart, UnreadableFile
from evaluation.formats import Format, Shape, formats_of
from evaluation.results import Evidence, Value

MAX_BYTES = 64 * 2**20  # for a file that can only be read whole

_MODULES = {
    Shape.TABLE: "tables",
    Shape.CELLS: "tables",
    Shape.TREE: "trees",
    Shape.ARRAY: "arrays",
    Shape.SURFACE: "surfaces",
    Shape.PICTURE: "pictures",
    Shape.DOCUMENT: "documents",
}


class View(Value):
    """One part of a file, with the names of them all."""

    evidence: Evidence
    parts: tuple[str, ...] = ()
    remark: str = ""  # why the file is not shown in the best way


def preview(path: Path, part: str = "") -> Evidence | None:
    """None for a file of another type or past the size limit. Raises UnreadableFile for a corrupt one.

    `part` names one sheet, table or array of a file that has several.
    """
    shown = view(path, part)
    return shown.evidence if shown else None


def view(path: Path, part: str = "") -> View | None:
    """As `preview`. Raises MissingPart if every way to show the file needs a library that is not installed."""
    faults: list[UnreadableFile | MissingPart] = []
    for format, module_name in _ways(path):
        try:
            with format.opening(path):
                format.require_library()
                module = import_module(f"{__name__}.{module_name}")
                if evidence := module.preview(path, part):
                    parts = module.parts(path) if hasattr(module, "parts") else ()
                    return View(evidence=evidence, parts=parts, remark=str(faults[0]) if faults else "")
        except (UnreadableFile, MissingPart) as fault:
            faults.append(fault)
    if faults:
        raise faults[0]
    return None


def is_small(path: Path) -> bool:
    return path.stat().st_size <= MAX_BYTES


def _ways(path: Path) -> Iterator[tuple[Format, str]]:
    """Each format of the file with a module that shows it. A family knows the work better than a shape does."""
    formats = formats_of(path)
    yield from ((each, each.family) for each in formats if each.family and find_spec(f"{__name__}.{each.family}"))
    yield from ((each, _MODULES[each.shape]) for each in formats if each.shape)
