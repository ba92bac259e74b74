"""The page's server, calls to it, and the page in Chromium."""

import http.client
import io
import json
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest

from charrec.document.page import Page
from charrec.document.table import Table, Tables
from charrec.reading import Box, Cell
from charrec.reading.work_folders import files_to_read
from charrec.serve import Server
from charrec.serve.saved import Origin, SavedPage
from charrec.serve.settings import Settings
from charrec.serve.workspace import Workspace
from tests.drawings import table_picture

STACK = Settings("stack")


@contextmanager
def serving(*files, folder="work", settings=None):
    server = Server(Path(folder), files_to_read([Path(name) for name in files]), 0, settings)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


@contextmanager
def serving_command(*arguments):
    """Gives the process of `charrec serve`, and its address."""
    command = [sys.executable, "-m", "charrec", "serve", "--no-browser", *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def ask(address, path="", method="GET", body=None, **headers):
    """A dict or a list is sent as JSON."""
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    connection.request(
        method,
        path if path.startswith("/") else parts.path + path,
        json.dumps(body) if isinstance(body, dict | list) else body,
        {name.replace("_", "-"): value for name, value in headers.items()},
    )
    response = connection.getresponse()
    response.content = response.read()
    connection.close()
    return response


def fetch(address, path):
    return json.loads(ask(address, f"api/{path}").content)


def tell(address, path, body=None, method="POST"):
    """The answer to a call that must succeed."""
    response = ask(address, f"api/{path}", method, body)
    assert response.status == 200, response.content
    return json.loads(response.content)


def wait_until(is_so, seconds=60):
    deadline = time.monotonic() + seconds
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def settled(address):
    """The server's state, once it has read all that it was given."""
    wait_until(lambda: not fetch(address, "state")["waiting"])
    return fetch(address, "state")


def correct(address, number, index, text, checked=True):
    """As a tab does that has just loaded the page."""
    item = fetch(address, f"pages/{number}")["items"][index]
    change = item | {"page": number, "index": index, "text": text, "checked": checked, "was": item}
    assert tell(address, "items", [change], "PUT") == {}


def remove(address, number):
    revision = fetch(address, f"pages/{number}")["revision"]
    return tell(address, f"pages/{number}", {"revision": revision}, "DELETE")


def save_tables(pages, doubts=None, folder="work"):
    """A work folder as if each list of rows had been read without a fault, from a page of its own.

    `doubts` gives some cells, by page, row and column, another reading and its confidence.
    """
    (width, height), workspace = (150, 56), Workspace(Path(folder))
    for number, rows in enumerate(pages, 1):
        picture, name = table_picture(rows, cell=(width, height)), f"{number}.png"
        xs = [40 + width * x for x in range(len(rows[0]) + 1)]
        ys = [100 + height * y for y in range(len(rows) + 1)]
        cells = [[] for _ in rows]
        for y, x in np.ndindex(len(rows), len(rows[0])):
            text, confidence = (doubts or {}).get((number, y, x), (rows[y][x], 0.99))
            box = Box(xs[x], ys[y], xs[x + 1], ys[y + 1])
            others = ((rows[y][x], 1 - confidence),) if text != rows[y][x] else ()
            cells[y].append(Cell(text, confidence, confidence < 0.9, box, (), others))
        page = Page(name, 0, Tables((Table(cells, [[(x, y) for x in xs] for y in ys]),)))
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=93)
        saved = SavedPage(Origin(name, 0, 1, name, number), page, picture.size, settings=STACK)
        workspace.crops(workspace.add(saved, jpeg.getvalue()))
    workspace.choices.choose(STACK)
    workspace.close()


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
