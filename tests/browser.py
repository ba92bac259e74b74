"""The page, served by this process and opened in Chromium."""

import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from charrec.serve import Server


@contextmanager
def serving(*files, folder="work"):
    server = Server(Path(folder), [Path(name) for name in files])
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("needs chromium on the path")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )


def drag(tab, selector, points):
    """Through points of an SVG's or a canvas's own coordinates."""
    on_screen = """(element, points) => points.map(([x, y]) => {
        const {left, top} = element.getBoundingClientRect();
        const matrix = element.getScreenCTM?.() ?? {e: left, f: top};
        const point = new DOMPoint(x, y).matrixTransform(matrix);
        return [point.x, point.y];
    })"""
    tab.locator(selector).scroll_into_view_if_needed()
    first, *others = tab.locator(selector).evaluate(on_screen, [list(one) for one in points])
    tab.mouse.move(*first)
    tab.mouse.down()
    for point in others:
        tab.mouse.move(*point)
    tab.mouse.up()
