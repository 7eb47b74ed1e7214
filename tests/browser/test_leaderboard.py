"""The public pages as a visitor's browser draws them."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import DESKTOP, PHONE, fits_its_window, follow, press, visit
from tests.site import Site

SCENE = """
from leaderboard.boards.reported import load_paper_results
from tests.leaderboard.boards.scenes import enter, release_of, task
release = release_of([task("Ledger", tiers=["near-term"]), task("Brief", subdomain="litigation")])
enter(release, "A model with a very long name " * 3, [1, 0], usage={"cost_usd": 3})
enter(release, "Small", [0, 0.5], usage={"cost_usd": 0.1})
load_paper_results()
"""
PAGES = ["/", "/?release=ale-paper", "/entry/1/", "/compare/", "/gallery/", "/method/"]
# Pairs of a chart's texts that overlap, and texts that leave the window.
CLASHES = """() => {
  const drawn = [...document.querySelectorAll(".plot text")].filter(text => text.checkVisibility());
  const boxes = drawn.map(text => [text.textContent, text.getBoundingClientRect()]).filter(([, box]) => box.width);
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
  return boxes.flatMap(([name, box], at) => [
    ...(box.left < 0 || box.right > innerWidth ? [name] : []),
    ...boxes.slice(0, at).filter(([, other]) => meet(box, other)).map(([other]) => `${name} / ${other}`),
  ]);
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        site.python(SCENE)
        yield site


@pytest.mark.parametrize(("viewport", "scheme"), [(PHONE, "dark"), (DESKTOP, "light")])
def test_pages_fit_and_chart_texts_stay_apart(browser, site, viewport, scheme):
    page = visit(browser, site, viewport, color_scheme=scheme)

    for address in PAGES:
        assert page.goto(address).ok
        assert fits_its_window(page), address
        assert page.evaluate(CLASHES) == [], address
    assert page.faults == []


def test_on_a_phone_the_filters_close_once_chosen_and_a_menu_has_room_for_the_model(browser, site):
    page = visit(browser, site, PHONE)
    page.goto("/?model=Small")
    expect(page.get_by_text("Filters: Small")).to_be_visible()
    expect(page.get_by_label("Model", exact=True)).to_be_hidden()
    follow(page, "Clear")
    expect(page.get_by_role("region", name="Ranking").locator("tbody tr")).to_have_count(2)

    page.goto("/compare/")
    assert page.get_by_label("Entry B").bounding_box()["width"] > 0.85 * PHONE["width"]


def test_a_visitor_without_javascript_narrows_the_board(browser, site):
    page = visit(browser, site, java_script_enabled=False)
    page.goto("/")

    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Release", exact=True).select_option("ale-paper")
    press(page, "Show")
    follow(page, "Near-Term")

    expect(page.get_by_role("region", name="Ranking").locator("tbody tr").first).to_contain_text("38.1%")


def test_the_api_can_be_browsed_and_tried_under_the_content_security_policy(browser, site):
    page = visit(browser, site)
    page.goto("/api/v1/")

    page.locator('[data-path="/api/v1/leaderboard/"]').click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text("release-1")
    assert page.faults == []
