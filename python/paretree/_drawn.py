"""Inputs that Rust drew or made up, as the table that the model expects."""

import importlib
import importlib.util
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import MISSING, encode, text
from ._frames import Frame

Exported = Sequence[tuple[str, bytes, list[str] | None]]
LIBRARIES = ("pandas", "polars", "numpy")


def declarations(inputs: object) -> list[Any] | None:
    """The spec's `input`, if X declares distributions: by name, or as a list that has the names."""
    if isinstance(inputs, Mapping):
        if not all(isinstance(law, Mapping) for law in inputs.values()):
            raise ValueError("a dict for X declares distributions, such as {'age': {'integer': [18, 80]}}")
        return [{"name": name, **law} for name, law in inputs.items()]
    is_listed = isinstance(inputs, list) and inputs and all(isinstance(law, Mapping) for law in inputs)
    return inputs if is_listed and isinstance(inputs, list) else None


def library_for(model: object) -> str:
    """An estimator that was fitted on an array gets one, and any other model a frame if there can be one."""
    if hasattr(model, "n_features_in_") and not hasattr(model, "feature_names_in_"):
        return "numpy"
    return next(name for name in LIBRARIES if importlib.util.find_spec(name))


def from_declared(columns: Exported, laws: Sequence[Mapping[str, Any]], library: str) -> Any:
    law_of = {law["name"]: law for law in laws}
    arrays = {name: _declared(data, texts, law_of.get(name, {})) for name, data, texts in columns}
    if library == "numpy":
        return np.column_stack(list(arrays.values()))
    lists = {name: array.tolist() if array.dtype == object else array for name, array in arrays.items()}
    return importlib.import_module(library).DataFrame(lists)


def from_pool(columns: Exported, pool: Frame) -> Any:
    """Rows that are near those of the pool: only numbers are new."""
    exported = {name: (data, texts) for name, data, texts in columns}

    def restore(position: int, name: str) -> NDArray[Any]:
        if name not in exported:
            raise ValueError(f"`refine` cannot make up values for the column {name!r}; drop it")
        (data, texts), own = exported[name], pool.column(position)
        kind, codes, own_texts = encode(own)
        if kind in ("number", "single"):
            numbers = _numbers(data, texts)
            return np.where(np.isnan(numbers), np.array(None), numbers)
        if kind == "date":
            own_texts, codes = _days(codes)
        present, first = np.unique(codes, return_index=True)
        value_of = {
            own_texts[code].strip(): (own.iloc if pool.library == "pandas" else own)[int(row)]
            for code, row in zip(present, first, strict=True)
            if code != MISSING
        }
        if texts is None:
            return np.array([value_of.get(text(number)) for number in np.frombuffer(data).tolist()], object)
        return _spread(data, [value_of.get(field) for field in texts])

    return pool.like([restore(position, name) for position, name in enumerate(pool.names)])


def _days(days: NDArray[np.float64]) -> tuple[list[str], NDArray[Any]]:
    distinct, codes = np.unique(days, return_inverse=True)
    return ["" if np.isnan(day) else str(np.datetime64(int(day), "D")) for day in distinct], codes


def _declared(data: bytes, texts: list[str] | None, law: Mapping[str, Any]) -> NDArray[Any]:
    choices = law.get("choice")
    if choices is None and (law or texts is None):
        return _numbers(data, texts).astype(np.int64 if law.get("integer") else np.float64)
    if choices and {type(choice) for choice in choices} <= {int, float}:
        return _numbers(data, texts).astype(np.array(choices).dtype)
    if texts is None:
        distinct, codes = np.unique(np.frombuffer(data), return_inverse=True)
        data, texts = codes.astype(np.uint32).tobytes(), list(map(text, distinct.tolist()))
    value_of = {str(value).lower() if type(value) is bool else str(value): value for value in choices or ()}
    return _spread(data, [value_of.get(field, field) for field in texts])


def _numbers(data: bytes, texts: list[str] | None) -> NDArray[np.float64]:
    if texts is None:
        return np.frombuffer(data)
    return _spread(data, [float(field or "nan") for field in texts]).astype(np.float64)


def _spread(codes: bytes, values: list[Any]) -> NDArray[Any]:
    return np.fromiter(values, object, len(values))[np.frombuffer(codes, np.uint32)]
