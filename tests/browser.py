"""The page's server, calls to it, and the page in Chromium."""

import http.client
import json
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from charrec.reading.work_folders import files_to_read
from charrec.serve import Server


@contextmanager
def serving(*files, folder="work"):
    server = Server(Path(folder), files_to_read([Path(name) for name in files]))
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
    """A dict is sent as JSON."""
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    connection.request(
        method,
        path if path.startswith("/") else parts.path + path,
        json.dumps(body) if isinstance(body, dict) else body,
        {name.replace("_", "-"): value for name, value in headers.items()},
    )
    response = connection.getresponse()
    response.content = response.read()
    connection.close()
    return response


def fetch(address, path):
    return json.loads(ask(address, f"api/{path}").content)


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
    change = {"text": text, "checked": checked, "box": item["box"], "was": item}
    assert ask(address, f"api/pages/{number}/items/{index}", "PUT", change).status == 200


def remove(address, number):
    revision = fetch(address, f"pages/{number}")["revision"]
    assert ask(address, f"api/pages/{number}", "DELETE", {"revision": revision}).status == 200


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
