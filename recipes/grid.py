"""Trains the judges of a table's grid, on generated tables alone.

The judge of separators is asked about states that its own choices lead to. So each round lets the
last round's judges choose on fresh pages, and all that was gathered then trains the next.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from charrec.arrays import Flags, Floats, Indices, Rows
from charrec.layout.tables.geometry.blocks import ROW_REACH
from charrec.layout.tables.geometry.borders import CROSSED, MERGED, PARTS, border_features
from charrec.layout.tables.geometry.extents import Slices
from charrec.layout.tables.geometry.judges import Judges, classifier
from charrec.layout.tables.geometry.selection import choose
from charrec.layout.tables.geometry.separators import (
    Separators,
)
from charrec.layout.tables.geometry.sheet import Sheet, flattened
from charrec.model.loading import GRID_FILE
from charrec.network import Network
from charrec.synth.ledgers import ledger
from charrec.synth.sampler import Sampler
from recipes.grid_scores import validate
from recipes.grid_teacher import Teacher, Truth, truths_of, writing_of

# How many classes each judge has.
_CLASSES = {"slices": 2, "columns": 4, "rows": 3, "borders": 3}
# The units of each hidden layer.
_HIDDEN = (128, 48)
# Passes over all that has been gathered, in each round.
_EPOCHS = 16
# The peak of AdamW's rate.
_LEARNING_RATE = 0.004
# AdamW's decay, which is strong since the samples of one page are much alike.
_WEIGHT_DECAY = 0.2
# Samples in one step.
_BATCH_SIZE = 256
# Of one state or one table, no more samples are kept, so that large tables do not rule.
_MOST_SAMPLES = 40

Samples = tuple[Rows, Indices]
"""Features and classes."""


def samples_of(seed: int, judges: Judges | None) -> Iterator[tuple[str, Samples]]:
    """From one page, each with the name of its judge."""
    page, random = ledger(seed), Sampler(seed)
    writing = writing_of(page)
    if writing.is_mark().all():
        return
    sheet = flattened(page.picture, writing)
    truths, slices = truths_of(page, sheet), Slices(sheet)
    is_inside = np.zeros(len(slices.middles), bool)
    for top, bottom in map(Truth.extent, truths):
        is_within = (slices.edges[:-1] > top - 1 / 2) & (slices.edges[1:] < bottom + 1 / 2)
        is_inside |= is_within & (slices.middles > top) & (slices.middles < bottom)
    yield "slices", _some(slices.features(), is_inside.astype(np.intp), random, 2)
    for top, bottom in slices.runs(is_inside.astype(float)):
        beside = [one for one in truths if one.extent()[0] < bottom and one.extent()[1] > top]
        if any(a.separators[0][-1] > b.separators[0][0] for a, b in pairwise(beside)):
            continue
        # The judge of slices is now and then a line out.
        top, bottom = (one + random.maybe(random.gauss(0, 2), 0.15) for one in (top, bottom))
        if top < bottom and sheet.contains(1, top, bottom).any():
            columns = Separators.of_columns(sheet.within(1, top, bottom))
            yield from _states("columns", columns, beside, judges and judges.columns, random)
        for truth in beside:
            x = truth.separators[0]
            around = sheet.within(1, top - ROW_REACH, bottom + ROW_REACH).within(0, x[0], x[-1])
            if len(around.glyphs.middles):
                rows = Separators(around, 1, x)
                yield from _states("rows", rows, [truth], judges and judges.rows, random)
                yield from (("borders", one) for one in _borders(around, truth, random))


def _states(
    name: str, separators: Separators, truths: list[Truth], judge: Network | None, random: Sampler
) -> Iterator[tuple[str, Samples]]:
    """The first state of a choice, one on the way, and the last."""
    teacher, states = Teacher(separators, truths), list[tuple[Flags, Floats | None]]()
    errors = random.arrays.normal(0, random.choice([0.1, 0.2]), len(separators.places))

    def probabilities(is_kept: Flags) -> Floats:
        features = separators.features(is_kept) if judge else None
        states.append((is_kept, features))
        if judge and features is not None:
            return separators.probabilities(judge.predict(features), is_kept)
        # Before there is a judge, an unsteady teacher leads through states like a judge's.
        return np.asarray((0.1 + 0.85 * teacher.probabilities(is_kept) + errors).clip(0, 1))

    choose(separators.places, probabilities)
    for index in {0, random.randrange(len(states)), len(states) - 1}:
        is_kept, features = states[index]
        features = separators.features(is_kept) if features is None else features
        yield name, _some(features, teacher.classes(is_kept), random)


def _borders(sheet: Sheet, truth: Truth, random: Sampler) -> Iterator[Samples]:
    found = np.column_stack(
        [np.searchsorted(truth.separators[n], truth.middles[:, n]) - 1 for n in range(2)]
    )
    for axis, owners in enumerate((truth.owners.T, truth.owners)):
        places, edges = truth.separators[axis], truth.separators[1 - axis]
        is_merged = owners[1:] == owners[:-1]
        is_crossed = np.zeros_like(is_merged)
        bands, lanes = truth.bands[:, axis], truth.bands[:, 1 - axis]
        landed = found[:, axis].clip(0, len(owners) - 1)
        for index in np.flatnonzero(landed != bands):
            is_crossed[slice(*sorted((bands[index], landed[index]))), lanes[index]] = True
        # Without a rule to leave out, a merged cell shows only where its text lies across.
        is_merged &= (
            is_crossed | sheet.rulings[axis].is_drawn(places[1:-1], *edges[[0, -1]])[:, None]
        )
        classes = np.select([is_merged, is_crossed], [MERGED, CROSSED], PARTS)
        if classes.size:
            features = border_features(sheet, axis, places, edges)
            yield _some(features.reshape(classes.size, -1), classes.ravel(), random)


def _some(features: Floats, classes: Indices, random: Sampler, times: int = 1) -> Samples:
    kept = random.arrays.permutation(len(classes))[: times * _MOST_SAMPLES]
    return features[kept].astype(np.float16), classes[kept]


def trained(samples: list[Samples], count: int, epochs: int) -> Network:
    """A judge with so many classes, which takes its features as they are."""
    features = np.concatenate([one for one, _ in samples], dtype=np.float32)
    classes = np.concatenate([one for _, one in samples])
    network, mean = classifier([features.shape[1], *_HIDDEN, count]), features.mean(0, np.float64)
    # Rare features are not blown up to the size of the others.
    scale = features[:: len(features) // 10_000 + 1].std(axis=0) + 0.1
    random = np.random.default_rng(0)
    for layer in network.layers():
        layer[:] = random.normal(0, layer.shape[1] ** -0.5, layer.shape)
    features -= mean
    features /= scale
    network.train(
        features,
        np.eye(count, dtype=np.float32)[classes],
        "adamw",
        performance="crossentropy",
        epochs=epochs,
        lr=_LEARNING_RATE,
        weight_decay=_WEIGHT_DECAY,
        batch_size=_BATCH_SIZE,
    )
    first = network.layers()[0]
    first[:, 1:] /= scale
    first[:, 0] -= first[:, 1:] @ mean
    return network


def train(rounds: Iterable[range], epochs: int = _EPOCHS) -> Judges:
    """Each round is the seeds of its pages."""
    gathered, judges = defaultdict[str, list[Samples]](list), None
    for seeds in rounds:
        for seed in seeds:
            for name, samples in samples_of(seed, judges):
                gathered[name].append(samples)
        judges = Judges(
            **{name: trained(gathered[name], n, epochs) for name, n in _CLASSES.items()}
        )
    assert judges
    return judges


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--pages", type=int, nargs="+", default=[700, 3000, 6300], help="in each round"
    )
    parser.add_argument("--validation", type=int, default=300, help="pages to validate on")
    parser.add_argument("--out", type=Path, default=GRID_FILE)
    options = parser.parse_args()
    ends = np.cumsum(options.pages).tolist()
    judges = train(map(range, [0, *ends], ends))
    judges.save(options.out)
    for name, share in validate(judges, options.validation)._asdict().items():
        print(f"{name}: {share:.1%}")


if __name__ == "__main__":
    main()
