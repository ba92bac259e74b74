"""Plans a sweep, checking every recipe before any work starts, and carries it out."""

import hashlib
import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from charrec import _core, files, outputs
from charrec.checks import checked, several, whole
from charrec.data import Dataset, load_dataset
from charrec.data.noise import Noise, noise_level
from charrec.data.sources import has_test_part
from charrec.errors import OptionError, counted, listing
from charrec.experiments.runs import Outcome, Run, Source
from charrec.experiments.sweeps import grid, journal, results
from charrec.experiments.sweeps.workers import executor
from charrec.model import Model, Recipe, codes
from charrec.text import csv_text
from charrec.threads import own_threads
from charrec.training import Options, build_recipe, check_options, fit, training_data

log = logging.getLogger("charrec")
JOURNAL, TABLE, BEST = "runs.jsonl", "runs.csv", "best.charrec"
# Clean copies of a task's own rows would all be right, and tell no recipe from another.
_TEMPLATE_NOISE = (0.3,)


class Sweep:
    def __init__(
        self, options: Mapping[str, Any], repeats: int, test_noise: Any, test_per_class: int | None
    ) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        self._fixed = {name: given.pop(name) for name in grid.FIXED & set(given)}
        self.repeats = checked("`repeats`", whole(1), repeats)
        automatic = isinstance(given.get("hidden"), str) and given["hidden"] == "auto"
        choices = {
            name: grid.alternatives(name, 1 if automatic and name == "hidden" else value)
            for name, value in sorted(given.items())
        }
        self.source = _source(check_options(self._fixed), test_noise, test_per_class)
        if automatic:
            choices["hidden"] = [(size,) for size in self._hidden_sizes(choices)]
        self.varied = [name for name in given if len(choices[name]) > 1]
        self.recipes = grid.combinations(choices, self.repeats)
        built = self._built_recipes()
        if "classifier" not in given and len({recipe.ridge is None for recipe in built}) > 1:
            log.info("Some recipes need back-propagation, so all get it, to be compared fairly.")
            self.recipes = [choice | {"classifier": "bp"} for choice in self.recipes]
            built = self._built_recipes()
        self.runs = self._plan(built)

    @property
    def name(self) -> str:
        """The same whenever the same runs are asked for."""
        return _digest([run.key for run in self.runs])[:8]

    def run(
        self,
        out: Path | None,
        scheduler: str | None = None,
        threads: int | None = None,
        progress: Callable[[int], object] = lambda _: None,
    ) -> pl.DataFrame:
        """`progress` is told how many runs have ended."""
        if out:
            kinds = {JOURNAL: outputs.JOURNAL, TABLE: outputs.CSV, BEST: outputs.MODEL}
            outputs.check(
                ((out / name, kind) for name, kind in kinds.items()), self.source.data.files()
            )
        kept = journal.read_finished(out / JOURNAL) if out else {}
        outcomes = {run.key: kept[run.key] for run in self.runs if run.key in kept}
        with own_threads(threads), executor(scheduler) as execute:
            self._announce(len(outcomes))
            progress(len(outcomes))
            for outcome in execute(
                [run for run in self.runs if run.key not in outcomes], self.source
            ):
                outcomes[outcome["key"]] = outcome
                if out:
                    journal.append(out / JOURNAL, outcome)
                progress(len(outcomes))
            frame = self._frame(outcomes)
            if out:
                files.write(out / TABLE, csv_text([frame.columns, *frame.rows()]).encode())
                self.best_model(frame).save(out / BEST)
        return frame

    def best_model(self, frame: pl.DataFrame) -> Model:
        """The best recipe, trained on all that the first repeat could train on."""
        options = self._options(self.recipes[frame.filter(rank=1)["recipe"][0]])
        training = self.source.parts(options.per_class, 0).training
        training = replace(training, drawn_from=self.source.data.fingerprint())
        return fit(options, training)

    def _options(self, choice: grid.Choice) -> Options:
        # The data is loaded, and stays out of what is sent to each worker.
        return check_options(self._fixed | choice | {"data": None})

    def _built_recipes(self) -> list[Recipe]:
        return [
            build_recipe(options, self.source.parts(options.per_class, 0).fitting)
            for options in map(self._options, self.recipes)
        ]

    def _hidden_sizes(self, choices: dict[str, list[Any]]) -> list[int]:
        shaping = {
            name: choices[name][0]
            for name in {"features", "grid", "classic", "code"} & set(choices)
        }
        data = self.source.data
        recipe = build_recipe(self._options(shaping | {"classifier": "bp"}), data)
        assert recipe.network is not None
        inputs = recipe.preparation.width if recipe.preparation else len(data.samples[0])
        outputs = (
            data.targets if data.is_regression else codes.words(recipe.network.code, data.classes)
        )
        return grid.hidden_sizes(inputs, outputs.shape[1])

    def _plan(self, built: list[Recipe]) -> list[Run]:
        source, runs = self.source, []
        prints = [part.fingerprint() for part in (source.data, source.test) if part]
        shared = [_core.VERSION, prints, source.test_per_class, source.levels, source.seed]
        for choice, recipe in zip(self.recipes, built, strict=True):
            options = self._options(choice)
            Noise(recipe.noise_kind, max(source.levels))
            runs += [
                Run(_digest([shared, recipe, choice, repeat]), options, repeat)
                for repeat in range(self.repeats)
            ]
        return runs

    def _announce(self, finished: int) -> None:
        size = f"{counted(len(self.recipes), 'recipe')} x {counted(self.repeats, 'repeat')}"
        resumed = f"; {finished:,} finished earlier" if finished else ""
        log.info("Making %s: %s%s.", counted(len(self.runs), "run"), size, resumed)

    def _frame(self, outcomes: dict[str, Outcome]) -> pl.DataFrame:
        errors = [outcome["error"] for outcome in outcomes.values() if "error" in outcome]
        if len(errors) == len(outcomes):
            raise OptionError(f"every run failed: {errors[0]}")
        if errors:
            log.warning(
                "%s failed: %s", counted(len(errors), "run"), listing(dict.fromkeys(errors), 2)
            )
        runs = [
            (n // self.repeats, run.repeat, outcomes[run.key]) for n, run in enumerate(self.runs)
        ]
        source = self.source
        return results.to_frame(
            runs, self.recipes, self.varied, source.levels, source.data.is_regression
        )


def _source(options: Options, test_noise: Any, test_per_class: int | None) -> Source:
    levels = (
        None if test_noise is None else checked("`test_noise`", several(noise_level), test_noise)
    )
    data = training_data(options)
    test: Dataset | None = None
    if test_per_class is not None:
        test_per_class = checked("`test_per_class`", whole(1), test_per_class)
    elif has_test_part(options.data):
        test = load_dataset(options.data, "test", options.table_use, data.schema)
        if not data.is_regression and (unknown := set(test.classes) - set(data.classes)):
            raise OptionError(
                f"the test part has labels that the training part lacks: {listing(unknown)}"
            )
    usual = _TEMPLATE_NOISE if data.is_built_in and not data.has_images else (0.0,)
    return Source(data, test, test_per_class, tuple(sorted(set(levels or usual))), options.seed)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:20]
