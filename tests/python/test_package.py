"""`paretree.explain` and the front, as users call them."""

import datetime
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback

import numpy as np
import pandas as pd
import polars as pl
import pytest

import paretree


def command(*words):
    return subprocess.run(
        [sys.executable, "-m", "paretree", *map(str, words)], capture_output=True, text=True, check=True
    )


def pairs(front):
    return [(point.cost, point.errors) for point in front]


@pytest.fixture
def people():
    random, rows = np.random.default_rng(1), 300
    return pd.DataFrame(
        {
            "age": random.integers(18, 80, rows),
            "score": np.where(random.random(rows) < 0.1, np.nan, random.integers(0, 10, rows) / 10).astype(
                "f4"
            ),
            "region": random.choice(["north", "south", "east"], rows),
            "plan": pd.Categorical(random.choice(["a", "b", None], rows)),
            "member": random.random(rows) < 0.5,
            "since": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 20, rows), "D"),
            "visits": pd.array(random.choice([1, 2, 3, None], rows), "Int64"),
        },
        index=random.permutation(rows) // 2,
    )


def rule(table):
    column = {name: np.asarray(table[name]) for name in ("score", "region", "member", "since")}
    is_early = column["since"] < np.datetime64("2020-01-09")
    return np.where(column["region"] == "east", is_early, (column["score"] >= 0.7) & column["member"]) * 7


def as_polars(frame):
    return pl.DataFrame(
        {name: [None if pd.isna(v) else v for v in frame[name].tolist()] for name in frame}
    ).cast({"score": pl.Float32, "plan": pl.Categorical})


@pytest.mark.parametrize("kind", ["tree", "diagram", "list", "set"])
def test_frames_and_their_file_give_one_front_and_the_same_answers(people, tmp_path, kind):
    y = rule(people) + (people["age"] > 70).to_numpy()
    people.assign(y=y).to_csv(tmp_path / "rows.csv", index=False)
    printed = command("explain", tmp_path / "rows.csv", "--class", kind, "--max-size=3", "--cuts=6", "--json")
    expected = json.loads(printed.stdout)
    for table in (people, as_polars(people)):
        front = paretree.explain(None, table, y, class_=kind, max_size=3, cuts=6)
        assert (front.report["front"], front.report["predicates"]) == (
            expected["front"],
            expected["predicates"],
        )
        assert [(point.predict(table) != y).sum() for point in front] == [point.errors for point in front]
    front.save(tmp_path / "report.json")
    applied = command("predict", tmp_path / "report.json", tmp_path / "rows.csv")
    assert applied.stdout.split() == list(map(str, front.predict(people)))


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("options", [{}, {"refine": 1, "max_queries": 2000}])
def test_the_model_gets_the_frame_that_it_expects(people, library, options):
    table = people if library == "pandas" else as_polars(people)

    def model(batch):
        assert type(batch) is type(table) and list(batch.columns) == list(table.columns)
        assert list(batch.dtypes) == list(table.dtypes)
        assert set(batch["region"]) <= {"north", "south", "east"}
        assert threading.current_thread() is threading.main_thread()
        return rule(batch)

    front = paretree.explain(model, table, max_size=4, **options)
    assert front.complete and front[-1].correctness == 1
    assert np.array_equal(front.predict(table), rule(table))


@pytest.mark.parametrize(
    "values",
    [
        np.array([3, -1], np.int8),
        np.array([True, False]),
        np.array([0.5, 2.0]),
        np.array(["1", "2"], object),
        np.array(["a", "A"], object),
        np.array(["", " two\nlines "], object),
    ],
)
def test_labels_keep_their_type_through_a_file(tmp_path, values):
    X = np.arange(20.0).reshape(10, 2)
    front = paretree.explain(lambda rows: values[(rows[:, 1] > 8) * 1], X, columns=["p", "q"], out=tmp_path)
    for again in (front, paretree.load(tmp_path), pickle.loads(pickle.dumps(front))):
        answers = again.predict(X)
        assert answers.dtype == values.dtype and answers.tolist() == values[(X[:, 1] > 8) * 1].tolist()
        assert again.to_json() == (tmp_path / "report.json").read_text()
        assert again.evaluate(X, answers)[-1]["errors"] == 0
    assert front.report["predicates"][0]["column"] in ("p", "q")


@pytest.mark.parametrize("library", ["pandas", "polars", "numpy"])
def test_declared_distributions(library):
    laws = {
        "age": {"integer": [18, 40]},
        "zip": {"choice": ["007", "12"]},
        "member": {"choice": [True, False]},
        "rooms": {"choice": [1, 2]},
        "noise": {"normal": {"mean": 0, "sd": 1}},
    }

    def model(batch):
        column = dict(zip(laws, batch.T, strict=True)) if library == "numpy" else batch
        assert [type(np.asarray(column[name]).tolist()[0]) for name in laws] == [int, str, bool, int, float]
        return (np.asarray(column["age"]) < 30) & (np.asarray(column["zip"]) == "007")

    front = paretree.explain(model, laws, max_size=2, frame=library, epsilon=0.1)
    assert front[-1].errors == 0 and front.guarantee["epsilon"] <= 0.1
    assert front.predict(pd.DataFrame({"age": [20, 20, 35], "zip": ["007", "12", "007"]})).tolist() == [
        1,
        0,
        0,
    ]


@pytest.mark.parametrize("is_declared", [False, True])
def test_a_derived_function_is_stored_by_name_alone(tmp_path, is_declared):
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (200, 2)), columns=["a", "b"])
    derived = {"parity": lambda rows: (rows["a"] + rows["b"]) % 2, "sum": "a + b"}

    def model(rows):
        assert list(rows.columns) == ["a", "b"]
        return (rows["a"] + rows["b"]) % 2 == 1

    inputs = {name: {"integer": [1, 5]} for name in "ab"} if is_declared else table
    front = paretree.explain(model, inputs, derived=derived, max_size=1, out=tmp_path)
    assert front[1].errors == 0 and "lambda" not in front.to_json()
    with pytest.raises(ValueError, match="'parity' was derived by a Python function"):
        paretree.load(tmp_path).predict(table)
    for again in (front, paretree.load(tmp_path, derived={"parity": derived["parity"]})):
        assert again.predict(table).tolist() == model(table).tolist()


def test_views(people):
    table = people.rename(columns={"region": "<b>region</b>"}).assign(y=rule(people))
    front = paretree.explain(None, table, label="y", class_=["tree", "list"], max_size=3, cuts=8)
    assert list(front.classes) == ["tree", "list"] and "rules" in front.classes["list"][-1].model
    assert front.to_frame()["errors"].tolist() == front.to_frame("polars")["errors"].to_list()
    assert front.to_frame()["correctness"].tolist() == [point.correctness for point in front]
    assert front.choose(cost=1) is front[1] and front.choose(min_correctness=0) is front[0]
    assert front.recommended in front[1:]
    assert "<b>" not in front._repr_html_() and front[-1]._repr_svg_().startswith("<svg")
    assert "def predict" in front[-1].export("python") and front[1].export("png").startswith(b"\x89PNG")
    column = front.report["predicates"][front[1].model["nodes"][0]["predicate"]]["column"]
    assert column in str(front[1]) and all(column in reason for reason in front[1].why(table))
    assert "300" in repr(front) and len(front.predict(table[:0])) == 0


def test_objects_are_read_by_their_type():
    days = [datetime.date(2024, 1, day) for day in (1, 2, 3, 4)]
    X = np.array([[1, 2.5, None, 4], days, [True, False, None, True], ["1", "2", "1", np.nan]], object).T
    tests = [{"column": f"x{at}"} for at in range(4)]
    notes = paretree.explain(None, X, [0, 0, 1, 1], predicate=tests).notes
    assert "1 numeric, 1 categorical, 1 boolean, 1 date); 3 missing values" in notes[0]


def test_no_python_runs_for_each_row(people):
    def calls(rows, convert):
        table = convert(people).sample(
            rows, **{"replace" if convert is pd.DataFrame else "with_replacement": True}
        )
        y, count = rule(table), [0]
        sys.setprofile(lambda *_: count.__setitem__(0, count[0] + 1))
        try:
            paretree.explain(None, table, y, max_size=1).predict(table)
        finally:
            sys.setprofile(None)
        return count[0]

    for convert in (pd.DataFrame, as_polars):
        assert calls(2000, convert) + 1000 > calls(30_000, convert)


X2 = np.arange(12.0).reshape(6, 2)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((None, X2), {}, "nothing to explain"),
        ((None, X2, [0, 1]), {}, "one value for each of 6 rows"),
        ((None, X2, [0, 1, None, 1, 0, 1]), {}, "missing values"),
        ((None, X2[:0], []), {}, "at least one row"),
        ((None, X2[0], [0, 1]), {}, "two dimensions"),
        ((None, X2, [0] * 6), {"max_sise": 2}, 'did you mean "max_size"'),
        ((None, X2, [0] * 6), {"max_size": -1}, "max_size"),
        ((None, X2, [0] * 6), {"seed": 2**70}, "too large"),
        ((None, X2, [0] * 6), {"seed": object()}, "`seed` cannot hold"),
        ((None, X2, [0] * 6), {"ignore": "x7"}, 'no column "x7"'),
        ((None, X2, [0] * 6), {"columns": ["a", "a"]}, "rename one"),
        ((None, X2 * 1j, [0] * 6), {}, "cannot be read"),
        ((None, pd.DataFrame({"a": [[1], [2]]}), [0, 1]), {}, "name it in `ignore`"),
        ((len, X2, [0] * 6), {}, "not both"),
        ((3, X2), {}, "must be a function"),
        (("absent.onnx", X2), {}, "cannot be loaded as ONNX"),
        ((lambda rows: rows, X2), {}, "argmax"),
        ((lambda rows: [1], X2), {}, "one value for each of 6 rows"),
        ((len, {"a": [1, 2]}), {}, "declares distributions"),
    ],
)
def test_bad_input_raises_value_error(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        paretree.explain(*arguments, **options)


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_exception_of_the_model_keeps_its_traceback(jobs):
    def broken_model(rows):
        raise KeyError("no such feature")

    with pytest.raises(KeyError, match="no such feature") as caught:
        paretree.explain(broken_model, X2, jobs=jobs)
    assert traceback.extract_tb(caught.tb)[-1].name == "broken_model"


def test_other_threads_run_while_solving_and_ctrl_c_gives_the_front_so_far():
    random = np.random.default_rng(0)
    X, y = random.random((2000, 30)), random.integers(0, 2, 2000)
    # Only if the lock is released can this thread send the signal.
    timer = threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT))
    start = time.monotonic()
    timer.start()
    with pytest.raises(KeyboardInterrupt) as caught:
        paretree.explain(None, X, y, max_depth=6, time_limit=100)
    assert time.monotonic() - start < 50 and not caught.value.front.complete


def large_front():
    X = np.random.default_rng(0).random((30_000, 3))
    front = paretree.explain(None, X, X[:, 0] > 0.5, max_size=2)
    return pairs(front), front.predict(X).sum()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_works_in_a_forked_process():
    expected = large_front()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(large_front).get(60) == expected


def test_explain_needs_only_numpy():
    script = (
        "import sys; sys.modules.update(sklearn=None, pandas=None, polars=None, distributed=None)\n"
        "import paretree\n"
        "print(paretree.explain(lambda X: X[:, 0] > 4, {'a': {'integer': [0, 9]}})[1].errors)"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
        == "0\n"
    )


def test_a_certificate_verifies_until_the_report_is_changed(people, tmp_path):
    paretree.explain(
        None, people[["region", "member"]], people["member"], max_size=2, certify=True, out=tmp_path
    )
    verification = paretree.verify(tmp_path)
    assert verification and verification.details["models"] >= 2
    report = json.loads((tmp_path / "report.json").read_text())
    report["front"].pop()
    (tmp_path / "report.json").write_text(json.dumps(report))
    with pytest.raises(paretree.NotVerified):
        paretree.verify(tmp_path)


def test_a_switch_of_the_spec_is_never_silently_kept(tmp_path):
    spec = tmp_path / "spec.toml"
    spec.write_text("class = 'diagram'\nread_once = true")
    with pytest.raises(ValueError, match="`read_once` on"):
        paretree.explain(None, np.array([[0], [1]]), [0, 1], spec=spec, read_once=False)
