"""A script that stands for a user who knows the truth, and checks a census by column.

It looks only at doubtful cells, so what is wrong without doubt stays wrong. A click is one key.
"""

from dataclasses import dataclass

from playwright.sync_api import expect
from rapidfuzz.distance import Levenshtein

from benches.sheets import CENSUSES, census, plain_number
from tests.browser import fetch

WINDOW = {"width": 1440, "height": 900}
_TILES = "(all) => all.map((one) => [one.name, one.value])"


@dataclass
class Tally:
    values: int = 0
    typing: int = 0
    """The keys that typing them takes, with one after each."""
    keystrokes: int = 0
    wrong: int = 0
    lost: int = 0
    """Those of the wrong values that have no cell, since their tag was not found."""


def _truths(server, file):
    """For each measured column, the true text of its cells; each page's plants; and of those, the
    ones that are in no row."""
    address, plants = server.address, census(file)
    entries = server.workspace.entries()
    on_page = {number: plants.get(one.origin.page, []) for number, one in entries.items()}
    unplaced = {number: list(own) for number, own in on_page.items()}
    truths = {}
    for index, series in enumerate(fetch(address, "series")):
        columns = [fetch(address, f"series/{index}/{x}") for x in range(len(series["names"]))]
        for x, known in _measured(columns, CENSUSES[file], unplaced).items():
            truths[f"{index}/{x}"] = known
    return truths, on_page, unplaced


def unchecked_cells(server, file):
    """Those of the measured columns, each with its true text."""
    return [
        (cell, known[_name(cell)])
        for key, known in _truths(server, file)[0].items()
        for cell in fetch(server.address, f"series/{key}")
        if known.get(_name(cell)) and not cell["checked"]
    ]


def check_census(tab, server, file, tally):
    address, (truths, on_page, unplaced) = server.address, _truths(server, file)
    tab.goto(address + "#columns")
    tab.wait_for_selector("#tiles img")
    for key, known in truths.items():
        tally.keystrokes += _check_column(tab, key, known, len(fetch(address, f"series/{key}")))
    # An export waits until every change is saved.
    tab.get_by_role("link", name="Read and check").click()
    with tab.expect_download():
        tab.get_by_role("link", name="CSV").click()
    right = sum(
        bool(cell["text"]) and plain_number(cell["text"]) == known.get(_name(cell))
        for key, known in truths.items()
        for cell in fetch(address, f"series/{key}")
    )
    values = _values(on_page)
    tally.values += len(values)
    tally.typing += sum(len(value) + 1 for value in values)
    tally.wrong += len(values) - right
    tally.lost += len(_values(unplaced))


def _values(plants):
    rows = (plant for own in plants.values() for plant in own)
    return [plant[key] for plant in rows for key in ("shoots", "height") if plant[key]]


def _name(cell):
    return f"{cell['page']}/{cell['index']}"


def _measured(columns, step, unplaced):
    """For the columns of shoots and heights, the true text of each cell that has one.

    A row is known by its tag, or by a doubtful one that is nearly it. Its plant leaves `unplaced`.
    """
    tags = {(number, plant["tag"]) for number, own in unplaced.items() for plant in own}
    counts = [len(tags & {(one["page"], one["text"]) for one in cells}) for cells in columns]
    if not any(counts := counts[: -step - 1]):
        return {}
    x = counts.index(max(counts))
    known, free = {x + step: {}, x + step + 1: {}}, dict(enumerate(columns[x]))
    for distance in (0, 1):
        for y, cell in list(free.items()):
            plants = unplaced[cell["page"]] if cell["doubtful"] or not distance else []
            near = (
                one for one in plants if Levenshtein.distance(one["tag"], cell["text"]) == distance
            )
            if plant := next(near, None):
                plants.remove(plant)
                del free[y]
                for column, key in zip(known, ("shoots", "height"), strict=True):
                    known[column][_name(columns[column][y])] = plain_number(plant[key])
    return known


def _check_column(tab, key, known, count):
    """Returns the keystrokes, with two for choosing the column unless it has come by itself."""
    tiles, keystrokes, done = tab.locator("#tiles"), 0, 0
    if tiles.get_attribute("data-screenful") != f"{key}/0":
        tab.select_option("#column", key)
        keystrokes += 2
    while done < count:
        expect(tiles).to_have_attribute("data-screenful", f"{key}/{done}")
        for name, text in tab.locator("#tiles .doubtful input").evaluate_all(_TILES):
            if name in known and plain_number(text) != known[name]:
                tab.locator(f'#tiles [name="{name}"]').locator("xpath=../img").click()
                for key_name in (keys := list(known[name]) or ["Delete"]):
                    tab.keyboard.press(key_name)
                keystrokes += 1 + len(keys)
        done += tab.locator("#tiles input").count()
        tab.click("#accept-all")
        keystrokes += 1
    tab.wait_for_selector(f'#tiles:not([data-screenful^="{key}/"]), #message:not(:empty)')
    return keystrokes
