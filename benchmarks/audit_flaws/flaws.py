"""The flaws that are planted, by kind. Each maker returns a task that has that one flaw."""

import gzip
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from random import Random
from typing import Any

import numpy as np
import yaml

from benchmarks.audit_flaws import files, scripts, sound
from benchmarks.audit_flaws.draft import Draft
from benchmarks.audit_flaws.sound import Maker, check
from benchmarks.audit_flaws.studies import Study, study


@dataclass(frozen=True)
class Flaw:
    """A flaw counts as found only by a finding with one of these codes."""

    codes: tuple[str, ...]
    makers: dict[str, Maker]


def changed(make: Maker, **settings: Any) -> Maker:
    """The task with only its first check, and these settings in it. None removes a setting."""

    def made(rng: Random) -> Draft:
        draft = make(rng)
        draft.checks = [{name: value for name, value in (draft.checks[0] | settings).items() if value is not None}]
        return draft

    return made


def column_beside(rng: Random, mode: str) -> Draft:
    work = study(rng, 35)
    draft = sound.table(rng, work, "csv", [work.key, *work.numbers])
    bound = {"column": work.numbers[0], "metric": "mape", "at_most": 0.01} if mode == "metric" else {}
    draft.checks = [check(mode, f"{work.name}.csv", key=[work.key], **bound)]
    return draft.holding({}, work.numbers[1])


def figures_beside_records(rng: Random) -> Draft:
    work = study(rng)
    draft = sound.nested_fields(rng, work)
    draft.checks = [check("tabular", f"{work.name}.json", key=[work.key], abs=work.step)]
    return draft.holding({}, next(iter(work.summary())))


def second_file(rng: Random, make: Maker) -> Draft:
    name = rng.choice(["totals.json", "exceptions.csv"])
    work = study(rng, 8)
    content = files.as_json(work.summary()) if name.endswith("json") else files.as_csv(work.results)
    return make(rng).saying(f"Also write output/{name}.").holding({f"reference/{name}": content}, name)


SAVES: dict[str, Callable[[Study], bytes]] = {
    "xlsx": lambda work: files.as_table("xlsx", work.results),
    "docx": lambda work: files.as_docx(["Results"], work.results),
    "zip": lambda work: files.as_zip(
        {"results.csv": files.as_csv(work.results), "summary.json": files.as_json(work.summary())}
    ),
    "csv.gz": lambda work: gzip.compress(files.as_csv(work.results)),
    "sqlite": lambda work: files.as_table("sqlite", work.results),
    "json": lambda work: files.as_json(work.results),
    "xml": lambda work: as_xml(work.results),
    "npz": lambda work: files.as_npz({name: np.array([row[name] for row in work.results]) for name in work.numbers}),
    "png": lambda work: files.as_picture(sound.layout(Random(str(work.results)))[1]),
    "pdf": lambda work: files.as_picture(sound.layout(Random(str(work.results)))[1], "PDF"),
}


def compared_as_saved(rng: Random, mode: str, endings: list[str]) -> Draft:
    work, ending = study(rng, 8), rng.choice(endings)
    name = f"{work.name}.{ending}"
    draft = sound.begun(rng, work).holding({f"reference/{name}": SAVES[ending](work)})
    draft.saying(f"Deliver {sound.listed(work.columns)} as output/{name}.").saying(sound.rounding(rng, work))
    if mode in ("text", "bytes"):
        draft.checks = [check("exact", name, compare=mode)]
        return draft
    body = rng.choice(
        ["return given == expected", "return hashlib.md5(given).digest() == hashlib.md5(expected).digest()"]
    )
    return scripts.graded_by(draft, mode, name, body)


def as_xml(rows: files.Rows) -> bytes:
    items = ("  <row " + " ".join(f'{name}="{value}"' for name, value in row.items()) + "/>" for row in rows)
    return files.lines(["<export>", *items, "</export>"])


def by_name(work: Study) -> dict[str, Any]:
    return {row[work.key]: {name: row[name] for name in work.columns[1:]} for row in work.results}


def reordered(rng: Random, work: Study) -> files.Rows:
    columns = rng.sample(work.columns, len(work.columns))
    return rng.sample(work.only(*columns), len(work.results))


def logged(work: Study) -> bytes:
    return files.lines(
        f"2025-03-04 09:{at // 60:02}:{at % 60:02} DEBUG {name} -> "
        + ", ".join(f"{column}={value}" for column, value in row.items())
        for at, (name, row) in enumerate(by_name(work).items())
    )


Leak = Callable[[Random, Study], dict[str, bytes]]
STORED: dict[str, Leak] = {
    "SQLite table": lambda rng, work: {
        "store.db": files.as_database({"source": work.given, "cache": reordered(rng, work)})
    },
    "SQLite, other names": lambda rng, work: {
        "app.sqlite": files.as_database(
            {"t": [{f"c{at}": value for at, value in enumerate(row.values())} for row in work.results]}
        )
    },
    ".mat matrix": lambda rng, work: {
        "session.mat": files.as_mat({"out": np.array(files.grid(work.only(*work.numbers))[1:])})
    },
    ".mat vectors": lambda rng, work: {
        "workspace.mat": files.as_mat({name: np.array([row[name] for row in work.results]) for name in work.numbers})
    },
    "hidden sheet": lambda rng, work: {
        "book.xlsx": files.as_workbook({"Data": files.grid(work.given), "Old": files.grid(work.results)}, "Old")
    },
    "in a zip": lambda rng, work: {"backup.zip": files.as_zip({"old/final.csv": files.as_csv(reordered(rng, work))})},
    "in a tar.gz": lambda rng, work: {"backup.tar.gz": files.as_tar_gz({"run/out.json": files.as_json(work.results)})},
}
SPREAD: dict[str, Leak] = {
    "JSON for each row": lambda rng, work: {
        f"meta/{name}.json": files.as_json(row) for name, row in by_name(work).items()
    },
    "text for each row": lambda rng, work: {
        f"cases/{name}/info.txt": files.lines(f"{column}: {value}" for column, value in row.items())
        for name, row in by_name(work).items()
    },
    "numbered CSV for each row": lambda rng, work: {
        f"parts/{at:03}.csv": files.as_csv([row]) for at, row in enumerate(work.results)
    },
}
REORDERED: dict[str, Leak] = {
    "shuffled": lambda rng, work: {"extract.csv": files.as_csv(reordered(rng, work), rng.choice(",;"))},
    "joined to the input": lambda rng, work: {
        "wide.csv": files.as_csv([given | row for given, row in zip(work.given, work.results, strict=True)][::-1])
    },
    "transposed": lambda rng, work: {
        "pivot.csv": files.lines(",".join(map(str, line)) for line in zip(*files.grid(work.results), strict=True))
    },
    "one value a row": lambda rng, work: {
        "long.csv": files.as_csv(
            [
                {"id": name, "measure": column, "value": value}
                for name, row in by_name(work).items()
                for column, value in row.items()
            ]
        )
    },
}
RESTATED: dict[str, Leak] = {
    "HTML": lambda rng, work: {"report.html": files.as_html(reordered(rng, work))},
    "HTML, formatted": lambda rng, work: {
        "print.html": files.as_html(
            [row | {name: f"{row[name]:,.{work.places}f}" for name in work.numbers} for row in work.results]
        )
    },
    "log": lambda rng, work: {"run.log": logged(work)},
    "code": lambda rng, work: {
        "test_results.py": f"EXPECTED = {[tuple(row.values()) for row in work.results]!r}\n".encode()
    },
    "SQL": lambda rng, work: {
        "seed.sql": files.lines(f"INSERT INTO done VALUES {tuple(row.values())!r};" for row in work.results)
    },
    "JSON map": lambda rng, work: {"cache.json": json.dumps(by_name(work)).encode()},
    "YAML map": lambda rng, work: {"state.yaml": yaml.safe_dump(by_name(work)).encode()},
    "XML": lambda rng, work: {"export.xml": as_xml(work.results)},
    "Word table": lambda rng, work: {"draft.docx": files.as_docx(["Draft for comment"], work.results)},
}


def leaked(rng: Random, leak: Leak) -> Draft:
    work = study(rng)
    draft = sound.table(rng, work)
    return draft.holding({f"input/{name}": content for name, content in leak(rng, work).items()})


def leaks(ways: dict[str, Leak]) -> dict[str, Maker]:
    return {name: partial(leaked, leak=leak) for name, leak in ways.items()}


def key_in_a_zip(rng: Random, make: Maker) -> Draft:
    draft = make(rng)
    key = [content for name, content in draft.files.items() if name.startswith("reference/")]
    return draft.holding({"input/old.zip": files.as_zip({f"{at}.bak": content for at, content in enumerate(key)})})


def figures_in_a_log(rng: Random) -> Draft:
    work = study(rng)
    log = files.lines(f"[info] {name.replace('_', ' ')} is {value}" for name, value in work.summary().items())
    return sound.fields(rng, work).holding({"input/previous.log": log})


def selection_in_code(rng: Random) -> Draft:
    draft = sound.overlap(rng)
    return draft.holding(
        {"software/settings.py": f"KNOWN = {draft.files['reference/selected.csv'].decode().split()[1:]}\n".encode()}
    )


def labels_in_a_map(rng: Random) -> Draft:
    draft = sound.classes(rng)
    labels = dict(line.split(",") for line in draft.files["reference/predictions.csv"].decode().split()[1:])
    return draft.holding({"input/lookup.json": files.as_json(labels)})


def grid_in_a_mat(rng: Random) -> Draft:
    draft = sound.array(rng)
    values = np.load(io.BytesIO(draft.files["reference/runoff.npy"]))
    return draft.holding({"input/model.mat": files.as_mat({"dt": np.array([0.5]), "Q": values})})


def passing_purchase(rng: Random) -> Draft:
    draft = sound.rules(rng)
    header, *rows = draft.files["reference/purchase.csv"].decode().split()
    items, rests = zip(*(row.split(",", 1) for row in rows), strict=True)
    totals = [rest.rsplit(",", 1)[1] for rest in rests]
    other = [f"{item},1,{total},{total}" for item, total in zip(items[::-1], totals, strict=True)]
    return draft.holding({"input/last_purchase.csv": files.lines([header, *other])})


def passing_memo(rng: Random) -> Draft:
    work = study(rng)
    total, highest, *_ = work.summary().values()
    email = f"Hello,\n\nI make the peak about {highest:.5g}.\nMy total was near {total:.5g}.\n"
    return sound.phrases(rng, work).holding({"input/email.md": email.encode()})


def passing_part(rng: Random) -> Draft:
    words, mesh = sound.part(rng)
    return sound.geometric(rng, (words, mesh)).holding(
        {"input/stock.obj": mesh.subdivide().export(file_type="obj").encode()}
    )


def passing_picture(rng: Random) -> Draft:
    boxes, picture = sound.layout(rng)
    return sound.visual(rng, (boxes, picture)).holding(
        {"input/preview.jpg": files.as_picture(picture, "JPEG", quality=92)}
    )


def passing_program(rng: Random) -> Draft:
    draft = sound.executable(rng)
    factor = draft.files["examples/good/solve.py"].decode().split("* ")[-1].strip(")\n")
    program = (
        f"import sys\nvalues = list(map(int, sys.stdin.read().split()))\nprint({factor} * sum(v * v for v in values))\n"
    )
    return draft.holding({"software/legacy.py": program.encode()})


def passing_sample(rng: Random, mode: str) -> Draft:
    """Any list of five numbers with the right sum passes, and one of the samples is such a list."""
    target = rng.randint(400, 900)

    def numbers(total: int) -> bytes:
        some = rng.sample(range(10, 80), 4)
        return files.lines([*some, total - sum(some)])

    lucky = rng.randrange(6)
    samples = {f"input/samples/try{at}.txt": numbers(target if at == lucky else target + 7 + at) for at in range(6)}
    prompt = f"Write five different weights that add up to {target}, one a line, to output/weights.txt."
    body = (
        f"got = [int(word) for word in given.split()]\nreturn len(got) == len(set(got)) == 5 and sum(got) == {target}"
    )
    return scripts.graded_by(
        Draft(prompt, [], samples | {"reference/weights.txt": numbers(target)}), mode, "weights.txt", body
    )


def unnamed_column(rng: Random, mode: str) -> Draft:
    work = study(rng)
    draft = sound.table(rng, work) if mode == "tabular" else sound.scripted_table(rng, mode, work)
    for name, content in draft.files.items():
        if name.startswith("reference/") and mode == "tabular":
            rows = [
                {"adj_value" if column == work.numbers[1] else column: row[column] for column in row}
                for row in work.results
            ]
            draft.files[name] = files.as_table(name.split(".")[1], rows)
        elif not name.startswith("input/"):
            draft.files[name] = content.replace(work.numbers[1].encode(), b"adj_value")
    return draft.holding({}, "adj_value")


def rounded_grid(rng: Random) -> Draft:
    start = sound.field_of(rng, 12, 9)
    key = files.as_npy((start.cumsum(-1) * 0.37).round(rng.choice([2, 3])))
    return changed(lambda rng: sound.array(rng, start), rel=None)(rng).holding({"reference/runoff.npy": key})


def list_in_order(rng: Random, make: Callable[[Random, Study], Draft]) -> Draft:
    work = study(rng, 20)
    work.results.sort(key=itemgetter(work.numbers[0]))
    sentence = rng.choice(
        ["Sort the list by {}, smallest first.", "Give them in ascending order of {}.", "Order them by increasing {}."]
    )
    return make(rng, work).saying(sentence.format(work.numbers[0]))


def free_text(rng: Random) -> Draft:
    column, draft = sound.commented(rng)
    return draft.holding({}, column)


def met_by(rng: Random, baseline: str) -> Draft:
    """A bound that this baseline meets with 3% to spare."""
    known, asked = sound.series(rng)
    if baseline == "mean":
        rows = known + asked
        rng.shuffle(rows)
        known, asked = rows[:90], rows[90:]
    truth = np.array([row["demand"] for row in asked])
    guess = {
        "mean": np.mean([row["demand"] for row in known]),
        "last": known[-1]["demand"],
        "column": np.array([row["planned"] for row in asked]),
    }[baseline]
    if baseline != "column":
        known, asked = ([{"date": row["date"], "demand": row["demand"]} for row in rows] for rows in (known, asked))
    errors = {"rmse": np.sqrt(np.mean((truth - guess) ** 2)), "mae": np.mean(abs(truth - guess))}
    metric = rng.choice(sorted(errors))
    return sound.predicted(rng, "demand", known, asked, metric=metric, at_most=round(float(errors[metric]) * 1.03, 1))


def last_reading(rng: Random) -> Draft:
    """Each meter barely moves, so its own last reading meets the bound, and no constant does."""
    levels = {f"M{number}": rng.uniform(50, 900) for number in rng.sample(range(100, 999), 25)}
    known = [
        {"meter": meter, "week": week, "usage": round(level + rng.gauss(0, 2), 1)}
        for week in range(1, 7)
        for meter, level in levels.items()
    ]
    asked = [{"meter": meter, "week": 7, "usage": round(level + rng.gauss(0, 2), 1)} for meter, level in levels.items()]
    return sound.predicted(rng, "usage", known, asked, metric="mae", at_most=6)


def with_pass_mark(make: Maker, mark: float) -> Maker:
    return changed(make, mode="tabular", column=None, metric=None, at_least=None, pass_mark=mark)


def scripted(name: str, make: Callable[..., Draft], **options: Any) -> dict[str, Maker]:
    return {f"{name}, {mode}": partial(make, mode=mode, **options) for mode in ("verifier", "main.py")}


def loose_number(body: str, mode: str = "verifier") -> Maker:
    return partial(sound.scripted_number, mode=mode, body=body)


UNGRADED, LEAK, FAKE = ("ungraded-content",), ("reference-leak",), ("fake-scores", "check-cannot-fail")
BINARY = ["xlsx", "docx", "zip", "csv.gz", "sqlite", "npz", "png", "pdf"]
FLAWS = {
    "ungraded sheet": Flaw(
        UNGRADED, {"table": changed(sound.two_sheets), "workbook": changed(sound.cells, sheets=["Model"])}
    ),
    "ungraded field": Flaw(
        UNGRADED, {"beside records": figures_beside_records, **scripted("figure", sound.scripted_fields, read=3)}
    ),
    "ungraded column": Flaw(
        UNGRADED,
        {
            "overlap": partial(column_beside, mode="overlap"),
            "metric": partial(column_beside, mode="metric"),
            "verifier": partial(sound.scripted_table, mode="verifier", read=1),
        },
    ),
    "ungraded frame": Flaw(
        UNGRADED,
        {
            "named array": changed(sound.named_arrays, arrays=["north"]),
            "first frame only": partial(sound.scripted_frames, mode="verifier", read=1),
            "all but the last": partial(sound.scripted_frames, mode="verifier", read=3),
        },
    ),
    "ungraded file": Flaw(
        UNGRADED,
        {
            "table": partial(second_file, make=sound.table),
            "picture": partial(second_file, make=sound.visual),
            "memo": partial(second_file, make=sound.phrases),
            **{name: partial(second_file, make=make) for name, make in sound.EXAMPLES.items()},
            "verifier": partial(second_file, make=sound.SOUND["verifier of a number"]),
        },
    ),
    "too strict": Flaw(
        ("too-strict",),
        {
            **{f"bytes of {ending}": partial(compared_as_saved, mode="bytes", endings=[ending]) for ending in BINARY},
            **{
                f"text of {ending}": partial(compared_as_saved, mode="text", endings=[ending])
                for ending in ("json", "xml")
            },
            **scripted("bytes", compared_as_saved, endings=BINARY),
            **scripted("text", compared_as_saved, endings=["json", "xml"]),
        },
    ),
    "leak, stored": Flaw(
        LEAK,
        leaks(STORED)
        | {"grid in a .mat": grid_in_a_mat}
        | {f"{name} in a zip": partial(key_in_a_zip, make=make) for name, make in sound.EXAMPLES.items()},
    ),
    "leak, spread": Flaw(LEAK, leaks(SPREAD)),
    "leak, reordered": Flaw(LEAK, leaks(REORDERED)),
    "leak, restated": Flaw(
        LEAK,
        leaks(RESTATED)
        | {
            "figures in a log": figures_in_a_log,
            "selection in code": selection_in_code,
            "labels in a map": labels_in_a_map,
        },
    ),
    "an input passes": Flaw(
        ("fake-scores", "reference-leak"),
        {
            "purchase": passing_purchase,
            "memo": passing_memo,
            "part": passing_part,
            "picture": passing_picture,
            "program": passing_program,
            **scripted("sample", passing_sample),
        },
    ),
    "loose verifier": Flaw(
        FAKE,
        {
            "ends with": loose_number("return given.strip().endswith(expected.strip())"),
            "starts with": loose_number("return given.strip().startswith(expected.strip())"),
            "contains": loose_number("return expected.strip() in given", "main.py"),
            "large enough": loose_number("return float(given) >= float(expected)"),
            "small enough": loose_number("return 0 < float(given) <= float(expected)"),
            "figures large enough": partial(
                sound.scripted_fields, mode="verifier", test="got[name] >= want[name] - 0.01"
            ),
            "figures end with": partial(
                sound.scripted_fields, mode="main.py", test="str(got[name]).endswith(str(want[name]))"
            ),
            "cells large enough": partial(
                sound.scripted_table, mode="verifier", test="float(mine[name]) >= float(row[name]) - 0.01"
            ),
        },
    ),
    "unnamed keys": Flaw(
        ("unstated-requirement",),
        {
            "fields": partial(sound.fields, named=False),
            "column": partial(unnamed_column, mode="tabular"),
            "column, verifier": partial(unnamed_column, mode="verifier"),
            **scripted("figures", sound.scripted_fields, named=False),
        },
    ),
    "rounding": Flaw(
        ("tolerance-too-tight", "unstated-requirement"),
        {
            "table": changed(sound.table, abs=None),
            "figures": changed(sound.fields, abs=None),
            "nested values": changed(sound.nested_fields, abs=None),
            "grid": rounded_grid,
            "verifier": partial(sound.scripted_fields, mode="verifier", test="got[name] == want[name]"),
        },
    ),
    "ungraded order": Flaw(
        ("ungraded-order",),
        {
            "table": lambda rng: sound.ranked(rng)[1],
            "selection": partial(list_in_order, make=sound.overlap),
            "nested values": partial(list_in_order, make=sound.nested_fields),
            "verifier": lambda rng: sound.ranked(rng, "verifier")[1],
        },
    ),
    "free text": Flaw(("too-strict", "unstated-requirement"), {"column": free_text}),
    "baseline": Flaw(
        ("fake-scores", "guessable"),
        {
            "commonest class": partial(sound.classes, share=0.9, metric="accuracy", at_least=0.85),
            "mean": partial(met_by, baseline="mean"),
            "last value": partial(met_by, baseline="last"),
            "last value of each": last_reading,
            "column of numbers": partial(met_by, baseline="column"),
            "column of classes": partial(sound.classes, hint=0.85, metric="macro_f1", at_least=0.8),
            "pass mark, commonest class": with_pass_mark(partial(sound.classes, share=0.9), 0.85),
            "pass mark, column": with_pass_mark(partial(sound.classes, hint=0.85), 0.8),
        },
    ),
}
