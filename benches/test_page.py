"""The page in the browser."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benches import clerk, sheets
from charrec.evaluation.scores import Outcome, Score
from tests.browser import (
    STACK,
    chromium,
    correct,
    drag,
    fetch,
    save_tables,
    serving,
    settled,
    wait_until,
)
from tests.drawings import typeset
from tests.outside import outside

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
                    tab.keyboard.press("PageDown")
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


def waits_in(tab, selector, keys):
    """In milliseconds, from each key until the element changes."""
    tab.evaluate(_WATCH, ["keydown", selector])
    for count, key in enumerate(keys, 1):
        tab.keyboard.press(key)
        tab.wait_for_function("(count) => waits.length >= count", arg=count)
        tab.wait_for_timeout(300)
    return tab.evaluate("waits")


def report_steps(report, address, tab):
    tab.goto(address)
    tab.wait_for_selector("#result .chosen")
    for what, key in (("cell", "ArrowDown"), ("doubt of a table", "PageDown")):
        waits = waits_in(tab, "#status", [key] * 40)
        report(
            f"page: to the next {what}, 95th percentile",
            np.quantile(waits, 0.95),
            " ms",
            at_most=100,
        )
        tab.reload()
        tab.wait_for_selector("#result .chosen")
    started = time.perf_counter()
    tab.get_by_role("link", name="By column").click()
    tab.wait_for_selector("#tiles img")
    report("page: opening the view by column", time.perf_counter() - started, " s", at_most=1)
    waits = waits_in(tab, "#tiles", ["Enter"] * 10)
    report("page: accepting a screenful, median", np.median(waits), " ms", at_most=100)


def test_a_series_of_200_pages(report, tmp_path):
    random, header = np.random.default_rng(0), [f"Year {n}" for n in "ABCDEFGHIJKL"]
    pages = [[header, *random.integers(1, 200, (40, 12)).astype(str).tolist()] for _ in range(200)]
    places = random.integers((1, 1, 0), (201, 41, 12), (4000, 3)).tolist()
    doubts = {tuple(place): ("17", random.uniform(0, 0.9)) for place in places}
    save_tables(pages, doubts, tmp_path)
    with serving(folder=tmp_path) as server, chromium() as browser:
        report_steps(report, server.address, browser.new_page(viewport=clerk.WINDOW))


def test_checking_beside_typing(report, tmp_path):
    tally = clerk.Tally()
    with chromium() as browser:
        for file in sheets.CENSUSES:
            path = outside("field-survey") / file
            with serving(path, folder=tmp_path / path.stem, settings=STACK) as server:
                wait_until(lambda: not fetch(server.address, "state")["waiting"], 600)
                clerk.check_census(browser.new_page(viewport=clerk.WINDOW), server, file, tally)
    report(
        "page: keystrokes to clear the doubts of field-survey, beside typing",
        100 * tally.keystrokes / tally.typing,
        "%",
        at_most=20,
        beside=f"{tally.keystrokes:,} keys and clicks, and {tally.typing:,} keys",
    )
    report(
        "page: values then still wrong",
        100 * tally.wrong / tally.values,
        "%",
        at_most=0.5,
        beside=f"{tally.wrong:,} of {tally.values:,}, of which {tally.lost:,} are in no row found",
    )


def outcomes_of(cells):
    return [
        Outcome(truth, sheets.plain_number(cell["text"]), cell["doubtful"]) for cell, truth in cells
    ]


def test_teaching_from_the_least_sure_cells(report, tmp_path):
    before, after = [], []
    for file in sheets.CENSUSES:
        path = outside("field-survey") / file
        with serving(path, folder=tmp_path / file, settings=STACK) as server, chromium() as browser:
            pages, tab = len(settled(server.address)["pages"]), browser.new_page()
            cells = clerk.unchecked_cells(server, file)
            cells.sort(key=lambda pair: pair[0]["confidence"])
            for cell, truth in cells[:30]:
                correct(server.address, cell["page"], cell["index"], truth)
            before += outcomes_of(cells[30:])
            tab.goto(server.address)
            started = time.perf_counter()
            tab.get_by_role("button", name="Teach the reader").click()
            said = tab.locator("#message").get_by_text("had not learnt").inner_text(timeout=120_000)
            settled(server.address)
            seconds = time.perf_counter() - started
            what = f"teaching, and reading {pages} pages again"
            report(what, seconds, " s", at_most=30, beside=said.partition(" The ")[0])
            after += outcomes_of(clerk.unchecked_cells(server, file))
    old, new = Score.of(before), Score.of(after)
    beside = f"{old.flagged:,} of {old.values:,}, then {new.flagged:,} of {new.values:,}"
    ratio = new.flagged / old.flagged
    report("teaching: flags on the rest, beside before", ratio, "x", at_most=2 / 3, beside=beside)
    beside = f"{old.right:,} right, then {new.right:,}"
    report("teaching: wrong without doubt", new.silent, at_most=old.silent, beside=beside)
