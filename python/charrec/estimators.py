"""charrec's networks as scikit-learn estimators."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from charrec.arrays import Floats
from charrec.checks import require_same_count
from charrec.data import Dataset
from charrec.training import check_options, fit


class _BackPropagation(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        hidden: int | Sequence[int] | None = None,
        *,
        solver: str | None = None,
        transfers: str | Sequence[str] | None = None,
        cascade: bool = False,
        scale: str | None = None,
        epochs: int | None = None,
        decay: float | None = None,
        validation: float | None = None,
        parameters: Mapping[str, Any] | None = None,
        classic: bool = False,
        division: Any = None,
        random_state: Any = 0,
    ) -> None:
        """The options are those of `charrec.train`; None chooses to suit the data.

        `parameters` holds any other parameter of the solver, such as {"mu": 0.01}. After `fit`,
        `network_` is the Network, `record_` its training record, and `division_` the indices of
        MATLAB's three parts, if the samples were divided.
        """
        self.hidden = hidden
        self.solver = solver
        self.transfers = transfers
        self.cascade = cascade
        self.scale = scale
        self.epochs = epochs
        self.decay = decay
        self.validation = validation
        self.parameters = parameters
        self.classic = classic
        self.division = division
        self.random_state = random_state

    def _validated(self, X: Any, y: Any, **checks: bool) -> Any:
        if all(getattr(array, "shape", None) for array in (X, y)) and y.shape[-1] == X.shape[-1]:
            require_same_count(X.shape, y.shape)
        return validate_data(self, X, y, dtype=np.float64, order="C", **checks)

    def _fit(self, dataset: Dataset) -> Self:
        given = self.get_params()
        seed = given.pop("random_state")
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        options = check_options(
            {**(given.pop("parameters") or {})}
            | {k: v for k, v in given.items() if v is not None}
            | {"seed": seed}
        )
        self.model_ = fit(options, dataset)
        self.division_ = self.model_.history.division
        self.network_ = self.model_.network
        self.record_ = self.model_.history.passes[-1].record
        return self

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)


class BPClassifier(ClassifierMixin, _BackPropagation):  # type: ignore[misc]
    """Scales the data and picks a solver to fit its size. `classic=True` is MATLAB's patternnet."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validated(X, y)
        check_classification_targets(y)
        self.classes_, indices = np.unique(y, return_inverse=True)
        return self._fit(Dataset(X, indices.astype(np.str_)))

    def predict(self, X: Any) -> Any:
        rows = self._rows(X)
        return self.classes_[self.model_.judge(rows).winners]

    def predict_proba(self, X: Any) -> Floats:
        rows = self._rows(X)
        scores = self.model_.judge(rows).scores + 1e-300
        return np.asarray(scores / scores.sum(axis=1, keepdims=True))


class BPRegressor(RegressorMixin, _BackPropagation):  # type: ignore[misc]
    """Scales the data and picks a solver to fit its size. `classic=True` is MATLAB's fitnet."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validated(X, y, multi_output=True, y_numeric=True)
        self._target_shape = y.shape[1:]
        return self._fit(Dataset(X, np.asarray(y, np.float64).reshape(len(y), -1)))

    def predict(self, X: Any) -> Floats:
        rows = self._rows(X)
        return np.reshape(self.model_.predict(rows), (-1, *self._target_shape))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
