"""Social sciences."""

import numpy as np

from benchmarks.ale_graders.case import MARK, NUMBER_AS_TEXT, Case, check, present, rule
from benchmarks.ale_graders.files import File


def reproduced_coefficients() -> Case:
    task, outcomes = {"task_id": "atwood_2022_table2_vaccination_effect"}, [f"outcome_{n}" for n in range(6)]
    values = dict(zip(outcomes, np.random.default_rng(18).normal(0, 1, 6).round(3).tolist(), strict=True))

    def coefficients(name: str, key: str, **more: int) -> File:
        return File(name, task | {"coefficients": [{"outcome": n, key: v, **more} for n, v in values.items()]})

    paper = coefficients("paper_coefficients.json", "paper_estimate")
    code = coefficients("code_coefficients.json", "code_estimate")
    verdict = File(
        "verdict.json", task | {"matched": 6, "total": 6, "match_rate": 1.0, "verdict": "fully_reproducible"}
    )
    rows = [
        {"outcome": name, "paper_value": value, "code_value": value, "decimals": 3, "rounded_code_value": value}
        | {"is_match": "true", "source_file": "table2.log", "source_line": 12}
        for name, value in values.items()
    ]
    matches, repairs = File("coefficient_matches.csv", rows), File("repair_log.json", task | {"repairs": []})
    log, estimate = File("execution_log.txt", "Ran the regressions.\n"), ("coefficients", 2, "code_estimate")
    gold = coefficients("hidden_gold/gold_paper_coefficients.json", "paper_estimate", paper_estimate_decimals=3)
    return Case(
        "social_sciences/atwood_2022_measles_vaccine_reproduction",
        output=(code, paper, verdict, matches, repairs, log),
        checks=(
            check("fields", paper, unordered=["coefficients"]),
            check("fields", code, unordered=["coefficients"], abs=0.0005),
            check("fields", verdict),
            check("fields", repairs, ignore=["repairs"]),
            check("overlap", matches, key=["outcome"]),
            check("rules", matches, rules=[rule("one_of", "is_match", "true, false"), {"kind": "rows", "value": "6"}]),
            present(log),
        ),
        ale_key=(gold, verdict.named("hidden_gold/gold_verdict.json")),
        right={
            "outcomes reversed": code.set("coefficients", to=code.at("coefficients")[::-1]),
            "an estimate off by 0.00049": code.shift(*estimate, by=0.00049),
            "an estimate as text": code.set(*estimate, to=str(code.at(*estimate))),
            "a repair": repairs.set("repairs", to=["Changed a path."]),
        },
        damaged={
            "an estimate off by 0.00051": code.shift(*estimate, by=0.00051),
            "the paper misquoted": paper.shift("coefficients", 0, "paper_estimate", by=0.001),
            "a wrong verdict": verdict.set("verdict", to="largely_reproducible"),
            "a match missing": matches.without(3),
        },
        explained={"a byte order mark": MARK, "an estimate as text": NUMBER_AS_TEXT},
    )
