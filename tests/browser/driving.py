"""Headless Chromium, used as a person would use it."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.people import PASSWORD

DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 740}
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the first opens a window far more cheaply
PATIENCE = 90_000  # milliseconds; a busy machine is not a failure


@contextmanager
def chromium():
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, PROGRAMS)), None)
    assert found, "Chromium is not on the path. Install it, or set CHROMIUM to the browser's program."
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


def visit(browser, site, viewport=DESKTOP, **options):
    """A fresh visitor. Script errors and breaches of the content security policy gather in `page.faults`."""
    page = browser.new_context(base_url=site.url, viewport=viewport, **options).new_page()
    page.set_default_timeout(PATIENCE)
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and page.faults.append(line.text))
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def sign_in(browser, site, email, password=PASSWORD, **options):
    page = visit(browser, site, **options)
    page.goto("/account/login/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Your desk")).to_be_visible()
    return page


def fits_its_window(page):
    page.wait_for_load_state()  # what a test has just seen may be on a page that is still arriving
    return page.evaluate("() => document.documentElement.scrollWidth <= window.innerWidth")


def click(page, role, name):
    assert fits_its_window(page)
    page.get_by_role(role, name=name).first.click()
    page.wait_for_load_state()


def press(page, name):
    click(page, "button", name)


def follow(page, name):
    click(page, "link", name)


def fill(page, values):
    page.wait_for_load_state()
    for label, value in values.items():
        page.get_by_label(label).fill(value)


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def given(name, content):
    """A file for a file input."""
    return {"name": name, "mimeType": "", "buffer": content if isinstance(content, bytes) else content.encode()}
