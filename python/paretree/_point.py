"""One model of a front."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._frames import Table
from ._types import Types


class Point:
    """A model with its scores. Each field of a point in report.json is an attribute."""

    cost: int
    size: int
    errors: int
    loss: float
    correctness: float
    explainability: float
    optimal: bool
    interval: dict[str, float] | None = None
    held_out: float | None = None
    disparity: float | None = None
    held_out_disparity: float | None = None
    mean_cost: float | None = None
    steps: int | None = None
    trajectories: list[dict[str, Any]] | None = None
    hybrid: "Point | None" = None
    model: dict[str, Any]
    leaves: list[dict[str, Any]]

    def __init__(
        self, report: _native.Report, types: Types, place: tuple[int, int], fields: dict[str, Any]
    ) -> None:
        vars(self).update(fields)
        self._report, self._types, self._place = report, types, place
        if "hybrid" in fields:
            self.hybrid = Point(report, types, (place[0] + 2, place[1]), fields["hybrid"])

    @property
    def answers(self) -> NDArray[Any]:
        """The label of each of `leaves`, of the type that the black box gave; or the `value` of its fit."""
        if "fit" in self.leaves[0]:
            return np.array([leaf["fit"]["value"] for leaf in self.leaves])
        return self._types.labels.decode(leaf["label"] for leaf in self.leaves)

    def predict(self, X: Any) -> NDArray[Any]:
        """The model's label for each row; or its number, which for survival is the hazard ratio."""
        if "fit" in self.leaves[0]:
            return np.frombuffer(self._report.numbers(self._place, self._table(X)), np.float64).copy()
        return self.answers[self.apply(X)]

    def apply(self, X: Any) -> NDArray[np.intp]:
        """For each row, the position in `leaves` of the leaf or rule that decides it.

        In an ensemble, that is the leaf of the first member that votes for the winner.
        """
        return np.frombuffer(self._report.leaves(self._place, self._table(X)), np.uint32).astype(np.intp)

    def why(self, X: Any) -> list[str]:
        """For each row, the path or rule behind its label."""
        return self._report.why(self._place, self._table(X))

    @overload
    def export(self, format: Literal["png"]) -> bytes: ...
    @overload
    def export(self, format: Literal["python", "rust", "sql", "csv", "markdown", "dot", "svg"]) -> str: ...
    def export(self, format: str) -> str | bytes:
        """The model as code, a table or a picture."""
        content = self._report.export(self._place, format)
        return content if format.lower() == "png" else content.decode()

    def __str__(self) -> str:
        return self._report.text(self._place).rstrip()

    def __repr__(self) -> str:
        if self.trajectories is not None:
            return f"Point(size={self.size}, steps={self.steps}, optimal={self.optimal})"
        return f"Point(cost={self.cost}, correctness={self.correctness:.4f}, optimal={self.optimal})"

    def _repr_svg_(self) -> str:
        return self.export("svg")

    def _table(self, data: Any) -> Table:
        return self._types.table(data, self._report.inputs(self._place))
