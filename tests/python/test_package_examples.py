"""The examples, and models that are ONNX files."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from onnx import TensorProto, helper
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import paretree
from paretree._onnx import OnnxModel

EXAMPLES = sorted(Path(__file__).resolve().parents[2].glob("python/examples/*.py"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_finds_a_faithful_model(example):
    front = runpy.run_path(str(example))["front"]
    assert front.complete and front[-1].correctness > max(0.85, front[0].correctness + 0.1)


def test_each_input_of_an_onnx_pipeline_gets_its_column(tmp_path):
    table = pd.DataFrame({"home type": ["own", "rent"] * 20, "age": np.arange(40, dtype=np.float32)})
    y = (table["home type"] == "own") & (table["age"] > 10)
    columns = make_column_transformer((OneHotEncoder(), [0]), remainder="passthrough")
    model = make_pipeline(columns, DecisionTreeClassifier()).fit(table.to_numpy(), y * 5)
    (tmp_path / "m.onnx").write_bytes(
        to_onnx(model, table.rename(columns={"home type": "home_type"})).SerializeToString()
    )
    front = paretree.explain(tmp_path / "m.onnx", table[["age", "home type"]], cuts="all")
    assert front.predict(table).tolist() == (y * 5).tolist()
    with pytest.raises(ValueError, match="has the input 'age'"):
        paretree.explain(tmp_path / "m.onnx", table[["home type"]])


def test_a_network_with_scores_and_a_fixed_batch(tmp_path):
    x, scores = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [3, 2]) for name in ("x", "scores"))
    graph = helper.make_graph([helper.make_node("Relu", ["x"], ["scores"])], "larger", [x], [scores])
    network = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])
    (path := tmp_path / "m.onnx").write_bytes(network.SerializeToString())
    X = np.array([[0, 1], [1, 0]] * 10)
    assert paretree.explain(path, X).predict(X).tolist() == [1, 0] * 10
    with pytest.raises(ValueError, match="takes 2 columns, but X has 1"):
        paretree.explain(path, X[:, :1])
    travelling = pickle.dumps(OnnxModel(path, None))
    path.unlink()
    assert pickle.loads(travelling)(X[:2]).tolist() == [1, 0]
