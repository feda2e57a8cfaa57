"""One face for a NumPy array, a pandas frame and a Polars frame."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import Encoded, encode, is_of

Functions = Mapping[str, Callable[[Any], Any]]
Table = tuple[int, Iterator[tuple[str, str, NDArray[Any], Sequence[str]]]]


def default_names(count: int) -> list[str]:
    return [f"x{position}" for position in range(count)]


class Frame:
    """The user's table, which is never changed. An array's columns are `columns`, or else x0, x1 and so on."""

    def __init__(self, data: Any, columns: Sequence[str] | None = None) -> None:
        self.library = next(
            (name for name in ("pandas", "polars") if is_of(data, name, "DataFrame")), "numpy"
        )
        self.data: Any = _matrix(data) if self.library == "numpy" else data
        self.rows, width = self.data.shape
        if self.library != "numpy" and all(isinstance(name, str) for name in data.columns):
            columns = list(data.columns)
        elif self.library != "numpy" and list(data.columns) != list(range(width)):
            columns = list(map(str, data.columns))
        self.names = default_names(width) if columns is None else list(map(str, columns))
        if len(self.names) != width:
            raise ValueError(f"X has {width} columns, but {len(self.names)} are expected")

    def column(self, position: int) -> Any:
        if self.library == "pandas":
            return self.data.iloc[:, position]
        return self.data.to_series(position) if self.library == "polars" else self.data[:, position]

    def position(self, name: str) -> int:
        if name not in self.names:
            raise ValueError(f"there is no column {name!r}; the columns begin with {self.names[:8]}")
        return self.names.index(name)

    def without(self, name: str) -> "Frame":
        dropped = self.position(name)
        kept = [position for position in range(len(self.names)) if position != dropped]
        data = self.data.iloc[:, kept] if self.library == "pandas" else self.data[:, kept]
        return Frame(data, [self.names[position] for position in kept])

    def take(self, rows: NDArray[Any]) -> Any:
        """A copy of these rows, of the same type."""
        return self.data.take(rows).reset_index(drop=True) if self.library == "pandas" else self.data[rows]

    def like(self, columns: Sequence[NDArray[Any]]) -> Any:
        """New rows with the names and types of these. A missing value is None or NaN."""
        if self.library == "numpy":
            return np.column_stack(columns).astype(self.data.dtype)
        library = sys.modules[self.library]
        if self.library == "polars":
            typed = zip(self.names, columns, self.data.dtypes, strict=True)
            return library.DataFrame(
                [
                    library.Series(name, array.tolist(), strict=False).cast(dtype)
                    for name, array, dtype in typed
                ]
            )
        frame = library.DataFrame(dict(enumerate(columns))).astype(dict(enumerate(self.data.dtypes)))
        return frame.set_axis(self.data.columns, axis="columns")

    def table(
        self, functions: Functions, only: Collection[str] | None = None, ignore: Collection[str] = ()
    ) -> Table:
        """The columns for Rust, converted one at a time. Those in `ignore` may be of any type."""

        def columns() -> Iterator[tuple[str, str, NDArray[Any], Sequence[str]]]:
            for position, name in enumerate(self.names):
                if only is None or name in only:
                    yield (name, *self._encode(name, self.column(position), name in ignore))
            yield from self.derive(functions)

        return self.rows, columns()

    def derive(self, functions: Functions) -> Iterator[tuple[str, str, NDArray[Any], Sequence[str]]]:
        for name, function in functions.items():
            if name in self.names:
                raise ValueError(f"the derived column {name!r} has the name of a column of X")
            yield (name, *self._encode(name, vector(function(self.data), repr(name), self.rows)))

    def _encode(self, name: str, column: Any, is_ignored: bool = False) -> Encoded:
        try:
            return encode(column)
        except TypeError as error:
            if is_ignored:
                return Encoded("number", np.full(self.rows, np.nan))
            raise ValueError(f"column {name!r} cannot be read ({error}); name it in `ignore`") from error


def vector(values: Any, role: str, rows: int) -> Any:
    """One value for each row, as an array or a series."""
    if not (is_of(values, "pandas", "Series") or is_of(values, "polars", "Series")):
        values = _array(values)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
    if values.shape != (rows,):
        raise ValueError(f"{role} must have one value for each of {rows} rows, but has shape {values.shape}")
    return values


def _array(values: Any) -> NDArray[Any]:
    if np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), values.data)
    array = np.asarray(values)
    # Beside a text, NumPy would turn a number or NaN into text too.
    return np.array(values, object) if array.dtype.kind == "U" and isinstance(values, list | tuple) else array


def _matrix(data: Any) -> NDArray[Any]:
    if hasattr(data, "toarray"):
        raise ValueError("X is sparse; pass X.toarray()")
    array = _array(data)
    if array.ndim != 2:
        found = f"shape {array.shape}" if array.ndim else f"type {type(data).__name__}"
        raise ValueError(f"X must be a pandas or Polars frame or an array of two dimensions, but has {found}")
    return array
