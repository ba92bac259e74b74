from pathlib import Path

import pytest

from charrec import DataError
from charrec.data.textfiles import read_text

# The names of three columns, and then some categories.
WORDS = [
    ("cp1252", "Länge Höhe Güte Süden Köln groß weiß"),
    ("cp1252", "número categoría dirección España León Cádiz añejo"),
    ("cp1250", "długość szerokość jakość żółty różowy Kraków Gdańsk"),
    ("cp1251", "длина ширина качество красный зелёный синий белый"),
    ("cp1253", "μήκος πλάτος ποιότητα κόκκινο πράσινο κίτρινο λευκό"),
    ("cp1254", "genişlik yükseklik sıcaklık kırmızı yeşil sarı beyaz"),
    ("cp1255", "אורך רוחב איכות אדום ירוק כחול לבן"),
    ("cp1256", "الطول العرض الجودة أحمر أخضر أزرق أبيض"),
    ("cp874", "ความยาว ความกว้าง คุณภาพ แดง เขียว เหลือง ขาว"),
    ("cp932", "長さ 高さ 品質 赤い 青い 白い 黒い"),
]


def table(words, rows, random):
    names, categories = words.split()[:3], words.split()[3:]
    lines = [[str(random.integers(999)), f"{random.random():.3f}", "1"] for _ in range(rows)]
    for line, category in zip(lines, categories, strict=False):
        line[-1] = category
    return "".join(";".join(line) + "\r\n" for line in [names, *lines])


def saved_and_read(content):
    Path("t.csv").write_bytes(content)
    return read_text(Path("t.csv"))


@pytest.mark.parametrize("rows", [4, 2000])
@pytest.mark.parametrize(("code_page", "words"), WORDS, ids=[page for page, _ in WORDS])
def test_a_few_words_among_numbers_show_the_encoding(code_page, words, rows, random):
    text = table(words, rows, random)
    for encoding in (code_page, "utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert saved_and_read(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text", ["", "7", "½", "GIF89a", "a+AGE-b", "1,2\n" * 100_000 + "é"], ids=len
)
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert saved_and_read(text.encode()) == text


def test_other_files_are_refused(random):
    with pytest.raises(DataError, match="not text"):
        saved_and_read(random.bytes(5000))
