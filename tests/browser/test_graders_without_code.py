"""A workbook, a nested JSON result and a prediction task go from upload to a ranked entry, and nobody writes code."""

import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.driving import click_on, fill, follow, given, press, sees, sign_in
from tests.browser.steps import adjust, grade
from tests.evaluation.building import workbook
from tests.evaluation.offices import CENTS, Cell, as_formulas, as_typed, loan_model, office_workbook
from tests.leaderboard.scenes import zipped
from tests.site import Site, wait_for

PEOPLE = """
from tests.people import make_person
for name in ("expert", "engineer", "reviewer", "reviewer2", "operator", "developer"):
    make_person(name.rstrip("2"), email=f"{name}@example.org")
"""
TITLES = ("Month-end workbook", "Investment appraisal", "Late payers")

INVOICES = [["A-101", 1200.55], ["A-102", 310.25], ["A-103", 4999.91], ["A-104", 75.05]]
WORKBOOK = {
    "Cover": [["Client", "Harbour Joinery"], ["Period", "March 2026"]],
    "Receivables": [
        ["invoice", "amount", "chased by"],
        *([name, Cell(amount, shown=CENTS), "JP"] for name, amount in INVOICES),
        ["Total", Cell(6585.76, "=SUM(B2:B5)", CENTS)],
    ],
    "Payables": [["supplier", "owed"], ["Oak Ltd", 812.4], ["Elm Ltd", 96.15], ["Ash Ltd", 2210.0]],
    "Quote": loan_model(),
}
APPRAISAL = {
    "generated_at": "2026-03-14T09:12:00",
    "summary": {"npv": 1250.53, "verdict": "go"},
    "sites": [{"name": "North", "cash": 410.25}, {"name": "South", "cash": 977.5}],
}
LATE = [number % 5 in (1, 3) for number in range(40)]


def predictions(wrong):
    rows = (f"c{number},{'yes' if late != (number < wrong) else 'no'}\n" for number, late in enumerate(LATE))
    return "customer,late\n" + "".join(rows)


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        site.python(PEOPLE)
        yield site


def test_three_kinds_of_work_are_graded_from_forms_and_rank_an_agent(browser, site):
    def person(name):
        pages.append(sign_in(browser, site, f"{name}@example.org"))
        return pages[-1]

    pages = []
    expert = person("expert")
    for build in (build_the_workbook_task, build_the_json_task, build_the_prediction_task):
        build(expert)
        steps.submit(expert)
        sees(expert, "It is an engineer’s turn")

    engineer = person("engineer")
    for title in TITLES:
        steps.claim(engineer, title)
        sees(engineer, "Nothing keeps version 1 from the committee")
        steps.pass_the_dry_run(engineer, "The audit blocks nothing.")
    for reviewer in map(person, ("reviewer", "reviewer2")):
        follow(reviewer, TITLES[0])
        for _ in TITLES:
            steps.fill_in_an_accepting_ballot(reviewer)
        sees(reviewer, "Your queue is clear")
    publish(person("operator"))
    enter_an_agent(developer := person("developer"))

    [row] = wait_for(
        lambda: [row for row in developer.request.get("/api/v1/leaderboard/").json()["results"] if row["rank"]]
    )
    assert (row["rank"], row["tasks"], row["pass_rate"]) == (1, 3, 1)
    assert [fault for page in pages for fault in page.faults] == []


def start(expert, title, instructions, answer_key):
    expert.goto("/desk/")
    follow(expert, "Start a task")
    fill(expert, {"Title": title})
    press(expert, "Start the draft")
    steps.describe(expert, instructions)
    steps.choose(expert, "What the agent sees", given("brief.txt", f"The records for: {title}."))
    steps.lists(expert, "brief.txt")
    steps.go_on_to_grading(expert, "LibreOffice Calc 7.4", answer_key)


def build_the_workbook_task(page):
    instructions = "Write output/march.xlsx: Receivables (invoice, amount), Payables (supplier, owed) and the Quote."
    start(page, TITLES[0], instructions, given("march.xlsx", office_workbook(WORKBOOK)))
    sees(page, "Left out of march.xlsx: the sheet Cover.")

    adjust(page, "sheet Receivables")
    page.get_by_label("Sheet", exact=True).select_option("Payables")
    expect(page.get_by_label("owed may be off by")).to_have_value("0.01")
    expect(page.get_by_role("region", name="Preview")).to_contain_text("Oak Ltd")
    page.get_by_label("Sheet", exact=True).select_option("Receivables")
    expect(page.get_by_role("region", name="Preview")).to_contain_text("A-101")
    page.get_by_label("Graded: chased by").uncheck()
    page.get_by_role("group", name="Rows of totals").get_by_label("Total").uncheck()
    sees(page, "Columns left out: chased by. Rows left out: Total.")
    press(page, "Done")

    adjust(page, "A workbook has the right cells")
    page.locator("[data-cell=B2]").click()
    page.locator("[data-cell=B3]").click(modifiers=["Shift"])
    press(page, "Leave these out")
    sees(page, "Formulas in Quote must be live. Left out: Quote!B2:B3.")
    expect(page.locator("#cell-grid :is(.graded, .live)")).to_have_text(["228.10", "1368.63", "114.05", "Accept"])
    press(page, "Done")
    press(page, "Next: try it")

    payables = "supplier,owed\nElm Ltd,96.15\nOak Ltd,812.40\nAsh Ltd,2210\n"
    expect(grade(page, given("export.csv", payables))).to_contain_text("Passes")
    sees(page, "export.csv was graded by “tabular: march.xlsx, Payables”. An agent has to deliver march.xlsx")
    typed = office_workbook({name: as_typed(rows) for name, rows in WORKBOOK.items()})
    expect(grade(page, given("typed.xlsx", typed))).to_contain_text("Does not pass")
    sees(page, "typed and not a live formula")


def build_the_json_task(page):
    instructions = "Write output/plan.json with a summary (npv, verdict) and the sites, each with its name and cash."
    start(page, TITLES[1], instructions, given("plan.json", json.dumps(APPRAISAL)))
    sees(page, "apart from generated_at")
    adjust(page, "Named values")
    page.get_by_role("group", name=re.compile("of their own, row 1")).get_by_label("May be off by").fill("1%")
    sees(page, "summary.npv may be off by 1%")
    press(page, "Done")
    press(page, "Next: try it")
    wrong = APPRAISAL | {"summary": {"npv": 1255, "verdict": "no-go"}}
    expect(grade(page, given("plan.json", json.dumps(wrong)))).to_contain_text("0.83")
    expect(page.locator("#answer .evidence")).to_contain_text("summary.verdict")


def build_the_prediction_task(page):
    start(
        page, TITLES[2], "Write output/late.csv with the columns customer and late.", given("late.csv", predictions(0))
    )
    click_on(page.get_by_role("article").filter(has_text="A table has").get_by_role("button", name="Remove"))
    follow(page, "Add a check")
    page.get_by_label("Predictions are good enough").check()
    press(page, "Add the check")
    page.get_by_label("Metric", exact=True).select_option("Accuracy")
    page.get_by_role("group", name="Key columns").get_by_label("customer").check()
    page.get_by_label("Predicted column").select_option("late")
    fill(page, {"At least": "90%"})
    sees(page, "The accuracy of late in late.csv must be at least 0.9")
    press(page, "Done")
    press(page, "Next: try it")
    expect(grade(page, given("weak.csv", predictions(5)))).to_contain_text("Does not pass")
    sees(page, "is 0.875, and must be at least 0.9")


def publish(operator):
    follow(operator, "3 accepted tasks are in no release")
    for title in TITLES:
        operator.get_by_label(f"Set of {title}").select_option(label="Public")
    press(operator, "Preview")
    press(operator, "Publish this release")
    sees(operator, "Release 1 is published.")


def enter_an_agent(developer):
    """Its work is right, and is saved as a script would save it: the formulas have no values."""
    sheets = {
        "Quote": as_formulas(loan_model()),
        "Payables": WORKBOOK["Payables"],
        "Receivables": [["Invoice", "Amount"], *INVOICES[::-1]],
    }
    plan = {"sites": APPRAISAL["sites"][::-1], "summary": {"verdict": "go", "npv": 1255}}
    work = [("march.xlsx", workbook(sheets)), ("plan.json", json.dumps(plan)), ("late.csv", predictions(4))]
    follow(developer, "Enter an agent")
    fill(developer, {"Harness": "script", "Model": "clerk"})
    press(developer, "Create entry")
    with developer.expect_download() as download:
        follow(developer, re.compile("Download"))
    with zipfile.ZipFile(download.value.path()) as inputs:
        briefs = {inputs.read(name).decode(): name for name in inputs.namelist() if name.endswith("input/brief.txt")}
    outputs = {
        briefs[f"The records for: {title}."].replace("input/brief.txt", f"output/{name}"): content
        for title, (name, content) in zip(TITLES, work, strict=True)
    }
    developer.get_by_label("Zip of outputs").set_input_files(given("outputs.zip", zipped(outputs)))
    press(developer, "Submit")
    sees(developer, "See the leaderboard")
