"""Headless Chromium, for the tests of pages."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Page, sync_playwright

NAMES = ["chromium", "chromium-browser", "google-chrome"]


@dataclass
class Tab:
    page: Page
    outside: list[str] = field(default_factory=list)
    """Addresses beyond this machine that the page asked for. None of them is let through."""
    errors: list[str] = field(default_factory=list)
    """Exceptions that the page's scripts did not catch."""


@contextmanager
def open_tab(width=1280, height=900):
    """A blank tab in the Chromium on PATH. Skips the test if there is none."""
    executable = next(filter(None, map(shutil.which, NAMES)), None)
    if executable is None:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        tab = Tab(browser.new_page(viewport={"width": width, "height": height}))

        def refuse(route):
            tab.outside.append(route.request.url)
            route.abort()

        tab.page.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
        tab.page.on("pageerror", lambda error: tab.errors.append(str(error)))
        yield tab
        browser.close()
