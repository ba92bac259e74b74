import base64
import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import fastexcel
import pytest
from playwright.sync_api import expect

import charrec
from tests.browser import (
    correct,
    drag,
    fetch,
    save_tables,
    serving,
    settled,
    wait_until,
)
from tests.drawings import table_picture, typeset

expect.set_options(timeout=10_000)
SEVEN, ELL = [(90, 70), (230, 70), (140, 260)], [(110, 60), (110, 250), (230, 250)]


@pytest.fixture
def two_pages():
    """They have been read, and the second word of each made doubtful, the first page's more so."""
    typeset("Room 42|Total 75").save("a.png")
    typeset("Bay 8|36 kg").save("b.png")
    with serving("a.png", "b.png") as server:
        settled(server.address)
        for number in (1, 2):
            with server.workspace.editing(number) as saved:
                doubt = {"confidence": number / 4, "alternatives": (("3", 0.2), ("7", 0.1))}
                words = tuple(
                    replace(word, doubtful=index == 1, **(doubt if index == 1 else {}))
                    for index, word in enumerate(saved.page.words)
                )
                saved.page = replace(saved.page, content=charrec.Reading(words))
    return "a.png", "b.png"


def exported(tab, kind):
    with tab.expect_download() as download:
        tab.get_by_role("link", name=kind, exact=True).click()
    return Path(download.value.path()).read_bytes()


def test_a_batch_is_checked_without_the_mouse_and_survives_a_restart(tab, two_pages):
    with serving(*two_pages) as server:
        tab.goto(server.address)
        expect(tab.locator("#progress")).to_have_text("2 pages, 2 doubts")
        expect(tab.locator("#text")).to_be_focused()
        tab.keyboard.press("ArrowDown")
        expect(tab.locator("#text")).to_have_value("8")
        tab.keyboard.press("Alt+2")
        expect(tab.locator("#text")).to_have_value("42")
        tab.keyboard.type("=9")
        tab.keyboard.press("Enter")
        expect(tab.locator("#message")).to_contain_text("expected among 6 unchecked values")
        assert b"Room =9" in exported(tab, "text")
    with serving(*two_pages) as server:
        tab.goto(server.address)
        expect(tab.locator("#progress")).to_have_text("2 pages, 0 doubts")
        assert (
            exported(tab, "text").decode()
            == "==> a.png <==\nRoom =9\nTotal 75\n==> b.png <==\nBay 7\n36 kg\n"
        )
        assert re.search(r"b.png,0,0,Bay 7,[\d.]+,False", exported(tab, "CSV").decode())
    assert sorted(path.read_text() for path in Path("work/corrections").glob("*.gt.txt")) == [
        "7\n",
        "=9\n",
    ]


def test_undo_and_a_missed_word(tab, two_pages):
    with serving("a.png") as server:
        tab.goto(server.address)
        tab.get_by_role("button", name="42").click()
        expect(tab.locator("rect.chosen")).to_have_count(1)
        tab.keyboard.type("43")
        tab.keyboard.press("Enter")
        expect(tab.locator("#text")).to_have_value("8")
        tab.keyboard.press("Control+z")
        expect(tab.locator("#text")).to_have_value("42")
        drag(tab, "#picture", [(2, 30), (28, 66)])
        expect(tab.locator("#picture rect")).to_have_count(5)
        tab.keyboard.type("No.")
        tab.keyboard.press("Enter")
        expect(tab.locator("#result .checked")).to_have_text("No.")
        assert b"\nNo. Room 42\n" in exported(tab, "text")


def test_a_page_is_removed_with_its_corrections_after_a_question(tab, two_pages):
    with serving(*two_pages) as server:
        tab.goto(server.address)
        expect(tab.locator("#pages option")).to_have_count(2)
        expect(tab.locator("#text")).to_be_focused()
        tab.keyboard.press("Enter")
        tab.select_option("#pages", index=0)
        expect(tab.locator("#result .checked")).to_have_count(1)
        tab.once("dialog", lambda question: question.accept())
        tab.click("#remove")
        expect(tab.locator("#pages option")).to_have_count(1)
        expect(tab.locator("#text")).to_have_value("8")
        assert b"Room" not in exported(tab, "text")
        tab.click("#undo")
        expect(tab.locator("#pages option")).to_have_count(2)
        tab.select_option("#pages", index=0)
        expect(tab.locator("#result .checked")).to_have_count(1)
        tab.once("dialog", lambda question: question.accept())
        tab.click("#remove")
        expect(tab.locator("#pages option")).to_have_count(1)
    assert sorted(path.name for path in Path().glob("*/pages/*.*")) == ["2.jpg", "2.json"]
    assert not list(Path().glob("*/corrections/*"))


def open_at_42(tab, server):
    tab.goto(server.address)
    expect(tab.locator("#text")).to_have_value("42")
    expect(tab.locator("#text")).to_be_focused()


def enter(tab, text):
    with tab.expect_response(lambda one: one.request.method == "PUT"):
        tab.keyboard.type(text)
        tab.keyboard.press("Enter")


WAYS_TO_LEAVE = {
    "export at once": lambda tab: None,
    "another word": lambda tab: tab.get_by_role("button", name="75").click(),
    "a box": lambda tab: tab.locator("#picture rect").first.click(),
    "bare page": lambda tab: tab.locator("h1").click(),
    "another page": lambda tab: tab.locator("#pages option").last.click(),
    "next doubt": lambda tab: tab.click("#next"),
    "arrow": lambda tab: tab.keyboard.press("ArrowDown"),
    "tab key": lambda tab: tab.keyboard.press("Tab"),
    "read again": lambda tab: tab.get_by_role("button", name="Read again").click(),
}


@pytest.mark.parametrize("way", WAYS_TO_LEAVE)
def test_typing_is_kept_however_the_box_is_left(tab, two_pages, way):
    with serving() as server:
        open_at_42(tab, server)
        tab.keyboard.type("4300")
        WAYS_TO_LEAVE[way](tab)
        if way in ("another page", "next doubt", "arrow"):
            expect(tab.locator("#text")).to_have_value("8")
        assert b"Room 4300\nTotal 75\n==> b.png <==\nBay 8\n" in exported(tab, "text")


def test_a_click_lands_though_typing_moves_the_word_and_escape_drops_typing(tab, two_pages):
    with serving() as server:
        open_at_42(tab, server)
        tab.get_by_role("button", name="Room").click()
        tab.keyboard.type("Reading room")
        tab.get_by_role("button", name="42").click(delay=50)
        expect(tab.locator("#text")).to_have_value("42")
        tab.keyboard.type("99")
        tab.keyboard.press("Escape")
        assert b"Reading room 42\n" in exported(tab, "text")
        tab.click("#undo")
        expect(tab.locator("#text")).to_have_value("Room")


def test_typing_survives_a_reload(tab, two_pages):
    with serving() as server:
        open_at_42(tab, server)
        tab.keyboard.type("43")
        tab.once("dialog", lambda question: question.accept())
        tab.reload()
        assert b"Room 43" in exported(tab, "text")


def test_a_stale_tab_neither_reverts_a_correction_nor_undoes_it(tab, other_tab, two_pages):
    with serving() as server:
        open_at_42(tab, server)
        open_at_42(other_tab, server)
        enter(tab, "43")
        enter(other_tab, "")
        expect(other_tab.locator("#faults")).to_contain_text("another tab has made it '43'")
        other_tab.select_option("#pages", index=0)
        other_tab.get_by_role("button", name="43").click()
        enter(other_tab, "44")
        tab.keyboard.press("Control+z")
        expect(tab.locator("#faults")).to_contain_text("another tab has made it '44'")
        expect(tab.locator("#result .checked")).to_have_text("44")
        assert b"Room 44" in exported(tab, "text")


def test_a_tab_catches_up_when_it_gets_the_focus(tab, two_pages):
    with serving() as server:
        open_at_42(tab, server)
        correct(server.address, 1, 1, "43")
        tab.evaluate('dispatchEvent(new Event("focus"))')
        expect(tab.locator("#text")).to_have_value("43")


def test_an_export_says_that_files_are_still_on_their_way(tab, two_pages):
    with serving() as server:
        open_at_42(tab, server)
        held = []
        tab.route("**/api/files?*", lambda route: held.append(route))
        tab.get_by_label("Choose files").set_input_files(list(two_pages))
        assert b"Room 42" in exported(tab, "text")
        expect(tab.locator("#message")).to_contain_text("not complete: 2 files")
    held[0].abort()
    expect(tab.locator("#faults")).to_contain_text("a.png was not added: charrec has stopped")


def test_two_tabs_can_work_on_different_words_of_a_page(tab, other_tab, two_pages):
    with serving() as server:
        for one in (tab, other_tab):
            open_at_42(one, server)
        for one, box, text in ((tab, (2, 30), "No."), (other_tab, (2, 80), "Net")):
            drag(one, "#picture", [box, (box[0] + 26, box[1] + 34)])
            expect(one.locator("#picture rect")).to_have_count(5 if one is tab else 6)
            enter(one, text)
        assert b"No. Room 42\nNet Total 75" in exported(tab, "text")


def test_a_stale_tab_does_not_remove_a_page_that_was_corrected(tab, other_tab, two_pages):
    with serving() as server:
        open_at_42(tab, server)
        open_at_42(other_tab, server)
        enter(tab, "43")
        other_tab.click("#remove")
        expect(other_tab.locator("#message")).to_contain_text("it was not removed")
        expect(other_tab.locator("#result .checked")).to_have_text("43")
        assert b"Room 43" in exported(tab, "text")


def test_a_correction_of_a_removed_page_goes_to_no_other(tab, other_tab, two_pages):
    typeset("Bay 9|36 kg").save("c.png")
    with serving() as server:
        for one in (tab, other_tab):
            open_at_42(one, server)
            one.keyboard.press("ArrowDown")
            expect(one.locator("#text")).to_have_value("8")
        tab.click("#remove")
        expect(tab.locator("#pages option")).to_have_count(1)
        tab.get_by_label("Choose files").set_input_files("c.png")
        expect(tab.locator("#pages")).to_contain_text("c.png")
        enter(other_tab, "3")
        expect(other_tab.locator("#faults")).to_contain_text("b.png: “3” was not saved")
        expect(other_tab.locator("#text")).to_have_value("42")
        assert b"Bay 9" in exported(tab, "text")


def test_files_are_chosen_dropped_and_pasted_and_a_bad_one_is_named(tab):
    typeset("305").save(name := "<img src=x onerror=alert(1)>.png")
    typeset("48").save("two.pdf", save_all=True, append_images=[typeset("72")])
    Path("bad.png").write_text("no pixels")
    hand_over = """([kind, content]) => {
        const data = new DataTransfer();
        const bytes = Uint8Array.from(atob(content), (c) => c.charCodeAt(0));
        data.items.add(new File([bytes], kind + ".png"));
        dispatchEvent(kind === "drop" ? new DragEvent(kind, {dataTransfer: data})
                                      : new ClipboardEvent(kind, {clipboardData: data}));
    }"""
    with serving() as server:
        tab.goto(server.address)
        expect(tab.locator("#folder")).to_have_text(str(Path("work").resolve()))
        tab.get_by_label("Choose files").set_input_files(["bad.png", name, "two.pdf"])
        for kind, text in (("drop", "16"), ("paste", "27")):
            typeset(text).save("c.png")
            tab.evaluate(hand_over, [kind, base64.b64encode(Path("c.png").read_bytes()).decode()])
        expect(tab.locator("#progress")).to_have_text(re.compile(r"5 pages, \d doubts?$"))
        expect(tab.locator("#faults")).to_contain_text("bad.png: not an image")
        expect(tab.get_by_title(name, exact=True).first).to_contain_text("<img sr…r=alert(1)>.png")
    assert not list(Path("work").glob(".uploads/*"))


def test_a_page_is_read_again_as_a_table_and_exported(tab):
    table_picture([["Day", "Level"], ["12", ""], ["13", "0.25"]]).save("a.png")
    with serving("a.png") as server:
        tab.goto(server.address)
        expect(tab.locator("#result p")).to_have_count(3)
        tab.get_by_label("Read as").select_option("table")
        tab.get_by_role("button", name="Read again").click()
        tab.get_by_role("button", name="empty").click()
        tab.keyboard.type("1.5")
        tab.keyboard.press("Enter")
        expect(tab.locator("#result .checked")).to_have_text("1.5")
        sheet = fastexcel.read_excel(exported(tab, "xlsx")).load_sheet(0)
    assert sheet.to_polars().rows() == [(12, 1.5), (13, 0.25)]


def test_the_reader_is_taught_from_corrections(tab):
    typeset("|".join(f"{n} ♣" for n in range(42, 49))).save("a.png")
    with serving("a.png") as server:
        tab.goto(server.address)
        for row in range(6):
            tab.locator("#result p").nth(row).get_by_role("button").last.click()
            tab.locator("#text").fill("♣")
            tab.keyboard.press("Enter")
            expect(tab.locator("#result .checked")).to_have_count(row + 1)
        tab.get_by_role("button", name="Teach the reader").click()
        expect(tab.locator("#message")).to_contain_text("100.0% before", timeout=240_000)
        expect(tab.locator("[name=model]")).to_have_value("reader-1.charrec")
        expect(tab.locator("#result p").last).to_contain_text("♣")
        assert not settled(server.address)["notices"]
        tab.keyboard.press("Control+z")
        expect(tab.locator("[name=model]")).to_have_value("")
        expect(tab.locator("#result p").last).not_to_contain_text("♣")
        expect(tab.locator("#result .checked")).to_have_count(6)
    assert charrec.read(typeset("36 ♣"), "work/models/reader-1.charrec").text == "36 ♣"


def test_the_pad_answers_and_learns(tab):
    best = tab.locator("#pad-answers b").first
    with serving() as server:
        tab.goto(server.address + "#draw")
        drag(tab, "#pad", SEVEN)
        expect(best).to_have_text("7")
        expect(tab.locator("#stages img")).to_have_count(3)
        tab.get_by_role("button", name="Clear").click()
        for label, stroke in (("<b>up", SEVEN), ("../down", ELL)):
            drag(tab, "#pad", stroke)
            tab.get_by_label("Label", exact=True).fill(label)
            tab.get_by_role("button", name="Keep as an example").click()
            expect(tab.locator("#examples")).to_contain_text(f"1 of {label}")
        tab.get_by_role("button", name="Train on the examples").click()
        expect(tab.locator("#message")).to_contain_text("drawings-1.charrec")
        drag(tab, "#pad", [(x + 9, y - 12) for x, y in SEVEN])
        expect(best).to_have_text("<b>up")


def test_the_grid_of_letters(tab):
    best = tab.locator("#grid-answers b").first
    with serving() as server:
        tab.goto(server.address + "#letters")
        expect(best).to_have_text("A")
        tab.get_by_label("Letter", exact=False).last.select_option("F")
        expect(best).to_have_text("F")
        for column in range(2, 6):
            tab.get_by_label(f"row 7, column {column}").click()
        expect(best).to_have_text("E")
        with tab.expect_response(
            lambda one: '"noise":0.3' in (one.request.post_data or "")
        ) as answer:
            tab.get_by_label("Noise").fill("0.3")
        assert len(set(json.loads(answer.value.body())["noisy"])) > 2


def census(first, rows=30):
    """The names of its columns would be markup, if they were not kept as text."""
    header = ["Tag", "<b>Height", *(f"Year {n}" for n in range(20))]
    return [header, *([str(first + y), str(10 + y % 3), *["1000"] * 20] for y in range(rows))]


def test_a_table_is_checked_as_in_a_spreadsheet_and_the_worst_doubt_comes_first(tab):
    doubts = {(1, 2, 1): ("17", 0.6), (2, 3, 1): ("72", 0.2), (1, 5, 0): ("704", 0.4)}
    save_tables([census(100), census(200)[1:]], doubts)
    status = tab.locator("#status")
    with serving() as server:
        tab.goto(server.address)
        for title in ("<b>Height, row 4 (doubtful, 20%)", "Tag, row 6", "<b>Height, row 3"):
            expect(status).to_contain_text(title)
            tab.keyboard.press("Alt+1")
        expect(tab.locator("#message")).to_contain_text("13 errors are still expected among 1,339")
        for key in ["ArrowRight"] * 25 + ["ArrowDown"] * 28:
            tab.keyboard.press(key)
        expect(status).to_contain_text("Year 19, row 31")
        last_row = tab.locator("#result tbody tr").last
        for one in (
            tab.locator("th").last,
            last_row.locator("td").first,
            tab.locator("rect.chosen"),
        ):
            expect(one).to_be_in_viewport(ratio=0.9)
        tab.keyboard.type("5")
        tab.keyboard.press("ArrowDown")
        expect(status).to_contain_text("Year 19, row 1 ")
        width = tab.locator("#picture").bounding_box()["width"]
        tab.get_by_role("button", name="Zoom in").click()
        assert tab.locator("#picture").bounding_box()["width"] > width
        rows = list(csv.DictReader(exported(tab, "CSV").decode().splitlines()))
    assert [row["Tag"] for row in rows] == [str(n + y) for n in (100, 200) for y in range(30)]
    assert (rows[29]["Year 19"], {row["<b>Height"] for row in rows}) == ("5", {"10", "11", "12"})


def test_a_column_is_checked_by_the_screenful_and_that_is_undone(tab):
    pages = [[row[:2] for row in census(100 * n, 9)] for n in (1, 2, 3)]
    save_tables(pages, {(2, 1, 1): ("", 0.95), (3, 2, 1): ("9", 0.95)})
    tab.set_viewport_size({"width": 1000, "height": 480})
    tiles, shown = tab.locator("#tiles input"), tab.locator("#screenful")

    def checked():
        state = fetch(server.address, "state")
        return 60 - sum(page["unchecked"] for page in state["pages"])

    with serving() as server:
        tab.goto(server.address + "#columns")
        expect(shown).to_contain_text("of 27 cells")
        tab.get_by_label("Column", exact=False).first.select_option(label="<b>Height")
        expect(tiles.first).to_have_value("")
        texts = tiles.evaluate_all("all => all.map((one) => one.value)")
        assert texts == ["", "9", *["10"] * 8, *["11"] * 8, *["12"] * 9][: len(texts)]
        expect(tiles.last).to_be_in_viewport(ratio=1)
        for keys in ("1 0 Enter", "ArrowRight 1 1 Enter"):
            for key in keys.split():
                tab.keyboard.press(key)
        wait_until(lambda: checked() == 2)
        tab.keyboard.press("Enter")
        expect(shown).to_have_text(f"{len(texts) + 1} to 27 of 27 cells")
        wait_until(lambda: checked() == len(texts))
        tab.keyboard.press("Control+z")
        expect(tiles.nth(1)).to_have_value("11")
        wait_until(lambda: checked() == 2)
        assert server.workspace.document().tables[0].texts[1:] == [
            row for page in pages for row in page[1:]
        ]


def test_a_grid_is_mended_and_its_columns_are_saved_as_a_form(tab):
    save_tables([[["Day", "Level", "Note"], ["12", "305", ""], ["13", "48", ""]]])
    separators = tab.locator("#mend-picture .vertical")
    with serving() as server:
        tab.goto(server.address + "#mend")
        expect(separators).to_have_count(4)
        drag(tab, "#mend-picture", [(190, 180)])
        tab.keyboard.press("Delete")
        expect(separators).to_have_count(3)
        tab.get_by_role("button", name="Part a column").click()
        drag(tab, "#mend-picture", [(170, 180)])
        expect(separators).to_have_count(4)
        drag(tab, "#mend-picture", [(170, 180), (190, 182)])
        wait_until(lambda: server.workspace.saved(1).revision == 3)
        expect(tab.locator("#mend-progress")).to_be_empty()
        assert server.workspace.saved(1).grids[0][0][1][0] == pytest.approx(190, abs=2)
        columns = tab.locator("#column-list fieldset")
        columns.nth(1).get_by_label("Name").fill("<i>depth")
        columns.nth(1).get_by_label("Pattern").fill("integer")
        columns.nth(2).get_by_label("Skip").check()
        tab.get_by_label("Save as the form").fill("levels")
        tab.get_by_role("button", name="Save and read with it").click()
        expect(tab.locator("#result th")).to_have_text(["Day", "<i>depth"])
        expect(tab.locator("#result td")).to_have_text(["12", "305", "13", "48"])
