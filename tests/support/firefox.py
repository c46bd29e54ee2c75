"""Headless Firefox, through Mozilla's own driver. Playwright's needs a patched build."""

import shutil
import socket
from contextlib import contextmanager

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette


class Tab:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [each.text for each in self.browser.find_elements(By.CSS_SELECTOR, selector)]

    def follow(self, target):
        """Click a link with these words, or an element, and wait for the whole of its page."""
        browser, before = self.browser, self.browser.get_url()
        if isinstance(target, str):
            target = browser.find_element(By.PARTIAL_LINK_TEXT, target)
        target.click()
        whole = "return document.readyState == 'complete' && !document.body.dataset.pending"
        Wait(browser, 60).until(lambda x: x.get_url() != before and x.execute_script(whole))


@contextmanager
def open_tab(address):
    """Skips the test if there is no Firefox on PATH."""
    if not (executable := shutil.which("firefox") or shutil.which("firefox-esr")):
        pytest.skip("needs firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = Marionette(bin=executable, app="fxdesktop", port=port, headless=True, gecko_log="-")
    try:
        browser.start_session()
        browser.set_window_rect(width=1280, height=900)
        browser.navigate(address)
        yield Tab(browser)
    finally:
        browser.cleanup()
