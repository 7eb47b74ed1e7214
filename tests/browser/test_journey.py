"""The main job, from an invitation to a place on the leaderboard, on one machine and on several."""

import csv
import io
import re
import zipfile
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.driving import PHONE, fill, follow, given, press, sees, sign_in, visit
from tests.leaderboard.scenes import zipped
from tests.people import PASSWORD
from tests.site import wait_for
from tests.sizes import SIZES
from tests.tasks import COSTS, QUOTES

TITLE = "Cost schedule for a shop fit-out"
STAFF = """
from tests.people import make_person
from tests.tasks import make_task, task_files
for name in ("advisor", "engineer", "reviewer", "reviewer2", "operator"):
    make_person(name.rstrip("2"), email=f"{name}@example.org")
make_task(files=task_files("Held back") | {"input/quotes.csv": "Other work altogether."})
"""


@pytest.fixture(params=[pytest.param("default", marks=pytest.mark.repeat), "grown"])
def site(request, tmp_path):
    with SIZES[request.param](tmp_path) as site:
        site.python(STAFF)
        yield site


def test_a_project_passes_five_gates_and_ranks_an_agent(browser, site):
    def staff(name):
        pages.append(sign_in(browser, site, f"{name}@example.org"))
        return pages[-1]

    expert, developer, visitor = pages = [visit(browser, site), visit(browser, site), visit(browser, site, PHONE)]
    invite_and_join(staff("advisor"), expert, site)
    write_submit_and_revise(expert)

    steps.claim(engineer := staff("engineer"), TITLE)
    sees(engineer, "Nothing keeps version 2 from the committee")
    steps.pass_the_dry_run(engineer, "The audit found nothing.")
    for reviewer in map(staff, ("reviewer", "reviewer2")):
        follow(reviewer, TITLE)
        steps.vote_to_accept(reviewer)
    expert.reload()
    sees(expert, "The task is in the benchmark’s pool")
    assert visitor.request.get("/api/v1/tasks/").json()["count"] == 0

    publish(staff("operator"))
    enter_an_agent(developer)

    [row] = wait_for(lambda: ranked(visitor, "near-term"))
    assert (row["rank"], row["model"], row["trust"]) == (1, "multiplier", "graded-here")
    assert (row["tasks"], row["pass_rate"], row["mean_score"]) == (1, 1, 1)
    assert ranked(visitor, "last-exam") == []
    visitor.goto("/")
    follow(visitor, "Near-Term")
    expect(visitor.get_by_role("region", name="Ranking").locator("tbody tr")).to_contain_text(["multiplier"])
    assert [fault for page in pages for fault in page.faults] == []


def invite_and_join(advisor, expert, site):
    follow(advisor, "Outreach")
    advisor.get_by_label("Email", exact=True).fill("estimator@example.org")
    press(advisor, "Send invitation")
    [mail] = wait_for(lambda: [mail for mail in site.mail() if "/join/" in mail])
    link = re.search(r"http\S+/join/\S+", mail)[0]
    expert.goto(link)
    fill(expert, {"Your name": "Estimator", "Organisation": "A builder", "Password": PASSWORD})
    press(expert, "Create account")
    sees(expert, "Start a task")
    assert advisor.request.get(link).status == 410


def write_submit_and_revise(expert):
    """Last year's schedule is the answer key under another name, which the auto-review sends back."""
    follow(expert, "Start a task")
    fill(expert, {"Title": TITLE})
    press(expert, "Start the draft")
    steps.describe(expert, "Price each line of quotes.csv. Write output/costs.csv with the columns item and amount.")
    steps.choose(expert, "What the agent sees", [given("quotes.csv", QUOTES), given("last_year.csv", COSTS)])
    for name in ("quotes.csv", "last_year.csv"):
        steps.lists(expert, name)
    steps.go_on_to_grading(expert, "LibreOffice Calc 7.4", given("costs.csv", COSTS))
    steps.submit(expert)
    expect(expert.locator(".asked")).to_contain_text("last_year.csv")
    steps.take_out_an_input(expert, "last_year.csv")
    steps.submit(expert)
    sees(expert, "It is an engineer’s turn")


def publish(operator):
    follow(operator, "2 accepted tasks are in no release")
    operator.get_by_label(f"Set of {TITLE}").select_option(label="Public")
    operator.get_by_label("Set of Held back").select_option(label="Private")
    expect(operator.get_by_role("group", name=f"Tiers of {TITLE}").get_by_label("Near-Term")).to_be_checked()
    press(operator, "Preview")
    press(operator, "Publish this release")
    sees(operator, "Release 1 is published.")


def enter_an_agent(developer):
    developer.goto("/account/signup/")
    fill(developer, {"Your name": "Developer", "Email": "developer@example.org", "Password": PASSWORD})
    press(developer, re.compile("Sign up|Create"))
    follow(developer, "Enter an agent")
    fill(developer, {"Harness": "script", "Model": "multiplier"})
    press(developer, "Create entry")
    with developer.expect_download() as download:
        follow(developer, re.compile("Download"))
    developer.get_by_label("Zip of outputs").set_input_files(given("outputs.zip", worked(download.value.path())))
    press(developer, "Submit")
    sees(developer, "See the leaderboard")


def worked(download):
    """The one public task, done from its input alone."""
    with zipfile.ZipFile(download) as inputs:
        assert not any("costs.csv" in name or "held-back" in name for name in inputs.namelist())
        [quotes] = [name for name in inputs.namelist() if name.endswith("/input/quotes.csv")]
        lines = csv.DictReader(io.TextIOWrapper(inputs.open(quotes)))
        costs = [f"{line['item']},{Decimal(line['quantity']) * Decimal(line['unit_price'])}" for line in lines]
    return zipped({quotes.replace("input/quotes.csv", "output/costs.csv"): "\n".join(["item,amount", *costs])})


def ranked(visitor, tier):
    return [row for row in visitor.request.get(f"/api/v1/leaderboard/?tier={tier}").json()["results"] if row["rank"]]
