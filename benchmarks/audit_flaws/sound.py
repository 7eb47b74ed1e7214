"""Tasks with nothing wrong in them. Many look like a flawed task, as real ones do."""

import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import trimesh
import yaml
from PIL import Image, ImageDraw

from benchmarks.audit_flaws import files, scripts
from benchmarks.audit_flaws.draft import Draft
from benchmarks.audit_flaws.studies import Study, study

PLACES = {2: "two", 3: "three"}


def listed(names: Any) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def check(mode: str, name: str, **settings: Any) -> dict[str, Any]:
    return {"mode": mode, "output": name, "reference": name, **settings}


def begun(rng: Random, work: Study) -> Draft:
    ending = rng.choice(["csv", "csv", "xlsx", "sqlite", "json"])
    source = f"input/{work.source}.{ending}"
    opening = rng.choice(["The records are in {}.", "You are given `{}`.", "Start from {}."]).format(source)
    return Draft(f"{opening} {work.method}", [], {source: files.as_table(ending, work.given)})


def rounding(rng: Random, work: Study) -> str:
    return rng.choice(
        [
            f"Round to {work.places} decimal places.",
            f"Give figures to {PLACES[work.places]} decimals.",
            f"Report numbers to the nearest {work.step}.",
            f"Use {work.places} d.p.",
        ]
    )


def table(rng: Random, work: Study | None = None, ending: str = "", columns: list[str] | None = None) -> Draft:
    work = work or study(rng)
    columns = columns or work.columns
    name = f"{work.name}.{ending or rng.choice(['csv', 'csv', 'xlsx', 'tsv', 'json'])}"
    draft = begun(rng, work).holding({f"reference/{name}": files.as_table(name.split(".")[1], work.only(*columns))})
    draft.checks = [check("tabular", name, key=[work.key], abs=work.step)]
    asking = ["Write output/{} with the columns {}.", "Deliver `output/{}`. Its columns are {}."]
    return draft.saying(rng.choice(asking).format(name, listed(columns)))


def table_rounded_as_told(rng: Random) -> Draft:
    work = study(rng)
    draft = table(rng, work).saying(rounding(rng, work))
    del draft.checks[0]["abs"]
    return draft


def table_in_any_order(rng: Random) -> Draft:
    sentences = [
        "The rows may come in any order.",
        "Row order does not matter.",
        "You need not sort the rows.",
        "The input is sorted by its first column.",
        "Check that each result has the right order of magnitude.",
        "This sort of table goes to the manager first.",
    ]
    return table(rng).saying(rng.choice(sentences))


def ranked(rng: Random, mode: str = "tabular") -> tuple[Study, Draft]:
    work = study(rng)
    column = work.numbers[0]
    work.results.sort(key=lambda row: -row[column])
    sentences = [
        "Sort the rows by {}, largest first.",
        "List them in descending order of {}.",
        "The rows must be ordered by {} from high to low.",
        "Rank the results by {}, with the highest at the top.",
        "Arrange the rows from the largest {} to the smallest.",
        "The file should be sorted on {} (descending).",
        "Put the row with the highest {} first, and go down from there.",
    ]
    draft = table(rng, work) if mode == "tabular" else scripted_table(rng, mode, work)
    return work, draft.saying(rng.choice(sentences).format(column))


def table_in_order(rng: Random) -> Draft:
    _, draft = ranked(rng)
    draft.checks[0]["ordered"] = True
    return draft


def commented(rng: Random) -> tuple[str, Draft]:
    work, column = study(rng), rng.choice(["notes", "comment", "rationale", "explanation", "basis_of_decision"])
    openings = [
        "Checked against the source record",
        "Figures look plausible to me",
        "Recomputed by hand",
        "No concerns",
    ]
    endings = ["nothing more is needed", "worth a second look next month", "the client should be told", "see my file"]
    for row in work.results:
        row[column] = (
            f"{rng.choice(openings)}; {row[work.label]} at {row[work.numbers[0]]:.0f}, so {rng.choice(endings)}."
        )
    return column, table(rng, work).saying(f"Under {column}, explain each result in a sentence.")


def table_with_ignored_comments(rng: Random) -> Draft:
    column, draft = commented(rng)
    draft.checks[0]["ignore_columns"] = [column]
    return draft


def table_beside_lookalikes(rng: Random) -> Draft:
    """The inputs name the same rows and columns as the answer key, and hold none of its results."""
    work = study(rng)
    earlier = [
        row | {name: round(row[name] * rng.uniform(0.6, 0.95), work.places) for name in work.numbers}
        for row in work.results
    ]
    labels = sorted({row[work.label] for row in work.results})
    earlier = [row | {work.label: rng.choice(labels)} for row in earlier]
    lookalikes = {
        "input/template.csv": files.as_csv(
            [dict.fromkeys(row, "") | {work.key: row[work.key]} for row in work.results]
        ),
        "input/last_period.html": files.as_html(earlier),
        "input/archive.sqlite": files.as_database({"last_period": earlier}),
        "input/import.log": files.lines(f"INFO loaded {' '.join(map(str, row.values()))}" for row in work.given),
        "input/owners.json": files.as_json({row[work.key]: rng.choice(["north", "south"]) for row in work.given}),
    }
    return table(rng, work).holding(dict(rng.sample(sorted(lookalikes.items()), 3)))


def table_that_repeats_its_input(rng: Random) -> Draft:
    work = study(rng)
    copied = list(work.given[0])[1]
    for row, given in zip(work.results, work.given, strict=True):
        row[copied] = given[copied]
    draft = table(rng, work)
    # By the audit's contract, a tolerance above 0 that is under half of the last decimal is a flaw.
    draft.checks[0]["tolerance"] = {copied: {"abs": 0}}
    return draft


def table_with_workings(rng: Random) -> Draft:
    draft = table(rng).holding({"reference/workings.txt": b"Checked twice against the handbook.\n"})
    draft.settings["not_graded"] = ["workings.txt"]
    return draft


def table_with_pass_mark(rng: Random) -> Draft:
    draft = table(rng, study(rng, 35))
    draft.checks[0]["pass_mark"] = rng.choice([0.9, 0.95])
    return draft


def two_sheets(rng: Random) -> Draft:
    work = study(rng)
    name, second = f"{work.name}.xlsx", rng.choice(["Summary", "Totals", "Overview"])
    figures = [{"figure": figure, "value": value} for figure, value in work.summary().items()]
    book = files.as_workbook({"Detail": files.grid(work.results), second: files.grid(figures)})
    draft = table(rng, work, "xlsx").holding({f"reference/{name}": book}, second)
    draft.checks[0]["sheet"] = "Detail"
    draft.checks.append(check("tabular", name, key=["figure"], sheet=second, abs=work.step))
    return draft.saying(
        f"Name that sheet Detail. Add a sheet {second} with the columns figure and value, for {listed(work.summary())}."
    )


def cells(rng: Random) -> Draft:
    work = study(rng, 8)
    name = f"{work.name}.xlsx"
    sheets = {"Model": files.grid(work.results), "Headline": [list(pair) for pair in work.summary().items()]}
    blank = {
        "Model": [work.columns, *([row[work.key]] for row in work.results)],
        "Headline": [[each] for each in work.summary()],
    }
    draft = begun(rng, work).saying(
        f"Fill in the numbers on both sheets of input/layout.xlsx and save it as output/{name}."
    )
    draft.checks = [check("cells", name, sheets=list(sheets), cells=["Model!D2:D9"], abs=work.step)]
    contents = {f"reference/{name}": files.as_workbook(sheets), "input/layout.xlsx": files.as_workbook(blank)}
    return draft.saying(f"Fill in {work.label} too.").holding(contents, "Headline")


def fields(rng: Random, work: Study | None = None, ending: str = "", named: bool = True) -> Draft:
    work = work or study(rng)
    name, figures = f"summary.{ending or rng.choice(['json', 'json', 'yaml'])}", work.summary()
    content = files.as_json(figures) if name.endswith("json") else yaml.safe_dump(figures).encode()
    draft = begun(rng, work).holding({f"reference/{name}": content})
    draft.checks = [check("fields", name, abs=work.step)]
    if named:
        return draft.saying(f"Write output/{name} with the keys {listed(figures)}.")
    return draft.saying(
        f"Write output/{name} with the first result's sum and peak, and the second's average and minimum."
    )


def nested_fields(rng: Random, work: Study | None = None) -> Draft:
    work = work or study(rng, 12)
    name = f"{work.name}.json"
    draft = begun(rng, work).holding({f"reference/{name}": files.as_json({"results": work.results, **work.summary()})})
    draft.checks = [check("fields", name, abs=work.step, unordered=["results"])]
    return draft.saying(
        f"Write output/{name} with {listed(work.summary())}, and a list `results` of objects with "
        f"{listed(work.columns)}."
    )


def overlap(rng: Random, work: Study | None = None) -> Draft:
    work = work or study(rng, 60)
    label = min(work.results, key=lambda row: [each[work.label] for each in work.results].count(row[work.label]))[
        work.label
    ]
    chosen = [{work.key: row[work.key]} for row in work.results if row[work.label] == label]
    draft = begun(rng, work).holding({"reference/selected.csv": files.as_csv(chosen)})
    draft.checks = [check("overlap", "selected.csv", key=[work.key])]
    return draft.saying(f"List those that come out as {label} in output/selected.csv, under the heading {work.key}.")


def one_number(rng: Random) -> Draft:
    work = study(rng)
    total = round(sum(row[work.numbers[0]] for row in work.results))
    draft = begun(rng, work).holding({"reference/answer.txt": files.lines([total])})
    draft.checks = [check("exact", "answer.txt")]
    return draft.saying(
        f"Write the total {work.numbers[0]}, rounded to a whole number, to output/answer.txt. Write digits only."
    )


def sequence(rng: Random) -> Draft:
    bases = "".join(rng.choices("ACGT", k=rng.randint(90, 400)))
    opposite = bases[::-1].translate(str.maketrans("ACGT", "TGCA"))
    prompt = "Write the reverse complement of input/insert.txt to output/strand.txt, in capitals on one line."
    contents = {"input/insert.txt": files.lines([bases]), "reference/strand.txt": files.lines([opposite])}
    return Draft(prompt, [check("exact", "strand.txt")], contents)


def field_of(rng: Random, *shape: int) -> np.ndarray:
    return np.random.default_rng(rng.getrandbits(32)).gamma(3, 8, shape)


def array(rng: Random, start: np.ndarray | None = None) -> Draft:
    start = field_of(rng, rng.randint(10, 30), rng.randint(10, 30)) if start is None else start
    prompt = (
        "input/rain.npy holds rainfall. Write its running sum along the last axis, times 0.37, to output/runoff.npy."
    )
    contents = {"input/rain.npy": files.as_npy(start), "reference/runoff.npy": files.as_npy(start.cumsum(-1) * 0.37)}
    return Draft(prompt, [check("array", "runoff.npy", rel=0.001)], contents)


def named_arrays(rng: Random) -> Draft:
    head = field_of(rng, 14, 18)
    north, east = np.gradient(head)
    prompt = (
        "Take the central differences of input/head.npy. Save them in output/slopes.npz as the arrays north and east."
    )
    contents = {
        "input/head.npy": files.as_npy(head),
        "reference/slopes.npz": files.as_npz({"north": north, "east": east}),
    }
    return Draft(prompt, [check("array", "slopes.npz", abs=0.0001)], contents, culprit="east")


def predicted(rng: Random, column: str, known: files.Rows, asked: files.Rows, **bound: Any) -> Draft:
    key = next(iter(asked[0]))
    contents = {
        "input/history.csv": files.as_csv(known),
        "input/to_predict.csv": files.as_csv([{name: row[name] for name in row if name != column} for row in asked]),
        "reference/predictions.csv": files.as_csv([{key: row[key], column: row[column]} for row in asked]),
    }
    prompt = (
        f"Learn from input/history.csv, and predict {column} for each row of input/to_predict.csv. "
        f"Write output/predictions.csv with the columns {key} and {column}."
    )
    return Draft(prompt, [check("metric", "predictions.csv", key=[key], column=column, **bound)], contents)


def classes(rng: Random, share: float = 0.5, hint: float = 0.0, **bound: Any) -> Draft:
    """`share` of the rows are in the commonest class, and `hint` of them have their class in another column."""
    column, common, rare = rng.choice(
        [("outcome", "repaid", "default"), ("grade", "benign", "malignant"), ("churn", 0, 1)]
    )
    rows = []
    for number in range(300):
        truth = common if number % 50 < share * 50 else rare
        guess = truth if number % 20 < hint * 20 else rng.choice([common, rare])
        signal = round(rng.gauss(3 * (truth == rare), 1), 3)
        rows.append({"signal": signal, "age": rng.randint(20, 80), "first_opinion": guess, column: truth})
    asked, known = (
        [{"case": f"C{start + at}"} | row for at, row in enumerate(rng.sample(rows[start : start + size], size))]
        for start, size in ((0, 100), (100, 200))
    )
    return predicted(rng, column, known, asked, **(bound or {"metric": "accuracy", "at_least": 0.88}))


def series(rng: Random) -> tuple[files.Rows, files.Rows]:
    """A rising demand with a weekly cycle, and a planner's rough estimate of it."""
    level, slope = rng.uniform(200, 900), rng.uniform(2, 5)
    rows = []
    for day in range(120):
        demand = level + slope * day + 25 * np.sin(day * 2 * np.pi / 7) + rng.gauss(0, 4)
        date = str(np.datetime64("2025-01-01") + day)
        rows.append(
            {"date": date, "planned": round(float(demand) + rng.gauss(0, 15), 1), "demand": round(float(demand), 1)}
        )
    return rows[:90], rows[90:]


def forecast(rng: Random) -> Draft:
    return predicted(rng, "demand", *series(rng), metric=rng.choice(["rmse", "mae"]), at_most=6.5)


def order_lines(rng: Random) -> files.Rows:
    rows = [
        {"item": f"P{number}", "quantity": rng.randint(2, 9), "price": round(rng.uniform(20, 90), 2)}
        for number in rng.sample(range(100, 999), 6)
    ]
    return [row | {"total": round(row["quantity"] * row["price"], 2)} for row in rows]


def rules(rng: Random) -> Draft:
    rows = order_lines(rng)
    budget = round(sum(row["total"] for row in rows), -1)
    span, items = f"{budget - 40:.0f} to {budget + 40:.0f}", ", ".join(row["item"] for row in rows)
    wanted = [
        {"kind": "rows", "value": "5 to 6"},
        {"kind": "unique", "column": "item"},
        {"kind": "one_of", "column": "item", "value": items},
        {"kind": "formula", "column": "total", "value": "quantity * price", "abs": 0.01},
        {"kind": "sum", "column": "total", "value": span},
    ]
    prompt = (
        f"Choose 5 to 6 different items from input/prices.csv so that the purchase comes to {span}. "
        "Write output/purchase.csv with the columns item, quantity, price and total, which is quantity times price."
    )
    prices = files.as_csv([{"item": row["item"], "price": row["price"]} for row in rows])
    contents = {"input/prices.csv": prices, "reference/purchase.csv": files.as_csv(rows)}
    return Draft(prompt, [check("rules", "purchase.csv", rules=wanted)], contents)


def memo(work: Study) -> list[str]:
    total, highest, *_ = work.summary().values()
    return ["Memo to the manager", f"The grand total comes to {total:,}.", f"The peak for one record is {highest:,}."]


def phrases(rng: Random, work: Study | None = None) -> Draft:
    work = work or study(rng)
    name = rng.choice(["memo.md", "memo.docx"])
    content = files.lines(memo(work)) if name.endswith("md") else files.as_docx(memo(work))
    total, highest, *_ = work.summary().values()
    figures = [
        {"value": str(value), "near": near, "rel": 0.001} for value, near in ((total, "total"), (highest, "peak"))
    ]
    draft = begun(rng, work).holding({f"reference/{name}": content})
    draft.checks = [{"mode": "phrases", "output": name, "figures": figures, "most_numbers": 12}]
    return draft.saying(
        f"Write output/{name}, a short memo that gives the total and the peak of {work.numbers[0]}, in those words."
    )


def part(rng: Random) -> tuple[str, trimesh.Trimesh]:
    bore, outer, height = rng.randint(6, 12), rng.randint(18, 30), rng.randint(10, 40)
    words = f"a spacer {height} mm long, with radii of {bore} and {outer} mm, centred on the origin along z"
    return words, trimesh.creation.annulus(bore, outer, height, sections=48)


def geometric(rng: Random, made: tuple[str, trimesh.Trimesh] | None = None) -> Draft:
    words, mesh = made or part(rng)
    contents = {"input/drawing.txt": f"Make {words}.\n".encode(), "reference/spacer.stl": mesh.export(file_type="stl")}
    bands = [{"within": 0.3, "weight": 1}]
    prompt = "Model the part in input/drawing.txt, in millimetres, as output/spacer.stl."
    return Draft(prompt, [check("geometric", "spacer.stl", bands=bands, samples=2000)], contents)


def layout(rng: Random) -> tuple[files.Rows, Image.Image]:
    picture = Image.new("RGB", (160, 120), "white")
    boxes = [
        {"x": rng.randint(0, 120), "y": rng.randint(0, 80), "size": rng.randint(20, 38), "colour": colour}
        for colour in ("navy", "crimson", "teal", "orange", "black")
    ]
    for box in boxes:
        corners = (box["x"], box["y"], box["x"] + box["size"] - 1, box["y"] + box["size"] - 1)
        ImageDraw.Draw(picture).rectangle(corners, box["colour"])
    return boxes, picture


def visual(rng: Random, made: tuple[files.Rows, Image.Image] | None = None) -> Draft:
    boxes, picture = made or layout(rng)
    prompt = (
        "Paint the squares of input/squares.csv, one after another, on a white 160 by 120 picture, output/plan.png."
    )
    contents = {"input/squares.csv": files.as_csv(boxes), "reference/plan.png": files.as_picture(picture)}
    return Draft(prompt, [check("visual", "plan.png")], contents)


def executable(rng: Random) -> Draft:
    factor = rng.randint(3, 9)
    program = f"print(sum(int(word) ** 2 for word in input().split()) * {factor})\n"
    contents = {"examples/good/solve.py": program.encode(), "input/sample.in": b"1 2\n"}
    for case in range(3):
        numbers = rng.sample(range(2, 500), 5)
        contents[f"reference/cases/{case}.in"] = files.lines([" ".join(map(str, numbers))])
        contents[f"reference/cases/{case}.out"] = files.lines([sum(each**2 for each in numbers) * factor])
    prompt = (
        f"Write output/solve.py. It reads one line of whole numbers and prints {factor} times the sum of their squares."
    )
    return Draft(
        prompt, [{"mode": "executable", "command": ["python3", "output/solve.py"], "cases": "cases"}], contents
    )


REPLAY = b"""import json
levels = json.load(open("input/tanks.json"))
for tank, litres in json.load(open("output/fills.json")).items():
    levels[tank] += litres
print(json.dumps(levels))
"""


def behavioral(rng: Random) -> Draft:
    levels = {f"T{number}": rng.randint(100, 700) for number in rng.sample(range(10, 99), 5)}
    contents = {
        "input/tanks.json": files.as_json(levels),
        "grader/replay.py": REPLAY,
        "reference/state.json": files.as_json({tank: 2 * level + 35 for tank, level in levels.items()}),
        "examples/good/fills.json": files.as_json({tank: level + 35 for tank, level in levels.items()}),
    }
    prompt = "Each tank in input/tanks.json must reach twice its level plus 35 litres. "
    prompt += "Write output/fills.json, from tank to litres added."
    return Draft(
        prompt,
        [{"mode": "behavioral", "command": ["python3", "grader/replay.py"], "reference": "state.json"}],
        contents,
    )


def deliverables(rng: Random) -> Draft:
    draft = table(rng)
    draft.settings["gate"] = [{"mode": "files", "files": [draft.checks[0]["output"]]}]
    return draft


def scripted_number(rng: Random, mode: str, body: str = scripts.NUMBER) -> Draft:
    return scripts.graded_by(one_number(rng), mode, "answer.txt", body)


def scripted_fields(
    rng: Random, mode: str, test: str = "close(got[name], want[name])", read: int = 4, named: bool = True
) -> Draft:
    work = study(rng)
    names = list(work.summary())
    body = scripts.FIELDS.format(names=names[:read], test=test)
    draft = scripts.graded_by(fields(rng, work, "json", named), mode, "summary.json", body, work.step)
    return draft.holding({}, names[-1] if read < len(names) else "")


def scripted_table(
    rng: Random, mode: str, work: Study | None = None, test: str = "close(mine[name], row[name])", read: int = 2
) -> Draft:
    work = work or study(rng)
    body = scripts.TABLE.format(key=work.key, test=test, numbers=work.numbers[:read], labels=[work.label])
    draft = scripts.graded_by(table(rng, work, "csv"), mode, f"{work.name}.csv", body, work.step)
    return draft.holding({}, work.numbers[-1] if read < 2 else "")


def scripted_frames(rng: Random, mode: str, read: int = 4) -> Draft:
    draft = array(rng, field_of(rng, 4, 8, 8)).saying("It has four frames. Save it as float64 in C order.")
    return scripts.graded_by(draft, mode, "runoff.npy", scripts.FRAMES.format(count=read * 64), 0.001)


def scripted_archive(rng: Random, mode: str) -> Draft:
    pages = {f"{name}.txt": files.lines(rng.sample(range(1000, 9999), 8)) for name in ("north", "south", "west")}
    members = {name: files.lines(int(word) * 3 for word in page.split()) for name, page in pages.items()}
    prompt = "Treble every count in the files of input/. Put the new files, under the same names, in output/counts.zip."
    contents = {f"input/{name}": page for name, page in pages.items()} | {"reference/counts.zip": files.as_zip(members)}
    return scripts.graded_by(Draft(prompt, [], contents), mode, "counts.zip", scripts.MEMBERS)


def example(rng: Random, name: str) -> Draft:
    """For the modes that have no generator here. It is the same for every seed."""
    folder = Path(__file__).parents[2] / "examples" / name
    contents = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    settings = tomllib.loads(contents.pop("task.toml").decode())
    return Draft(settings.pop("prompt"), settings.pop("check"), contents, settings)


Maker = Callable[[Random], Draft]
EXAMPLES: dict[str, Maker] = {
    name: partial(example, name=name) for name in ("flooded-parcels", "melody-transcription", "jingle-mixdown")
}
SOUND: dict[str, Maker] = EXAMPLES | {
    "table": table,
    "rounded as the prompt says": table_rounded_as_told,
    "words about order that ask for none": table_in_any_order,
    "an order that is graded": table_in_order,
    "comments that are ignored": table_with_ignored_comments,
    "inputs that look like the key": table_beside_lookalikes,
    "a column copied from the input": table_that_repeats_its_input,
    "workings that are not graded": table_with_workings,
    "pass mark": table_with_pass_mark,
    "gate": deliverables,
    "two sheets": two_sheets,
    "workbook": cells,
    "figures": fields,
    "nested values": nested_fields,
    "selection": overlap,
    "one number": one_number,
    "sequence": sequence,
    "grid": array,
    "named arrays": named_arrays,
    "classes": classes,
    "forecast": forecast,
    "purchase": rules,
    "memo": phrases,
    "part": geometric,
    "picture": visual,
    "program": executable,
    "replay": behavioral,
    "verifier of a number": partial(scripted_number, mode="verifier"),
    "verifier of figures": partial(scripted_fields, mode="verifier"),
    "verifier of a table": partial(scripted_table, mode="verifier"),
    "verifier of frames": partial(scripted_frames, mode="verifier"),
    "verifier of an archive": partial(scripted_archive, mode="verifier"),
    "main.py of figures": partial(scripted_fields, mode="main.py"),
    "main.py of a table": partial(scripted_table, mode="main.py"),
}
