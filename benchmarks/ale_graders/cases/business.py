"""Business and finance."""

from typing import Any

import numpy as np
from openpyxl.styles import Font, PatternFill

from benchmarks.ale_graders.case import (
    FIXED_HEADER,
    MARK,
    NUMBER_AS_TEXT,
    Case,
    Cause,
    check,
    condition,
    only_ale,
    only_ours,
    present,
    rule,
)
from benchmarks.ale_graders.files import File, workbook, written


def balance_sheet() -> Case:
    cash, stock, plant, loans = np.random.default_rng(1).integers(10_000, 90_000, 4).tolist()
    total, sheet = cash + stock + plant, "consolidated_balance_sheet"
    about = {"company": "Orchard Ltd", "ticker": "ORCH", "period_of_report": "2024-09-30"}
    figures = {
        "assets": {"current": {"cash": cash, "stock": stock}, "plant": plant, "total_assets": total},
        "liabilities": {"loans": loans, "total_liabilities": loans},
        "shareholders_equity": {"deficit": -1200, "total_shareholders_equity": total - loans},
    }
    file = File("balance_sheet.json", {"metadata": about | {"currency": "USD", "unit": "millions"}, sheet: figures})
    unit = condition("metadata.unit", "one_of", "millions, USD_millions")
    return Case(
        "business_finance/financial_stmt_reconstruction_aapl_fy2024",
        output=(file,),
        checks=(check("fields", file, ignore=["metadata.unit"], conditions=[unit]),),
        ale_key=(file.named("aapl_fy2024_balance_sheet_reference.json"),),
        right={
            "a figure with a decimal point": file.set(sheet, "assets", "plant", to=float(plant)),
            "a figure as text": file.set(sheet, "assets", "plant", to=f"{plant:,}"),
            "the unit's other name": file.set("metadata", "unit", to="USD_millions"),
        },
        damaged={
            "a figure off by 1": file.shift(sheet, "assets", "current", "cash", by=1),
            "a sign lost": file.scale(sheet, "shareholders_equity", "deficit", by=-1),
            "a line missing": file.without(sheet, "assets", "current", "stock"),
            "another period": file.set("metadata", "period_of_report", to="2023-09-30"),
        },
        explained={
            "a byte order mark": MARK,
            "a figure as text": NUMBER_AS_TEXT,
        },
    )


def operational_risk() -> Case:
    random, category, line, amount = np.random.default_rng(2), "Loss_Event_Category", "Business_Line", "Loss_Amount_CNY"
    rows = [
        {"Event_ID": f"E{n:03}", category: f"EL{n % 7 + 1}", line: f"BL{random.integers(1, 9)}", amount: int(loss)}
        for n, loss in enumerate(random.integers(5_000, 900_000, 60))
    ]
    events, log = File("classified_events.csv", rows), File("execution_log.txt", "Classified 60 events.\n")
    steps = {"alpha_coefficient": 0.15, "positive_gi_sum_cny": 24e6, "number_of_years": 3, "average_annual_gi_cny": 8e6}
    years, capital = {"2021": 7e6, "2022": 8e6, "2023": 9e6}, "or_regulatory_capital_cny"
    result = File("capital_calculation.json", steps | {"gross_income_years": years, capital: 1.2e6})
    codes = {category: [f"EL{n}" for n in range(1, 8)], line: [f"BL{n}" for n in range(1, 9)]}
    any_number = {name: {"min": 0} for name in (*steps, "gross_income_years")}

    def mislabelled(count: int) -> File:
        wrong = [row | {category: "EL2" if row[category] == "EL1" else "EL1"} for row in rows[:count]]
        return events.instead(wrong + rows[count:])

    return Case(
        "business_finance/basel_operational_risk_bia_cn",
        output=(events, result, log),
        checks=(
            *(
                check("metric", events, key=["Event_ID"], column=name, metric="accuracy", at_least=0.9)
                for name in codes
            ),
            check("rules", events, rules=[rule("one_of", name, ", ".join(values)) for name, values in codes.items()]),
            check("tabular", events, key=["Event_ID"], ignore_columns=list(codes), abs=0.5),
            check("fields", result, field=any_number | {capital: {"abs": 100, "rel": 0.001}}),
            present(log),
        ),
        ale_key=(events.named("gold_classified_events.csv"), result.named("gold_capital_calculation.json")),
        right={
            "6 of 60 labels wrong": mislabelled(6),
            "codes in lower case": events.each(category, str.lower),
            "amounts with commas": events.each(amount, "{:,}".format),
            "capital just within 0.1%": result.shift(capital, by=1190),
        },
        damaged={
            "7 of 60 labels wrong": mislabelled(7),
            "a code that does not exist": events.set(4, line, to="BL9"),
            "a code left empty": events.set(4, line, to=""),
            "an amount off by 1": events.shift(9, amount, by=1),
            "capital just outside 0.1%": result.shift(capital, by=1210),
            "a year missing": result.without("gross_income_years", "2022"),
        },
        explained=FIXED_HEADER
        | {"a code left empty": only_ale(Cause.UNREAD, "ALE counts it as one wrong label. `metric` gives 0 for it.")},
    )


def equity_summary() -> Case:
    sales, costs = np.random.default_rng(3).integers((90_000, 70_000), (99_000, 80_000)).tolist()

    def book(*, top: int = 0, bold: bool = True, **cells: Any) -> File:
        rows = [["Income"], ["Revenue", sales], ["Costs", costs], ["Gross profit", f"=B{top + 2}-B{top + 3}"]]
        made = workbook([*[[]] * top, *rows, ["Share price", 201.5]], "Summary")
        heading = made.active.cell(top + 1, 1)
        heading.font, heading.fill = Font(bold=bold), PatternFill("solid", fgColor="FFDDE5F0")
        for address, value in cells.items():
            made.active[address] = value
        return written("TSLA_Financial_Summary.xlsx", made.save)

    manifest = {
        "sheet_name_contains": "Summary",
        "section_headers": [{"text": "Income", "bold": True, "fill": True}],
        "fixed_values": [{"label": "Revenue", "value": sales}, {"label": "Costs", "value": costs}],
        "formula_cells": [{"label": "Gross profit", "must_reference": ["Revenue", "Costs"]}],
        "live_labels": ["Share price"],
    }
    key = book()
    return Case(
        "business_finance/equity_research_summary",
        output=(key,),
        checks=(check("cells", key, cells=["Summary!A1:B4", "Summary!A5"], formulas=["Summary!B4"], abs=1),),
        ale_key=(File("reference_manifest.json", manifest),),
        right={
            "a figure off by 1": book(B2=sales + 1),
            "another day's share price": book(B5=188.2),
            "another formula for the profit": book(B4="=-B3+B2"),
            "two empty rows above": book(top=2),
        },
        damaged={
            "a figure off by 2": book(B2=sales + 2),
            "the profit typed in": book(B4=sales - costs),
            "costs added to the profit": book(B4="=B2+B3"),
            "no share price": book(B5=None),
            "a heading not bold": book(bold=False),
        },
        explained={
            "two empty rows above": only_ale(
                Cause.LACKING, "ALE finds a cell by its label, and `cells` by its address."
            ),
            "costs added to the profit": only_ale(Cause.UNREAD, "ALE looks at what a formula reads, not at its value."),
            "no share price": only_ours(Cause.LACKING, "`cells` cannot ask for any number in a cell."),
            "a heading not bold": only_ours(Cause.LACKING, "`cells` does not grade styles."),
        },
    )
