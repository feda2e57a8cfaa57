"""Keyword arguments as the keys of a spec. Rust checks them."""

import datetime
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._columns import plain
from ._frames import Functions


def split(options: Mapping[str, Any]) -> tuple[dict[str, Any], Functions]:
    """The spec's keys, and the derived columns that are Python functions."""
    options = {key.removesuffix("_"): value for key, value in options.items() if value is not None}
    functions = {}
    if isinstance(derived := options.get("derived"), Mapping):
        functions = {name: rule for name, rule in derived.items() if callable(rule)}
        options["derived"] = {name: rule for name, rule in derived.items() if not callable(rule)}
    return {key: _value(key, value) for key, value in options.items()}, functions


def _value(key: str, value: Any) -> Any:
    value = plain(value)
    if isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Mapping):
        return {str(name): _value(key, item) for name, item in value.items() if item is not None}
    if isinstance(value, list | tuple | range):
        return [_value(key, item) for item in value]
    if isinstance(value, set | frozenset):
        return _value(key, sorted(value, key=str))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.date | np.datetime64):
        return str(value)
    if hasattr(value, "__array__"):
        return _value(key, list(np.atleast_1d(value)))
    raise ValueError(f"`{key}` cannot hold {value!r}")
