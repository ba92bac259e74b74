"""A trained recogniser: how it was made, what it answers, its score and its file."""

from charrec.model.loading import bundled_reader, load, load_predictor
from charrec.model.model import History, Model, Pass
from charrec.model.predictions import NOT_A_CHARACTER, Predictions
from charrec.model.reader import ReaderModel
from charrec.model.recipe import NetworkPlan, Recipe, RidgePlan, Stage, SvmPlan
from charrec.model.scoring import Classification, Regression, evaluate

__all__ = [
    "NOT_A_CHARACTER",
    "Classification",
    "History",
    "Model",
    "NetworkPlan",
    "Pass",
    "Predictions",
    "ReaderModel",
    "Recipe",
    "Regression",
    "RidgePlan",
    "Stage",
    "SvmPlan",
    "bundled_reader",
    "evaluate",
    "load",
    "load_predictor",
]
