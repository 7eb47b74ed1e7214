"""Practitioners take tasks from an invitation to submission in a real browser, and type no code."""

import hashlib
import io
import math
import random
import re
import zipfile
from itertools import count

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.browser.driving import DESKTOP, PHONE, fill, follow, given, press, sees, sign_in, visit
from tests.browser.link import Link
from tests.browser.steps import adjust, choose, describe, go_on_to_grading, grade, lists
from tests.evaluation.shapes import block, plate, stl
from tests.people import PASSWORD
from tests.site import Site, wait_for
from tests.tasks import COSTS, QUOTES

ADVISOR = "advisor@example.org"
MB = 2**20
_guests = count(1)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), LASTEXAM_MAX_UPLOAD_GB="0.1") as site:
        site.python(f"from tests.people import make_person; make_person('advisor', email='{ADVISOR}')")
        yield site


@pytest.fixture(scope="module")
def advisor(browser, site):
    return sign_in(browser, site, ADVISOR)


@pytest.fixture
def link(site):
    with Link(site) as link:
        yield link


@pytest.fixture
def start(browser, site, link, advisor):
    """A newly invited expert, on the first step of a draft."""
    pages = []

    def start(title, viewport=DESKTOP):
        email = f"expert{next(_guests)}@example.org"
        advisor.goto("/outreach/")
        advisor.get_by_label("Email", exact=True).fill(email)
        press(advisor, "Send invitation")
        pages.append(page := visit(browser, link, viewport))
        page.goto(advisor.get_by_label(f"Link for {email}").input_value().removeprefix(site.url))
        fill(page, {"Your name": "Practitioner", "Organisation": email, "Password": PASSWORD})
        press(page, "Create account")
        follow(page, "Start a task")
        fill(page, {"Title": title})
        press(page, "Start the draft")
        expect(page.get_by_role("heading", name="Describe the job")).to_be_visible()
        return page

    yield start
    for page in pages:
        page.context.close()
        assert page.faults == []


def drop(page, *paths):
    """As the desktop hands files and folders to the browser."""
    page.wait_for_load_state()
    target = page.get_by_text("Drop files, folders or a zip here")
    target.scroll_into_view_if_needed()
    box, browser = target.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": box["x"] + 5, "y": box["y"] + 5, "data": data})


def exported(page):
    follow(page, "Export, import or delete")
    with page.expect_download() as download:
        follow(page, "Download the task folder")
    return zipfile.ZipFile(download.value.path())


def check_and_submit(page):
    press(page, "Check my task")
    expect(page.locator("#audit .verdict")).to_contain_text("Audit passed")
    expect(page.get_by_role("link", name="Try it (done)")).to_be_visible()
    follow(page, "Next: submit")
    fill(page, {"Hours that the original work took": "16"})
    page.get_by_label("I have the right to share").check()
    press(page, "Submit the task")
    expect(page).to_have_url(re.compile("/submissions/"))


def test_an_accountant_submits_a_table_task(start, tmp_path):
    page = start("Cost schedule for a shop fit-out")
    describe(page, "Price each line of the quotes, and write output/costs.csv with the columns item and amount.")
    (tmp_path / "見積もり/März").mkdir(parents=True)
    (tmp_path / "見積もり/März/quotes.csv").write_text(QUOTES)
    (tmp_path / "見積もり/.DS_Store").write_text("clutter")
    with zipfile.ZipFile(tmp_path / "notes.zip", "w") as notes:
        notes.writestr("заметки/site.txt", "The shop is on the ground floor.")
    drop(page, tmp_path / "見積もり", tmp_path / "notes.zip")
    lists(page, "見積もり")
    lists(page, "заметки")
    go_on_to_grading(page, "LibreOffice Calc 7.4", given("costs.csv", COSTS))

    sees(page, "matched by item; amount may be off by 0.01")
    adjust(page, "A table has the right values")
    expect(page.get_by_role("region", name="Preview")).to_contain_text("1053.50")
    fill(page, {"amount may be off by": "a little"})
    sees(page, "Type a number without a unit")
    fill(page, {"amount may be off by": "0,05"})
    sees(page, "amount may be off by 0.05")
    expect(page.get_by_text("Type a number without a unit")).to_be_hidden()
    press(page, "Done")
    press(page, "Next: try it")

    expect(grade(page, given("rounded.csv", COSTS.replace("435.85", "435.90")))).to_contain_text("Passes")
    expect(grade(page, given("slip.csv", COSTS.replace("435.85", "453.85")))).to_contain_text("0.80")
    expect(page.locator("#answer .evidence")).to_contain_text("453.85")
    press(page, "Keep as a bad example")
    lists(page, "bad-1")
    assert set(exported(page).namelist()) == {
        "task.toml",
        "input/見積もり/März/quotes.csv",
        "input/заметки/site.txt",
        "reference/costs.csv",
        "examples/bad-1/costs.csv",
    }
    follow(page, "Try it")
    check_and_submit(page)


def test_a_machinist_submits_a_mesh_task_although_the_upload_is_interrupted(start, site, link, tmp_path):
    scan = tmp_path / "scan.bin"
    scan.write_bytes(random.Random(0).randbytes(12 * MB))
    page = start("Model a clamp block")
    describe(page, "Model the scanned block in millimetres, and save it as output/block.stl.")
    expect(page.get_by_role("region", name="What the agent sees")).to_be_visible()
    before, address = link.sent, page.url

    link.drops_at = before + 4 * MB
    choose(page, "What the agent sees", scan)
    sees(page, "The connection is down")
    link.drops_at = before + 8 * MB
    wait_for(lambda: link.is_down)
    page.goto("about:blank")
    link.drops_at = math.inf
    page.goto(address)
    sees(page, re.compile(r"scan.bin stopped at [1-8]\.\d\sMB of 12.0\sMB"))

    site.stop()
    choose(page, "What the agent sees", scan)
    sees(page, "The connection is down")
    site.start()
    lists(page, "scan.bin")
    assert link.sent - before < 15 * MB
    page.get_by_text("scan.bin").click()
    with page.expect_download() as download:
        follow(page, "Download")
    assert hashlib.sha256(download.value.path().read_bytes()).digest() == hashlib.sha256(scan.read_bytes()).digest()

    part = np.concatenate([block(), plate(30, 12, at=(20, -6, 0))])
    go_on_to_grading(page, "FreeCAD 1.0", given("block.stl", stl(part)))
    adjust(page, "A 3D shape")
    expect(page.get_by_role("img", name="block.stl, 70 × 20 × 10")).to_be_visible()
    page.get_by_label("May be off by").first.fill("0.2")
    sees(page, "must lie within 0.2 of")
    press(page, "Done")
    press(page, "Next: try it")
    expect(grade(page, given("close.stl", stl(part + 0.1)))).to_contain_text("Passes")
    check_and_submit(page)


def test_a_nurse_submits_an_image_task_from_a_phone(start, tmp_path):
    chart, png = Image.new("RGB", (160, 120), "white"), io.BytesIO()
    for day, height in enumerate([30, 80, 55, 100]):
        ImageDraw.Draw(chart).rectangle([10 + 36 * day, 115 - height, 36 + 36 * day, 115], fill=(40 * day, 60, 180))
    chart.save(png, "PNG")
    page = start("Fluid balance chart", PHONE)
    describe(page, "Draw the ward's chart from input/fluids.csv, and save it as output/chart.png.")
    (tmp_path / "input").mkdir()
    (tmp_path / "input/fluids.csv").write_text("day,ml\n1,300\n2,800\n3,550\n4,1000\n")
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "input")
    lists(page, "fluids.csv")
    go_on_to_grading(page, "Excel 2021", given("chart.png", png.getvalue()))
    adjust(page, "An image, a drawing or a page looks right")
    fill(page, {"A pixel’s colour may be off by": "20"})
    press(page, "Done")
    sees(page, "20 levels")
    follow(page, "Preview as the agent")
    seen = page.get_by_role("region", name="What the agent sees")
    expect(seen.locator(".file-row .file-row summary")).to_have_text([re.compile("input/fluids.csv")])
    follow(page, "Try it")
    check_and_submit(page)


def test_words_survive_a_closed_tab_and_a_second_tab_cannot_overwrite_them_silently(start):
    first = start("Payroll")
    second, address = first.context.new_page(), first.url
    second.goto(address)
    fill(first, {"Instructions": "Typed in the first tab."})
    first.close(run_before_unload=True)
    wait_for(lambda: "Typed in the first tab." in second.request.get(address).text())

    fill(second, {"Instructions": "Typed in the second tab."})
    sees(second, "“Instructions” was changed in another tab")
    expect(second.get_by_role("alert")).to_contain_text("Typed in the first tab.")
    press(second, "Keep what I typed here")
    expect(second.get_by_role("alert")).to_be_hidden()
    assert "Typed in the second tab." in second.request.get(address).text()

    second.evaluate("navigator.sendBeacon = () => true")  # one that the reload overtakes
    second.get_by_label("Instructions").fill("Typed just before a reload.")
    second.reload(wait_until="commit")
    expect(second.get_by_label("Instructions")).to_have_text("Typed just before a reload.")
    fill(second, {"Instructions": "Typed just after it."})
    expect(second.get_by_role("status")).to_have_text("Saved")

    second.context.set_offline(True)
    fill(second, {"Title": "Payroll, typed on a train"})
    sees(second, "Not saved yet")
    second.context.set_offline(False)
    expect(second.get_by_role("heading", level=1)).to_have_text("Payroll, typed on a train")


def test_an_upload_can_be_stopped_and_a_refused_file_is_named_while_the_others_arrive(start, link, tmp_path):
    with (tmp_path / "film.mov").open("wb") as film:
        film.truncate(200 * MB)
    (tmp_path / "broken.zip").write_text("This is no zip.")
    (tmp_path / "notes.txt").write_text("Notes")
    page = start("Site survey")
    follow(page, "Input files")
    expect(page.get_by_role("region", name="What the agent sees")).to_be_visible()
    link.drops_at = link.sent
    choose(page, "What the agent sees", tmp_path / "notes.txt")
    sees(page, "The connection is down")
    press(page, "Stop")
    expect(page.get_by_text("The connection is down")).to_be_hidden()
    link.drops_at = math.inf
    choose(page, "What the agent sees", [tmp_path / name for name in ("film.mov", "broken.zip", "notes.txt")])
    sees(page, re.compile("film.mov was not uploaded.*the limit for one file"))
    sees(page, "broken.zip was not added")
    lists(page, "notes.txt")
    expect(page.locator(".working, .htmx-request")).to_have_count(0)  # until then, a poll replaces the button
    press(page, "Discard")
    expect(page.get_by_text("broken.zip was not added")).to_be_hidden()
    expect(page.get_by_role("link", name="Add the input files.")).to_be_hidden()
    press(page, "Remove notes.txt")
    expect(page.get_by_role("link", name="Add the input files.")).to_be_visible()


def test_a_folder_goes_on_after_a_reload_and_its_files_can_be_moved(start, tmp_path):
    (scans := tmp_path / "scans").mkdir()
    for number in range(5):
        (scans / f"{number}.bin").write_bytes(b"scan")
    page, begun = start("Scans"), count()
    follow(page, "Input files")
    page.route("**/api/v1/uploads/", lambda route: route.continue_() if next(begun) < 2 else route.abort())
    page.get_by_label("Choose a folder").set_input_files(scans)
    wait_for(lambda: "2 of 5 files arrived" in page.request.get(page.url).text())
    page.reload()
    page.unroute("**/api/v1/uploads/")
    expect(page.locator("#checklist")).to_contain_text("Only 2 of 5 files arrived")
    missing = re.findall(r"scans/(\d.bin)", page.get_by_text("Missing: scans/").inner_text())
    choose(page, "What the agent sees", scans / missing[0])
    lists(page, f"scans/{missing[0]}")
    sent = []
    page.on("request", lambda request: request.method == "PATCH" and sent.append(request))
    page.get_by_label("Choose a folder").set_input_files(scans)
    sees(page, re.compile("5 files, 20"))
    expect(page.get_by_text("files arrived")).to_have_count(0)
    assert len(sent) == 2

    follow(page, "Rename or move scans/0.bin")
    fill(page, {"Name": "key.bin"})
    page.get_by_label("Place").select_option("Answer key")
    press(page, "Save")
    lists(page, "key.bin")


def test_files_chosen_before_the_script_arrives_are_sent(start):
    page, held = start("On a slow link"), []
    page.route("**/uploads*.js", lambda route: held.append(route))
    page.goto(f"{page.url}inputs/", wait_until="commit")
    choose(page, "What the agent sees", [given("quotes.csv", QUOTES), given("~$quotes.xlsx", "a lock")])
    wait_for(lambda: page.title() and held)[0].continue_()  # Playwright calls its handlers only while it is asked
    lists(page, "quotes.csv")
    expect(page.get_by_text("~$quotes.xlsx")).to_have_count(0)
