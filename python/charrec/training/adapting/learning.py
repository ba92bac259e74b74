"""Trains a reader's recogniser on a user's examples, without letting it forget the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat, tee
from typing import Any

import numpy as np

from charrec.model import ReaderModel
from charrec.network.conv import ConvNetwork
from charrec.synth.samples import Sample, count_columns, up_to_columns
from charrec.training.adapting.examples import Example
from charrec.training.options import Options
from charrec.training.schedule import Progress, Watcher

# AdamW's parameters. The options may replace `epochs` and `lr`.
_SETTINGS = {"epochs": 1, "lr": 3e-4, "batch_size": 32, "weight_decay": 0}
# The columns of all the strips of one training. They take about 12 s on two cores.
_COLUMNS = 80_000
# The share of the columns that is generated, so that the reader forgets little.
_REHEARSED = 0.35
# Of the columns that are not generated, the share for the reader's own sure answers, if any.
_SELF_TAUGHT = 0.6
# No more strips than this are cut from one example.
_MOST_COPIES = 80
# The weights stop at this share of the way from the old to the new. That loses little of what was
# learnt, and keeps most of what was known (Wortsman and others, 2022).
_BLEND = 0.75


class Learner:
    """Each call starts from the same reader."""

    def __init__(
        self, start: ReaderModel, options: Options, watch: Watcher, effort: float = 1
    ) -> None:
        """`effort` multiplies the number of strips."""
        self._start, self._options, self._watch = start, options, watch
        self._random, self._columns = np.random.default_rng(options.seed), effort * _COLUMNS
        self._generated = self._rehearsal()

    def __call__(self, examples: Sequence[Example], answers: Sequence[Example] = ()) -> ReaderModel:
        """`answers` are labelled by the reader itself. Each of the `examples` is seen."""
        new = {one for example in examples for one in example.text} - set(self._start.characters)
        model = self._start.with_characters("".join(sorted(new)))
        self._watch(Progress("cutting strips"))
        columns = (1 - _REHEARSED) * self._columns
        self_taught = list(up_to_columns(_SELF_TAUGHT * columns, self._strips(answers, model)))
        strips = self._strips(examples, model)
        own = [one for _, one in zip(examples, strips, strict=False)]
        own += up_to_columns(columns - count_columns(own + self_taught), strips)
        own += self_taught
        generated = _REHEARSED * max(self._columns, count_columns(own))
        # Every call rehearses the same strips, so they are generated only once.
        self._generated, rehearsal = tee(self._generated)
        images, texts = zip(*own, *up_to_columns(generated, rehearsal), strict=True)
        old = model.recogniser.weights
        network = ConvNetwork(model.recogniser.layers, old)
        settings: dict[str, Any] = {**_SETTINGS, "seed": self._options.seed}
        record = network.train(
            images,
            texts,
            lambda now: self._watch(Progress("adapting", now)),
            **settings | dict(self._options.parameters),
        )
        self._watch(Progress("adapting", record=record))
        # A new character has no old weights to go back to.
        network.weights = old + np.float32(1 if new else _BLEND) * (network.weights - old)
        return replace(model, recogniser=network)

    def _strips(self, examples: Sequence[Example], model: ReaderModel) -> Iterator[Sample]:
        """One of each example in turn, again and again."""
        for example in chain.from_iterable(repeat(examples, _MOST_COPIES)):
            if strip := example.strip(model.characters, self._random):
                yield strip

    def _rehearsal(self) -> Iterator[Sample]:
        """Fresh strips of all that the reader knows."""
        # The generator loads OpenCV, which takes a tenth of a second.
        from charrec.synth.generator import generate
        from charrec.synth.materials import Materials
        from charrec.synth.sampler import Sampler
        from charrec.synth.strips import strips

        characters = self._start.characters
        materials, random = Materials.builtin(characters), Sampler(self._options.seed)
        while True:
            yield from strips(generate(materials, random.getrandbits(62)), characters, random)
