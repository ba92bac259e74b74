"""One page from one seed."""

from collections.abc import Callable
from dataclasses import replace

from charrec.model.reader import UNKNOWN
from charrec.synth import camera, paper
from charrec.synth.author import Author
from charrec.synth.layouts import devices, documents, forms, tables
from charrec.synth.materials import Materials
from charrec.synth.sampler import Sampler
from charrec.synth.scene import Page, Scene, TrueLine
from charrec.synth.texts import READ_AS

Layout = Callable[[Author], Scene]

# The relative frequency of each layout. A table holds far more characters than a plate.
LAYOUTS: dict[Layout, float] = {
    documents.prose: 18,
    documents.full_page: 1,
    documents.notes: 5,
    documents.on_a_desk: 3,
    documents.single_line: 36,
    documents.real_words: 6,
    documents.symbols: 16,
    tables.table: 24,
    tables.empty_grid: 3,
    forms.form: 12,
    documents.giant: 1.5,
    documents.no_text: 3,
    documents.round_things: 1,
    documents.bare_paper: 4,
    devices.display: 48,
    devices.counter: 9,
    devices.plate: 26,
}
# Layouts that are always photographed, and never copied, faxed or shown on a screen.
_DEVICES = (devices.display, devices.counter, devices.plate)
# A page whose `camera.legibility`, a correlation, is no higher than this is drawn again.
_MIN_LEGIBILITY = 0.6


def generate(materials: Materials, seed: int, layout: Layout | None = None) -> Page:
    """The same seed gives the same page. It is legible, so as not to teach the reader to guess."""
    random = Sampler(seed)
    layout = layout or random.weighted(LAYOUTS)
    while True:
        author = Author(materials, random)
        scene, page = _drawn(author, layout)
        is_exempt = not page.lines or layout in (documents.giant, devices.counter)
        if is_exempt or camera.legibility(page, scene, author.height) > _MIN_LEGIBILITY:
            return page


def _drawn(author: Author, layout: Layout) -> tuple[Scene, Page]:
    random, materials = author.random, author.materials
    is_device = layout in _DEVICES
    if is_device:
        author.is_screen, author.height = False, random.log_uniform(14, 40)
    scene = layout(author)
    scene.lines = [_labelled(line, materials.characters) for line in scene.lines]
    scene.cells = [
        cell._replace(line=cell.line and _labelled(cell.line, materials.characters))
        for cell in scene.cells
    ]
    if author.is_screen:
        return scene, camera.photographed(scene, author.height, 0, random)
    if random.chance(0.6):
        # A close crop has no room to turn.
        room = 40 * max(0.5 * author.height, scene.height - 1.5 * author.height) / scene.width
        surround = None
        if random.chance(0.3):
            surround = paper.patch_of(random.choice(materials.scenery), scene.pixels.shape, random)
        camera.tilted(scene, min(room, random.choice([2, 5, 10, 25])), surround, random)
    if not is_device and author.height > 15 and random.chance(0.09):
        return scene, camera.binarised(scene, random)
    if not (is_device or author.is_by_hand) and 14 < author.height < 28 and random.chance(0.15):
        return scene, camera.faxed(scene, random)
    degradations = random.choice([1, 2, 2, 3, 3] if is_device else [0, 1, 1, 1, 2, 2, 3])
    return scene, camera.photographed(scene, author.height, degradations, random)


def _labelled(line: TrueLine, characters: str) -> TrueLine:
    read_as = (READ_AS.get(one, one) for one in line.text)
    return replace(line, text="".join(one if one in characters else UNKNOWN for one in read_as))
