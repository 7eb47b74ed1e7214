"""Layers of features, and the tables that they are to the other checks."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray

from evaluation.errors import UnreadableFile
from evaluation.readers.tables.sheet import Grid, Row, Sheet

if TYPE_CHECKING:
    from pyproj import CRS

GEOMETRY = "geometry"  # the column that holds each feature's shape, as well-known text

Geometries = NDArray[np.object_]

_BATCH = 256
_LARGEST = 1e15  # no place has such a coordinate, and its square still fits a float


@dataclass(frozen=True, eq=False)
class Layer:
    name: str  # empty in a format that holds only one layer
    geometries: Geometries  # None for a feature that has no shape
    attributes: dict[str, list[str]] = field(default_factory=dict)
    crs: "CRS | None" = None
    row_number: str = ""  # the attribute in which the format itself numbers the features
    short_names: bool = False  # it comes from a shapefile, with that format's limits on names and values

    def __len__(self) -> int:
        return len(self.geometries)

    @cached_property
    def vertices(self) -> NDArray[np.float64]:
        """A row of x, y and z for each. Where there is no height, z is 0."""
        return np.nan_to_num(shapely.get_coordinates(self.geometries, include_z=True))

    @property
    def has_heights(self) -> bool:
        """Many programs save a flat map with every height 0."""
        return bool(self.vertices[:, 2].any())

    @property
    def own_attributes(self) -> list[str]:
        return [name for name in self.attributes if name != self.row_number]

    def only(self, rows: Sequence[int] | NDArray[np.intp]) -> Self:
        attributes = {name: [cells[row] for row in rows] for name, cells in self.attributes.items()}
        return replace(self, geometries=self.geometries[np.asarray(rows, int)], attributes=attributes)

    def transformed(self, change: Callable[[np.ndarray], np.ndarray]) -> Self:
        """`change` maps rows of x, y and z to new rows. A flat shape stays flat."""
        return replace(self, geometries=shapely.transform(self.geometries, change, include_z=True))

    def grid(self) -> Grid:
        names = [f"{name} (attribute)" if name.lower() == GEOMETRY else name for name in self.attributes]
        return Grid(self._rows(), self.name, header=[*names, GEOMETRY])

    def _rows(self) -> Iterator[Row]:
        for start in range(0, len(self), _BATCH):
            texts = shapely.to_wkt(self.geometries[start : start + _BATCH], rounding_precision=-1)
            columns = (cells[start : start + _BATCH] for cells in self.attributes.values())
            yield from zip(*columns, (text or "" for text in texts), strict=True)


@dataclass(frozen=True, eq=False)
class FeatureFile:
    layers: tuple[Layer, ...]
    left_out: tuple[str, ...] = ()  # what the file holds and the layers do not, each as in "3 images"
    unit: float | None = None  # of a drawing, in metres
    backdrop: Layer | None = None  # what is drawn but not compared: the lines and figures of dimensions

    def flattened(self, precision: float) -> "FeatureFile":
        """Only a drawing has curves."""
        return self

    def grids(self) -> list[Grid]:
        return [layer.grid() for layer in self.layers]


def as_geometries(shapes: Sequence[Any], file_name: str) -> Geometries:
    geometries = np.array(shapes, dtype=object).reshape(-1)
    geometries[shapely.is_empty(geometries)] = None
    if not (np.abs(shapely.get_coordinates(geometries)) < _LARGEST).all():
        raise UnreadableFile(f"{file_name} has a coordinate that is not a number, or is too large for any place.")
    return geometries


def layer_of(table: Sheet, crs: "CRS | None") -> Layer:
    """For the audit of a table check, which may put anything in the geometry column."""
    texts = np.array(table.column(GEOMETRY) or [""] * len(table), dtype=object)
    attributes = {name: cells for name, cells in zip(table.names, table.columns, strict=True) if name != GEOMETRY}
    return Layer(table.title, shapely.from_wkt(texts, on_invalid="ignore"), attributes, crs)


def typed(cells: list[str]) -> list[Any]:
    """A column to be saved: as numbers if they all are, with None for an empty cell."""
    try:
        values = [json.loads(cell) if cell else None for cell in cells]
    except (ValueError, RecursionError):
        values = [""]
    are_numbers = all(
        value is None or (type(value) in (int, float) and abs(value) < _LARGEST and repr(value) == cell)
        for value, cell in zip(values, cells, strict=False)
    )
    return values if are_numbers else [cell or None for cell in cells]
