"""From options and data to a Model."""

import logging
from dataclasses import replace
from typing import Any, Unpack

from charrec.data import Dataset
from charrec.errors import listing
from charrec.model import Model, load_predictor
from charrec.threads import own_threads
from charrec.training import fitting
from charrec.training.adapting import adapt, adapts_reader, transcripts_of
from charrec.training.keywords import Keywords
from charrec.training.options import Options, check_options
from charrec.training.recipes import build_recipe, starting_model
from charrec.training.schedule import Progress, Watcher
from charrec.training.tasks import drawn, training_data

__all__ = [
    "Options",
    "Progress",
    "build_recipe",
    "check_options",
    "drawn",
    "fit",
    "train",
    "training_data",
]
log = logging.getLogger("charrec")


def train(
    *, threads: int | None = None, progress: Watcher | None = None, **options: Unpack[Keywords]
) -> Any:
    """Trains a model. The options are those of `charrec train`, with _ for -.

    >>> train(task="letters", noise=(0.1, 0.2), seed=0)
    <Model: Network([35, 14, 26], ['tansig', 'logsig']), 26 classes>

    `data` is a folder, a file, a data frame or a pair (samples, labels); with `text`, it is a
    photographed sheet. Whatever is not given is chosen to suit the data. `progress` is called with
    a `Progress` as each stage starts and ends, and about 20 times a second between.

    It returns a `Model` or, if `start` is a reader, a `ReaderModel`.
    """
    checked = check_options(options)
    with own_threads(threads):
        if adapts_reader(checked):
            adaptation = adapt(checked, transcripts_of(checked), progress or (lambda _: None))
            trial = adaptation.trial
            log.log(logging.WARNING if trial.is_worse else logging.INFO, trial.summary())
            return adaptation.model
        return fit(checked, drawn(training_data(checked), checked), progress)


def fit(options: Options, dataset: Dataset, progress: Watcher | None = None) -> Model:
    """Lays the options over the preset for this data, and follows the recipe that results."""
    if isinstance(options.start, str):
        options = replace(options, start=load_predictor())
    recipe, start = build_recipe(options, dataset), starting_model(options, dataset)
    known = options.start.labels if isinstance(options.start, Model) else ()
    if start and (dropped := [label for label in known if label and label not in start.labels]):
        log.warning(
            "the data has no %s, so the new model does not know them; to keep them, add their "
            "samples with `data`",
            listing(dropped, 40),
        )
    if recipe.preparation and "size" in recipe.preparation.features and not options.features:
        log.info("Some classes differ in size, so a character's size in its image counts too.")
    # Whoever describes a network gets that network.
    may_stack = not options.given("Network", "Solver")
    watch = progress or (lambda _: None)
    return fitting.follow(recipe, dataset, watch, start, options.division, may_stack)
