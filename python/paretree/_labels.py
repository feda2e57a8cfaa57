"""Labels are texts in a report, and the user's own values in Python."""

import math
import threading
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import MISSING, factorize, is_missing, text
from ._frames import vector
from ._native import label_key

# A model may answer on several threads. The lock is not the object's own, so that a front can be pickled.
_NAMING = threading.Lock()

NUMERIC_MEASURES = ("squared-error", "survival")


class Labels:
    """A text for each distinct value, and the type of an array of them."""

    def __init__(self, values: dict[str, Any] | None = None, dtype: str | None = None) -> None:
        self.values = dict(values or {})
        self.dtype = dtype
        self._texts = {value: name for name, value in self.values.items()}
        self._keys = set(map(label_key, self.values))

    def encode(self, answers: Any, role: str, rows: int) -> tuple[NDArray[np.uint32], list[str]]:
        answers = vector(answers, role, rows)
        try:
            codes, values = factorize(answers)
        except TypeError as error:
            raise ValueError(f"{role} cannot be labels: {error}") from error
        if any(map(is_missing, values)) or MISSING in codes:
            raise ValueError(f"{role} must not have missing values")
        is_numeric = isinstance(answers.dtype, np.dtype) and answers.dtype.kind in "biuf"
        with _NAMING:
            dtype = answers.dtype.name if is_numeric else None
            self.dtype = dtype if not self.values or dtype == self.dtype else None
            return codes, list(map(self._name, values))

    def decode(self, names: Iterable[str]) -> NDArray[Any]:
        values = [self.values.get(name, name) for name in names]
        kinds = set(map(type, self.values.values()))
        if self.dtype or kinds and (kinds == {bool} or kinds <= {int, float}):
            return np.array(values, self.dtype)
        return np.fromiter(values, object, len(values))

    def admit(self, names: Iterable[str]) -> None:
        """Adds the labels that a run made up, such as F1's for all but the positive one."""
        for name in names:
            if name not in self.values:
                self.values[name], self.dtype = name, None

    def to_json(self) -> dict[str, Any]:
        """What the texts alone do not tell. Values that JSON cannot hold come back as their texts."""

        def is_kept(name: str, value: Any) -> bool:
            is_plain = type(value) in (bool, int, str) or type(value) is float and math.isfinite(value)
            return is_plain and value != name

        kept = {name: value for name, value in sorted(self.values.items()) if is_kept(name, value)}
        return {"labels": kept, "dtype": self.dtype} if kept else {}

    def _name(self, value: Any) -> str:
        if value not in self._texts:
            name = spelling = " ".join(text(value).split())
            # In a file, "a" and "A" are one label. Here they are two, and so need texts that differ more.
            count = 1
            while label_key(name) in self._keys or label_key(name) in ("", "nan"):
                count += 1
                name = f"{spelling} ({count})".strip()
            self.values[name], self._texts[value] = value, name
            self._keys.add(label_key(name))
        return self._texts[value]


class Numbers(Labels):
    """Answers that are measurements. None is remembered, so none gets into a report."""

    def _name(self, value: Any) -> str:
        return text(int(value) if isinstance(value, bool) else value)
