"""Checks a report against the certificate that `certify=True` wrote."""

import json
import os
from typing import Any

from . import _native


class NotVerified(Exception):
    """The report or its certificate is wrong."""


class Verification:
    """What was checked. It is true only if every front is proven complete.

    Attributes:
        gaps: What keeps the fronts from being proven.
        details: What `paretree verify --json` prints.
    """

    def __init__(self, details: dict[str, Any], text: str) -> None:
        self.details, self._text = details, text
        self.gaps: list[str] = details["gaps"]

    def __bool__(self) -> bool:
        return not self.gaps

    def __repr__(self) -> str:
        return self._text.rstrip()


def verify(
    folder: str | os.PathLike[str],
    *,
    data: str | os.PathLike[str] | None = None,
    pool: str | os.PathLike[str] | None = None,
) -> Verification:
    """Does what `paretree verify` does, with `rate` or `drat-trim` from the PATH.

    Args:
        folder: The `out` of the run.
        data: A file of the labelled samples, against which the cells and predicates are checked too.
        pool: With `data`: the file of a black box's pool, if that placed automatic predicates.

    Raises:
        NotVerified: If the report is wrong.
    """
    if not all(isinstance(path, str | os.PathLike | None) for path in (data, pool)):
        raise ValueError("`data` and `pool` are paths: write a frame to a CSV or Parquet file first")
    if pool is not None and data is None:
        raise ValueError("`pool` needs `data`")
    details, text = _native.verify(folder, data, pool)
    if details is None:
        raise NotVerified(text)
    return Verification(json.loads(details), text)
