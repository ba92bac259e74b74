"""The manifest, and the line between what teaches and what is held back."""

import hashlib
import re
import sys
import tomllib
from pathlib import Path

import cv2
import numpy as np
import polars as pl
import pytest

from charrec.errors import DataError
from charrec.synth.materials import FONT_GROUPS
from recipes import characters, encoder, manifest, sources
from recipes.manifest import OutsideSet
from recipes.reader import __main__ as reader
from recipes.reader import crops, validation
from tests.synth.materials import builtin

NOTICE = " ".join((manifest.DATASETS.parent / "NOTICE").read_text("utf-8").split())
TEACHING = [one for one in manifest.outside_sets() if one.split == "train"]


@pytest.fixture
def listed_files(monkeypatch):
    """A manifest of three files, which are in the data folder."""
    rows = []
    for name in "abc":
        Path(f"{name}.npz").write_text(name)
        digest = hashlib.sha256(name.encode()).hexdigest()
        rows.append(
            f'{{ path = "{name}.npz", split = "train", source = "", licence = "", '
            f'sha256 = "{digest}" }}'
        )
    Path("manifest.toml").write_text(f"sets = [{', '.join(rows)}]")
    monkeypatch.setattr(manifest, "DATASETS", Path())
    monkeypatch.setenv("CHARREC_DATA", ".")


@pytest.mark.usefixtures("listed_files")
@pytest.mark.parametrize(
    ("recipe", "arguments"), [(reader, ["--seed", "1"]), (encoder, []), (characters, [])]
)
def test_missing_and_altered_sets_are_named_before_any_work(recipe, arguments, monkeypatch, capsys):
    assert manifest.data_folder() == Path()
    Path("a.npz").unlink()
    Path("c.npz").write_text("altered")
    monkeypatch.setattr(sys, "argv", ["recipe", *arguments])
    with pytest.raises(SystemExit, match="2"):
        recipe.main()
    assert "a.npz is missing; c.npz differs" in capsys.readouterr().err
    assert not Path("models").exists()


def test_the_data_folder_must_be_named(monkeypatch):
    monkeypatch.delenv("CHARREC_DATA", raising=False)
    with pytest.raises(DataError, match="set CHARREC_DATA"):
        manifest.data_folder()


@pytest.mark.parametrize("listed", TEACHING, ids=lambda one: one.path)
def test_the_notice_credits_every_set_that_teaches(listed):
    without_version = re.sub(r" [0-9a-f.-]{12}$", "", listed.source)
    assert without_version in NOTICE


def test_no_test_part_is_listed_and_no_validation_set_has_a_weight():
    for one in manifest.outside_sets():
        assert not re.search("test|t10k", Path(one.path).name)
        assert bool(one.weight) == bool(one.kind and one.split == "train")


def table_of_crops(split):
    """Two crops from each of 40 sources, whose names are their texts."""
    image = cv2.imencode(".png", np.zeros((8, 8), np.uint8))[1].tobytes()
    names = [f"page {number}" for number in range(40)] * 2
    Path("cells").mkdir()
    pl.DataFrame({"image": [image] * 80, "text": names, "source": names}).write_parquet("cells/t")
    return OutsideSet("cells/t", split, "", "", "", kind="cells")


@pytest.mark.parametrize(("split", "teaching_sources"), [("train", 38), ("validation", 0)])
def test_held_back_sources_never_teach(split, teaching_sources, monkeypatch):
    listed = table_of_crops(split)
    monkeypatch.setattr(validation, "outside_sets", lambda: [listed])
    monkeypatch.setattr(validation, "generated_sets", lambda *_: {})
    teaching = {crop.text for crop in crops.load_crops(Path(), listed)}
    [(name, samples)] = validation.validation_sets(Path(), builtin()).items()
    validating = {sample.text for sample in samples}
    assert (len(teaching), len(validating)) == (teaching_sources, 40 - teaching_sources)
    assert not teaching & validating
    assert ("not trained on" in name) == (split == "validation")


@pytest.mark.parametrize("count", [13, 20, 1000])
def test_the_end_of_a_set_is_held_back(count):
    samples = list(range(count))
    teaching, held_back = (samples[sources.part(count, held)] for held in (False, True))
    assert teaching + held_back == samples
    assert len(held_back) == -(-count // 20)


def test_held_back_fonts_never_teach():
    groups = tomllib.loads((manifest.DATASETS / "fonts.toml").read_text("utf-8"))
    teaching = {package for group in FONT_GROUPS for package in groups[group]}
    assert not teaching & {*groups["held_back"], *groups["held_back_hand"]}
