"""The Python side of a run: Rust calls these methods by name."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _drawn
from ._frames import Frame, Functions
from ._labels import Labels
from ._onnx import OnnxModel

Answers = tuple[NDArray[np.uint32], list[str]]

_LOG = logging.getLogger("paretree")


def predictor(model: Any, columns: list[str] | None) -> Callable[[Any], Any]:
    if isinstance(model, str | os.PathLike):
        return OnnxModel(Path(model), columns)
    # A Keras model can be called too, but its `predict` is what its user means.
    predict: Callable[[Any], Any] = getattr(model, "predict", model)
    if callable(predict):
        return predict
    kind = type(model).__name__
    raise ValueError(f"the model must be a function, have `predict` or be an ONNX file, but is a {kind}")


@dataclass
class Host:
    model: Callable[[Any], Any] | None
    pool: Frame | None
    # The spec's `input`, and the library whose table the model gets when there is no pool.
    laws: list[dict[str, Any]]
    library: str
    functions: Functions
    labels: Labels = field(default_factory=Labels)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def label_rows(self, rows: bytes) -> Answers:
        assert self.pool is not None
        return self._label(self.pool.take(np.frombuffer(rows, np.int64)))

    def label_columns(self, columns: _drawn.Exported) -> Answers:
        if self.pool is not None:
            return self._label(_drawn.from_pool(columns, self.pool))
        own = [column for column in columns if column[0] not in self.functions]
        return self._label(_drawn.from_declared(own, self.laws, self.library))

    def derive(self, columns: _drawn.Exported) -> object:
        frame = Frame(_drawn.from_declared(columns, self.laws, self.library), [name for name, *_ in columns])
        return frame.rows, frame.derive(self.functions)

    def note(self, note: str) -> None:
        self.notes.append(note)
        _LOG.info("%s", note)

    def warn(self, warning: str) -> None:
        self.warnings.append(warning)

    def _label(self, inputs: Any) -> Answers:
        assert self.model is not None
        rows = len(inputs)
        answers = self.model(inputs)
        shape: Any = getattr(answers, "shape", ())
        if len(shape) == 2 and shape[1] > 1:
            raise ValueError(
                f"the model gave {shape[1]} values for each row; let it give one label, as by argmax(axis=1)"
            )
        return self.labels.encode(answers, "the model's answers", rows)
