"""The page in the browser."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from tests.browser import chromium, drag
from tests.drawings import typeset

# Milliseconds from an event to the next change within an element.
_WATCH = """([name, selector]) => {
    window.waits = [];
    let started;
    addEventListener(name, () => (started = performance.now()), true);
    new MutationObserver(() => {
        if (started) waits.push(performance.now() - started);
        started = undefined;
    }).observe(document.querySelector(selector), {childList: true});
}"""


def megabytes(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def test_the_page(report, tmp_path):
    for number in range(200):
        picture = typeset(f"Total {number}|Bay ♠ ∞", 60)
        picture.resize((4 * picture.width, 4 * picture.height)).save(tmp_path / f"{number}.jpg")
    command = [
        sys.executable,
        "-m",
        "charrec",
        "serve",
        "--no-browser",
        "--folder",
        tmp_path / ".work",
        tmp_path,
    ]
    with chromium() as browser:
        tab, started = browser.new_page(), time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                tab.goto(server.stdout.readline())
                tab.wait_for_selector("#folder:not(:empty)")
                report(
                    "page: from the command until it is usable",
                    time.perf_counter() - started,
                    " s",
                    at_most=1,
                )
                tab.locator("#progress").get_by_text("200 pages").wait_for(timeout=120_000)
                before = megabytes(server)
                tab.evaluate(_WATCH, ["keydown", "#status"])
                for _ in range(300):
                    tab.keyboard.press("ArrowDown")
                    tab.wait_for_timeout(40)
                beside = f"server {before:.0f} MB before, {megabytes(server):.0f} MB after"
                report(
                    "page: to the next doubt, 95th percentile",
                    np.quantile(tab.evaluate("waits"), 0.95),
                    " ms",
                    at_most=100,
                    beside=beside,
                )
                tab.goto(tab.url + "#draw")
                tab.reload()
                tab.evaluate(_WATCH, ["pointerup", "#pad-answers"])
                for step in range(20):
                    tab.wait_for_timeout(150)
                    drag(tab, "#pad", [(90, 70 + step), (230, 70), (140, 260)])
                report(
                    "page: from a stroke to its answer, median",
                    np.median(tab.evaluate("waits")),
                    " ms",
                    at_most=50,
                )
            finally:
                server.terminate()
