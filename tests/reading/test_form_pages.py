"""Forms of several pages."""

import csv
from itertools import combinations, product
from pathlib import Path

import pytest

import charrec
from charrec import CharrecError
from charrec.document import Document
from charrec.document.fields import Fields, Part, Slot
from charrec.document.forms import joined
from charrec.document.page import Page
from tests.documents import cell
from tests.drawings import photographed
from tests.forms import LABELS, Column, filled

FRONT, BACK = Column(0), Column(0, ("Street", "Country", "Telephone"), "Where you live")
SLOTS = (Slot("name", 0), Slot("town", 1), Slot("trips", 1, ("day", "miles")))


def save_form(*pages, fields=("amount", "street")):
    names = [f"blank-{number}.png" for number in range(len(pages))]
    for name, page in zip(names, pages, strict=True):
        page.save(name)
    lines = [
        f"fields.{name} = {{ page = {number}, box = {list(FRONT.boxes[0])} }}"
        for number, name in enumerate(fields)
    ]
    Path("form.toml").write_text("\n".join([f"reference = {names}", *lines]))
    return "form.toml"


def save_pdf(name, first, *others):
    first.save(name, save_all=True, append_images=others, resolution=150)
    return name


def pile(text, file="pile.pdf"):
    """A0 A1 are the pages of A's form, whose values are A. X is no page of the form."""
    pages, words = [], text.split()
    for index, word in enumerate(words):
        number = None if word == "X" else int(word[1])
        values = [(SLOTS[number or 0].name, cell(word[0]))]
        fields = Fields(values, number is not None, part=Part(number, 2, SLOTS[:2]))
        is_loose = "{}" in file
        place = (file.format(index), 0) if is_loose else (file, index)
        pages.append(Page(*place, fields, page_count=1 if is_loose else len(words)))
    return pages


def shown(pages):
    """A ? follows what is doubtful."""
    return " ".join(
        "".join(one.text + ("?" if one.doubtful else "") for one in form.fields.values())
        for form in joined(pages)
        if form.fields.is_this_form
    )


@pytest.mark.parametrize("file", ["pile.pdf", "scans/{}.jpg"])
@pytest.mark.parametrize(
    ("pages", "rows"),
    [
        ("A1 A0", "AA"),
        ("A1", "?A"),
        ("A0 A1 X B0 B1", "AA BB"),
        ("A0 A1 B0 B1 C0 D0 D1 E0 E1", "AA BB? C? DD? EE"),
        ("A0 A1 B0 B1 C1 D0 D1 E0 E1", "AA BB? ?C DD? EE"),
        ("A0 A1 B1 B0", "AA? BB?"),
        ("A0 X X B1", "AB?"),
        ("A0 B0 A1 B1", "A? BA? ?B"),
        ("A1 A0 B1 B0", "AA? BB?"),
    ],
)
def test_pages_are_joined_with_doubt_where_their_order_leaves_any(pages, rows, file):
    assert shown(pile(pages, file)) == rows


def test_no_fault_in_a_pile_joins_two_people_in_silence_unless_it_leaves_no_trace():
    pages = [person + page for person in "ABCDE" for page in "01"]
    for swapped, lost in product(range(6), combinations(range(12), 2)):
        order = list(pages)
        order[2 * swapped : 2 * swapped + 2] = order[2 * swapped : 2 * swapped + 2][::-1]
        kept = [page for index, page in enumerate(order) if index not in lost]
        for row in shown(pile(" ".join(kept))).split():
            if "?" not in row and row[0] != row[1]:
                # One form lost its back, and the next its front.
                assert kept.index(f"{row[1]}1") == kept.index(f"{row[0]}0") + 1
                assert f"{row[0]}1" not in kept or f"{row[1]}0" not in kept


def test_pages_of_two_files_or_folders_are_never_joined():
    assert (
        shown([*pile("A0", "a.pdf"), *pile("B1", "b.pdf"), *pile("C0 C1", "c.pdf")]) == "A? ?B CC"
    )
    assert shown([*pile("A0", "a/{}.jpg"), *pile("B1", "b/{}.jpg")]) == "A? ?B"


def test_a_missing_page_keeps_the_columns_of_its_table():
    page = Page("a.png", 0, Fields([("name", cell("Ann"))], part=Part(0, 2, SLOTS)))
    [row] = Document((page,)).to_frame().rows(named=True)
    assert (row["name"], row["miles"], row["doubtful"]) == ("Ann", None, "town, day, miles")


def test_each_form_is_one_row(run):
    form = save_form(FRONT.page(), BACK.page())
    save_pdf("a.pdf", photographed(BACK.page(["23"])), photographed(FRONT.page(["456"])))
    save_pdf("b.pdf", FRONT.page(["789"]), filled())
    result = run("read", "a.pdf", "b.pdf", "--form", form, "--csv", "out.csv", "--json")
    first, second, stranger = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (first["amount"], first["street"]) == ("456", "23")
    assert first["sources"] == "a.pdf, page 2; a.pdf, page 1"
    assert (second["amount"], second["street"]) == ("789", "")
    assert "street" in second["doubtful"]
    assert stranger["doubtful"] == "amount, street"
    assert "b.pdf, page 1: the form's page 2 is missing, with street" in result.err
    assert "b.pdf, page 2: it does not look like this form" in result.err
    Path("out.json").write_text(result.out)
    loaded = Document.load("out.json")
    assert (len(loaded.pages), len(loaded.forms)) == (4, 3)
    assert loaded.to_bytes("csv") == Path("out.csv").read_bytes()


def test_like_pages_are_told_apart_by_the_words_that_differ():
    first, second = (Column(0, LABELS, f"Statement, page {n} of 3") for n in (2, 3))
    form = save_form(first.page(), second.page(), BACK.page())
    fields = charrec.read_form([photographed(second.page(["23"])), first.page(["456"])], form)
    assert [one.text for one in fields.values()] == ["456", "23"]


def test_pages_that_nothing_tells_apart_are_doubtful():
    fields = charrec.read_form(FRONT.page(["456"]), save_form(FRONT.page(), FRONT.page()))
    assert all(one.doubtful for one in fields.values())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("page = 1", "page = 2", "'street'.*no page 2"),
        ("page = 1", "page = -1", "'street'.*no page -1"),
        ("blank-1", "gone", "gone.png"),
        ("street", "sources", "'sources'.*column"),
    ],
)
def test_a_bad_page_is_refused_by_name(old, new, message):
    path = Path(save_form(FRONT.page(), BACK.page()))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(CharrecError, match=message):
        charrec.read_form("missing.png", path)
