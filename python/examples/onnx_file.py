"""Explains a model that exists only as an ONNX file, on inputs from declared distributions."""

import tempfile
from pathlib import Path

import numpy as np
from skl2onnx import to_onnx
from sklearn.linear_model import LogisticRegression

import paretree

readings = np.random.default_rng(0).normal([70, 3], [10, 1], (1000, 2)).astype(np.float32)
state = np.where(readings[:, 0] + 10 * readings[:, 1] > 110, "inspect", "fine")
exported = to_onnx(LogisticRegression().fit(readings, state), readings[:1])

inputs = {"temperature": {"normal": {"mean": 70, "sd": 10}}, "vibration": {"uniform": [0, 6]}}
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "model.onnx")
    path.write_bytes(exported.SerializeToString())
    front = paretree.explain(path, inputs, max_size=4)
print(front)
