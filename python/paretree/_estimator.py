"""scikit-learn estimators."""

import numbers
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError("the estimators need scikit-learn: pip install 'paretree[sklearn]'") from error

from ._columns import is_of
from ._explain import explain
from ._frames import Frame, vector
from ._front import Front
from ._point import Point


class ParetoEstimator(BaseEstimator):  # type: ignore[misc]
    """What the estimators share. Each parameter but `point` and `options` is a key of the spec."""

    point: str | int
    options: Mapping[str, Any] | None
    front_: Front
    point_: Point

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "front_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def apply(self, X: Any) -> NDArray[np.intp]:
        """For each row, the position in `point_.leaves` of the leaf or rule that decides it."""
        check_is_fitted(self)
        return self.point_.apply(self._inputs(X, reset=False))

    def _inputs(self, X: Any, reset: bool) -> Any:
        """A frame keeps the types of its columns."""
        if is_of(X, "pandas", "DataFrame") or is_of(X, "polars", "DataFrame"):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        if isinstance(X, list | tuple):
            X = np.array(X, object)
        return validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)

    def _target(self, y: Any) -> Any:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        return column_or_1d(y, warn=True)

    def _fit_front(self, X: Any, y: Any, **fixed: Any) -> None:
        """Sets `front_` and `point_`, from inputs that have been through `_inputs`."""
        is_cost = isinstance(self.point, numbers.Integral) and self.point >= 0
        if not is_cost and self.point not in ("last", "recommended"):
            raise ValueError(f"`point` must be 'last', 'recommended' or a cost, not {self.point!r}")
        named = {key: value for key, value in self.get_params(deep=False).items() if value is not None}
        named = {key: value for key, value in named.items() if key not in ("point", "options")}
        front = explain(None, X, y, **{**(self.options or {}), **named, **fixed})
        if len(front.report.get("other_classes", ())) > 0:
            raise ValueError("an estimator has one class of models; compare several with `explain`")
        self.front_ = front
        self.point_ = (
            front[-1] if self.point == "last" else front.choose(cost=int(self.point) if is_cost else None)
        )


class ParetoClassifier(ClassifierMixin, ParetoEstimator):  # type: ignore[misc]
    """Finds the whole front of small models, and predicts with one of them.

    Args:
        max_size, max_depth, class_, ensemble, cuts, min_leaf, time_limit, threads, seed: As in a spec.
        point: The model that predicts: "last" is the most correct, "recommended" the front's choice, and a
            number the most correct of at most that cost.
        options: Any other keys of a spec.

    Attributes:
        front_: The front.
        point_: The model that predicts.
        classes_: The labels.
    """

    def __init__(
        self,
        max_size: int | None = None,
        *,
        max_depth: int | None = None,
        class_: str | None = None,
        ensemble: int | None = None,
        cuts: int | str | None = None,
        min_leaf: int | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        point: str | int = "last",
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.max_size = max_size
        self.max_depth = max_depth
        self.class_ = class_
        self.ensemble = ensemble
        self.cuts = cuts
        self.min_leaf = min_leaf
        self.time_limit = time_limit
        self.threads = threads
        self.seed = seed
        self.point = point
        self.options = options

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = self._inputs(X, reset=True), self._target(y)
        check_classification_targets(y)
        self.classes_, truth = np.unique(y, return_inverse=True)
        weights = None
        if sample_weight is not None:
            # A row of no weight must not place a cut either.
            weights = np.asarray(
                vector(sample_weight, "sample_weight", len(vector(y, "y", X.shape[0]))), float
            )
            if not (rows := np.flatnonzero(weights)).size:
                raise ValueError("every sample weight is zero")
            X, y, truth, weights = Frame(X).take(rows), y[rows], truth[rows], weights[rows]
        self._fit_front(X, y, **({} if weights is None else {"weights": weights}))
        if len(self.classes_) != 2 and self.front_.report["measure"] == "f1":
            raise ValueError("with F1 a classifier needs two labels; fit it on `y == positive`")
        position = {label: at for at, label in enumerate(self.classes_.tolist())}
        self._answers = np.array([position[label] for label in self.point_.answers.tolist()])
        self._shares = self._leaf_shares(self.point_.apply(X), truth, weights)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        leaves = self.apply(X)
        labels: NDArray[Any] = self.classes_[self._answers[leaves]]
        return labels

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The share of each label among the training rows that the row's leaf or rule decides."""
        leaves = self.apply(X)
        return self._shares[leaves]

    def _leaf_shares(
        self, leaves: NDArray[np.intp], truth: NDArray[np.intp], weights: Any
    ) -> NDArray[np.float64]:
        shape = len(self._answers), len(self.classes_)
        totals = (
            np.bincount(leaves * shape[1] + truth, weights, shape[0] * shape[1]).reshape(shape).astype(float)
        )
        own = np.arange(shape[0]), self._answers
        # A leaf's own label wins a tie, and has all of a leaf that no row reaches.
        totals[own] = np.where(totals.any(axis=1), totals[own] * (1 + 1e-12), 1)
        shares: NDArray[np.float64] = totals / totals.sum(axis=1, keepdims=True)
        return shares
