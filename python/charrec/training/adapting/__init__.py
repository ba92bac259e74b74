"""Trains a reader on, from a few dozen images of words or lines with their text."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from charrec.data.images.transcripts import (
    Transcribed,
    Transcripts,
    is_transcribed,
    load_transcripts,
)
from charrec.errors import OptionError, listing, quoted
from charrec.evaluation.transcripts import each_sample
from charrec.model import ReaderModel, bundled_reader
from charrec.model.loading import is_bundled
from charrec.ocr.analysis import Analyser
from charrec.training.adapting.examples import Example, located
from charrec.training.adapting.learning import Learner
from charrec.training.adapting.trial import Trial, tried
from charrec.training.options import OPTIONS, Options
from charrec.training.schedule import Progress, Watcher
from charrec.training.tasks import sources

log = logging.getLogger("charrec")
# The options of `train` that apply to a reader.
_TAKEN = ("data", "start", "seed", "validation", "epochs", "lr", "target", "sheet", "header")
# The share of the samples that is held back to measure the gain, unless `validation` is given.
_HELD_BACK = 0.2
# Cross-validation trains three times, each with this share of the usual effort.
_CROSS_EFFORT = 0.4


class Adaptation(NamedTuple):
    model: ReaderModel
    samples: int
    """Those that it has learnt."""
    trial: Trial
    faults: list[str]


class _Located(NamedTuple):
    sample: Transcribed
    lines: list[Example]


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
    """Some samples are held back, to measure the gain and to calibrate the confidence afresh."""
    start = _start(options)
    found, faults = _located(start, transcripts, watch)
    for fault in faults:
        log.warning("left out %s", fault)
    texts = [one.sample.text for one in found]
    if new := sorted(set("".join(texts)) - {"\n", *start.characters}):
        log.info("New characters: %s", listing(new, 40))
    held = set(_held_back(texts, options.validation, np.random.default_rng(options.seed)))
    learnt = [one for index, one in enumerate(found) if index not in held]
    model = Learner(start, options, watch)(_lines(learnt))
    trial = Trial(tried(start, model, [found[index].sample for index in sorted(held)]))
    return Adaptation(_calibrated(model, trial), len(learnt), trial, faults)


def adapt_to_series(
    options: Options, checked: Transcripts, sure: Transcripts, watch: Watcher = lambda _: None
) -> Adaptation:
    """From a few values that a user has checked, and many that the reader was `sure` of.

    So few leave none to spare. Each half is therefore tried on a reader that has learnt the other,
    and the reader that is returned has learnt both.
    """
    start = _start(options)
    found, faults = _located(start, checked, watch)
    answers = _lines(_located(start, sure, watch)[0]) if sure.samples else []
    learn, results = Learner(start, options, watch, _CROSS_EFFORT), []
    halves = found[::2], found[1::2]
    for learnt, unseen in (halves, halves[::-1]) if all(halves) else ():
        results += tried(start, learn(_lines(learnt), answers), [one.sample for one in unseen])
    trial = Trial(results)
    return Adaptation(_calibrated(learn(_lines(found), answers), trial), len(found), trial, faults)


def _start(options: Options) -> ReaderModel:
    return options.start if isinstance(options.start, ReaderModel) else bundled_reader()


def _located(
    model: ReaderModel, transcripts: Transcripts, watch: Watcher
) -> tuple[list[_Located], list[str]]:
    """Also gives the reason why each of the other samples was left out."""
    watch(Progress("finding the lines"))
    analyse = Analyser(model)
    return each_sample(transcripts, lambda one, page: _Located(one, located(analyse, one, page)))


def _lines(samples: Sequence[_Located]) -> list[Example]:
    return [line for sample in samples for line in sample.lines]


def _calibrated(model: ReaderModel, trial: Trial) -> ReaderModel:
    return replace(model, calibration=trial.calibration(model.calibration))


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
