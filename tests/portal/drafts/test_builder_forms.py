"""The forms of the checks that follow from their fields, and those for workbooks."""

import io
import json

import numpy as np
import pytest

from portal.drafts.files import add_files
from tests.evaluation.offices import loan_model, office_workbook
from tests.portal.drafts.authoring import OpenPage, url
from tests.portal.drafts.test_builder import add_check, propose, settings_of
from tests.tasks import COSTS, stored

RECEIVABLES = [
    ["invoice", "amount", "chased by"],
    ["A-1", 1.5, "JP"],
    ["Subtotal", 1, ""],
    ["A-2", 2.5, "KL"],
    ["Subtotal", 2, ""],
    ["A-3", 3.5, ""],
]
PLAN = {"run_at": "2026-03-14 09:12", "npv": 1250.53, "sites": [{"name": "a", "cash": 1.5}, {"name": "b", "cash": 2.5}]}


def saved_array():
    np.savez(saved := io.BytesIO(), depth=np.linspace(0, 1, 12).reshape(3, 4), count=np.arange(3))
    return saved.getvalue()


@pytest.fixture
def keyed(draft):
    sheets = {"Cover": [["Client", "Harbour"]], "Receivables": RECEIVABLES, "Quote": loan_model()}
    files = {
        "m.xlsx": office_workbook(sheets),
        "plan.json": json.dumps(PLAN),
        "costs.csv": COSTS,
        "a.npz": saved_array(),
    }
    files |= {"genes.txt": "TP53\nKRAS\nEGFR\n", "memo.md": "Serve notice by 1 March."}
    add_files(draft, stored({f"reference/{name}": content for name, content in files.items()}))
    return draft


def test_saving_any_proposed_check_untouched_changes_nothing(client, keyed):
    propose(client, keyed)
    before = list(keyed.checks.values_list("settings", "why"))
    assert {settings["mode"] for settings, _ in before} >= {"tabular", "cells", "fields", "array", "overlap"}
    for row in keyed.checks.all():
        assert OpenPage(client, url("draft-check", keyed, row.pk)).press("done").status_code == 302
    assert list(keyed.checks.values_list("settings", "why")) == before


@pytest.mark.parametrize(
    ("mode", "reference", "typed", "rule"),
    [
        (
            "fields",
            "plan.json",
            {"row-0-row_key": "npv", "row-0-min": "-5", "ignore": ["run_at"]},
            "npv must be at least -5",
        ),
        ("array", "a.npz", {"leeway": "0,5 or 1%", "ignore": ["count"]}, "may be off by 0.5 or 1%"),
        (
            "overlap",
            "genes.txt",
            {"measure": "recall", "pass_mark": "90%"},
            "A score of 90% on this check counts as full",
        ),
        (
            "metric",
            "costs.csv",
            {"metric": "rmse", "at_most": "12.5", "key": ["item"], "column": "amount"},
            "RMSE of amount",
        ),
        ("rules", "costs.csv", {"row-0-kind": "sum", "row-0-column": "amount", "row-0-value": "at most 7000"}, "7000"),
        (
            "rules",
            "costs.csv",
            {"row-0-kind": "range", "row-0-column": "amount", "row-0-value": "at least quotes.quantity"}
            | {"row-0-where": "item is Mesh", "row-0-share": "0.9"}
            | {"lookups-0-name": "quotes", "lookups-0-file": "quotes.csv", "lookups-0-match": "item"},
            "in 90% of the rows or more where item is Mesh; quotes stands for input/quotes.csv, matched by item",
        ),
        (
            "fields",
            "plan.json",
            {"conditions-0-path": "sites.*.cash", "conditions-0-kind": "sum", "conditions-0-value": "at most [npv]"},
            "sites.*.cash adds up to at most [npv]",
        ),
        (
            "phrases",
            "memo.md",
            {"patterns-0-pattern": r"by (\d+) March", "patterns-0-amount": "1 to 5", "section": "Advice"},
            "Under the heading “Advice”, memo.md must have: the pattern by (\\d+) March with a number",
        ),
        ("phrases", "memo.md", {"required": "serve notice", "also_accept": ["pdf"]}, "also be delivered as memo.pdf"),
        ("cells", "m.xlsx", {"formulas": "Quote!B4\r\nQuote!B5"}, "Formulas in Quote!B4, Quote!B5 must be live"),
    ],
)
def test_a_check_is_built_from_a_form_that_follows_from_its_fields(client, keyed, mode, reference, typed, rule):
    page = add_check(client, keyed, mode, reference).type(**typed)
    assert 'data-saved="yes"' in page
    assert rule in page.partition("The rule now.")[2].partition("</p>")[0]


@pytest.mark.parametrize(
    ("mode", "reference", "typed", "words"),
    [
        ("metric", "costs.csv", {"metric": "rmse"}, "needs a bound"),
        ("metric", "costs.csv", {"at_most": "1"}, "This is needed."),
        ("overlap", "genes.txt", {"pass_mark": "90"}, "Type a share up to 100%"),
        (
            "rules",
            "costs.csv",
            {"row-0-kind": "formula", "row-0-column": "amount", "row-0-value": "1 +"},
            "Rules, row 1",
        ),
        (
            "rules",
            "costs.csv",
            {"row-0-kind": "rows", "row-0-value": "9"},
            "Your answer key costs.csv itself breaks a rule",
        ),
        ("fields", "plan.json", {"row-0-row_key": "nvp", "row-0-leeway": "1"}, "The nearest path there is &#x27;npv"),
        ("cells", "m.xlsx", {"cells": "Budget!B2"}, "Its sheets are Cover, Receivables, Quote"),
    ],
)
def test_a_mistake_is_named_on_the_page(client, keyed, mode, reference, typed, words):
    assert words in add_check(client, keyed, mode, reference).type(**typed)


def test_the_expert_unticks_a_column_and_the_subtotals(client, keyed):
    page = add_check(client, keyed, "tabular", "m.xlsx")
    assert "repeats the key &#x27;Subtotal" in page.type(key=["invoice"])
    assert "repeats the key" not in page.type(graded_rows=[], graded=["invoice", "amount"])
    assert (
        settings_of(keyed, "tabular").items() >= {"ignore_columns": ["chased by"], "ignore_rows": ["Subtotal"]}.items()
    )


def test_the_columns_and_the_preview_follow_the_chosen_sheet(client, keyed):
    propose(client, keyed)
    row = keyed.checks.get(settings__sheet="Receivables")
    assert OpenPage(client, url("draft-check", keyed, row.pk)).press("sheet", "Quote").status_code == 302
    page = client.get(url("draft-check", keyed, row.pk)).text
    assert ("?part=Quote" in page, "chased by" in page) == (True, False)


def test_a_request_that_lacks_the_tick_boxes_leaves_nothing_out(client, keyed):
    page = add_check(client, keyed, "tabular", "costs.csv")
    del page.values["graded"], page.values["offered"]
    page.type(key=["item"])
    assert "ignore_columns" not in settings_of(keyed, "tabular")


def test_a_sheet_that_loses_its_check_is_shown_as_left_out(client, keyed):
    assert "<strong>Left out of m.xlsx:</strong> the sheet Cover." in propose(client, keyed)
    client.post(url("draft-remove-check", keyed, keyed.checks.get(settings__mode="cells").pk))
    assert "the sheets Cover, Quote." in client.get(url("draft-grading", keyed)).text


def test_with_nothing_sound_to_propose_the_way_to_the_engineer_is_open(client, draft):
    add_files(draft, stored({"reference/plan.dwg": b"AC1032\0"}))
    page = propose(client, draft)
    assert "No check is proposed for plan.dwg" in page
    assert "<details open>\n    <summary>None of these checks can judge my work" in page
