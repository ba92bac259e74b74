"""Settings, series, columns, grids and forms, through the server's calls."""

import base64
import io
import json
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from charrec.document.page import Page
from charrec.layout.tables import geometry
from charrec.layout.tables.geometry import find_grids
from charrec.reading import Box, Reading, Word
from charrec.serve.carrying import carried
from charrec.serve.saved import Origin, SavedPage
from charrec.serve.settings import Settings
from tests.browser import (
    STACK,
    ask,
    correct,
    fetch,
    remove,
    save_tables,
    serving,
    serving_command,
    settled,
    tell,
)
from tests.drawings import table_picture, typeset

HEADER = ["Day", "Level"]
PAGES = [[HEADER, ["12", "305"], ["13", "48"]], [HEADER, ["14", "72"], ["15", ""]]]
STACKED = [HEADER, *PAGES[0][1:], *PAGES[1][1:]]


@pytest.fixture
def server():
    save_tables(PAGES)
    with serving() as server:
        yield server


def texts(server):
    return [table.texts for table in server.workspace.document().tables]


def mend(server, action, is_vertical=True, **others):
    revision = fetch(server.address, "pages/1")["revision"]
    request = {"action": action, "is_vertical": is_vertical, "revision": revision, "block": 0}
    answer = ask(server.address, "api/pages/1/grid", "POST", request | others)
    settled(server.address)
    return json.loads(answer.content)


def test_the_options_of_the_command_are_kept_and_make_one_table():
    for number, rows in enumerate(PAGES):
        table_picture(rows).save(f"{number}.png")
    with serving_command("0.png", "1.png", "--stack", "--folder", "work") as (_, address):
        settled(address)
    with serving() as server:
        assert fetch(server.address, "state")["settings"]["kind"] == "stack"
        assert texts(server) == [STACKED]
        assert b"1.png,0,1,14,72," in ask(server.address, "api/export.csv").content


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--table", "--pattern", "number"], "do not go with"), (["--form", "no.toml"], "no.toml")],
)
def test_the_command_refuses_what_read_refuses(run, options, message):
    assert message in run("serve", "--no-browser", *options).err
    assert not Path("charrec-work").exists()


def test_named_pages_are_read_again_if_the_options_have_changed():
    table_picture(PAGES[0]).save("a.png")
    for settings, kind, revision in ((None, "lines", 0), (STACK, "table", 1), (STACK, "table", 1)):
        with serving("a.png", settings=settings) as server:
            settled(server.address)
            page = fetch(server.address, "pages/1")
            assert (page["kind"], page["revision"]) == (kind, revision)


def test_only_a_form_that_the_command_named_is_taken_by_its_path():
    path = Path("levels.toml").resolve()
    path.write_text('[fields.levels]\ncolumns = [{ name = "day" }, { name = "level" }]')
    chosen = {"kind": "form", "form": str(path)}
    with serving() as server:
        assert ask(server.address, "api/settings", "PUT", chosen).status == 400
    with serving(settings=Settings(**chosen)) as server:
        tell(server.address, "settings", {"kind": "lines"}, "PUT")
    with serving() as server:
        tell(server.address, "settings", chosen, "PUT")


def test_a_page_of_text_is_not_dropped_from_a_stack(server):
    typeset("Room 42").save("a.png")
    tell(server.address, "files?name=a.png", Path("a.png").read_bytes())
    assert not settled(server.address)["is_stacked"]
    assert b"Room 42" in ask(server.address, "api/export.txt").content


def test_a_column_runs_through_the_pages_with_the_picture_of_each_cell(server):
    correct(server.address, 1, 1, "Depth")
    (series,) = fetch(server.address, "series")
    assert series["names"] == ["Day", "Depth"]
    assert texts(server) == [[["Day", "Depth"], *STACKED[1:]]]
    cells = fetch(server.address, "series/0/1")
    assert [(one["page"], one["index"], one["text"]) for one in cells] == [
        (1, 3, "305"),
        (1, 5, "48"),
        (2, 3, "72"),
        (2, 5, ""),
    ]
    crops = tell(server.address, "crops", cells)
    pictures = (np.asarray(Image.open(io.BytesIO(base64.b64decode(one)))) for one in crops)
    assert [one[15:-15, 15:-15].min() < 128 for one in pictures] == [True, True, True, False]
    shutil.rmtree("work/.crops")
    assert tell(server.address, "crops", cells) == crops
    assert ask(server.address, "api/series/0/2").status == 409


def test_a_stale_page_refuses_its_part_of_a_screenful_and_the_others_take_theirs(server):
    cells = fetch(server.address, "series/0/1")
    correct(server.address, 1, 5, "49")
    changes = [one | {"checked": True, "was": one} for one in cells]
    assert list(tell(server.address, "items", changes, "PUT")) == ["1"]
    pages = fetch(server.address, "state")["pages"]
    assert [(one["unchecked"], round(one["expected_errors"], 2)) for one in pages] == [
        (5, 0.05),
        (4, 0.04),
    ]
    assert texts(server)[0][2] == ["13", "49"]


def test_a_removal_is_undone_with_its_corrections(server):
    correct(server.address, 1, 3, "306")
    before, action = texts(server), remove(server.address, 1)["action"]
    assert not Path("work/.crops/1").exists()
    tell(server.address, f"undo/{action}")
    assert texts(server) == before
    assert ask(server.address, "api/pages/1/picture").status == 200
    assert not list(Path("work/pages/removed").iterdir())


def test_a_series_is_mended_and_no_correction_is_lost(server):
    correct(server.address, 2, 3, "720")
    before = texts(server)
    joined = mend(server, "delete", index=1, is_for_series=True)
    assert [[one.replace(" ", "") for one in row] for row in texts(server)[0][-2:]] == [
        ["1472"],
        ["15"],
    ]
    assert "'720' for '72'" in settled(server.address)["notices"][0]
    parted = mend(server, "add", point=[190, 180], is_for_series=True)
    assert (texts(server), settled(server.address)["notices"]) == (before, [])
    correct(server.address, 1, 3, "306")
    for one in (parted, joined):
        tell(server.address, f"undo/{one['action']}")
    assert texts(server) == [[HEADER, ["12", "306"], ["13", "48"], ["14", "720"], ["15", ""]]]


def test_a_new_reading_keeps_corrections_and_a_mended_grid(server):
    correct(server.address, 2, 3, "720")
    mend(server, "delete", is_vertical=False, index=3)
    columns = [{"name": "day", "skip": True}, {"name": "level", "range": [1, 900]}]
    tell(server.address, "forms", {"name": "levels", "fields": [{"name": "t", "columns": columns}]})
    tell(server.address, "again", {"kind": "form", "form": "levels"})
    assert not settled(server.address)["notices"]
    assert [one["text"] for one in fetch(server.address, "series/0/0")] == ["305", "720", ""]


def test_the_export_stays_one_table_until_a_form_is_read_and_once_that_is_undone(server):
    stacked = ask(server.address, "api/export.csv").content
    columns = [{"name": "day"}, {"name": "level"}]
    tell(server.address, "forms", {"name": "levels", "fields": [{"name": "t", "columns": columns}]})
    tell(server.address, "settings", {"kind": "form", "form": "levels"}, "PUT")
    assert ask(server.address, "api/export.csv").content == stacked
    again = tell(server.address, "again", {"kind": "form", "form": "levels"})
    assert settled(server.address)["settings"]["kind"] == "form"
    tell(server.address, f"undo/{again['action']}")
    assert settled(server.address)["settings"]["kind"] == "stack"
    assert ask(server.address, "api/export.csv").content == stacked


def test_named_columns_keep_the_vote_of_a_stack_and_the_correction_of_a_merged_cell():
    rows = [["Day", "Level", "Rain", "Wind"], *([str(12 + n), "305", "48", "7"] for n in range(5))]
    for name in "ab":
        table_picture([*rows, ["17", " " * 30 + "not measured on this day", None, None]]).save(
            f"{name}.png"
        )
        rows[1][1] = "306"
    # The last column is blank on this page, and its rule has faded.
    faded = table_picture([[*row[:3], None] for row in rows])
    faded.save("c.png")
    columns = [{"name": name} for name in ("day", "level", "rain", "wind")]
    form = {"name": "levels", "fields": [{"name": "t", "columns": columns}]}
    with serving("a.png", "b.png", "c.png", folder="stack", settings=STACK) as server:
        settled(server.address)
        assert server.workspace.saved(3).votes
        correct(server.address, 1, 6 * 4 + 1, "gone")
        tell(server.address, "forms", form)
        tell(server.address, "again", {"kind": "form", "form": "levels"})
        assert not settled(server.address)["notices"]
        first, _, last = (one["t"] for one in server.workspace.document().forms)
    assert (first.texts[-1], last.misfit) == (["17", "gone", "", ""], "")


def test_mending_lifts_the_doubt_about_a_column_but_not_that_about_a_row(server, monkeypatch):
    def unsure(*arguments):
        (grid,) = find_grids(*arguments)
        return [grid._replace(intact=np.outer([1, 0.5, 1], [1, 0.5]))]

    monkeypatch.setattr(geometry, "find_grids", unsure)
    mend(server, "move", index=1, point=[191, 180])
    rows = server.workspace.saved(1).page.tables[0].rows
    assert [[cell.doubtful for cell in row] for row in rows[1:]] == [[True, True], [False, False]]


def test_an_impossible_change_to_a_grid_is_refused(server):
    assert "already" in mend(server, "add", point=[191, 180])["error"]
    assert "no such separator" in mend(server, "move", index=9)["error"]
    assert "changed meanwhile" in mend(server, "delete", revision=7)["error"]
    assert "only the columns" in mend(server, "delete", False, is_for_series=True)["error"]
    assert texts(server) == [STACKED]


def test_corrections_follow_their_boxes_and_outlast_any_reading(random):
    def reading(boxes, text):
        page = Page("a", 0, Reading(tuple(Word(text, 0.5, True, Box(*one)) for one in boxes)))
        return SavedPage(Origin("a", 0, 1, "", 1), page, (2000, 100))

    boxes = np.array([[100 * n, 0, 100 * n + 80, 60] for n in range(12)])
    saved = reading(boxes.tolist(), "old")
    for index in range(len(boxes)):
        saved = replace(saved, page=saved.page.corrected(index, str(index)))
    for turn in range(20):
        new = f"reading {turn}"
        kept, is_halved = random.permutation(12)[:8], random.random(8) < 0.3
        moved = boxes[kept] + random.integers(-1, 2, (8, 1)) - np.outer(is_halved, [0, 0, 40, 0])
        saved = SavedPage.decode(carried(saved, reading(moved.tolist(), new)).encode())
        shown = [one.text for one in saved.page.elements]
        assert shown == np.where(is_halved, new, kept.astype(str)).tolist()
        held = [text for text in shown if text != new] + [one.text for one in saved.unplaced]
        assert sorted(map(int, held)) == list(range(12))


def test_a_form_is_reopened_and_a_faulty_change_leaves_it_whole(server):
    field = {"name": "level", "box": [190, 156, 340, 212], "values": ["305", "48"]}
    form = {"name": "levels", "references": [1], "fields": [field | {"pattern": ""}]}
    path = Path(tell(server.address, "forms", form)["path"])
    before, choice = path.read_text(), {"name": "tea", "box": field["box"]}
    form |= {"references": [{"form": "levels", "page": 0}], "replaces": True}
    for change, message in (
        ({"replaces": False}, b"already a form levels"),
        ({"fields": [field | {"box": [0, 0, 900, 50]}]}, b"field 'level': its box"),
        ({"fields": [field | {"patern": "date"}]}, b"no key 'patern'"),
        ({"fields": [field, field]}, b"a name of its own"),
        ({"references": [{"form": "gone", "page": 0}]}, b"no form gone"),
        ({"references": [{"form": "levels", "page": 1}]}, b"no reference for page 2"),
        ({"references": [1, 1]}, b"a reference of its own"),
        ({"fields": [{"name": "a", "choices": [choice, choice]}]}, b"each choice of a needs"),
    ):
        assert message in ask(server.address, "api/forms", "POST", form | change).content
    assert path.read_text() == before
    assert fetch(server.address, "form?name=levels") == {"sizes": [[380, 308]], "fields": [field]}
    tell(server.address, "forms", form | {"fields": [field | {"name": "depth"}]})
    assert list(tomllib.loads(path.read_text())["fields"]) == ["depth"]
