from contextlib import contextmanager

import pytest

from tests.browser import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@contextmanager
def new_tab(browser):
    """A script's error, or anything that the content security policy stops, fails the test."""
    tab, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []
    tab.on("pageerror", lambda error: faults.append(error.stack))
    tab.on("console", lambda note: "Content Security" in note.text and faults.append(note.text))
    yield tab
    tab.close()
    assert not [fault for fault in faults if "charrec has stopped" not in fault]


@pytest.fixture
def tab(browser):
    with new_tab(browser) as tab:
        yield tab


@pytest.fixture
def other_tab(browser):
    """It never learns that it has the focus again, so it stays stale until it asks for a change."""
    with new_tab(browser) as tab:
        tab.add_init_script('addEventListener("focus", (e) => e.stopImmediatePropagation())')
        yield tab
