"""Trains a reader on, from a few dozen images of words or lines with their text."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from charrec.data.images.transcripts import Transcripts, is_transcribed, load_transcripts
from charrec.errors import OptionError, listing, quoted
from charrec.evaluation.transcripts import Transcription, each_sample, score_reader
from charrec.model import ReaderModel, bundled_reader
from charrec.model.loading import is_bundled
from charrec.network.conv import ConvNetwork
from charrec.ocr.analysis import Analyser
from charrec.reading import Reader
from charrec.synth.samples import Sample
from charrec.training.adapting.examples import Example, located
from charrec.training.options import OPTIONS, Options
from charrec.training.schedule import Progress, Watcher
from charrec.training.tasks import sources

log = logging.getLogger("charrec")
# The options of `train` that apply to a reader.
_TAKEN = ("data", "start", "seed", "validation", "epochs", "lr", "target", "sheet", "header")
# The share of the samples that is held back to measure the gain, unless `validation` is given.
_HELD_BACK = 0.2
# AdamW's learning rate, unless `lr` is given.
_RATE = 3e-4
# Strips in a batch.
_BATCH = 32
# About how many jittered strips are cut from all the examples together.
_STRIPS = 3200
# The fewest and the most strips that are cut from one example.
_COPIES = (3, 80)
# Generated strips for each strip of the examples, so that the reader forgets little.
_REHEARSED = 1.0
# The weights stop at this share of the way from the old to the new. That loses little of what was
# learnt, and keeps most of what was known (Wortsman and others, 2022).
_BLEND = 0.75


class Adaptation(NamedTuple):
    model: ReaderModel
    samples: int
    before: Transcription | None
    """On the samples that were held back, if there were enough for that."""
    after: Transcription | None
    faults: list[str]

    @property
    def is_worse(self) -> bool:
        return bool(self.before and self.after and self.after.error > self.before.error)

    def summary(self) -> str:
        if not (self.before and self.after):
            return "No samples were held back, so the gain is not known."
        change = f"character error {self.before.error:.1%} before, {self.after.error:.1%} after"
        summary = f"On {len(self.before.samples):,} held back: {change}."
        if self.is_worse:
            return f"{summary} Adapting made them worse; check the texts, or add more."
        return summary


def adapts_reader(options: Options) -> bool:
    """The word bundled means the reader if the data holds texts, and not single characters."""
    if options.start is None or options.data is None or not is_bundled(options.start):
        return isinstance(options.start, ReaderModel)
    return any(is_transcribed(one, options.table_use) for one in sources(options.data))


def transcripts_of(options: Options) -> Transcripts:
    groups = {option.group for option in OPTIONS.values()}
    if others := [name for name in options.given(*groups) if name not in _TAKEN]:
        raise OptionError(f"{quoted(others[0])} does not apply to a reader")
    parts = [load_transcripts(one, "train", options.table_use) for one in sources(options.data)]
    return Transcripts(
        [one for part in parts for one in part.samples],
        [one for part in parts for one in part.faults],
    )


def adapt(
    options: Options, transcripts: Transcripts, watch: Watcher = lambda _: None
) -> Adaptation:
    start = options.start if isinstance(options.start, ReaderModel) else bundled_reader()
    random, analyse = np.random.default_rng(options.seed), Analyser(start)
    watch(Progress("finding the lines"))
    found, faults = each_sample(
        transcripts, lambda sample, page: (sample, located(analyse, sample, page))
    )
    for fault in faults:
        log.warning("left out %s", fault)
    held = set(_held_back([sample.text for sample, _ in found], options.validation, random))
    examples = [one for n, (_, own) in enumerate(found) if n not in held for one in own]
    model = _trained(start, examples, options, random, watch)
    if not held:
        return Adaptation(model, len(found), None, None, faults)
    unseen = Transcripts([found[n][0] for n in sorted(held)], ())
    before, after = (score_reader(Reader(one), unseen) for one in (start, model))
    return Adaptation(model, len(found) - len(held), before, after, faults)


def _held_back(texts: list[str], share: float | None, random: np.random.Generator) -> list[int]:
    """The indices to validate on. Every character stays in at least one text that trains."""
    held: list[int] = []
    wanted = int(len(texts) * (_HELD_BACK if share is None else share))
    counts = Counter(character for text in texts for character in set(text))
    for index in random.permutation(len(texts)).tolist():
        if len(held) < wanted and all(counts[one] > 1 for one in texts[index]):
            counts.subtract(set(texts[index]))
            held.append(index)
    return held


def _rehearsal(model: ReaderModel, seed: int) -> Iterator[Sample]:
    """Fresh strips of all that a reader knows, mixed in so that it does not forget them."""
    # The generator loads OpenCV, which takes a tenth of a second.
    from charrec.synth.generator import generate
    from charrec.synth.materials import Materials
    from charrec.synth.sampler import Sampler
    from charrec.synth.strips import strips

    materials, random = Materials.builtin(model.characters), Sampler(seed)
    while True:
        page = generate(materials, random.getrandbits(62))
        yield from strips(page, model.characters, random)


def _trained(
    start: ReaderModel,
    examples: list[Example],
    options: Options,
    random: np.random.Generator,
    watch: Watcher,
) -> ReaderModel:
    if new := sorted({one for example in examples for one in example.text} - set(start.characters)):
        log.info("New characters: %s", listing(new, 40))
    model = start.with_characters("".join(new))
    copies = int(np.clip(_STRIPS // len(examples), *_COPIES))
    watch(Progress("cutting strips"))
    own = [
        strip for example in examples for strip in example.strips(model.characters, copies, random)
    ]
    others = islice(_rehearsal(start, options.seed), round(_REHEARSED * max(len(own), _STRIPS)))
    images, texts = zip(*own, *others, strict=True)
    old, network = (
        model.recogniser.weights,
        ConvNetwork(model.recogniser.layers, model.recogniser.weights),
    )
    settings = {
        "epochs": 1,
        "lr": _RATE,
        "batch_size": _BATCH,
        "weight_decay": 0,
        "seed": options.seed,
    }
    record = network.train(
        images,
        texts,
        lambda now: watch(Progress("adapting", now)),
        **settings | dict(options.parameters),
    )
    watch(Progress("adapting", record=record))
    # A new character has no old weights to go back to.
    network.weights = old + np.float32(1 if new else _BLEND) * (network.weights - old)
    return replace(model, recogniser=network)
