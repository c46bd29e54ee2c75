"""Headless Chromium, for the tests of pages."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Page, expect, sync_playwright

NAMES = ["chromium", "chromium-browser", "google-chrome"]
PHONE, LAPTOP = 360, 1280
_PRINTED_WIDTH = 688
"""Between the margins of A4."""

_SMALLEST_TEXT = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    let smallest = Infinity;
    while (texts.nextNode()) {
        const element = texts.currentNode.parentElement;
        if (!texts.currentNode.data.trim() || !element.getClientRects().length) continue;
        const scale = element.getScreenCTM?.().a ?? 1;
        smallest = Math.min(smallest, scale * parseFloat(getComputedStyle(element).fontSize));
    }
    return smallest;
}"""
_CUT_OFF = """() => [...document.querySelectorAll("td, p, code, h1, dd, svg text")]
    .map(x => [x.textContent, x.getBoundingClientRect()])
    .filter(([text, box]) => box.right > innerWidth + 1 || box.left < -1)"""


@dataclass
class Tab:
    page: Page
    outside: list[str] = field(default_factory=list)
    """Addresses beyond this machine that the page asked for. None of them is let through."""
    errors: list[str] = field(default_factory=list)
    """Exceptions that the page's scripts did not catch, and what its content policy refused."""


@contextmanager
def open_tab(width=LAPTOP, height=900, touch=False):
    """A blank tab in the Chromium on PATH. Skips the test if there is none."""
    executable = next(filter(None, map(shutil.which, NAMES)), None)
    if executable is None:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=30_000)  # as long as actions wait
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        tab = Tab(browser.new_page(viewport={"width": width, "height": height}, has_touch=touch))

        def refuse(route):
            tab.outside.append(route.request.url)
            route.abort()

        tab.page.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
        tab.page.on("pageerror", lambda error: tab.errors.append(str(error)))
        tab.page.on("console", lambda x: "Policy" in x.text and tab.errors.append(x.text))
        yield tab
        browser.close()


def assert_readable(tab):
    """On a phone, on a laptop and on paper: nothing is tiny, cut off, fetched or left unfilled."""
    page = tab.page
    for width, media in (PHONE, "screen"), (_PRINTED_WIDTH, "print"), (LAPTOP, "screen"):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(media=media)
        assert page.evaluate(_SMALLEST_TEXT) >= 11, (page.url, width)
        assert page.evaluate(_CUT_OFF) == [], (page.url, width)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), (
            page.url,
            width,
        )
    assert (tab.outside, tab.errors) == ([], [])
    words = set(page.inner_text("body").split())
    assert not {"nan", "nan%", "inf", "None", "<NA>", "NaT"} & words, page.url
