from dataclasses import replace

from charrec.document.box import Box
from charrec.document.page import Page
from charrec.document.text import Reading, Word
from charrec.model import bundled_reader
from charrec.serve import lesson
from charrec.serve.carrying import with_changes_doubted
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

    merged = with_changes_doubted(page(kept=0, lost=100), page(kept=2, new=200))
    assert [(one.text, one.doubtful) for one in merged.words] == [
        ("kept", False),
        ("lost", True),
        ("new", True),
    ]
