"""Composes a draft: tables among titles, prose and clutter, on plain, lined or squared paper."""

import math

import numpy as np

from charrec.arrays import Floats
from charrec.synth.ledgers import contents
from charrec.synth.ledgers.draft import Draft, Line, Manner, Pen, Run
from charrec.synth.ledgers.tables import Table
from charrec.synth.sampler import Sampler


def compose(random: Sampler) -> tuple[Draft, Floats]:
    """With the first and the last corner of what is in the picture."""
    draft = _blank(random)
    count = random.weighted({0: 0.7, 1: 8, 2: 1.2, 3: 0.2})
    is_alone = count == 1 and random.chance(0.4)
    width, bottom = random.uniform(20, 60), 0.0
    for number in range(count):
        if not is_alone:
            bottom = _add_text(draft, bottom, width, random.choice([0, 1, 1, 2, 3]))
        top = bottom + random.log_uniform(2.5, 8) if number else bottom
        right, bottom = _add_tables(draft, top, is_alone)
        width = max(15, right * random.uniform(0.8, 1.4))
    if not is_alone:
        bottom += random.log_uniform(0.2, 4)
        _add_text(draft, bottom, width, random.choice([0, 1, 1, 2]) if count else 3)
    window = _window(draft, is_alone)
    _add_paper(draft, window)
    _add_clutter(draft, window)
    return draft, window


def _blank(random: Sampler) -> Draft:
    printed = Pen.printed(random)
    match random.weighted({"printed": 4, "form": 3.5, "notebook": 2.5}):
        case "printed":
            return Draft(random, printed, None)
        case "form":
            return Draft(random, printed, Pen.by_hand(random, random.log_uniform(0.95, 2.6)))
    hand, paper = Pen.by_hand(random, 1), random.weighted({"squared": 6, "lined": 2, "plain": 2})
    pitch = {"squared": random.log_uniform(0.65, 2), "lined": random.uniform(1.5, 3), "plain": 0}
    if paper == "squared" and pitch[paper] > 0.9 and random.chance(0.35):
        # A digit to each square.
        advance = min(pitch[paper], 1.7) * random.uniform(0.8, 1)
        hand = hand._replace(advance=advance, space=advance, ink=random.uniform(0.5, 0.8) / advance)
    return Draft(random, printed, hand, True, pitch[paper], paper == "squared")


def _add_tables(draft: Draft, top: float, is_alone: bool) -> tuple[float, float]:
    """One, and perhaps another or some prose beside it."""
    random = draft.random
    if is_alone or draft.is_notebook or random.chance(0.82):
        return Table(draft).draw(0, top)
    if random.chance(0.5):
        right, bottom = Table(draft, 5, is_framed=True).draw(0, top)
        left, start = right + random.uniform(1.5, 8), top + random.maybe(random.uniform(0, 6), 0.4)
        right, other = Table(draft, 5, is_framed=True).draw(left, start)
        return right, max(bottom, other)
    right, bottom = Table(draft, 6, is_framed=True).draw(0, top)
    width, gap = random.uniform(16, 35), random.uniform(1, 5)
    left, level = random.choice([right + gap, -gap - width]), top - random.uniform(0, 3)
    while level < bottom - 3:
        level = _add_paragraph(draft, left, level, width, min(8, int(bottom - level) // 2))
    return right, max(bottom, level)


def _add_text(draft: Draft, top: float, width: float, count: int) -> float:
    """So many titles, paragraphs and the like. Gives where the next thing may begin."""
    random, pen = draft.random, draft.pen
    for _ in range(count):
        match random.weighted({"title": 4, "prose": 3, "fields": 1.5, "list": 0.5, "columns": 0.4}):
            case "title":
                own = pen._replace(
                    size=pen.size * random.choice([1, 1, 0.8, 1.3, random.uniform(1, 3)])
                )
                text = contents.words(random, random.choice([1, 1, 2, 2, 3, 4, 5, 7]))
                text = text.upper() if random.chance(0.3) else text
                left = random.choice([0, 0, 0.5, 0.5, 1]) * max(0, width - own.width(text))
                draft.runs.append(Run(text, left, top + own.size, own))
                top += 1.8 * own.size
                if random.chance(0.2):
                    right = random.choice([width, left + own.width(text)])
                    draft.lines.append(Line((left, top), (right, top), Manner.of_rules(random)))
            case "prose":
                start = top
                top = _add_paragraph(draft, 0, top, width, round(random.log_uniform(1, 10)))
                if random.chance(0.08):
                    _add_box(draft, -1, start - 0.3, width + 1, top + 0.3)
            case "fields":
                top = _add_fields(draft, top, width)
            case "list":
                for _ in range(random.randint(2, 5)):
                    text = f"{random.choice('-1')}. {contents.words(random, random.randint(2, 8))}"
                    draft.runs.append(Run(text, 1, top + 1, pen))
                    top += 1.9
            case _:
                lines, half = random.randint(4, 12), max(22, width / 2)
                top = max(_add_paragraph(draft, x, top, half - 2.5, lines) for x in (0, half))
        top += random.log_uniform(0.15, 4)
    return top


def _add_paragraph(draft: Draft, left: float, top: float, width: float, lines: int) -> float:
    random, pen = draft.random, draft.pen
    leading, is_justified = random.uniform(1.45, 2.3), random.chance(0.3)
    for number in range(lines):
        room = width * (random.uniform(0.2, 1) if number == lines - 1 else 1)
        text = contents.word(random, not number)
        while pen.width(text) < room - 4:
            text += (
                random.maybe_text(",", 0.1) + " " + contents.words(random, 1, random.chance(0.1))
            )
            text += random.maybe_text(" " + contents.digits(random, 1, 4), 0.04)
        own = pen
        if is_justified and number < lines - 1:
            extra = (width - pen.width(text)) / max(text.count(" "), 3) / pen.size
            own = pen._replace(space=pen.space + max(extra, 0))
        draft.runs.append(Run(text, left, top + leading * (number + 0.5), own))
    return top + leading * lines


def _add_fields(draft: Draft, top: float, width: float) -> float:
    """A running head, or lines such as a name and a date, at places that follow no columns."""
    random, pen = draft.random, draft.pen
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        left = random.maybe(random.uniform(0, width / 2), 0.3)
        for _ in range(random.choice([1, 2, 2, 3])):
            text = contents.words(random, random.randint(1, 3)) + random.maybe_text(":", 0.6)
            text += random.maybe_text(" " + contents.digits(random, 1, 6), 0.4)
            draft.runs.append(Run(text, left, top + 1, pen))
            left += pen.width(text)
            end = left + random.uniform(2, width / 2)
            if random.chance(0.3):
                draft.lines.append(Line((left, top + 1.6), (end - 1, top + 1.6), Manner(0.7)))
            left = end
        top += random.uniform(2, 3.5)
    return top


def _add_box(draft: Draft, left: float, top: float, right: float, bottom: float) -> None:
    manner, corners = (
        Manner.of_rules(draft.random),
        [(left, top), (right, top), (right, bottom), (left, bottom)],
    )
    draft.lines += [Line(corners[n - 1], corners[n], manner) for n in range(4)]


def _window(draft: Draft, is_alone: bool) -> Floats:
    random = draft.random
    points = [
        (run.left + x, run.level + y)
        for run in draft.runs
        for x, y in ((0, -1), (run.pen.width(run.text), 1))
    ]
    corners = [table.corners[[0, -1], [0, -1]] for table in draft.tables]
    if is_alone and random.chance(0.55):
        return _cut_out(draft, corners[0])
    everything = np.vstack([points, *corners])
    margins = [[random.log_uniform(0.3, 12) for _ in "xy"] for _ in "ab"]
    return np.array([everything.min(axis=0) - margins[0], everything.max(axis=0) + margins[1]])


def _cut_out(draft: Draft, corners: Floats) -> Floats:
    """A close crop, as from a larger table whose rules go on."""
    random = draft.random
    margins = np.array([[random.uniform(-0.15, 1.1) for _ in "xy"] for _ in "ab"])
    if random.chance(0.5):
        for index, (start, end, manner) in enumerate(draft.lines):
            step = 1.5 * np.sign(np.subtract(end, start).round())
            if (
                np.ptp([start, end], axis=0).max()
                > 0.9 * np.ptp(corners, axis=0) @ np.abs(step) / 1.5
            ):
                draft.lines[index] = Line(tuple(start - step), tuple(end + step), manner)
    return np.asarray(corners + margins * [[-1], [1]])


def _add_paper(draft: Draft, window: Floats) -> None:
    random, pitch = draft.random, draft.paper_pitch
    manner = Manner(random.log_uniform(0.04, 0.45), wear=random.maybe(random.uniform(0, 0.4), 0.2))
    is_squared, (left, top), (right, bottom) = draft.is_squared, window[0] - 3, window[1] + 3
    if not draft.is_notebook and random.chance(0.05):
        pitch, is_squared, manner = random.uniform(0.8, 2), True, Manner(random.uniform(0.04, 0.3))
    if not pitch:
        return
    # Not every writer keeps to the lines.
    shift, pitch = random.choice([(0, pitch)] * 3 + [(random.random(), pitch * random.factor(0.1))])
    ys, xs = (
        pitch * (np.arange(start // pitch, end / pitch) + shift)
        for start, end in ((top, bottom), (left, right))
    )
    lines = [Line((left, y), (right, y), manner) for y in ys]
    margin = [random.uniform(-3, -0.3)] if random.chance(0.5) else []
    lines += [Line((x, top), (x, bottom), manner) for x in (xs if is_squared else margin)]
    draft.lines[:0] = lines


def _add_clutter(draft: Draft, window: Floats) -> None:
    random, ((left, top), (right, bottom)) = draft.random, window
    scrawl = Pen.by_hand(random, random.uniform(0.7, 2))._replace(misreading=0.4)

    def anywhere() -> tuple[float, float]:
        return random.uniform(left, right), random.uniform(top, bottom)

    for _ in range(random.choice([0, 0, 0, 1, 2, 5, 12])):
        size = random.log_uniform(0.4, 1.5)
        text = random.one_of("1 a A - - 0 aa . , 11 a1")
        draft.runs.append(Run(text, *anywhere(), scrawl._replace(size=size)))
    for _ in range(random.choice([0, 0, 0, 1, 3])):
        (x, y), length = anywhere(), random.log_uniform(2, 15)
        angle = random.choice([0, math.pi / 2, random.uniform(0, math.pi)]) + random.gauss(0, 0.05)
        end = x + length * math.cos(angle), y + length * math.sin(angle)
        draft.lines.append(Line((x, y), end, Manner(random.uniform(0.1, 0.9), 0.1, 0.1)))
    if random.chance(0.1):
        _add_stamp(draft, *anywhere(), scrawl)
    if random.chance(0.25):
        # The edges of the sheet, or a border around all that is on it.
        inner = window + np.array([[1], [-1]]) * random.arrays.uniform(-1, 1.2, (2, 2))
        _add_box(draft, *inner.ravel())


def _add_stamp(draft: Draft, x: float, y: float, pen: Pen) -> None:
    random, first = draft.random, len(draft.lines)
    text, slope = contents.word(random).upper() + "AA", random.gauss(0, 0.2)
    half = pen.width(text) / 2
    for number, letter in enumerate(text):
        along = pen.width(text[:number]) - half
        draft.runs.append(Run(letter, x + along, y + slope * along, pen))
    _add_box(draft, -half - 1, -pen.size * 1.2, half + 1, pen.size * 1.2)
    for index, (start, end, _) in enumerate(draft.lines[first:], first):
        start, end = ((x + a - slope * b, y + b + slope * a) for a, b in (start, end))
        draft.lines[index] = Line(start, end, Manner(0.6, 0.2))
