"""Measures other than accuracy: from Python, through a hook, and in exported code."""

import csv
import io
import json
import os
import pickle
import runpy
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, f1_score, r2_score
from sklearn.utils.estimator_checks import check_estimator

import paretree

BINARY = Path(os.environ.get("PARETREE", Path(__file__).parents[2] / "target/debug/paretree")).resolve()
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(300, 3)).round(2), columns=["a", "b", "c"])
LABELS = (X.a + X.b + RNG.normal(size=300) / 2 > 1).to_numpy().astype(int)
NUMBERS = np.where(X.a > 0, -2 * X.b, 5 + X.c) + RNG.normal(size=300) / 10


@pytest.mark.parametrize(
    ("options", "y", "score"),
    [
        ({"measure": "balanced-accuracy"}, LABELS, balanced_accuracy_score),
        ({"measure": "f1", "positive": 1}, LABELS, f1_score),
        ({"measure": "squared-error"}, NUMBERS, r2_score),
        ({"measure": "squared-error", "leaves": "linear"}, NUMBERS, r2_score),
    ],
)
def test_correctness_is_the_score_of_scikit_learn(options, y, score, tmp_path):
    paretree.explain(None, X[:200], y[:200], max_size=2, **options).save(tmp_path)
    front = paretree.load(tmp_path)
    for point, fresh in zip(front, front.evaluate(X[200:], y[200:]), strict=True):
        assert point.correctness == pytest.approx(score(y[:200], point.predict(X[:200])), abs=1e-9)
        assert fresh["correctness"] == pytest.approx(score(y[200:], point.predict(X[200:])), abs=1e-9)


def test_f1_names_the_rest_of_many_labels():
    front = paretree.explain(None, X, np.digitize(X.a, [-1, 1]), measure="f1", positive=2, max_size=1)
    assert set(front.predict(X).tolist()) == {2, "not 2"}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning", "ignore:invalid value")
def test_the_regressor_passes_the_checks_of_scikit_learn():
    results = check_estimator(paretree.ParetoRegressor(max_size=2, leaves="linear"), on_fail=None)
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}


def test_a_report_holds_none_of_the_numbers():
    fitted = pickle.loads(pickle.dumps(paretree.ParetoRegressor(1, leaves="linear").fit(X, NUMBERS)))
    assert fitted.score(X, NUMBERS) > 0.9 and repr(NUMBERS[0].item()) not in fitted.front_.to_json()


def test_leaves_take_any_estimator_or_our_own_trees():
    point = paretree.explain(None, X, LABELS, measure="leaf-accuracy", max_size=1, extend_leaves=True)[-1]
    assert point.hybrid.correctness == pytest.approx(np.mean(point.hybrid.predict(X) == LABELS))
    hybrid = paretree.extend_leaves(point, X, LABELS, LogisticRegression())
    assert hybrid.tree_correctness == pytest.approx(1 - point.errors / 300)
    assert hybrid.correctness == np.mean(hybrid.predict(X) == LABELS) > hybrid.tree_correctness


def test_the_trees_against_disparity_predict():
    women = (X.a > 0.3).to_numpy()
    front = paretree.explain(None, X.assign(woman=women), LABELS, group="woman", max_size=2, cuts=4)
    assert len(front.fairness) > 1
    for point in front.fairness:
        answers = point.predict(X)
        assert point.disparity == pytest.approx(abs(answers[women].mean() - answers[~women].mean()))


def test_a_function_or_a_hook_may_return_numbers(tmp_path):
    options = {"measure": "squared-error", "leaves": "linear", "max_size": 0, "max_queries": 3000}
    front = paretree.explain(
        lambda rows: 3 * rows["x"], {"x": {"uniform": [0, 1]}}, frame="pandas", **options
    )
    assert front.guarantee is None and front.predict(pd.DataFrame({"x": [2.0]})) == pytest.approx([6])

    (tmp_path / "hook.py").write_text("import sys\nfor x in list(sys.stdin)[1:]:\n    print(float(x) / 2)\n")
    spec = f"command = {json.dumps([sys.executable, 'hook.py'])}\nvalidate = 100\n"
    spec += "".join(f"{key} = {value!r}\n" for key, value in options.items())
    (tmp_path / "spec.toml").write_text(spec + "[[input]]\nname = 'x'\nuniform = [0, 1]\n")
    report = json.loads(subprocess.check_output([BINARY, "explain", "spec.toml", "--json"], cwd=tmp_path))
    assert report["front"][0]["leaves"][0]["fit"]["trend"]["slope"] == pytest.approx(0.5)
    assert report["front"][0]["held_out"] == pytest.approx(1)


@pytest.mark.parametrize(
    "options", [{"measure": "squared-error", "leaves": "linear"}, {"measure": "survival", "event": "event"}]
)
def test_exported_code_gives_the_numbers(options, tmp_path):
    known = X.assign(event=LABELS) if "event" in options else X
    point = paretree.explain(None, known, abs(NUMBERS), max_size=2, **options)[-1]
    new = X[:40].mask(np.random.default_rng(1).random((40, 3)) < 0.2)
    expected, text = pytest.approx(point.predict(new).tolist(), rel=1e-12), new.to_csv(index=False)
    rows = list(csv.DictReader(io.StringIO(text)))

    (tmp_path / "model.py").write_text(point.export("python"), encoding="utf-8")
    assert list(map(runpy.run_path(tmp_path / "model.py")["predict"], rows)) == expected

    database = sqlite3.connect(":memory:")
    new.to_sql("inputs", database, index=False)
    assert [row[-1] for row in database.execute(point.export("sql"))] == expected

    (tmp_path / "model.rs").write_text(point.export("rust"), encoding="utf-8")
    (tmp_path / "main.rs").write_text("""#![deny(warnings)] mod model; fn main() {
        for line in std::io::stdin().lines().skip(1).map(Result::unwrap) {
            let field = |name: &str| line.split(',').nth("abc".find(name).unwrap()).unwrap();
            println!("{}", model::predict(&model::Input::parse(field).unwrap()));
        }}""")
    subprocess.run(["rustc", "--edition", "2021", "main.rs"], cwd=tmp_path, check=True)
    assert (
        list(map(float, subprocess.check_output(tmp_path / "main", input=text, text=True).split()))
        == expected
    )

    values = [float(row["value"]) for row in csv.DictReader(io.StringIO(point.export("csv")))]
    assert values == point.answers.tolist()
