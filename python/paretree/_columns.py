"""One column of NumPy, pandas or Polars as arrays that Rust can take.

No Python code runs for each row: other values than numbers cross as codes, and only distinct ones are
looked at.
"""

import datetime
import decimal
import math
import numbers
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MISSING = 2**32 - 1


class Encoded(NamedTuple):
    """Floats with NaN for a missing value, or codes of `texts`."""

    kind: str
    array: NDArray[Any]
    texts: Sequence[str] = ()


def is_of(value: object, library: str, name: str) -> bool:
    """Whether it is of this class, without importing a library that the user has not."""
    return isinstance(value, getattr(sys.modules.get(library), name, ()))


def encode(column: Any) -> Encoded:
    if is_of(column, "polars", "Series"):
        return _encode_polars(column)
    if is_of(column, "pandas", "Series"):
        return _encode_pandas(column)
    return _encode_array(column)


def factorize(column: Any) -> tuple[NDArray[np.uint32], list[Any]]:
    """A code for each row, and the distinct values as plain Python objects."""
    if is_of(column, "pandas", "Series"):
        codes, distinct = column.factorize()
        return codes.astype(np.uint32), [plain(value) for value in distinct.tolist()]
    if is_of(column, "polars", "Series"):
        distinct = column.drop_nulls().unique().sort()
        codes = distinct.search_sorted(column).to_numpy().astype(np.uint32)
        codes[column.is_null().to_numpy()] = MISSING
        return codes, distinct.to_list()
    if column.dtype.kind in "biufU":
        distinct = np.unique(column)
        return np.searchsorted(distinct, column).astype(np.uint32), distinct.tolist()
    items = column.tolist()
    code_of = dict.fromkeys(items, 0)
    code_of.update(zip(list(code_of), range(len(code_of)), strict=True))
    return np.fromiter(map(code_of.__getitem__, items), np.uint32, len(items)), list(map(plain, code_of))


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def is_missing(value: object) -> bool:
    if value is None or isinstance(value, float) and math.isnan(value):
        return True
    return type(value).__name__ in ("NAType", "NaTType")


def text(value: object) -> str:
    """How a value is spelled in a report. Whole floats lose their `.0`, since a NaN turns integers to floats."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if is_missing(value) else str(value)


def _encode_array(array: NDArray[Any]) -> Encoded:
    kind = array.dtype.kind
    if kind == "f" and array.dtype.itemsize <= 4:
        return Encoded("single", np.ascontiguousarray(array, np.float32))
    if kind in "iuf":
        return Encoded("number", np.ascontiguousarray(array, np.float64))
    if kind == "b":
        return Encoded("boolean", array.astype(np.uint32), ["False", "True"])
    if kind == "M":
        return Encoded("date", (array.astype("M8[D]") - np.datetime64(0, "D")) / np.timedelta64(1, "D"))
    if kind == "m":
        return Encoded("number", array / np.timedelta64(1, "s"))
    if kind in "cV":
        raise TypeError(f"its type {array.dtype} is no real number, date or text")
    return _encode_objects(*factorize(array))


def _encode_pandas(series: Any) -> Encoded:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _encode_array(series.to_numpy())
    if dtype.name == "category":
        return _encode_categories(*factorize(series))
    if dtype.kind in "iuf":
        is_single = dtype.kind == "f" and getattr(dtype, "itemsize", 8) == 4
        return _encode_array(series.to_numpy(np.float32 if is_single else np.float64, na_value=np.nan))
    if getattr(dtype, "tz", None) is not None:
        return _encode_array(series.dt.tz_localize(None).to_numpy())
    return _encode_objects(*factorize(series))


def _encode_polars(series: Any) -> Encoded:
    polars, dtype = sys.modules["polars"], series.dtype
    if dtype.is_nested() or dtype == polars.Object:
        raise TypeError(f"its type {dtype} is no number, date or text")
    if dtype == polars.Datetime:
        return _encode_array(series.dt.date().to_numpy())
    if dtype.is_float() or dtype in (polars.Date, polars.Duration):
        return _encode_array(series.to_numpy())
    if dtype.is_numeric() or dtype == polars.Null:
        return _encode_array(series.cast(polars.Float64).to_numpy())
    if dtype in (polars.Categorical, polars.Enum):
        series = series.cast(polars.String)
    return _encode_objects(*factorize(series))


def _encode_categories(codes: NDArray[np.uint32], values: list[Any]) -> Encoded:
    return Encoded("category", codes, list(map(text, values)))


def _encode_objects(codes: NDArray[np.uint32], values: list[Any]) -> Encoded:
    """Objects that are all booleans, numbers or dates are read as such, and any others as text."""
    present = [value for value in values if not is_missing(value)]

    def all_are(kind: Any) -> bool:
        return bool(present) and all(isinstance(value, kind) for value in present)

    def spread(number: Any) -> NDArray[np.float64]:
        known = np.array([math.nan if is_missing(value) else number(value) for value in values] + [math.nan])
        return known[np.minimum(codes, len(values))]

    if all_are(bool):
        return _encode_categories(codes, values)._replace(kind="boolean")
    if all_are(numbers.Real | decimal.Decimal):
        return Encoded("number", spread(float))
    if all_are(datetime.date):
        epoch = datetime.date(1970, 1, 1).toordinal()
        return Encoded("date", spread(lambda day: day.toordinal() - epoch))
    return _encode_categories(codes, values)
