"""Chooses who or what writes a page, and on what."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from charrec.model.reader import UNKNOWN
from charrec.synth import damage, paper, typefaces
from charrec.synth.handwriting import Writer, scanned_style
from charrec.synth.lettering import Lettering, Style
from charrec.synth.materials import Materials
from charrec.synth.sampler import Sampler, smooth_noise
from charrec.synth.scene import Scene
from charrec.synth.texts import FOREIGN, Texts

# A writer has no strokes for foreign characters, and draws some unknown shape instead.
_AS_UNKNOWN = str.maketrans(dict.fromkeys(FOREIGN, UNKNOWN))


class Author:
    """The choices for one page. `height` is that of its main text, in pixels."""

    def __init__(self, materials: Materials, random: Sampler) -> None:
        self.materials, self.random = materials, random
        self.texts = Texts(materials.vocabulary, materials.characters, random)
        self.is_by_hand = random.chance(0.62)
        self.is_screen = not self.is_by_hand and random.chance(0.17)
        self.height = random.log_uniform(12 if self.is_by_hand else 8, 36)
        if self.is_screen:
            self.height = random.choice([7, 8, 8, 9, 9, 10, 10, 11, 12, 13, 14, 16, 19, 24])

    def font(self, group: str) -> Path:
        return self.random.choice(self.random.choice(self.materials.fonts[group]))

    def style(self) -> Style:
        if not self.is_by_hand:
            return self.damaged(self.typeface())
        hand = self.damaged(self.hand())
        return self.in_pencil(hand) if self.random.chance(0.08) else hand

    def in_pencil(self, style: Style) -> Style:
        """Grainy, since graphite catches only the ridges of the paper."""
        grain = self.random.uniform(0.15, 0.35)

        def draw(text: str) -> Lettering:
            line = style(text)
            cover = (0.75 + grain * smooth_noise(line.ink.shape, 2.5, self.random)).clip(0.1, 1)
            return replace(line, ink=cv2.convertScaleAbs(line.ink * cover))

        return draw

    def damaged(self, style: Style) -> Style:
        """Now and then a value is smudged, struck out or overwritten."""
        random = self.random

        def draw(text: str) -> Lettering:
            line, is_short = style(text), len(text) < 9
            if not self.is_screen and random.chance(0.03):
                return damage.smudged(line, random)
            if is_short and random.chance(0.016):
                return damage.struck_out(line, random)
            if is_short and self.is_by_hand and random.chance(0.008):
                return damage.overwritten(line, style, random)
            return line

        return draw

    def typeface(self) -> Style:
        group = self.random.weighted(
            {"common": 5, "other": 3.5, "book": 2.5, "till": 2, "sign": 0.5}
        )
        if self.is_screen:
            return typefaces.screen_style(self.font(group), int(self.height))
        if group == "till":
            return typefaces.printed_style(self.font(group), self.random, 0.3, 0.85)
        is_worn = self.random.chance(0.6 if group == "book" else 0.12)
        return typefaces.printed_style(self.font(group), self.random, 0.04, is_worn=is_worn)

    def hand(self, tilting: float = 0.2, pitch: float = 0) -> Style:
        """With a `pitch`, in heights, each digit stands in a square of its own."""
        random = self.random
        font = self.font("hand" if random.chance(0.9) else "hand_capitals")
        if not pitch and random.chance(0.13):
            printed, reach = typefaces.printed_style(font, random, 0), random.uniform(0, 0.05)
            return lambda text: printed(text).wobbled(reach, random)
        writer = Writer(self.materials.shapes, font, random, tilting)
        scanned = scanned_style(self.materials.scans, random) if random.chance(0.33) else None

        def draw(text: str) -> Lettering:
            is_plain = all(one == " " or one in self.materials.scans for one in text)
            if scanned and is_plain and not pitch:
                return scanned(text)
            return writer(text.translate(_AS_UNKNOWN), pitch)

        return draw

    def real_word(self) -> Lettering:
        random = self.random
        if not self.materials.words:
            return self.hand()(self.texts.word())
        word = random.choice(self.materials.words).wobbled(random.uniform(0, 0.035), random)
        return word.slanted(random.gauss(0.08, 0.15)).widened(random.factor(0.15))

    def sheet(self, width: float, height: float, may_have_squares: bool = True) -> Scene:
        """Paper of any shade, perhaps with a texture or a pattern. The sides are in pixels."""
        random = self.random
        level = random.choice([1, random.uniform(0.8, 1), random.uniform(0.4, 0.95)])
        strong, weak = random.uniform(0.5, 1), random.log_uniform(0.15, 0.5)
        contrast = random.weighted({strong: 3, weak: 1.2, random.uniform(0.04, 0.15): 0.3})
        ink = level * (1 - contrast)
        if random.chance(0.12):
            level, ink = ink * 0.7, level
        scene = Scene(width, height, level, ink)
        if self.is_screen:
            return scene
        if random.chance(0.35):
            paper.add_texture(
                scene, random.choice(self.materials.textures), random.uniform(0.01, 0.09), random
            )
        elif random.chance(0.06):
            paper.add_texture(
                scene, random.choice(self.materials.scenery), random.uniform(0.05, 0.2), random
            )
        if random.chance(0.12):
            paper.add_guilloche(scene, self.height, random)
        elif may_have_squares and self.is_by_hand and random.chance(0.1):
            paper.add_squares(scene, self.height * random.uniform(0.6, 1.8), self.height, random)
        if random.chance(0.12):
            paper.add_specks(scene, self.height, random)
        if random.chance(0.1):
            paper.add_flecks(scene, self.height, random)
        if random.chance(0.08):
            paper.add_creases(scene, self.height, random)
        if random.chance(0.08):
            self._add_show_through(scene)
        if random.chance(0.03):
            self._add_stamp(scene)
        return scene

    def _add_stamp(self, scene: Scene) -> None:
        """Large, slanting and paler than the text, and not part of the label."""
        random = self.random
        word = typefaces.printed_style(self.font("common"), random, 0)(self.texts.label().upper())
        ink = word.padded(0.6).ink
        rows, columns = ink.shape
        cv2.rectangle(ink, (3, 3), (columns - 4, rows - 4), 255, random.randint(2, 4))
        degrees = random.choice([-1, 1]) * random.uniform(12, 35)
        zoom = self.height / word.height * random.uniform(1.3, 3)
        matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, zoom)
        matrix[:, 2] += random.arrays.random(2) * (scene.width, scene.height)
        matrix[:, 2] -= (columns / 2, rows / 2)
        cover = cv2.warpAffine(ink, matrix, (scene.width, scene.height))
        scene.paint(cover, 0, 0, scene.shade(random.uniform(0.2, 0.55)))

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
