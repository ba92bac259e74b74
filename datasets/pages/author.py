"""Chooses who or what writes a page, and on what."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from charrec.model.reader import UNKNOWN
from datasets.pages import paper, typefaces
from datasets.pages.handwriting import Writer, scanned_style
from datasets.pages.lettering import Lettering, Style
from datasets.pages.sampler import Sampler
from datasets.pages.scene import Scene
from datasets.pages.sources import Sources
from datasets.pages.texts import FOREIGN, Texts

_AS_UNKNOWN = str.maketrans(dict.fromkeys(FOREIGN, UNKNOWN))


class Author:
    """The choices for one page. `height` is that of its main text, in pixels."""

    def __init__(self, sources: Sources, random: Sampler) -> None:
        self.sources, self.random = sources, random
        self.texts = Texts(sources.vocabulary, random)
        self.is_by_hand = random.chance(0.62)
        self.is_screen = not self.is_by_hand and random.chance(0.17)
        self.height = random.log_uniform(12 if self.is_by_hand else 8, 36)
        if self.is_screen:
            self.height = random.choice([7, 8, 8, 9, 9, 10, 10, 11, 12, 13, 14, 16, 19, 24])

    def font(self, group: str) -> Path:
        if self.sources.held_back:
            group = "held_back_hand" if group.startswith("hand") else "held_back"
        return self.random.choice(self.random.choice(typefaces.families(group)))

    def style(self) -> Style:
        random, draw = self.random, self.hand() if self.is_by_hand else self.typeface()
        if self.is_screen or not random.chance(0.04):
            return draw
        return lambda text: _smudged(draw(text), random) if random.chance(0.5) else draw(text)

    def typeface(self) -> Style:
        group = self.random.weighted({"common": 5, "other": 3.5, "till": 2, "sign": 0.5})
        if self.is_screen:
            return typefaces.screen_style(self.font(group), int(self.height))
        if group == "till":
            return typefaces.printed_style(self.font(group), self.random, 0.3, 0.85)
        return typefaces.printed_style(self.font(group), self.random, 0.04)

    def hand(self, tilting: float = 0.2) -> Style:
        random = self.random
        font = self.font("hand" if random.chance(0.9) else "hand_capitals")
        if random.chance(0.11):
            printed, reach = typefaces.printed_style(font, random, 0), random.uniform(0, 0.05)
            return lambda text: printed(text).wobbled(reach, random)
        writer = Writer(self.sources.shapes, font, random, tilting)
        scanned = scanned_style(self.sources.scans, random) if random.chance(0.3) else writer

        def draw(text: str) -> Lettering:
            is_plain = all(one == " " or one in self.sources.scans for one in text)
            line = (scanned if is_plain else writer)(text.translate(_AS_UNKNOWN))
            return _struck_out(line, random) if len(text) < 9 and random.chance(0.012) else line

        return draw

    def real_word(self) -> Lettering:
        random = self.random
        word = random.choice(self.sources.words).wobbled(random.uniform(0, 0.035), random)
        return word.slanted(random.gauss(0.08, 0.15)).widened(random.factor(0.15))

    def sheet(self, width: float, height: float) -> Scene:
        """Paper of any shade, perhaps with a texture or a pattern. The sides are in pixels."""
        random = self.random
        level = random.choice([1, random.uniform(0.8, 1), random.uniform(0.4, 0.95)])
        ink = level * (
            1
            - random.weighted(
                {
                    random.uniform(0.5, 1): 3,
                    random.log_uniform(0.15, 0.5): 1.2,
                    random.uniform(0.04, 0.15): 0.3,
                }
            )
        )
        if random.chance(0.12):
            level, ink = ink * 0.7, level
        scene = Scene(width, height, level, ink)
        if self.is_screen:
            return scene
        if random.chance(0.35):
            paper.add_texture(
                scene, random.choice(self.sources.textures), random.uniform(0.01, 0.09), random
            )
        elif random.chance(0.06):
            paper.add_texture(
                scene, random.choice(self.sources.scenery), random.uniform(0.05, 0.2), random
            )
        if random.chance(0.12):
            paper.add_guilloche(scene, self.height, random)
        elif self.is_by_hand and random.chance(0.1):
            paper.add_squares(scene, self.height, random)
        if random.chance(0.12):
            paper.add_specks(scene, self.height, random)
        if random.chance(0.1):
            paper.add_flecks(scene, self.height, random)
        if random.chance(0.08):
            paper.add_creases(scene, self.height, random)
        if random.chance(0.08):
            self._add_show_through(scene)
        return scene

    def _add_show_through(self, scene: Scene) -> None:
        line = self.style()(self.texts.line(20))
        mirrored = replace(line, ink=cv2.blur(line.ink[:, ::-1], (4, 4)))
        level = scene.shade(self.random.uniform(0.04, 0.16))
        for middle in np.arange(
            self.random.uniform(0, self.height), scene.height, 2.1 * self.height
        ):
            scene.write(
                mirrored, self.random.uniform(-5, 3) * self.height, middle, self.height, level
            )


def _smudged(line: Lettering, random: Sampler) -> Lettering:
    """One character is wiped past reading. It is unknown, and not a gap."""
    places = [n for n, one in enumerate(line.text) if one.isalnum()]
    if len(places) < 3:
        return line
    line = line.padded(0.25)
    place, ink = random.choice(places), line.ink
    left, right = line.boxes[place, ::2].round().astype(int).clip(0)
    own = np.zeros_like(ink)
    own[:, left:right], ink[:, left:right] = ink[:, left:right], 0
    smear = cv2.GaussianBlur(own, (0, 0), line.height * random.uniform(0.17, 0.26))
    gain = random.uniform(70, 280) / max(1, int(smear.max()))
    return replace(
        line,
        ink=cv2.max(ink, cv2.convertScaleAbs(smear, alpha=gain)),
        text=line.text[:place] + UNKNOWN + line.text[place + 1 :],
    )


def _struck_out(line: Lettering, random: Sampler) -> Lettering:
    if len(line.text.strip("-.")) < 2:
        return line
    ink, width = line.ink.copy(), random.randint(2, 4)
    for _ in range(random.randint(1, 4)):
        ends = [
            (x, int(line.middle + random.gauss(0, 0.14) * line.height)) for x in (0, ink.shape[1])
        ]
        cv2.line(ink, *ends, 255, width, cv2.LINE_AA)
    return replace(line, ink=ink, text="".join(one if one == " " else UNKNOWN for one in line.text))
