"""Kinds of file, and how each is faked, damaged and recognised in a copy. Mesh and image libraries load on demand."""

from importlib import import_module
from pathlib import Path, PurePosixPath

from evaluation.audit.forms.form import Form

_FORMS = {
    "tables.TableForm": ".csv .tsv .tab .xlsx .xlsm .xls .ods",
    "data.JsonForm": ".json",
    "texts.TextForm": ".txt .md .out .log .html .tex .pdf .docx",
    "meshes.MeshForm": ".stl .obj .ply .glb .xyz",
    "images.ImageForm": ".png .jpg .jpeg .webp .gif .bmp .tif .tiff",
}


def form_class(name: str) -> type[Form]:
    ending = PurePosixPath(name).suffix.lower()
    for place, endings in _FORMS.items():
        if ending in endings.split():
            module, _, attribute = place.partition(".")
            return getattr(import_module(f"{__name__}.{module}"), attribute)
    return Form


def form_of(path: Path, name: str) -> Form:
    return form_class(name)(path, name)
