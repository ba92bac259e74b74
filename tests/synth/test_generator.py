import cv2
import numpy as np
import pytest

from charrec.model.reader import UNKNOWN
from charrec.synth import camera
from charrec.synth.author import Author
from charrec.synth.generator import LAYOUTS, generate
from charrec.synth.layouts import documents, tables
from charrec.synth.materials import Materials
from charrec.synth.sampler import Sampler
from charrec.synth.strips import strips
from tests.synth.materials import builtin

WITHOUT_TEXT = (documents.no_text, documents.round_things, documents.bare_paper, tables.empty_grid)
each_layout = pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)


def texts(page):
    return [line.text for line in (*page.lines, *(cell.line for cell in page.cells)) if line]


@each_layout
def test_a_seed_gives_one_page(layout):
    first, other, again = (generate(builtin(), seed, layout) for seed in (1, 2, 1))
    assert (first.pixels.dtype, first.pixels.ndim) == (np.uint8, 2)
    assert np.array_equal(first.pixels, again.pixels)
    assert texts(first) == texts(again)
    assert not np.array_equal(first.pixels, other.pixels)


@each_layout
def test_labels_are_in_the_character_set_and_have_a_box_each(layout):
    pages = [generate(builtin(), seed, layout) for seed in range(6)]
    written = "".join(text for page in pages for text in texts(page))
    assert bool(written) == (layout not in WITHOUT_TEXT)
    assert set(written) <= set(builtin().characters)
    for line in (line for page in pages for line in page.lines):
        assert np.isnan(line.corners).any(axis=(1, 2)).tolist() == [c == " " for c in line.text]


def test_a_reader_of_fewer_characters_gets_unknown_for_the_others():
    materials = Materials.builtin(UNKNOWN + " 0123456789")
    pages = [generate(materials, seed, tables.table) for seed in range(8)]
    assert {c for page in pages for text in texts(page) for c in text} == set(materials.characters)


@pytest.mark.parametrize(
    "layout", [one for one in LAYOUTS if one not in WITHOUT_TEXT], ids=lambda one: one.__name__
)
def test_boxes_lie_on_the_ink_also_after_a_tilt(layout):
    ink_in_boxes = []
    for seed in range(6):
        author = Author(builtin(), Sampler(seed))
        scene = layout(author)
        camera.tilted(scene, 10, None, author.random)
        for corners in (corners for line in scene.lines for corners in line.corners):
            if (corners >= 0).all() and (corners < (scene.width, scene.height)).all():
                box = np.zeros(scene.cover.shape, np.uint8)
                cv2.fillConvexPoly(box, corners.round().astype(np.int32), 1)
                ink_in_boxes.append(scene.cover[box > 0].max())
    # A display may leave out its point, and a smudge may be faint.
    assert np.mean(np.array(ink_in_boxes) > 0.15) > 0.97


def test_strips_hold_their_labels():
    random, characters = Sampler(0), builtin().characters
    samples = [
        one for seed in range(40) for one in strips(generate(builtin(), seed), characters, random)
    ]
    assert len(samples) > 40
    assert {len(strip) for strip, _ in samples} == {32}
    for strip, transcript in samples:
        assert np.isfinite(strip).all()
        assert set(transcript.labels.tolist()) <= set(range(1, len(characters) + 1))
        assert transcript.boxes.shape == (len(transcript.labels), 4)
