"""Generated tables, and the yes-or-no columns that peers need in place of predicates."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int
    labels: int = 2
    # Values of a column; None for real numbers.
    levels: int | None = None


def table(shape: Shape, seed: int = 0) -> pd.DataFrame:
    """Inputs labelled by a random two-layer network, with some columns mattering more than others."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(shape.rows, shape.columns)).round(5)
    if shape.levels:
        x = np.clip(
            (x + random.uniform(-1, 1, shape.columns) + shape.levels / 2).astype(int), 0, shape.levels - 1
        )
    importance = random.permutation(1 / np.arange(1, shape.columns + 1))
    hidden = np.tanh((x - x.mean(axis=0)) * importance @ random.normal(size=(shape.columns, 16)))
    scores = hidden @ random.normal(size=(16, shape.labels)) + random.normal(
        0, 0.3, (shape.rows, shape.labels)
    )
    frame = pd.DataFrame(x, columns=[f"x{index}" for index in range(shape.columns)])
    frame["label"] = scores.argmax(axis=1)
    return frame


def coarsen(frame: pd.DataFrame, cuts: int) -> pd.DataFrame:
    """Rounds each numeric input down to a quantile, so that every tool finds the same `cuts` thresholds."""
    frame = frame.copy()
    for name in frame.iloc[:, :-1].select_dtypes("number"):
        if frame[name].nunique() > cuts + 1:
            steps = np.unique(np.quantile(frame[name], np.arange(cuts + 1) / (cuts + 1), method="lower"))
            frame[name] = steps[np.searchsorted(steps, frame[name], side="right") - 1]
    return frame


def binarise(inputs: pd.DataFrame) -> Any:
    """A 0/1 column for each threshold and each category."""
    columns = []
    for column in (inputs[name] for name in inputs):
        if pd.api.types.is_numeric_dtype(column):
            columns += [column >= value for value in np.unique(column)[1:]]
        else:
            codes, names = pd.factorize(column, use_na_sentinel=False)
            columns += [codes == code for code in range(1 if len(names) == 2 else len(names))]
    return np.column_stack(columns).astype(np.int32)


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, skipinitialspace=True, na_values="?")


def write(frame: pd.DataFrame, path: Path) -> Path:
    frame.to_csv(path, index=False)
    return path
