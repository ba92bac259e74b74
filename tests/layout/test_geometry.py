"""The parts of finding a grid that need no weights."""

from itertools import pairwise

import numpy as np
import pytest

from charrec.layout.tables.geometry.borders import spans_of
from charrec.layout.tables.geometry.extents import Slices
from charrec.layout.tables.geometry.lanes import Lanes
from charrec.layout.tables.geometry.proposals import proposals
from charrec.layout.tables.geometry.selection import Choice, choose, intact, with_vote
from charrec.layout.tables.geometry.separators import BETTER, SEPARATOR, Separators
from charrec.layout.tables.geometry.sheet import flattened
from tests.typesetting import HEIGHT, Typeset, curled

XS, YS = [100, 330, 560, 790], [100, 152, 204, 256, 308, 360, 412]
ROWS = [["Plot", "Height", "Mass"], *[[name, "41.5", "1 870"] for name in "ABCDE"]]


def page(is_ruled=True):
    typeset = Typeset(900, 560)
    if is_ruled:
        typeset.rule(XS, YS)
    typeset.fill(ROWS, XS, YS)
    return typeset


def on_page(sheet, axis, places):
    points = np.tile(sheet.window.mean(axis=0), (len(places), 1))
    points[:, axis] = places
    return sheet.on_page(points)[:, axis]


def test_a_curled_page_is_flattened_and_found_again():
    sheet = flattened(*page().seen(curled))
    corners = curled(np.dstack(np.meshgrid(XS, YS)).astype(float))
    flat = sheet.warp.flat(corners / HEIGHT) - sheet.origin
    assert np.ptp(corners[..., 1], axis=1).min() > HEIGHT
    assert np.ptp(flat[..., 0], axis=0).max() < 0.25
    assert np.ptp(flat[..., 1], axis=1).max() < 0.25
    assert sheet.on_page(flat) == pytest.approx(corners, abs=0.1)


def test_faint_dotted_and_shaded_rules_are_found_and_a_halftone_is_none():
    typeset = page(is_ruled=False)
    typeset.draw.line((100, 100, 790, 100), 235, 2)
    for x in range(100, 790, 7):
        typeset.draw.rectangle((x, 151, x + 1, 152), 0)
    typeset.draw.rectangle((100, 425, 790, 475), 150)
    typeset.draw.line((100, 450, 790, 450), 110, 2)
    pixels, writing = typeset.seen()
    pixels[490:550] = np.where(np.indices((60, 900)).sum(axis=0) % 4, 255, 90)
    sheet = flattened(pixels, writing)
    rules = sheet.rulings[1].peaks(*sheet.window[:, 0])
    drawn = rules[sheet.rulings[1].is_drawn(rules, *sheet.window[:, 0])]
    assert on_page(sheet, 1, drawn) == pytest.approx([101, 152, 451], abs=2)


def test_a_column_of_ones_is_no_rule():
    typeset = Typeset(200, 400)
    for y in range(40, 380, 24):
        typeset.write("l", 100, y)
    sheet = flattened(*typeset.seen())
    assert not len(sheet.rulings[0].peaks(*sheet.window[:, 1]))


@pytest.mark.parametrize("is_ruled", [True, False])
def test_every_separator_is_proposed(is_ruled):
    typeset = page(is_ruled)
    sheet = flattened(*typeset.seen())
    places, middles = map(np.array, zip(*typeset.places, strict=True))
    for axis in range(2):
        ranks = np.searchsorted(on_page(sheet, axis, proposals(sheet, axis)), middles[:, axis])
        bands = [ranks[places[:, 1 - axis] == n] for n in np.unique(places[:, 1 - axis])]
        assert bands[0].min() > 0
        assert all(a.max() < b.min() for a, b in pairwise(bands))


@pytest.mark.parametrize("axis", range(2))
def test_lanes_agree_with_a_plain_search(axis):
    sheet, random = flattened(*page().seen()), np.random.default_rng(axis)
    places, edges = (np.sort(random.uniform(*sheet.window[:, n], 6)) for n in (axis, 1 - axis))
    lanes, own = Lanes(sheet, axis, places, edges), np.arange(5)
    after, before = lanes.after(own, own + 1), lanes.before(own + 1, own)
    assert after.is_filled.any()
    for band, lane in np.ndindex(5, 5):
        is_inside = sheet.contains(axis, *places[band : band + 2])
        inside = sheet.glyphs.take(is_inside & sheet.contains(1 - axis, *edges[lane : lane + 2]))
        starts, ends = inside.stretches(axis)
        assert after.sums[band, lane, 0] == before.sums[band, lane, 0] == len(starts)
        if len(starts):
            assert after.near[band, lane] == pytest.approx(starts.min() - places[band], abs=0.2)
            assert before.near[band, lane] == pytest.approx(places[band + 1] - ends.max(), abs=0.2)


def test_only_a_slice_that_is_surely_outside_parts_two_tables():
    slices = Slices(flattened(*page(is_ruled=False).seen()))
    probabilities = np.ones(len(slices.middles))
    probabilities[[0, 5]] = 0.3
    assert slices.runs(probabilities) == [(slices.edges[1], slices.edges[-1])]
    probabilities[5] = 0.01
    assert len(slices.runs(probabilities)) == 2
    assert not slices.runs(0 * probabilities)


def test_a_separator_with_text_on_each_side_has_no_rival():
    sheet = flattened(*page().seen())
    separators = Separators.of_columns(sheet.within(1, 5, 22))
    is_kept = np.abs(on_page(sheet, 0, separators.places)[:, None] - XS).min(axis=1) < 3
    assert is_kept.sum() == len(XS)
    for label in (SEPARATOR, BETTER):
        classes = np.eye(4)[[label] * len(is_kept)]
        assert (separators.probabilities(classes, is_kept)[is_kept] == 1).all()


def test_one_of_several_rivals_survives():
    groups = np.array([0, 0, 0, 1, 2, 2])

    def judge(is_kept):
        rivals = np.bincount(groups, is_kept)[groups] - is_kept
        return np.where(rivals, [0.2, 0.3, 0.3, 0, 0.4, 0.1], 0.95)

    choice = choose(np.arange(6.0), judge)
    assert groups[choice.is_kept].tolist() == [0, 1, 2]


def test_a_separator_that_was_dropped_too_soon_is_taken_back():
    def judge(is_kept):
        return np.array([1, 0.01 if is_kept[2] else 0.9, 0, 1])

    assert choose(np.arange(4.0), judge).kept.tolist() == [0, 1, 3]


def choice_of(probabilities):
    """Proposals that lie 5 heights apart."""
    probabilities = np.array(probabilities, float)
    return Choice(5.0 * np.arange(len(probabilities)), probabilities > 0.5, probabilities)


@pytest.mark.parametrize(
    ("probabilities", "moves_all_after", "expected"),
    [
        ([1, 0.7, 1, 1, 1, 1], False, [0.7, 0.7, 1, 1, 1]),
        ([1, 0.7, 1, 1, 1, 1], True, [0.7] * 5),
        ([1, 1, 1, 1, 0.3, 1, 1], True, [1, 1, 1, 0.7, 0.7]),
        ([0.6, 1, 1, 1, 1, 1], True, [0.6, 1, 1, 1, 1]),
        ([1, 1, 1, 1, 1, 1, 0.2], True, [1, 1, 1, 1, 0.8]),
    ],
)
def test_doubt_falls_on_the_cells_that_would_move(probabilities, moves_all_after, expected):
    assert intact(choice_of(probabilities), np.ones(5), moves_all_after) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("probabilities", "is_sure"),
    [
        ([1, 1, 0.2, 0, 1, 1, 1], True),
        ([1, 1, 1, 0.8, 1, 1, 1], True),
        ([1, 1, 0, 0, 1, 1, 1], False),
        ([1, 1, 1, 0, 1, 1, 0.3], True),
        ([1, 1, 1, 0, 1, 1, 1, 0.7], True),
    ],
)
def test_a_vote_mends_a_page_or_leaves_it_in_doubt(probabilities, is_sure):
    voted = np.array([0, 5, 10, 20, 25, 30])
    choice = with_vote(choice_of(probabilities), voted / 30)
    assert choice.kept == pytest.approx(voted)
    assert (intact(choice, np.ones(5), True).min() > 0.9) == is_sure


def test_a_vote_leaves_another_layout_alone():
    choice = choice_of([1, 0, 0, 1, 0, 0, 0, 0, 0, 1])
    assert with_vote(choice, np.linspace(0, 1, 12)) is choice


def test_joined_cells_become_rectangles():
    joins_right = np.array([[1, 1], [1, 0], [1, 0], [0, 0]], bool)
    joins_below = np.array([[0, 0, 1], [1, 1, 0], [0, 0, 1]], bool)
    assert spans_of(joins_right, joins_below) == {(0, 0): (1, 3), (1, 0): (2, 2), (2, 2): (2, 1)}
