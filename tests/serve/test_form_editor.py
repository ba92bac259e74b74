"""Making forms in the browser."""

from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import expect

import charrec
from tests.browser import (
    drag,
    remove,
    serving,
    settled,
)
from tests.drawings import face_of
from tests.forms import filled

expect.set_options(timeout=10_000)


def test_a_form_is_made_and_used(tab):
    filled().save("blank.png")
    filled(amount="128.40").save("a.png")
    with serving("blank.png") as server:
        tab.goto(server.address + "#form")
        expect(tab.locator("#form-picture image")).to_be_visible()
        drag(tab, "#form-picture", [(260, 250), (660, 306)])
        tab.keyboard.type('the "sum"')
        tab.locator("#fields").get_by_label("Pattern").fill("number")
        tab.get_by_label("Name of the form").fill("claim")
        tab.get_by_role("button", name="Save form.toml").click()
        expect(tab.locator("#message")).to_contain_text("Saved")
        tab.get_by_role("link", name="Read and check").click()
        tab.get_by_label("Read as").select_option("form")
        tab.get_by_label("Choose files").set_input_files("a.png")
        tab.locator("#pages").select_option("2")
        expect(tab.locator("#result tr")).to_have_text('the "sum"128.40')
        tab.reload()
        expect(tab.get_by_label("Read as")).to_have_value("form")
        tab.get_by_role("link", name="Make a form").click()
        tab.get_by_label("Open").select_option("claim")
        expect(tab.locator("#fields").get_by_label("Pattern")).to_have_value("number")
        tab.select_option("#trial-page", "2")
        tab.get_by_role("button", name="Try it").click()
        expect(tab.locator("#form-picture text")).to_have_text('the "sum": 128.40')
        tab.locator("#fields").get_by_role("button", name="Remove").click()
        tab.click("#undo-form")
        drag(tab, "#form-picture", [(260, 350), (460, 406)])
        tab.get_by_role("button", name="Save form.toml").click()
        expect(tab.locator("#message")).to_contain_text("Saved")
    fields = charrec.read_form("a.png", "work/forms/claim/form.toml")
    assert [(name, one.text) for name, one in fields.items()] == [
        ('the "sum"', "128.40"),
        ("field_1", ""),
    ]


def order_page(*marked):
    picture = Image.new("L", (760, 560), 255)
    draw = ImageDraw.Draw(picture)
    draw.text((40, 50), "What would you like to drink?", 0, face_of("DejaVuSerif-Bold.ttf", 34))
    draw.text((40, 480), "Every order is brought to your room.", 0, face_of(size=26))
    for top, label in ((150, "Tea"), (250, "Coffee"), (350, "With milk")):
        draw.rectangle((60, top, 100, top + 40), None, 0, 2)
        draw.text((130, top + 5), label, 0, face_of(size=26))
        if label in marked:
            draw.line([(66, top + 20), (78, top + 34), (96, top + 4)], 0, 4)
    return picture


def test_a_form_of_two_pages_with_ticks_and_choices_is_made(tab):
    filled().save("1.png")
    order_page().save("2.png")
    order_page("Coffee", "With milk").save("3.png")
    with serving("1.png", "2.png", "3.png") as server:
        settled(server.address)
        tab.goto(server.address + "#form")
        expect(tab.locator("#form-picture image")).to_be_visible()
        drag(tab, "#form-picture", [(260, 250), (660, 306)])
        tab.keyboard.type("amount")
        tab.get_by_role("button", name="Add a page").click()
        expect(tab.locator("#form-picture image")).to_have_attribute("href", "api/pages/2/picture")
        for name, top, kind in (("milk", 350, "a tick box"), ("drink", 150, "choices")):
            drag(tab, "#form-picture", [(56, top - 4), (104, top + 44)])
            tab.keyboard.type(name)
            tab.locator("#fields select").last.select_option(kind)
        tab.locator("#fields").get_by_label("Name").last.fill("2")
        tab.get_by_role("button", name="Add a choice").click()
        drag(tab, "#form-picture", [(56, 246), (104, 294)])
        tab.keyboard.type("<b>coffee")
        tab.get_by_label("Name of the form").fill("order")
        tab.get_by_role("button", name="Save form.toml").click()
        expect(tab.locator("#message")).to_contain_text("Saved")
        tab.reload()
        tab.get_by_label("Open").select_option("order")
        expect(tab.locator("#form-picture text")).to_have_text(["amount"])
        tab.select_option("#trial-page", "3")
        tab.get_by_role("button", name="Try it").click()
        expect(tab.locator("#fields output")).to_have_text(["yes", "<b>coffee"])
        tab.get_by_role("button", name="Remove this page").click()
        expect(tab.locator("#form-page option")).to_have_count(1)
        tab.click("#undo-form")
        tab.get_by_role("button", name="Save form.toml").click()
        expect(tab.locator("#message")).to_contain_text("Saved")
        tab.get_by_role("link", name="Read and check").click()
        tab.get_by_label("Read as").select_option("form")
        tab.get_by_role("button", name="Read again").click()
        expect(tab.locator("#faults")).to_contain_text("3.png: the form's page 1 is missing")
        tab.locator("#pages").select_option("3")
        values = tab.locator("#result td")
        for index, typed, kept in ((0, "N", "no"), (1, "<, 2", "2, <b>coffee"), (0, "maybe", "no")):
            values.nth(index).click()
            tab.locator("#text").fill(typed)
            tab.locator("#text").blur()
            expect(values.nth(index)).to_have_text(kept)
        expect(tab.locator("#faults")).to_contain_text("a tick box is yes or no")
        server.workspace.keep_corrections(3)
        assert not list(Path("work").glob("corrections/*"))
        remove(server.address, 3)
        assert not settled(server.address)["notices"]
    filled(amount="12.50").save("both.pdf", save_all=True, append_images=[order_page("Tea")])
    fields = charrec.read_form("both.pdf", "work/forms/order/form.toml")
    texts = {name: one.text for name, one in fields.items()}
    assert texts == {"amount": "12.50", "milk": "no", "drink": "2"}
