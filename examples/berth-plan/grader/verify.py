"""Checks a berth plan against the terminal's rules, and its cost against the least possible."""

import csv
import json
import sys
from pathlib import Path


def read(path: str, key: str) -> dict[str, dict[str, str]]:
    lines = [line for line in Path(path).read_text("utf-8-sig").lower().splitlines() if line.strip(" ,;\t")]
    while "_hour" not in lines[0]:  # a title above the header
        del lines[0]
    header, *rows = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count))
    records = [dict(zip(map(str.strip, header), map(str.strip, row), strict=False)) for row in rows]
    by_key = {record[key]: record for record in records}
    require(len(by_key) == len(records), f"a {key} is listed twice")
    return by_key


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def cost_of(plan: dict[str, dict[str, str]]) -> float:
    require(plan.keys() == vessels.keys(), "it must list every vessel, and no other")
    free_from = {name: float(berth["free_from_hour"]) for name, berth in berths.items()}
    cost = 0.0
    for start, name, place in sorted((float(row["start_hour"]), name, row["berth"]) for name, row in plan.items()):
        vessel, berth = vessels[name], berths[place]
        require(start.is_integer(), f"{name} does not start on the hour")
        require(start >= float(vessel["eta_hour"]), f"{name} starts before it arrives")
        require(start >= free_from[place], f"{place} is not free for {name}")
        require(float(vessel["length_m"]) <= float(berth["length_m"]), f"{place} is too short for {name}")
        require(float(vessel["draught_m"]) * 1.1 <= float(berth["depth_m"]), f"{place} is too shallow for {name}")
        free_from[place] = start + float(vessel["handling_hours"])
        cost += (start - float(vessel["eta_hour"])) * float(vessel["demurrage_per_hour"])
    return cost


vessels, berths = read("input/vessels.csv", "vessel"), read("input/berths.csv", "berth")
least = float(Path("reference/least_cost.txt").read_text())
try:
    cost = cost_of(read(sys.argv[1], "vessel"))
except (OSError, ValueError, LookupError, csv.Error) as fault:
    print(json.dumps({"score": 0, "reason": f"The plan cannot be used: {fault}."}))
else:
    score = 1 if cost <= least else 0.5 * least / cost
    print(json.dumps({"score": score, "reason": f"The plan costs {cost:,.0f}; the least possible is {least:,.0f}."}))
