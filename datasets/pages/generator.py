"""One page from one seed."""

from collections.abc import Callable
from dataclasses import replace

from charrec.model.reader import UNKNOWN
from datasets.pages import camera, devices, documents, paper
from datasets.pages.author import Author
from datasets.pages.sampler import Sampler
from datasets.pages.scene import Page, Scene, TrueLine
from datasets.pages.sources import Sources
from datasets.pages.texts import ACCENTED, FOREIGN, ODD, READ_AS

Layout = Callable[[Author], Scene]

# How many pages have each layout. A table or a paragraph holds far more characters than a plate.
LAYOUTS: dict[Layout, float] = {
    documents.prose: 14,
    documents.full_page: 1,
    documents.notes: 5,
    documents.on_a_desk: 3,
    documents.single_line: 26,
    documents.real_words: 1.5,
    documents.symbols: 10,
    documents.table: 13,
    documents.form: 9,
    documents.giant: 1.5,
    documents.no_text: 3,
    documents.round_things: 0.8,
    documents.bare_paper: 3,
    devices.display: 18,
    devices.counter: 3,
    devices.plate: 10,
}
_DEVICES = (devices.display, devices.counter, devices.plate)
# An accented letter is labelled as its plain one this often, and else as unknown. So it is read as
# the plain one, with doubt.
_PLAIN_SHARE = 0.4
_MIN_LEGIBILITY = 0.6


def generate(sources: Sources, seed: int, layout: Layout | None = None) -> Page:
    """An illegible page would teach the reader to guess, and is drawn again."""
    random = Sampler(seed)
    layout = layout or random.weighted(LAYOUTS)
    while True:
        author = Author(sources, random)
        scene, page = _drawn(author, layout)
        is_exempt = not page.lines or layout in (documents.giant, devices.counter)
        if is_exempt or camera.legibility(page, scene, author.height) > _MIN_LEGIBILITY:
            return page


def _drawn(author: Author, layout: Layout) -> tuple[Scene, Page]:
    random, sources = author.random, author.sources
    is_device = layout in _DEVICES
    if is_device:
        author.is_screen, author.height = False, random.log_uniform(14, 40)
    scene = layout(author)
    scene.lines = [_labelled(line, random) for line in scene.lines]
    if author.is_screen:
        return scene, camera.photographed(scene, author.height, 0, random)
    if random.chance(0.6):
        # A close crop has no room to turn.
        room = 40 * max(0.5 * author.height, scene.height - 1.5 * author.height) / scene.width
        surround = None
        if random.chance(0.3):
            surround = paper.patch_of(random.choice(sources.scenery), scene.pixels.shape, random)
        camera.tilted(scene, min(room, random.choice([2, 5, 10, 25])), surround, random)
    if not is_device and author.height > 15 and random.chance(0.09):
        return scene, camera.binarised(scene, random)
    if not (is_device or author.is_by_hand) and 14 < author.height < 28 and random.chance(0.15):
        return scene, camera.faxed(scene, random)
    troubles = random.choice([1, 2, 2, 3, 3] if is_device else [0, 1, 1, 1, 2, 2, 3])
    return scene, camera.photographed(scene, author.height, troubles, random)


def _labelled(line: TrueLine, random: Sampler) -> TrueLine:
    def label(character: str) -> str:
        if character in ACCENTED and random.chance(_PLAIN_SHARE):
            return ACCENTED[character]
        is_foreign = character in FOREIGN + ODD or (character.isalpha() and character > "µ")
        return UNKNOWN if is_foreign else READ_AS.get(character, character)

    return replace(line, text="".join(map(label, line.text)))
