"""Pages in hands and faces that the bundled model never saw. The reader is tuned on these."""

import numpy as np
from datasets.bundled.pages import any_troubles, draw_page
from datasets.bundled.samples import any_text


def generated_pages(sources, count, seed):
    """The kind, text, troubles and pixels of each."""
    for number in range(count):
        random = np.random.default_rng([seed, number])
        kind = random.choice(["hand", "print", "display"], p=[0.55, 0.3, 0.15]).item()
        troubles, length = any_troubles(random, kind == "hand"), random.integers(3, 10)
        text = any_text(kind, length * random.integers(1, 4), random)
        lines = [text[start : start + length] for start in range(0, len(text), length)]
        if text.isdigit() and not troubles.furniture and random.random() < 0.4:
            sign, mark = random.choice(["", "-"]), random.choice([".", ".", ","])
            lines[0] = f"{sign}{lines[0][:2]}{'.' if kind == 'display' else mark}{lines[0][2:]}"
        pixels, _ = draw_page(lines, sources.style(kind, random), troubles, random)
        yield kind, "|".join(lines), troubles, pixels
