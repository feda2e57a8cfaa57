"""An ONNX file as a black box."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._frames import Frame

_DTYPES = {"float": "float32", "double": "float64", "string": "object"}


class OnnxModel:
    """Its first output is the label, or a score for each label, of which the highest wins."""

    def __init__(self, source: Path | bytes, columns: list[str] | None) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            raise ImportError("an ONNX model needs onnxruntime: pip install 'paretree[onnx]'") from error
        try:
            self._session = onnxruntime.InferenceSession(source, providers=["CPUExecutionProvider"])
        except Exception as error:
            raise ValueError(f"the model cannot be loaded as ONNX: {error}") from error
        self._source, self._columns = source, columns

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker on another machine does not have the file.
        content = self._source if isinstance(self._source, bytes) else self._source.read_bytes()
        return OnnxModel, (content, self._columns)

    def __call__(self, data: Any) -> NDArray[Any]:
        frame, inputs = Frame(data, self._columns), self._session.get_inputs()
        feed = {node.name: _tensor(frame, node, is_alone=len(inputs) == 1) for node in inputs}
        # An exporter fixes the number of rows unless it is told not to.
        fixed = inputs[0].shape[0] if inputs[0].shape else None
        if not isinstance(fixed, int):
            return self._run(feed)
        batches = np.resize(np.arange(frame.rows), (-(-frame.rows // fixed), fixed))
        answers = [self._run({name: tensor[rows] for name, tensor in feed.items()}) for rows in batches]
        return np.concatenate(answers)[: frame.rows]

    def _run(self, feed: dict[str, NDArray[Any]]) -> NDArray[Any]:
        (output,) = self._session.run([self._session.get_outputs()[0].name], feed)
        answers = np.asarray(output)
        return answers.argmax(axis=1) if answers.ndim == 2 and answers.shape[1] > 1 else answers


def _tensor(frame: Frame, node: Any, is_alone: bool) -> NDArray[Any]:
    """An input is the column of its name, or the only one is all columns."""
    element = node.type.removeprefix("tensor(").removesuffix(")")
    # Converters replace the characters that a name in C cannot have.
    names = frame.names if node.name in frame.names else [re.sub(r"\W", "_", name) for name in frame.names]
    if node.name in names:
        values = np.asarray(frame.column(names.index(node.name)))
        values = values if len(node.shape) == 1 else values[:, np.newaxis]
    elif is_alone:
        values = np.asarray(frame.data)
    else:
        raise ValueError(f"the ONNX model has the input {node.name!r}, but X has no such column")
    if len(node.shape) > 1 and all(isinstance(length, int) for length in node.shape[1:]):
        if (width := int(np.prod(node.shape[1:]))) != values.shape[1]:
            raise ValueError(f"the ONNX model takes {width} columns, but X has {values.shape[1]}")
        values = values.reshape(frame.rows, *node.shape[1:])
    return values.astype(_DTYPES.get(element, element))
