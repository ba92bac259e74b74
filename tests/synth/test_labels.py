"""What is drawn, and what the recogniser is told that it says."""

import unicodedata

import numpy as np
import pytest

from charrec import _core
from charrec.data.images.fonts import default_font
from charrec.model.reader import UNKNOWN
from charrec.synth import damage, paper, typefaces
from charrec.synth.generator import generate
from charrec.synth.handwriting import Writer
from charrec.synth.sampler import Sampler
from charrec.synth.samples import labelled
from charrec.synth.scene import Scene, TrueCell, joined
from charrec.synth.strips import strips
from charrec.synth.texts import Texts
from tests.synth.materials import builtin

CHARACTERS = builtin().characters
# The letters beyond ASCII of French, German, Spanish, Portuguese, Italian, Dutch, Polish, Czech,
# Turkish and the Nordic languages.
EUROPEAN = "àâæçéèêëîïôœùûüÿäößáíñóúãõìòąćęłńśźżčďěňřšťůýžğışåøðþ"


def printed(text):
    return typefaces.typeset(typefaces.open_face(default_font()), text)


def writer(seed):
    return Writer(builtin().shapes, default_font(), Sampler(seed), tilting=0)


def label_of(lettering):
    def layout(author):
        author.height = 30
        scene = Scene((lettering.aspect + 2) * 30, 90, paper=1, ink=0)
        scene.lines.append(scene.write(lettering, 30, 45, 30))
        return scene

    [line] = generate(builtin(), 0, layout).lines
    return line.text


def spelt(transcript):
    return "".join(CHARACTERS[label - 1] for label in transcript.labels)


@pytest.mark.parametrize("style", [printed, writer(0)], ids=["printed", "handwritten"])
def test_every_character_is_drawn_and_keeps_its_label(style):
    known = CHARACTERS.replace(UNKNOWN, "").replace(" ", "")
    assert set(EUROPEAN + "¹²³½¼¾§✓") <= set(known)
    for start in range(0, len(known), 20):
        assert label_of(style(known[start : start + 20])) == known[start : start + 20]


@pytest.mark.parametrize("letter", "éñüåčç")
def test_a_handwritten_accent_adds_ink_above_or_below_its_letter(letter):
    plain = unicodedata.normalize("NFD", letter)[0]
    [(_, top, _, bottom)], [(_, plain_top, _, plain_bottom)] = (
        np.mean([line.boxes - line.middle for line in (writer(n)(one) for n in range(8))], axis=0)
        for one in (letter, plain)
    )
    assert (bottom - plain_bottom if letter == "ç" else plain_top - top) > 4


def test_the_texts_show_every_accented_letter():
    texts = Texts(builtin().vocabulary, CHARACTERS, Sampler(0))
    seen = set("".join(texts.accented() for _ in range(2000)))
    assert {one for one in CHARACTERS if one.isalpha() and not one.isascii()} <= seen


@pytest.mark.parametrize("style", [printed, writer(0)], ids=["printed", "handwritten"])
@pytest.mark.parametrize(
    ("drawn", "label"),
    [
        ("7¹ 8² 9³", "7¹ 8² 9³"),
        ("12⁰⁴⁵⁶⁷⁸⁹", "12" + 7 * UNKNOWN),
        ("H₂O", "H2O"),
        ("3·5", "3.5"),
    ],
)
def test_raised_digits_are_never_plain_digits_and_variants_are_merged(style, drawn, label):
    assert label_of(style(drawn)) == label


def test_a_printed_minus_is_a_hyphen():
    assert label_of(printed("−3 –4")) == "-3 -4"


def test_another_script_is_unknown():
    assert label_of(printed("4 жизнь")) == "4 " + 5 * UNKNOWN


def test_what_is_struck_out_is_unknown_and_the_rest_is_not():
    clean, labels = printed("4827").padded(0.3), set()
    for seed in range(40):
        line = damage.struck_out(printed("4827"), Sampler(seed))
        labels.add(line.text)
        for character, (left, _, right, _) in zip(line.text, line.boxes.astype(int), strict=True):
            is_crossed = (line.ink != clean.ink)[:, left + 4 : right - 4].any()
            assert is_crossed == (character == UNKNOWN)
    assert 4 * UNKNOWN in labels
    assert 1 < len(labels) <= 4


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "spoil", [damage.smudged, lambda line, random: damage.overwritten(line, printed, random)]
)
def test_a_smudged_or_overwritten_digit_alone_is_unknown(spoil, seed):
    text = spoil(printed("4827"), Sampler(seed)).text
    assert [new for new, old in zip(text, "4827", strict=True) if new != old] == [UNKNOWN]


def test_a_cell_is_cut_with_its_own_label_and_an_empty_one_with_none(monkeypatch):
    monkeypatch.setattr("charrec.synth.strips._BY_CELL", 1)
    scene, values = Scene(340, 80, paper=1, ink=0), ["12.5", "", "-7"]
    for number, value in enumerate(values):
        left, right = 20 + 100 * number, 120 + 100 * number
        paper.add_rules(scene, paper.outline(left, 20, right, 60), 20, Sampler(0), strength=1)
        line = scene.write(printed(value), left + 10, 40, 20) if value else None
        corners = np.array([[left, 20], [right, 20], [right, 60], [left, 60]], np.float32)
        scene.cells.append(TrueCell(corners, line))
    scene.lines.append(joined([cell.line for cell in scene.cells if cell.line]))
    page = scene.seen_as((255 * scene.pixels).astype(np.uint8))
    cuts = [list(strips(page, CHARACTERS, Sampler(seed))) for seed in range(20)]
    assert all(sorted(spelt(text) for _, text in one) == sorted(values) for one in cuts)
    for strip, text in (sample for one in cuts for sample in one):
        columns = strip.shape[1] / _core.COLUMN_WIDTH
        assert ((text.boxes[:, ::2] > 0) & (text.boxes[:, ::2] < columns)).all()
        # A strip is as wide as its cell, which is five heights, however short its text is.
        assert strip.shape[1] > 2.5 * _core.STRIP_TEXT_HEIGHT


def test_a_strip_too_short_for_its_text_is_no_sample():
    strip = np.zeros((32, 3 * _core.COLUMN_WIDTH), np.float32)
    assert spelt(labelled(strip, "1Ж3", CHARACTERS)[1]) == f"1{UNKNOWN}3"
    # CTC needs a blank between the two ones.
    assert labelled(strip, "113", CHARACTERS) is None
