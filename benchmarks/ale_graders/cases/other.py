"""The cluster that ALE calls “other”."""

from benchmarks.ale_graders.case import FIXED_HEADER, Case, Cause, check, only_ours
from benchmarks.ale_graders.files import File


def aerobics_routine() -> Case:
    code, value, met = "FIG_code", "credited_value", "meets_minimum_standard"
    credits = (0.9, 0.8, 1.0, 0.9, 0.7, 1.0, 0.9, 0.9)
    rows = [
        {"element_name": f"Element {n}", code: f"{'ABC'[n % 3]}{110 + 17 * n}", value: credit, met: "yes"}
        for n, credit in enumerate(credits)
    ]
    file = File("difficulty_element_log.xlsx", rows)
    return Case(
        "other/aerobics_wc2026_portugal_trio_difficulty_scoring",
        output=(file,),
        checks=(
            check(
                "tabular", file, by_position=True, ignore_columns=["element_name", met], text_columns=[code], abs=0.05
            ),
        ),
        ale_key=(file,),
        right={
            "other names for the elements": file.each("element_name", lambda name: f"{name}, with a turn"),
            "values as text": file.each(value, str),
            "a value off by 0.04": file.shift(1, value, by=0.04),
            "a row for the total": file.instead([*rows, {"element_name": "Total", code: None, value: 7.1, met: None}]),
        },
        damaged={
            "a value off by 0.06": file.shift(1, value, by=0.06),
            "a wrong code": file.set(3, code, to="A999"),
            "two elements swapped": file.instead([rows[3], *rows[1:3], rows[0], *rows[4:]]),
        },
        opposite=("rows reversed",),
        explained=FIXED_HEADER
        | {"a row for the total": only_ours(Cause.LAYOUT, "ALE counts the total as a ninth row.")},
    )
