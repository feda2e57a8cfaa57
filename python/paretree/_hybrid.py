"""A tree with a scikit-learn estimator inside each leaf."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._frames import Frame, vector
from ._point import Point


@dataclass
class Hybrid:
    """It lives in memory only: no report holds an estimator.

    Attributes:
        point: The tree.
        estimators: The fitted estimator of each leaf that has one, by its position in `point.leaves`.
        correctness: The hybrid's agreement on the rows that it was fitted to.
        tree_correctness: The tree's own agreement on them.
    """

    point: Point
    estimators: dict[int, Any]
    correctness: float
    tree_correctness: float

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each row: by its leaf's estimator if there is one, and else by the leaf."""
        frame, leaves = Frame(X), self.point.apply(X)
        labels = self.point.answers[leaves]
        for leaf, estimator in self.estimators.items():
            if (rows := np.flatnonzero(leaves == leaf)).size:
                labels[rows] = estimator.predict(frame.take(rows))
        return labels

    def score(self, X: Any, y: Any) -> float:
        """The share of these rows that get their label."""
        labels = self.predict(X)
        return float(np.mean(labels == np.asarray(vector(y, "y", len(labels)))))


def extend_leaves(point: Point, X: Any, y: Any, estimator: Any) -> Hybrid:
    """Fits a copy of a classifier to the rows of each leaf in which `y` has more than one label."""
    from sklearn.base import clone

    if "fit" in point.leaves[0]:
        raise ValueError("only the leaves of a model that answers with labels can be extended")
    frame, leaves = Frame(X), point.apply(X)
    labels = np.asarray(vector(y, "y", frame.rows))
    hybrid = Hybrid(point, {}, 0, 0)
    hybrid.tree_correctness = hybrid.score(X, labels)
    for leaf in np.unique(leaves).tolist():
        rows = np.flatnonzero(leaves == leaf)
        if len(np.unique(labels[rows])) > 1:
            hybrid.estimators[leaf] = clone(estimator).fit(frame.take(rows), labels[rows])
    hybrid.correctness = hybrid.score(X, labels)
    return hybrid
