import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import charrec
from charrec.data.images.transcripts import is_transcribed, load_transcripts
from charrec.model import bundled_reader
from charrec.training.adapting import learning
from tests.drawings import typeset


def save(folder, texts):
    Path(folder).mkdir()
    for number, text in enumerate(texts):
        typeset(text).save(f"{folder}/{number}.png")
        Path(f"{folder}/{number}.gt.txt").write_text(text + "\n", "utf-8")


def test_a_reader_learns_new_characters_and_keeps_the_old(run, random):
    save("words", ["".join(random.choice(list("ЖΩ0247"), 4)) for _ in range(20)])
    typeset("5").save("words/untold.png")
    typeset("5").save("words/long.png")
    Path("words/long.gt.txt").write_text("5" * 60)
    result = run("train", "--data", "words", "--start", "bundled", "--out", "m.charrec", "--json")
    facts = json.loads(result.out)
    assert facts["after"]["character_error"] < 0.3 * facts["before"]["character_error"]
    assert result.code == 1
    assert "untold.png: it has no" in result.err
    assert "long.png: its text is too long" in result.err
    for text in ("7Ж4Ω", "Total due: €48.95"):
        assert charrec.read(typeset(text), "m.charrec").text == text


def test_more_classes_change_no_score(random):
    old, strip = bundled_reader(), np.float32(random.normal(size=(32, 40)))
    [before], [after] = old.recogniser([strip]), old.with_characters("ЖΩ").recogniser([strip])
    np.testing.assert_allclose(np.delete(after, [-6, -5], axis=2), before, atol=1e-4)


def test_eval_scores_a_reader_and_draws_its_mistakes(run):
    save("pages", ["48.20", "Room 36"])
    Path("pages/0.gt.txt").write_bytes("48.29\r\n".encode("utf-16"))
    result = run("eval", "--data", "pages", "--model", "bundled", "--plot", "wrong.png")
    assert result.out == (
        "character error 8.33% of 12 (1 of 2 images exactly right, 1 wrong without doubt)\n"
    )
    assert Image.open("wrong.png").width > 500
    assert charrec.evaluate(bundled_reader(), "pages").error == 1 / 12


def test_a_table_of_paths_keeps_its_texts_as_they_are():
    Path("a.csv").write_text("path,text\na.png,007\nb.png,1.50\nc.png,\n")
    Path("b.csv").write_text("path,label\na.png,7\nb.png,1\n")
    found = load_transcripts("a.csv")
    assert ([one.text for one in found.samples], found.faults) == (
        ["007", "1.50"],
        ["c.png: its text is empty"],
    )
    assert (is_transcribed("a.csv"), is_transcribed("b.csv")) == (True, False)


def test_harm_is_said_plainly(monkeypatch, caplog):
    monkeypatch.setattr(learning, "_COLUMNS", 2000)
    charrec.train(data=([typeset("305")] * 5, ["305"] * 5), start="bundled", lr=0.5)
    assert "Adapting made them worse" in caplog.text


def test_a_wrapped_text_is_left_out(run, monkeypatch):
    monkeypatch.setattr(learning, "_COLUMNS", 500)
    save("words", ["305", "Room 36|upper floor"])
    Path("words/1.gt.txt").write_text("Room 36 upper floor")
    result = run("train", "--data", "words", "--start", "bundled", "--out", "m.charrec")
    assert "1.png: its text is one line, and the image has several" in result.err


def test_texts_are_never_taken_for_a_folder_of_characters(run):
    save("words", ["48", "36"])
    assert "add --start bundled" in run("train", "--data", "words").err


def test_options_of_other_models_are_refused():
    with pytest.raises(charrec.OptionError, match="`hidden` does not apply to a reader"):
        charrec.train(data=([typeset("305")], ["305"]), start="bundled", hidden=9)
