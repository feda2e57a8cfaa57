"""The result of a run."""

import html
import importlib
import json
import os
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any, overload

from numpy.typing import NDArray

from . import _native
from ._frames import Functions
from ._labels import NUMERIC_MEASURES, Labels, Numbers
from ._point import Point
from ._types import Types

_SCORES = ("cost", "size", "errors", "loss", "correctness", "explainability", "optimal")
_CONTROLLER_SCORES = ("size", "steps", "optimal")
_FIGURES = ("held_out", "disparity", "held_out_disparity", "mean_cost")


class Front(Sequence[Point]):
    """The best models of one class, by rising cost: `front[0]` is a constant, `front[-1]` the most correct.

    Attributes:
        report: The content of report.json.
        complete: Whether it is proven that no point is missing.
        guarantee: What is claimed about inputs beyond the samples, if anything can be.
        fairness: With `group`, the best trees by rising disparity.
        notes: What the run said on its way.
    """

    def __init__(
        self, report: _native.Report, types: Types, position: int = 0, notes: Sequence[str] = ()
    ) -> None:
        self._native, self._types, self._position = report, types, position
        self.report: dict[str, Any] = json.loads(report.to_json())
        own = self._fronts()[position]
        self.complete: bool = own["complete"]
        self.guarantee: dict[str, Any] | None = self.report.get("guarantee")
        self.notes = list(notes)
        self._points = [Point(report, types, (position, at), point) for at, point in enumerate(own["front"])]
        fair = enumerate(self.report.get("fairness", {}).get("front", ()))
        self.fairness = [Point(report, types, (len(self._fronts()), at), point) for at, point in fair]

    @overload
    def __getitem__(self, index: int) -> Point: ...
    @overload
    def __getitem__(self, index: slice) -> list[Point]: ...
    def __getitem__(self, index: int | slice) -> Point | list[Point]:
        return self._points[index]

    def __len__(self) -> int:
        return len(self._points)

    @property
    def classes(self) -> dict[str, "Front"]:
        """The front of each class that was asked for."""
        fronts = enumerate(self._fronts())
        return {own["class"]: Front(self._native, self._types, at, self.notes) for at, own in fronts}

    @property
    def recommended(self) -> Point:
        """The simplest model that gets 90% of the way from the constant to the most correct."""
        return self.choose()

    def choose(
        self,
        *,
        cost: int | None = None,
        min_correctness: float | None = None,
        max_disparity: float | None = None,
    ) -> Point:
        """The most correct model within a cost or a disparity, or the simplest of at least a correctness."""
        if max_disparity is not None:
            if cost is not None or min_correctness is not None:
                raise ValueError("give only one of `cost`, `min_correctness` and `max_disparity`")
            return self._within_disparity(max_disparity)
        if cost is not None and (cost < 0 or min_correctness is not None):
            raise ValueError("give either a cost of at least 0 or `min_correctness`")
        chosen = self._native.choose(self._position, cost, min_correctness)
        return next(point for point in self if point.cost == chosen)

    def predict(self, X: Any) -> NDArray[Any]:
        """The labels of the most correct model."""
        return self[-1].predict(X)

    def evaluate(self, X: Any, y: Any, delta: float = 0.05) -> list[dict[str, Any]]:
        """The score of each point on new labelled rows, with an interval of confidence 1 - delta."""
        if "control" in self.report:
            raise ValueError("this is a front of controllers, which only their simulator can score")
        table = self._types.table(X, self._native.inputs(None))
        # A report from the command line has only texts, which Rust matches in any spelling.
        known = {name: value for name, value in self._types.labels.values.items() if value != name}
        coder = Labels(self._types.labels.values) if known else Labels()
        labels = (Numbers() if self.report["measure"] in NUMERIC_MEASURES else coder).encode(y, "y", table[0])
        scores = json.loads(self._native.evaluate(table, labels, delta))["points"]
        return [score for score in scores if score["class"] == self._fronts()[self._position]["class"]]

    def to_frame(self, library: str = "pandas") -> Any:
        """A row for each point, as a frame of "pandas" or "polars"."""
        if library not in ("pandas", "polars"):
            raise ValueError(f"the library must be 'pandas' or 'polars', not {library!r}")
        scores = _CONTROLLER_SCORES if "control" in self.report else _SCORES
        columns = {name: [getattr(point, name) for point in self] for name in scores}
        columns |= {
            name: [getattr(point, name) for point in self] for name in _FIGURES if name in vars(self[0])
        }
        intervals = [point.interval for point in self if point.interval]
        if len(intervals) == len(self):
            columns |= {end: [interval[end] for interval in intervals] for end in ("low", "high")}
        return importlib.import_module(library).DataFrame(columns)

    def to_json(self) -> str:
        """The text of report.json."""
        return self._native.to_json()

    def to_html(self) -> str:
        """The text of report.html."""
        return self._native.page()

    def to_svg(self) -> str:
        """The plot of the front."""
        return self._native.plot()

    def save(self, path: str | os.PathLike[str], *, png: bool = False) -> None:
        """Writes report.json to a path that ends in .json, and else a folder as `--out` does."""
        path = Path(path)
        if path.suffix.lower() != ".json":
            return self._native.write_folder(path, png)
        stage = path.with_name(f".writing-{uuid.uuid4().hex}")
        try:
            stage.write_bytes(self.to_json().encode())
            stage.replace(path)
        finally:
            stage.unlink(missing_ok=True)

    def __repr__(self) -> str:
        return self._native.summary(False).rstrip()

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's style and script cannot touch the notebook.
        style = "width:100%;height:46rem;border:0"
        page = html.escape(self.to_html())
        return f'<iframe title="paretree" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'

    def _within_disparity(self, most: float) -> Point:
        if self[0].disparity is None:
            raise ValueError("the report has no disparities; make it with `group`")
        fair = [point for point in (*self, *self.fairness) if (point.disparity or 0) <= most]
        if not fair:
            raise ValueError(f"no model has a disparity of {most} or less")
        return min(fair, key=lambda point: (point.loss, point.cost))

    def _fronts(self) -> list[dict[str, Any]]:
        return [self.report, *self.report.get("other_classes", ())]


def load(path: str | os.PathLike[str], *, derived: Functions | None = None) -> Front:
    """Reads report.json, or the one in a folder. Nothing in it is run.

    Args:
        derived: The function of each derived column that was one.
    """
    report = _native.Report.read(path)
    return Front(report, Types.of(report, derived or {}))
