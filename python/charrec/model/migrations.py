"""From each old format of the model file to the next."""

from collections.abc import Callable
from typing import Any

Content = dict[str, Any]


def _from_format_1(old: Content) -> Content:
    """Format 1 kept the preparation and the output code in the recipe."""
    recipe, history = old["recipe"], dict(old["history"])
    if score := history.pop("held_back_score"):
        history["scores"] = {"test" if recipe["dividerand"] else "held back": score}
    return {
        "kind": "predictor",
        "labels": old["labels"],
        "code": recipe["network"]["code"] if recipe["network"] else "one-hot",
        "network": old["network"],
        "svm": old["svm"],
        "preparation": recipe["preparation"],
        "takes_images": history.pop("on_images"),
        "table": old["schema"] and old["schema"] | {"units": {}},
        "novelty": old["novelty"],
        "prototypes": None,
        "training": {"recipe": recipe, "history": history},
    }


def _from_format_2(old: Content) -> Content:
    """A reader held a copy of the bundled word lists, which the language model has replaced."""
    if old["kind"] != "reader":
        return old
    return {
        "kind": "reader",
        "characters": old["characters"],
        "detector": old["finder"],
        "recogniser": old["recogniser"],
        "calibration": {"probability": 1 / old["temperature"]},
    }


MIGRATIONS: dict[int, Callable[[Content], Content]] = {1: _from_format_1, 2: _from_format_2}
