import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    executable = shutil.which("chromium")
    assert executable, "tests/browser needs chromium on PATH."
    with sync_playwright() as playwright:
        # Visible scrollbars narrow the viewport, as they do on Windows and Linux.
        yield playwright.chromium.launch(
            executable_path=executable, ignore_default_args=["--hide-scrollbars"]
        )


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
