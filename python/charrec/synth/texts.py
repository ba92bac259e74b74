"""What the pages say: numbers of every kind, words, sums and codes."""

import string
import unicodedata
from collections.abc import Callable

from charrec.synth.sampler import Sampler
from charrec.synth.vocabulary import Vocabulary

FOREIGN = "αβγδζθλξπσφψωΓΔΘΛΞΠΣΦΨΩбджлфцчшщыэюяБДЖИЛЦЧШЯ¶†‡©®™√∞≠≈≤≥∑∫∴←→↑↓♀♂♠♣♥♦★☆♪¢₹●"
"""Shapes that the reader must give as unknown."""
# The foreign shapes that differ from a digit or a Latin letter only in a detail.
_LOOKALIKES = "αβγθбБчЧэЭ¢"
# The code points of the small letters of Greek, Cyrillic, Armenian, Hebrew and Georgian.
_SCRIPTS = ((0x3AC, 0x3CF), (0x430, 0x452), (0x561, 0x587), (0x5D0, 0x5EB), (0x10D0, 0x10F1))
# The code points of arrows, mathematical signs and pictographs.
_SYMBOLS = ((0x2190, 0x21B8), (0x2227, 0x2236), (0x2241, 0x22A8), (0x2600, 0x2670))
ODD = "".join(chr(code) for codes in (*_SYMBOLS, _SCRIPTS[-1]) for code in range(*codes))
"""More unknown shapes, which few fonts have."""
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
"""Superscript digits. Those that are not in the character set are labelled as unknown."""
LOWERED = "₀₁₂₃₄₅₆₇₈₉"
"""Subscript digits, which are labelled as plain ones."""
READ_AS = {"−": "-", "–": "-", "·": ".", "’": "'", "“": '"', "”": '"', "✔": "✓", "✗": "X"}
"""The label of each shape that is drawn as one character and read as another."""
READ_AS |= dict(zip(LOWERED, string.digits, strict=True))
# The nearest ASCII letter to each letter that Unicode does not decompose.
_PLAIN = dict(zip("łøæœßðþı", "loaosdti", strict=True))

# Space-separated choices. One that is listed twice is drawn twice as often.
_UNITS = (
    "g kg mg t lb oz m cm mm km µm nm in ft l L ml mL s ms min h Hz kHz MHz V mV kV A mA µA W kW "
    "kWh J N Pa kPa bar psi °C °F ° % % K mol ppm dB rpm km/h m/s mg/L m2 m3 GB MB pcs x µg µF"
)
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_CURRENCIES = "$ $ $ € € € £ £ ¥ ¥ USD EUR CHF Rs R$ kr RM Rp R zl"

Topic = Callable[[], str]
"""Gives a new text of one kind at each call, such as a date or an amount."""


class Texts:
    """The texts of one page, which has one language."""

    def __init__(self, vocabulary: Vocabulary, characters: str, random: Sampler) -> None:
        self._vocabulary, self._random = vocabulary, random
        self._language = vocabulary.language(random)
        self._signs = [one for one in characters if not one.isalpha() and one not in " \ufffd"]
        self._accented = [one for one in characters if one.isalpha() and not one.isascii()]

    def topic(self) -> Topic:
        """A kind of short text, as one column of a table would hold."""
        if self._random.chance(0.66):
            return self.numeric_topic()
        kinds = {self.word: 6, self.label: 5, self.code: 3, self.lone: 2, self.jumble: 2}
        return self._random.weighted(kinds | {self.address: 0.6, self.foreign: 3, self.accented: 5})

    def numeric_topic(self) -> Topic:
        return self._random.weighted(
            {self.digits: 7, self.digit: 3, self.decimal: 7, self.signed: 2, self.money: 3}
            | {self.measure: 5, self.date: 2.5, self.time: 1.5, self.phone: 1, self.sum: 3}
            | {self.notation: 2.5, self.grouped: 3, self.cheque_amount: 2}
            | {self.raised: 1.5, self.fraction: 0.7}
        )

    def line(self, length: int) -> str:
        """Prose or a row of values, of about `length` characters."""
        random = self._random
        if random.chance(0.45):
            return self.sentence(length)
        if random.chance(0.08):
            spaced = random.choice([self.digits(8), "0123456789", self.word().upper(), self.code()])
            return " ".join(spaced)
        topic, is_mixed = self.topic(), random.chance(0.7)
        label = self.label() + random.choice(["", ":", ":", " =", " #", "."])
        parts = [label] if random.chance(0.3) else []
        while len(" ".join(parts)) < length:
            parts.append((self.topic() if is_mixed else topic)())
        return random.weighted({" ": 8, "  ": 2, "    ": 1, ", ": 1}).join(parts)

    def sentence(self, length: int) -> str:
        random = self._random
        words: list[str] = []
        while len(" ".join(words)) < length:
            word = self.word() if random.chance(0.93) else self.numeric_topic()()
            word = word.capitalize() if random.chance(0.03 if words else 0.35) else word
            if random.chance(0.17):
                word = (
                    random.one_of(
                        "_, _, _, _, _. _. _. _. _: _; _! _? (_) (_ _) \"_\" '_' “_” _'s _’s "
                        "[_] {_} "
                        "«_» ¿_? ¡_! l'_ d'_ <_> _... -_ *_ _-~ _-~ _/~ & - #_ 1) 2. _!!"
                    )
                    .replace("~", self.word(), 1)
                    .replace("_", word)
                )
            words.append(word)
        cases: dict[Callable[[str], str], float] = {str: 7, str.upper: 2, string.capwords: 1}
        # Upper case turns the micro sign into a Greek capital mu.
        return random.weighted(cases)(" ".join(words)).replace("\u039c", "µ")

    def word(self) -> str:
        if self._language != "en" and self._random.chance(0.12):
            return self.accented()
        return self._vocabulary.languages[self._language].draw(self._random)

    def accented(self) -> str:
        """A word that is given one of the letters beyond ASCII, so that the rare ones are seen."""
        random = self._random
        word = self._vocabulary.languages[self._language].draw(random)[:7]
        if not self._accented:
            return word
        letter = random.choice(self._accented)
        plain = _PLAIN.get(letter.lower(), unicodedata.normalize("NFD", letter.lower())[0])
        place = word.find(plain) if plain in word else random.randrange(len(word))
        if letter.islower():
            return word[:place] + letter + word[place + 1 :]
        if random.chance(0.3):
            return letter + word[1:]
        return word[:place].upper() + letter + word[place + 1 :].upper()

    def label(self) -> str:
        random = self._random
        word = random.choice(self._vocabulary.form_words) if random.chance(0.35) else self.word()
        return word.upper() if random.chance(0.3) else word.capitalize()

    def digit(self) -> str:
        return self._random.choice("01112345677890")

    def digits(self, count: int = 0) -> str:
        random = self._random
        count = count or random.choice([2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 10])
        pool = random.weighted(
            {string.digits: 12, "0000" + string.digits: 3, self.digit() * 9 + "1": 1}
        )
        return "".join(random.choices(pool, k=count))

    def number(self, most: int = 3) -> str:
        return str(int(self.digits(self._random.randint(1, most))))

    def decimal(self) -> str:
        random = self._random
        whole = "" if random.chance(0.05) else self.number(random.choice([2, 3, 4]))
        point = random.weighted({".": 12, ",": 6 if whole else 0, "·": 2})
        return whole + point + self.digits(random.choice([1, 1, 1, 2, 2, 2, 3, 4]))

    def amount(self) -> str:
        return self.decimal() if self._random.chance(0.6) else self.number()

    def punctuated(self) -> str:
        """A number as it stands in a sentence. Its marks must not pass for parts of a neighbour."""
        random = self._random
        number = str(random.randint(1500, 2100)) if random.chance(0.4) else self.number(4)
        return (
            random.one_of("_, _, _. _. _) _) (_ (_) (_), (_). _; _-~")
            .replace("~", self.number(4))
            .replace("_", number)
        )

    def signed(self) -> str:
        form = self._random.one_of("-_ -_ -_ −_ −_ –_ +_ +_ ±_ _- (_) <_ >_ ~_ -~_ =_")
        return form.replace("-~", "- ").replace("_", self.amount())

    def grouped(self) -> str:
        """A number with thousands separators."""
        random = self._random
        comma, point = random.weighted(
            {(",", "."): 5, (".", ","): 3, (" ", ","): 1, ("'", "."): 0.5}
        )
        groups = [self.number(), *(self.digits(3) for _ in range(random.choice([1, 1, 1, 2])))]
        cents = point + self.digits(2) if random.chance(0.4) else ""
        return comma.join(groups) + cents

    def cheque_amount(self) -> str:
        """Often round, and closed by a mark so that nothing can be added."""
        random = self._random
        whole = int(self.digits(random.randint(2, 5))) * 10 ** random.choice([0, 0, 1, 2, 3])
        amount = f"{whole:,}".replace(",", random.choice(["", "", ".", ".", ","]))
        return amount + random.choice(
            ["", "", "-", " -", ".-", ".-", "/-", "/-", "=", ".=", ".", ",-", "#"]
        )

    def measurements(self) -> Topic:
        """Numbers with the same count of decimals, as down a column."""
        random = self._random
        point, decimals = random.choice("....,,,··"), random.choice([1, 1, 2, 2, 3])
        most, drops_zero = random.choice([1, 1, 2, 3]), point != "," and random.chance(0.25)

        def value() -> str:
            whole = "" if drops_zero and random.chance(0.6) else self.number(most)
            return whole + point + self.digits(decimals)

        return value

    def raised(self) -> str:
        """With a power, a footnote's number, raised cents or an index."""
        random = self._random
        power = random.choice([random.choice("¹²²²³³"), random.choice(RAISED)])
        return random.weighted(
            {
                self.amount() + power: 3,
                f"{self.amount()} {random.one_of('m cm km mm ft')}{random.choice('²²³')}": 3,
                f"{self.decimal()}{random.choice([' × ', '×', ' x '])}10{power}": 1.5,
                self.word() + power: 1.5,
                self.number() + "".join(random.choices(RAISED, k=2)): 1.5,
                self.capital() + random.choice(LOWERED): 0.7,
            }
        )

    def fraction(self) -> str:
        random = self._random
        vulgar = random.maybe_text(self.number(2), 0.7) + random.choice("½½½¼¾")
        return random.weighted({vulgar: 4, f"§ {self.number(2)}": 1, "✓": 1})

    def money(self) -> str:
        random = self._random
        amount = random.choice([self.grouped(), self.number(), f"{self.number()}.{self.digits(2)}"])
        form = random.weighted({"{c}{a}": 8, "{c} {a}": 2, "{a} {c}": 2, "{a}{c}": 1, "-{c}{a}": 1})
        return form.format(a=amount, c=random.one_of(_CURRENCIES))

    def measure(self) -> str:
        """An amount with a unit, often one that resembles digits: g and 9, ° and 0, % and 96."""
        random = self._random
        unit = random.one_of(_UNITS) if random.chance(0.6) else random.choice("%%°°°ggg")
        return self.amount() + random.maybe_text(" ", 0.1 if unit in "%°" else 0.55) + unit

    def date(self) -> str:
        random = self._random
        width, mark = random.choice([1, 2, 2]), random.choice("////--..")
        day, month = (f"{random.randint(1, most):0{width}}" for most in (31, 12))
        year, name = str(random.randint(1930, 2060)), random.one_of(_MONTHS)
        orders = [(day, month, year), (month, day, year[2:]), (year, month, day), (month, day)]
        if random.chance(0.12):
            return random.choice([f"{day} {name} {year}", f"{name} {day}, {year}", f"{day}-{name}"])
        return mark.join(random.choice(orders))

    def time(self) -> str:
        random = self._random
        parts = [f"{random.randrange(24):0{random.randint(1, 2)}}"]
        parts += [f"{random.randrange(60):02}" for _ in range(random.choice([1, 1, 2]))]
        return ":".join(parts) + random.weighted({"": 10, " AM": 1, "PM": 1, " pm": 1, "am": 0.5})

    def phone(self) -> str:
        return self._filled(
            self._random.choice(
                [
                    "(ddd) ddd-dddd",
                    "ddd-ddd-dddd",
                    "+dd ddd dddd",
                    "dd-dd-dddd",
                    "dddd dddd",
                    "ddd.dd.d.ddd",
                ]
            )
        )

    def notation(self) -> str:
        form = self._random.one_of(
            "_±_ _±_ d.de-d d.ddE+dd d.de+d _-_ _/_ d/d dd/dd d:d _×_ _x_ #dd #dddd dd°dd' d'dd\" "
            "No.dd [d] d) d. _* d^d _÷_ d.d.d dst dth _%"
        )
        keeps = {"dst": "1st", "dth": self.digit() + "th"}
        return keeps.get(form) or "".join(
            self.amount() if c == "_" else c for c in self._filled(form)
        )

    def sum(self) -> str:
        random = self._random
        times, has_letters = random.choice("×××x*"), random.chance(0.3)
        gap = random.maybe_text(" ", 0.5)

        def term() -> str:
            if has_letters and random.chance(0.7):
                return random.maybe_text(self.number(1), 0.5) + random.choice("xxyyzabcdnt")
            return self.number(2)

        text = term()
        for _ in range(random.randint(1, 4)):
            sign = random.choice(["+", "+", "-", "-", times, times, "/", "÷"])
            inner = f"({term()}{gap}{random.choice('+-/')}{gap}{term()})"
            text += gap + sign + gap + (inner if random.chance(0.18) else term())
        return text + random.maybe_text(f"{gap}={gap}{self.number(2)}", 0.5)

    def code(self) -> str:
        forms = (
            "LLdddd LLL-ddd Ldd Ld LdLdLd dddLLL LL-dd-LL LLLLL LLL LLddLLL "
            "dLLLddd AAAAAA AAAA-AAAA"
        )
        return self._filled(self._random.one_of(forms))

    def plate(self) -> str:
        forms = (
            "LLL_ddd LLL_dddd ddd_LLL dLLLddd LL_dddLL LL_ddd_LL LLdd_LLL LLLLLL LLLdddd dLL_dddd "
            "AAAAAA AAA_AAA LL_ddddd L_LL_ddd dddd_LL dddddd Ldd_LLL"
        )
        if self._random.chance(0.1):
            return self.word().upper()[:8]
        return self._filled(self._random.one_of(forms)).replace("_", self._random.choice("  -"))

    def lone(self) -> str:
        """A single letter or sign. Not I, O, l or the like, which alone could be digits."""
        return self._random.choice("ABCDEFGHJKLMNPQRSTUVWXYZABCDXabdefhkmnrty-+?%$#&=")

    def capital(self) -> str:
        return self._random.choice("ABCDEFGHJKLMNPQRSTUVWXYZ")

    def jumble(self) -> str:
        pool = self._random.choice(
            [
                [*string.ascii_letters, *self._signs],
                self._signs,
                string.ascii_letters,
                string.ascii_uppercase,
            ]
        )
        return "".join(self._random.choices(pool, k=self._random.randint(3, 8)))

    def address(self) -> str:
        form = self._random.one_of(
            "{}@{}.com {}.{}@mail.org www.{}.{} https://{}.net/{} {}_{}.txt "
            "C:\\{}\\{} {}|{} `{}`={}"
        )
        return form.format(self.word(), self.word()).lower()

    def foreign(self) -> str:
        random = self._random
        shapes = "".join(random.choices(FOREIGN + 3 * _LOOKALIKES, k=random.randint(1, 6)))
        script = range(*random.weighted(dict(zip(_SCRIPTS, (3, 5, 1, 1, 1), strict=True))))
        word = "".join(map(chr, random.choices(script, k=random.randint(4, 9))))
        among = random.choice(["", " "]).join([self.number(), shapes[0], self.number()])
        forms = [shapes, " ".join(shapes), shapes[0] + self.amount(), word, word, word.capitalize()]
        inside = self.number() + random.choice(_LOOKALIKES) + random.maybe_text(self.number(), 0.7)
        return random.choice(forms + [among, inside] * 3)

    def display(self) -> str:
        random = self._random
        words = "Err Lo HI OFF On End E-1 Er2 HOLd run CAL SEt FULL OL ---- P1 F3 bAt PASS door Hot"
        counter = self.digits(random.randint(4, 7)).zfill(random.randint(5, 8))
        return random.weighted(
            {self.decimal().replace("·", ".").lstrip(".,"): 9, self.number(4): 3, counter: 2.5}
            | {f"{counter[:-1]}.{counter[-1]}": 2.5, self.time().rstrip(" AMPamp"): 1.3}
            | {
                f"-{self.number(2)}.{self.digits(random.randint(1, 2))}": 1.3,
                random.one_of(words): 1,
            }
            | {f"{self.number(2)}.{self.digit()}°{random.choice('CF')}": 0.3}
        )

    def _filled(self, form: str) -> str:
        """Replaces each d by a digit, each L by a capital, and each A by either."""
        pools = {"d": string.digits, "L": string.ascii_uppercase}
        pools["A"] = pools["d"] * 2 + pools["L"].replace("O", "").replace("I", "")
        return "".join(self._random.choice(pools.get(one, one)) for one in form)
