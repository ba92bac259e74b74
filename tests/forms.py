"""A form with a comb, a line and a box, and copies of it that are filled in."""

from pathlib import Path

from PIL import Image, ImageDraw

from tests.drawings import face_of

FORM = r"""
reference = "blank.png"

[fields.card]
box = [260, 150, 660, 206]
pattern = '\d{8}'
check = "luhn"

[fields.amount]
box = [260, 250, 660, 306]
pattern = "number"

[fields.room]
box = [260, 350, 460, 406]
"""


def filled(card="", amount="", room="", write=None):
    """`write` gives the ink of a text, bright and about 32 pixels high. Else it is typed."""
    picture = Image.new("L", (760, 560), 255)
    draw, face = ImageDraw.Draw(picture), face_of("DejaVuSerif.ttf", 26)
    draw.text((40, 50), "Claim for the cost of a journey", 0, face_of("DejaVuSerif-Bold.ttf", 34))
    draw.text((40, 480), "Hand this in at the front desk by Friday.", 0, face)
    for label, y in (("Card number", 165), ("Amount", 265), ("Room", 365)):
        draw.text((40, y), label, 0, face)
    for x in range(260, 660, 50):
        draw.rectangle((x, 150, x + 50, 206), None, 0, 2)
    draw.line((260, 304, 660, 304), 0, 2)
    draw.rectangle((260, 350, 460, 406), None, 0, 2)
    places = [(one, 285 + 50 * n, 178) for n, one in enumerate(card)]
    for text, x, y in [*places, (amount, 440, 278), (room, 360, 378)]:
        if write and text:
            ink = write(text)
            picture.paste(20, (x - ink.width // 2, y - ink.height // 2), ink)
        else:
            draw.text((x, y), text, 20, face_of(size=38), "mm")
    return picture


def save_form(reference=None, text=FORM):
    (reference or filled()).save("blank.png")
    Path("form.toml").write_text(text)
    return "form.toml"
