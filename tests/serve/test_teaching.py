from dataclasses import replace
from pathlib import Path

from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.page import Page
from charrec.document.table import Table, Tables
from charrec.document.text import Reading, Word
from charrec.model import bundled_reader
from charrec.serve import lesson
from charrec.serve.carrying import carried, with_changes_doubted
from charrec.serve.saved import Origin, SavedPage
from charrec.serve.settings import Choices, Settings
from charrec.training.adapting import Adaptation
from charrec.training.adapting.trial import Trial
from tests.browser import ask, correct, fetch, save_tables, serving, settled, tell

ROWS = [["Tag", "Height"], ["301", "48"], ["302", "25"], ["303", "96"], ["304", "70"]]


def test_teaching_reads_again_doubts_what_changes_and_can_be_undone(monkeypatch):
    lessons = []

    def adapt(options, checked, sure, watch):
        lessons.append([sorted(one.text for one in part.samples) for part in (checked, sure)])
        return Adaptation(replace(bundled_reader()), 1, Trial([]), [])

    def heights():
        items = fetch(server.address, "pages/1")["items"][3::2]
        return [(one["text"], one["doubtful"] and not one["checked"]) for one in items]

    monkeypatch.setattr(lesson, "adapt_to_series", adapt)
    save_tables([ROWS], {(1, 2, 1): ("28", 0.99), (1, 3, 1): ("96", 0.5)})
    with serving() as server:
        assert b"check or correct" in ask(server.address, "api/teach", "POST").content
        correct(server.address, 1, 3, "49")
        before, taught = heights(), tell(server.address, "teach")
        assert settled(server.address)["settings"]["model"] == "reader-1.charrec"
        assert lessons == [[["49"], ["28", "301", "302", "303", "304", "70", "Height", "Tag"]]]
        assert heights() == [("49", False), ("25", True), ("96", False), ("70", False)]
        assert fetch(server.address, "pages/1")["items"][5]["alternatives"][0] == "28"
        tell(server.address, f"undo/{taught['action']}")
        assert (heights(), settled(server.address)["settings"]["model"]) == (before, "")


def test_a_word_that_comes_or_goes_is_doubtful():
    def page(**places):
        words = (Word(text, 0.99, False, Box(x, 0, x + 40, 20)) for text, x in places.items())
        return Page("a.png", 0, Reading(tuple(words)))

    def saved(page):
        return SavedPage(Origin("a.png", 0, 1, "", 1), page, (300, 20))

    merged = with_changes_doubted(page(kept=0, lost=100), page(kept=2, new=200))
    assert [(one.text, one.doubtful) for one in merged.words] == [
        ("kept", False),
        ("lost", True),
        ("new", True),
    ]
    later = carried(saved(merged), saved(page(kept=0, lost=100))).page
    assert not any(one.checked for one in later.words)


def row_of(*cells):
    """Each cell is a text, its confidence, and its left and right."""
    row = [Cell(text, own, own < 0.9, Box(left, 0, right, 20)) for text, own, left, right in cells]
    return Page("a.png", 0, Tables((Table([row], []),)))


def test_a_change_stays_doubtful_and_a_moved_grid_is_not_taken():
    first, second = row_of(("28", 0.99, 0, 50)), row_of(("25", 0.98, 0, 50))
    twice = with_changes_doubted(with_changes_doubted(first, second), second)
    assert [(one.text, one.doubtful) for one in twice.elements] == [("25", True)]
    unsure = row_of(("25", 0.6, 0, 50))
    assert with_changes_doubted(unsure, second) == second
    assert with_changes_doubted(unsure, row_of(("25", 0.92, 0, 50))) == unsure
    assert with_changes_doubted(first, row_of(("2", 0.99, 0, 25), ("8", 0.99, 25, 50))) == first


def test_a_correction_of_an_empty_cell_never_lands_on_a_part_or_on_another():
    def carried_from(old, new):
        pages = (SavedPage(Origin("a.png", 0, 1, "", 1), one, (100, 20)) for one in (old, new))
        result = carried(*pages)
        return [one.text for one in result.page.elements], [one.text for one in result.unplaced]

    whole, parted = row_of(("", 1, 0, 100)), row_of(("1", 1, 0, 40), ("", 1, 40, 100))
    assert carried_from(whole.corrected(0, "7"), parted) == (["1", ""], ["7"])
    twins = row_of(("4", 1, 0, 90), ("4", 1, 10, 100)).corrected(0, "7").corrected(1, "4")
    assert carried_from(twins, row_of(("4", 1, 0, 100))) == (["7"], ["4"])


def test_teaching_starts_from_the_reader_that_was_given_each_time():
    bundled_reader().save(given := Path("given.charrec").resolve())
    choices = Choices(Path("work").resolve())
    choices.choose_with_paths(Settings(model=str(given)))
    for name in ("reader-1.charrec", "reader-2.charrec"):
        assert choices.untaught().model == str(given)
        bundled_reader().save(f"work/models/{name}")
        choices.choose_taught(name)
    assert choices.untaught().model == str(given)
