"""Agriculture and the environment."""

import numpy as np
import pyogrio.raw
import rasterio
import shapely
from rasterio.transform import from_origin

from benchmarks.ale_graders.case import FIXED_HEADER, Case, Cause, check, only_ale, only_ours
from benchmarks.ale_graders.files import File, Rows, written

WEST, NORTH = 650_000, 6_860_000  # near Paris, in EPSG:2154


def _layer(name: str, rows: Rows, *, layer: str = "", crs: str = "EPSG:2154", east: float = 0) -> File:
    """A parcel's square follows from its id."""
    edges = np.array([WEST + east + 200 * int(row["id_lcp"][1:]) for row in rows])
    squares = shapely.to_wkb(shapely.box(edges, NORTH, edges + 150, NORTH + 150))
    columns = [np.array([row[column] for row in rows]) for column in rows[0]]
    options = {"layer": layer or name, "crs": crs, "geometry_type": "Polygon", "driver": "GPKG"}
    return written(f"{name}.gpkg", lambda path: pyogrio.raw.write(path, squares, columns, list(rows[0]), **options))


def crop_rotation() -> Case:
    counts = ("obs_years", "unique_crops_1524", "max_same_run_1524", "recent_unique_crops_1824")
    flags, random = ("is_strict_alternation_1824", "is_persistent_monocrop_1824"), np.random.default_rng(19)
    rows = [
        {"id_lcp": f"P{n}", **{name: int(random.integers(1, 10)) for name in counts}}
        | {name: int(random.integers(2)) for name in flags}
        | {"violation_codes": "none" if n % 3 else "R1", "risk_class": "low" if n % 3 else "high"}
        for n in range(12)
    ]
    table = File("", rows)

    def parcels(changed: File = table, **options: object) -> File:
        return _layer("eligible_units", changed.content, **options)

    eligible, flagged = parcels(), _layer("flagged_units", rows[::3])
    return Case(
        "agriculture_env/crop_rotation_d02",
        output=(eligible, flagged),
        checks=tuple(check("features", file, within=0.01) for file in (eligible, flagged)),
        ale_key=(eligible, flagged),
        right={
            "features reversed": parcels(table.instead(rows[::-1])),
            "counts as decimals": parcels(table.each("obs_years", float)),
            "another name for the layer": parcels(layer="parcels"),
            "an extra attribute": parcels(table.instead([row | {"remark": "seen"} for row in rows])),
        },
        damaged={
            "a count off by 1": parcels(table.shift(4, "obs_years", by=1)),
            "a wrong class": parcels(table.set(4, "risk_class", to="high")),
            "a parcel missing": parcels(table.without(4)),
            "a parcel flagged wrongly": _layer("flagged_units", [*rows[::3], rows[1]]),
            "a wrong coordinate system": parcels(crs="EPSG:3857"),
            "parcels 500 m to the east": parcels(east=500),
        },
        explained={
            "another name for the layer": only_ours(
                Cause.LAYOUT, "ALE wants the layer's name, and we take a lone layer."
            ),
            "an extra attribute": only_ours(Cause.LAYOUT, "ALE wants the same attributes in both files."),
            "parcels 500 m to the east": only_ale(Cause.UNREAD, "ALE does not read the geometry."),
        },
    )


def vegetation_index() -> Case:
    random = np.random.default_rng(20)
    pixels = File("", random.uniform(-0.2, 0.9, (24, 32)).astype(np.float32)).set(0, to=np.nan).set(5, 5, to=0.5049)
    pixels = pixels.set(6, 6, to=0.4951)

    def raster(values: np.ndarray = pixels.content, east: float = 0, **options: str) -> File:
        place = {"crs": "EPSG:2154", "transform": from_origin(WEST + east, NORTH, 10, 10)}
        with rasterio.MemoryFile() as memory:
            with memory.open("GTiff", *values.shape[::-1], 1, dtype=values.dtype, **place, **options) as dataset:
                dataset.write(values, 1)
            return File("ndvi.tif", memory.read())

    rows = [
        {"id_lcp": f"10{n}", "rot_count": n % 4, "valid_px": 40 + n}
        | {name: f"{random.integers(10, 80) / 100 + 0.001:.6f}" for name in ("mean_ndvi", "median_ndvi")}
        for n in range(8)
    ]
    table = File("polygon_ndvi_stats.csv", rows).set(2, "mean_ndvi", to="0.421000").set(3, "mean_ndvi", to="NA")
    image, rounded = raster(), "ALE rounds both values to two decimals, and we allow half a step."
    return Case(
        "agriculture_env/ndvi_zonal_statistics_d02",
        output=(table, image),
        checks=(check("tabular", table, key=["id_lcp"], abs=0.005, ordered=True), check("array", image, abs=0.005)),
        ale_key=(table, image),
        right={
            "a compressed raster": raster(compress="deflate"),
            "a raster of doubles": raster(pixels.content.astype(float)),
            "a mean off by 0.003": table.set(2, "mean_ndvi", to="0.424000"),
            "a pixel off by 0.0002, across 0.505": raster(pixels.set(5, 5, to=0.5051).content),
            "a mean with three decimals": table.set(2, "mean_ndvi", to="0.421"),
        },
        damaged={
            "a mean off by 0.011": table.set(2, "mean_ndvi", to="0.432000"),
            "a pixel off by 0.009": raster(pixels.set(6, 6, to=0.5041).content),
            "a count off by 1": table.shift(1, "valid_px", by=1),
            "zeros for no data": raster(np.nan_to_num(pixels.content)),
            "a raster moved by a pixel": raster(east=10),
        },
        opposite=("rows reversed",),
        explained=FIXED_HEADER
        | {
            "a raster of doubles": only_ours(Cause.SPELLING, "ALE wants 32-bit numbers."),
            "a mean with three decimals": only_ours(Cause.SPELLING, "ALE wants six decimals."),
            "a pixel off by 0.0002, across 0.505": only_ours(Cause.BOUNDARY, rounded),
            "a pixel off by 0.009": only_ale(Cause.BOUNDARY, rounded),
        },
    )
