"""The scikit-learn estimator of regression trees."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._estimator import ParetoEstimator

# isort: split
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_array, check_is_fitted


class ParetoRegressor(RegressorMixin, ParetoEstimator):  # type: ignore[misc]
    """Finds the whole front of small regression trees by squared error, and predicts with one of them.

    Args:
        leaves: "constant", or "linear" for a line over one numeric column in each leaf.
        max_size, max_depth, cuts, min_leaf, time_limit, threads, seed: As in a spec.
        point, options: As for `ParetoClassifier`.

    Attributes:
        front_: The front. A point's correctness is its R².
        point_: The tree that predicts.
    """

    def __init__(
        self,
        max_size: int | None = None,
        *,
        leaves: str = "constant",
        max_depth: int | None = None,
        cuts: int | str | None = None,
        min_leaf: int | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        point: str | int = "last",
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.max_size = max_size
        self.leaves = leaves
        self.max_depth = max_depth
        self.cuts = cuts
        self.min_leaf = min_leaf
        self.time_limit = time_limit
        self.threads = threads
        self.seed = seed
        self.point = point
        self.options = options

    def fit(self, X: Any, y: Any) -> Self:
        X = self._inputs(X, reset=True)
        y = check_array(self._target(y), ensure_2d=False, dtype=np.float64, input_name="y")
        self._fit_front(X, y, measure="squared-error")
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.point_.predict(self._inputs(X, reset=False))
