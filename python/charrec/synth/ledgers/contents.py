"""What the cells of a generated table hold. A grid sees only kinds, so every letter is a or A."""

from collections.abc import Callable
from typing import NamedTuple

from charrec.synth.sampler import Sampler


class Content(NamedTuple):
    """Of one column."""

    text: Callable[[], str]
    is_words: bool = False
    sign: str = ""
    """What may stand apart, at the left edge of a cell."""


def word(random: Sampler, is_capital: bool = False) -> str:
    return "aA"[is_capital] + "a" * random.choice([1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 9])


def words(random: Sampler, count: int, is_capital: bool = True) -> str:
    rest = (
        digits(random, 1, 4) if random.chance(0.04) else word(random, random.chance(0.12))
        for _ in range(count - 1)
    )
    return " ".join([word(random, is_capital), *rest])


def digits(random: Sampler, least: int, most: int) -> str:
    return "".join(random.choices("01123456789", k=random.randint(least, most)))


def heading(random: Sampler) -> str:
    return random.weighted(
        {
            word(random, True): 5,
            words(random, 2): 2,
            word(random).upper(): 1,
            random.one_of("A a Aa Aa. %"): 1,
            f"{random.one_of('A a Aaaa')}{random.maybe_text(' ', 0.6)}(aa)": 1,
            random.one_of("a(aa) A0(a)(aa) a/A Aa/aa A1"): 0.7,
        }
    )


def label(random: Sampler) -> Content:
    most, is_capital = random.choice([1, 1, 1, 2, 3, 5, 8]), random.chance(0.85)
    case = str.upper if random.chance(0.15) else str
    return Content(lambda: case(words(random, random.randint(1, most), is_capital)), True)


def short_values(random: Sampler) -> Content:
    most, places = random.choice([1, 1, 2, 2, 3]), random.choice([1, 2, 3])
    return random.weighted(
        {
            Content(lambda: digits(random, 1, most)): 5,
            Content(
                lambda: f"{digits(random, 1, min(most, 2))}.{digits(random, places, places)}"
            ): 3,
            Content(lambda: "A"): 1,
        }
    )


def values(random: Sampler) -> Content:
    most = random.choice([1, 1, 2, 2, 2, 3, 3, 4, 6])
    least, mark = random.choice([1, most, max(1, most - 1)]), random.choice("..,")
    places, unit = random.choice([1, 1, 2, 2, 3]), random.one_of("A aa Aa % aaa")
    # Some hands leave a space after the decimal mark.
    mark += random.maybe_text(" ", 0.07)

    def whole() -> str:
        return digits(random, least, most)

    def decimal() -> str:
        return digits(random, min(least, 3), min(most, 3)) + mark + digits(random, places, places)

    def amount() -> str:
        text = random.maybe_text(f"{digits(random, 1, 2)},", 0.3) + digits(random, 2, 3)
        return f"({text})" if random.chance(0.2) else text

    return random.weighted(
        {
            Content(whole): 6,
            Content(decimal): 6,
            Content(lambda: random.maybe_text("-", 0.3) + decimal()): 0.7,
            Content(decimal, sign="-"): 0.5,
            Content(amount, sign="$"): 1.2,
            Content(lambda: f"${random.maybe_text(' ', places - 1)}{decimal()}"): 0.7,
            Content(lambda: f"{random.choice([whole, decimal])()} {unit}"): 1.8,
            Content(lambda: f"{decimal()} ± {digits(random, 1, 1)}.0"): 0.3,
            Content(lambda: f"{digits(random, 1, 3)} {digits(random, 3, 3)}"): 0.2,
            Content(lambda: "/".join(digits(random, 2, 2) for _ in range(min(places + 1, 3)))): 0.8,
            Content(lambda: f"{digits(random, 1, 2)} Aaa {digits(random, 4, 4)}"): 0.2,
            Content(lambda: "A" * places + whole()): 0.6,
            Content(lambda: random.choice("AAAA✓")): 1,
            label(random): 1.5,
        }
    )
