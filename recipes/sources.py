"""The public data that pages are made of, parted into what trains and what is held back.

Only the training part of each set is read. Its last twentieth is held back.
"""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import polars as pl

from charrec import image
from charrec.arrays import Grey, Singles
from charrec.data import Dataset, load_dataset
from charrec.model.reader import UNKNOWN
from charrec.synth.lettering import Lettering
from charrec.synth.materials import FONT_GROUPS, Materials, Photo
from charrec.synth.pen_shapes import allographs, on_grid, skeletons, traced
from charrec.synth.vocabulary import Vocabulary, WordList
from recipes import fonts, frequencies
from recipes.manifest import characters

# The share at the end of each set that never teaches.
_HELD_BACK = 0.05
# How often each set is drawn from. The Swiss digits alone have European ones and sevens.
_SCANS = {"mnist": 5, "swiss-digits": 4, "emnist-capitals": 6, "emnist-small": 5, "bhmsds": 1}
# LaTeX's script capitals, as people draw them. Their Q is a 2.
_SCRIPT = re.compile(r"\\math(?:cal|scr)\{([A-PR-Z])\}")
# Omniglot's alphabets whose letters mostly look like ours, or like marks.
_FAMILIAR = (
    *("Latin", "Greek", "Cyrillic", "Braille", "Early", "Hebrew", "Tifinagh", "Ojibwe"),
    *("Blackfoot", "Inuktitut", "N_Ko", "Armenian", "Anglo", "Mkhedruli", "Syriac", "Malay"),
)
# Words are drawn by their counts to this power, so that rare ones are seen too.
_FLATTENING = 0.7
# How many of the commonest words of each language are used.
_WORDS_OF_A_LANGUAGE = 30_000


def materials(folder: Path, held_back: bool = False) -> Materials:
    """With `held_back`, only the writers, pictures and fonts that never teach."""
    sets = _Sets(folder, held_back)
    groups = {group: group for group in FONT_GROUPS}
    if held_back:
        groups = {
            one: "held_back_hand" if one.startswith("hand") else "held_back" for one in groups
        }
    return Materials(
        characters(),
        _vocabulary(folder),
        {group: fonts.families(listed) for group, listed in groups.items()},
        dict(sets.shapes),
        dict(sets.scans),
        textures=[photo.pixels for photo in sets.photos("backgrounds/train")],
        scenery=[photo.pixels for photo in sets.photos("backgrounds/photos")],
        words=[line for photo in sets.photos("dhsd-words/train") if (line := _word(photo))],
        counters={
            kind: [photo for photo in sets.photos(f"{name}/train") if photo.text]
            for kind, name in (("wheels", "meter-digits"), ("segments", "lcd-digits"))
        },
    )


def part(count: int, held_back: bool) -> slice:
    """Of `count` samples, those that are held back, or else those that teach."""
    split = int(count * (1 - _HELD_BACK))
    return slice(split, None) if held_back else slice(split)


def _vocabulary(folder: Path) -> Vocabulary:
    weights: dict[str, dict[str, float]] = {
        language: {
            word: count**_FLATTENING
            for word, count in frequencies.word_counts(language, _WORDS_OF_A_LANGUAGE).items()
        }
        for language in frequencies.LANGUAGES
    }
    # Subtitles lack names, and the words of science and trade. Those get a sixth of English.
    listed = gzip.decompress((folder / "words/en.txt.gz").read_bytes()).decode().split()
    rare = [word for word in listed if word.isalpha() and len(word) < 12]
    weight = sum(weights["en"].values()) / 5 / len(rare)
    weights["en"] = dict.fromkeys(rare, weight) | weights["en"]
    return Vocabulary({language: WordList.of(own) for language, own in weights.items()})


class _Sets:
    def __init__(self, folder: Path, held_back: bool) -> None:
        self._held_back, self._folder = held_back, folder
        self.scans: dict[str, list[list[Grey]]] = defaultdict(list)
        """Digits and capitals, tightly cropped."""
        self.shapes: dict[str, list[list[Singles]]] = defaultdict(list)
        for name, weight in _SCANS.items():
            for label, inks in self._by_label(load_dataset(folder / name, "train")):
                if label in "-·":
                    continue
                self.shapes[label] += [[on_grid(one, label) for one in skeletons(inks)]] * weight
                if label.isdigit() or label.isupper():
                    self.scans[label] += [inks] * weight
        self._add_pen_drawings()
        self._add_unknown_shapes()

    def _by_label(self, dataset: Dataset) -> Iterator[tuple[str, list[Grey]]]:
        for label in dataset.classes:
            indices = np.flatnonzero(dataset.labels == label)
            own = dataset.take(indices[part(len(indices), self._held_back)])
            inks = image.crop(image.ink(own.images))
            yield label, [ink for ink in inks if max(ink.shape) > 8 and _is_true_to(label, ink)]

    def _add_pen_drawings(self) -> None:
        found = defaultdict(list)
        for label, strokes in pen_drawings(self._folder / "detexify-signs/train.npz"):
            if label in allographs() and label not in ":~":
                found[label].append(on_grid(traced(strokes), label))
        for label, strokes in pen_drawings(self._folder / "detexify-symbols/train.npz"):
            if script := _SCRIPT.fullmatch(label):
                found[script[1]].append(on_grid(traced(strokes), script[1]))
        for label, shapes in found.items():
            self.shapes[label].append(shapes[part(len(shapes), self._held_back)])

    def _add_unknown_shapes(self) -> None:
        omniglot = np.load(self._folder / "omniglot/train.npz")
        is_odd = [not name.startswith(_FAMILIAR) for name in omniglot["alphabets"].tolist()]
        inks = omniglot["images"][is_odd][::3]
        inks = inks[part(len(inks), self._held_back)]
        odd = [on_grid(one, UNKNOWN) for one in skeletons(image.crop(inks))]
        upright = [shape for label in "2457AFGKPRY" for shape in self.shapes[label][0][:100]]
        sideways = [on_grid(one[:, ::-1] * (-1) ** n, UNKNOWN) for n, one in enumerate(upright)]
        self.shapes[UNKNOWN] = [odd, odd, odd, sideways]

    def photos(self, name: str) -> list[Photo]:
        table = pl.read_parquet(self._folder / f"{name}.parquet")
        return [
            Photo(cv2.imdecode(np.frombuffer(row["image"], np.uint8), 0), row.get("text", ""))
            for row in table[part(len(table), self._held_back)].iter_rows(named=True)
        ]


def pen_drawings(path: Path) -> Iterator[tuple[str, list[Singles]]]:
    """Each label with its strokes: polylines with y downwards, whose longer side is 64."""
    saved = np.load(path)
    strokes = np.split(saved["dxy"].cumsum(1).T, saved["points"].cumsum()[:-1].astype(int))
    ends = saved["strokes"].cumsum().astype(int)
    for label, start, end in zip(saved["labels"].tolist(), [0, *ends], ends, strict=False):
        yield label, strokes[start:end]


def _is_true_to(label: str, ink: Grey) -> bool:
    """EMNIST counts some small letters as capitals. A bare l and a dotted i or j are left out."""
    if label not in "IJL":
        return True
    spread = np.linalg.eigvalsh(np.cov(np.nonzero(ink > 100)))
    is_bare = label != "I" and spread[0] < 0.1 * spread[1]
    inked_rows = ink.max(axis=1) > 100
    return not is_bare and bool(inked_rows[2:-2].all())


def _word(photo: Photo) -> Lettering | None:
    """A scanned word. Its height and middle are estimated from the rows that hold ink."""
    ink = cv2.normalize(255 - photo.pixels, None, 0, 255, cv2.NORM_MINMAX)
    left, _, width, _ = cv2.boundingRect(np.uint8(ink > 80))
    if not width:
        return None
    ink = cv2.subtract(ink[:, left : left + width], 12)
    mass = np.cumsum(ink.sum(axis=1, dtype=float)) / max(1, ink.sum())
    top, baseline = np.searchsorted(mass, [0.015, 0.92])
    height = float(baseline - top + 2)
    if height < 12 or not 0.35 < width / height / len(photo.text) < 1.3:
        return None
    boxes = np.full((len(photo.text), 4), np.nan, np.float32)
    return Lettering(ink, photo.text, boxes, float(top + baseline + 1) / 2, height)
