"""Engineering."""

import numpy as np
import trimesh

from benchmarks.ale_graders.case import MARK, NUMBER_AS_TEXT, Case, Cause, check, only_ale
from benchmarks.ale_graders.files import File


def feeder_reliability() -> Case:
    random = np.random.default_rng(7)

    def rows(**more: str) -> list[dict[str, object]]:
        return [{"section": f"S{n}", **more, "rate": round(random.uniform(0.01, 0.2), 4), "users": n} for n in range(4)]

    tables = {"fault_rows": rows(), "device_fault_rows": rows(type="switch"), "scheduled_rows": rows()}
    file = File("reliability_indices.json", {"feeder": "F12", "SAIFI": 0.84, "SAIDI_h": 3.1, "ASAI": 0.99965, **tables})
    return Case(
        "engineering/power_10kv_feeder_reliability_001",
        output=(file,),
        checks=(check("fields", file, rel=0.05, abs=1e-9, field={"ASAI": {"abs": 1e-4}}, unordered=list(tables)),),
        ale_key=(file,),
        right={
            "rows reversed": file.set("fault_rows", to=tables["fault_rows"][::-1]),
            "an index 4.9% high": file.scale("SAIFI", by=1.049),
            "a rate 4.9% low": file.scale("fault_rows", 1, "rate", by=0.951),
            "availability off by 0.00009": file.shift("ASAI", by=0.00009),
            "an index as text": file.set("SAIDI_h", to="3.1"),
        },
        damaged={
            "an index 5.1% high": file.scale("SAIFI", by=1.051),
            "an index 5.1% low": file.scale("SAIFI", by=0.949),
            "availability off by 0.00011": file.shift("ASAI", by=0.00011),
            "a zero that is not zero": file.set("scheduled_rows", 0, "users", to=0.001),
            "a row missing": file.without("device_fault_rows", 2),
            "an unknown row": file.set(
                "fault_rows", to=[*tables["fault_rows"], {"section": "S9", "rate": 1, "users": 1}]
            ),
        },
        explained={
            "a byte order mark": MARK,
            "an index as text": NUMBER_AS_TEXT,
            "an index 5.1% high": only_ale(Cause.BOUNDARY, "ALE takes 5% of the larger value, and we of the key's."),
        },
    )


def milled_stock() -> Case:
    block = trimesh.creation.box((80, 50, 20))

    def stock(mesh: trimesh.Trimesh, kind: str = "stl") -> File:
        return File("agent_sim.stl", mesh.export(file_type=kind))

    def raised(distance: float) -> File:
        return stock(block.copy().apply_translation((0, 0, distance)))

    key, bands = stock(block), [{"within": 0.3, "weight": 0.7}, {"within": 2.0, "weight": 0.3}]
    return Case(
        "engineering/gcode",
        output=(key,),
        checks=(check("geometric", key, bands=bands, direction="output"),),
        ale_key=(key.named("reference_sim.stl"),),
        right={
            "as text": stock(block, "stl_ascii"),
            "in finer triangles": stock(block.subdivide()),
            "0.29 mm off": raised(0.29),
        },
        damaged={
            "0.31 mm off": raised(0.31),
            "3 mm off": raised(3),
            "in inches": stock(block.copy().apply_scale(1 / 25.4)),
            "one triangle of it": stock(block.submesh([[0]], append=True)),
        },
    )
