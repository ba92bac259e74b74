"""The named tasks, and the data that a run trains on."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from charrec.data import Dataset, Schema, TableUse, builtin, load_dataset
from charrec.data.dataset import joined
from charrec.data.images import fonts
from charrec.data.images.transcripts import has_text_files
from charrec.errors import OptionError, listing, quoted
from charrec.model import Model, Recipe
from charrec.training import classics, presets
from charrec.training.options import Options
from charrec.training.presets import Preset
from charrec.training.sheet import cut_sheet

log = logging.getLogger("charrec")


@dataclass(frozen=True)
class Task:
    best: Callable[[Dataset], Preset]
    classic: Callable[[Dataset], Recipe]
    data: Callable[[], Dataset]


TASKS = {
    "letters": Task(presets.letters, classics.letters, builtin.letters),
    "templates": Task(presets.templates, classics.templates, builtin.templates),
    "digits": Task(presets.images, classics.digits, builtin.digits),
    "printed": Task(presets.images, classics.printed, fonts.printed_digits),
}


def preset_for(options: Options, dataset: Dataset) -> Preset:
    if options.task:
        best, classic = TASKS[options.task].best, TASKS[options.task].classic
    elif dataset.has_images:
        best, classic = presets.images, classics.digits
    else:
        best, classic = presets.rows, classics.rows
    return Preset(classic(dataset)) if options.classic else best(dataset)


def training_data(options: Options) -> Dataset:
    """The user's data, else the task's own. It logs what was found."""
    dataset = _load(options)
    is_table = dataset.schema is not None and not dataset.has_images
    fitting = {"target"} if dataset.schema else set() if dataset.has_images else {"problem"}
    if not is_table and (names := set(options.given("Tables")) - fitting):
        raise OptionError(f"{quoted(min(names))} applies only to a table")
    for message in dataset.unreadable:
        log.warning("unreadable: %s", message)
    log.info("Found %s.", dataset.summary())
    return dataset


def _load(options: Options) -> Dataset:
    if options.font is not None:
        if options.data is not None or options.task != "printed":
            raise OptionError("`font` goes with `task='printed'`, in place of `data`")
        return fonts.printed_digits(options.font)
    if options.text is not None and options.data is None:
        raise OptionError("`text` says what a sheet holds; name the sheet with `data`")
    if options.data is not None:
        if any(
            isinstance(one, str | os.PathLike) and has_text_files(Path(one))
            for one in sources(options.data)
        ):
            raise OptionError("images with .gt.txt files teach a reader; add `start='bundled'`")
        schema = options.start.schema if isinstance(options.start, Model) else None
        given = sources(options.data)
        parts = [
            _from_source(
                one,
                None if len(given) > 1 and Path(one).is_dir() else options.text,
                "train",
                options.table_use,
                schema,
            )
            for one in given
        ]
        return parts[0] if len(parts) == 1 else joined(parts)
    if options.task is None:
        raise OptionError(f"give your samples with `data`, or a `task`: {listing(TASKS)}")
    return TASKS[options.task].data()


def sources(data: Any) -> list[Any]:
    """A list of paths is several sources; anything else is one."""
    is_several = isinstance(data, list | tuple) and all(
        isinstance(one, str | os.PathLike) for one in data
    )
    return list(data) if is_several and data else [data]


def _from_source(
    source: Any, text: str | None, part: str, use: TableUse | None, schema: Schema | None
) -> Dataset:
    return load_dataset(source, part, use, schema) if text is None else cut_sheet(source, text)


def drawn(dataset: Dataset, options: Options) -> Dataset:
    """All of it, or as many samples a class as were asked for."""
    if options.per_class is None:
        return dataset
    chosen, _ = dataset.draw(options.per_class, np.random.default_rng(options.seed))
    return replace(dataset.take(chosen), drawn_from=dataset.fingerprint())


def scoring_data(
    model: Model, data: Any = None, text: str | None = None, use: TableUse | None = None
) -> Dataset:
    """The test part of `data` or, without any, the samples of the task that the model learnt."""
    if data is not None:
        return _from_source(data, text, "test", use, model.table_schema)
    if not model.history.on_own_data or model.recipe.task not in TASKS:
        raise OptionError("name the samples to score with `data`; a model does not keep its own")
    return TASKS[model.recipe.task].data()
