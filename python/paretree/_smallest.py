"""`smallest` and `inspect`: a labelled table as a function."""

import json
from collections.abc import Sequence
from typing import Any

from . import _native
from ._explain import Run
from ._front import Front


def smallest(
    X: Any,
    y: Any = None,
    *,
    by: str = "size",
    allow_floor: bool = False,
    columns: Sequence[str] | None = None,
    **options: Any,
) -> Front:
    """Finds the smallest model that makes no error. It is the one point of the front.

    `front.report["smallest"]` has its size or depth as `found`, and a proven `lower_bound`.

    Args:
        X: The inputs: an array, a pandas or Polars frame, or the path of a table.
        y: A label for each row. Or name a column of X with `label=`.
        by: "size", or for trees and diagrams "depth".
        allow_floor: Whether to aim for the fewest possible errors if rows conflict.
        columns: The names of an array's columns; x0, x1 and so on by default.
        **options: `class_`, `ensemble`, `time_limit`, `out`, `certify`, and those on reading and solving.

    Raises:
        ValueError: For bad input or a bad option, and for conflicting rows without `allow_floor`.
        KeyboardInterrupt: After Ctrl-C. Its attribute `front` has the best model so far, if there is one.
    """
    if by not in ("size", "depth"):
        raise ValueError(f"`by` must be 'size' or 'depth', not {by!r}")
    run = Run(X, columns, options, _job)
    report, raised = run.job.smallest(run.inputs(y), by == "depth", allow_floor)
    return run.deliver(run.front(report), raised, "front")


class Inspection:
    """What `inspect` found. Its `repr` says it in words.

    Attributes:
        cells: The number of different rows.
        floor: The errors that no model can avoid.
        support: The fewest columns found that tell the labels apart as well as all columns do.
        minimal_supports: With `supports`, the sets of columns that do so and can spare none.
        details: What `paretree inspect --json` prints, which says what is proven.
    """

    def __init__(self, details: dict[str, Any], text: str) -> None:
        self.details, self._text = details, text
        self.cells: int = details["cells"]
        self.floor: int = details["floor"]
        self.support: list[str] = details["support"]["columns"]
        self.minimal_supports: list[list[str]] | None = (details["minimal_supports"] or {}).get("sets")

    def __repr__(self) -> str:
        return self._text.rstrip()


def inspect(
    X: Any,
    y: Any = None,
    *,
    supports: int | None = None,
    columns: Sequence[str] | None = None,
    **options: Any,
) -> Inspection:
    """Finds a table's cells, its conflicts and the columns that matter.

    Args:
        X: The inputs: an array, a pandas or Polars frame, or the path of a table.
        y: A label for each row. Or name a column of X with `label=`.
        supports: List every minimal support set of up to so many columns.
        columns: The names of an array's columns; x0, x1 and so on by default.
        **options: `time_limit`, `threads`, and those on reading.

    Raises:
        ValueError: For bad input or a bad option.
        KeyboardInterrupt: After Ctrl-C. Its attribute `inspection` has the findings so far.
    """
    if supports is not None and not 0 <= supports < 2**32:
        raise ValueError(f"`supports` must be a number of columns, not {supports!r}")
    run = Run(X, columns, options, _job)
    (details, text), raised = run.job.inspect(run.inputs(y), supports)
    return run.deliver(Inspection(json.loads(details), text), raised, "inspection")


def _job(keys: dict[str, Any]) -> _native.Job:
    return _native.Job(keys, None, None, None)
