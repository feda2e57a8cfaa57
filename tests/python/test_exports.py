"""Exported Python, Rust and SQL give the answers of `paretree predict`, on random models of every class and votes."""

import csv
import io
import itertools
import json
import math
import os
import random
import runpy
import sqlite3
import subprocess
from pathlib import Path

import pytest

BINARY = Path(os.environ.get("PARETREE", Path(__file__).parents[2] / "target/debug/paretree")).resolve()
ODD = 'R&D <b>"é"'
LABELS = ["'); drop table inputs; --", "=1+1", 'say "hi" \\ {x}', "007"]
CATEGORIES = ["north", "o'east", 'so"uth\\', "007", "7", "N/A", "雪"]
MODELS_PER_CLASS = 12


def column(name):
    return {"column": name}


def binary(operation, left, right):
    return {"binary": [operation, left, right]}


RATIO = binary("divide", column("debt"), column(ODD))
MIXED = binary(
    "max",
    {"unary": ["sqrt", binary("subtract", column("debt"), {"number": -2.0})]},
    binary(
        "min", {"unary": ["negate", column(ODD)]}, {"unary": ["abs", binary("add", column("age"), RATIO)]}
    ),
)
OVERFLOW = binary("divide", {"number": 1.0}, binary("multiply", column("debt"), column("debt")))
PREDICATES = [
    {"column": "age", "cuts": [35, 60], "otherwise": 3},
    {"column": "age", "cuts": [35.1], "otherwise": 0},
    {"column": "age", "cuts": [], "otherwise": 1},
    {"column": "debt", "cuts": [-3, 0, 1.5e-7, 0.3], "otherwise": 2},
    {"column": ODD, "cuts": [0.1], "otherwise": 1},
    {"column": "class", "groups": [CATEGORIES[:1], CATEGORIES[1:4], CATEGORIES[5:]], "otherwise": 3},
    {"column": "class", "groups": [CATEGORIES[1:], CATEGORIES[:1]], "otherwise": 0},
    {"column": "floor", "type": "number", "groups": [["1"], ["2", "2.5"]], "otherwise": 2},
    {"column": "owns home", "type": "boolean", "groups": [["False"], ["True"]], "otherwise": 0},
    {"column": "owns-home", "type": "date", "cuts": [-1, 19783], "otherwise": 3},
    {"column": "ratio", "expression": RATIO, "cuts": [0, 3], "otherwise": 3},
    {"column": "mixed", "expression": MIXED, "cuts": [1.5], "otherwise": 2},
    {"column": "overflow", "expression": OVERFLOW, "cuts": [1], "otherwise": 2},
]
FIELDS = {
    "age": ["34", "35", " 35.1 ", "35.099999999999994", "60", "59.99999999999999", "", "NA", "?", "unknown"],
    "debt": [
        "-3",
        "-0.0",
        "0",
        "1e-7",
        "1.5e-7",
        "0.3",
        "0.30000000000000004",
        "0.25",
        "1e200",
        "NaN",
        "null",
    ],
    ODD: ["0", "0.1", "0.09999999999999999", "-2", "5", ""],
    "class": [*CATEGORIES, " north ", "North", "mars", "", "NA"],
    "floor": ["1", "1.0", "2.50", "3", ""],
    "owns home": ["true", "TRUE", "False", ""],
    "owns-home": ["1969-12-30", "1969-12-31", "2024-02-29", "2024-03-01", "2024-03-01T08:00:00", ""],
}
SQL_NAMES = ['"' + name.replace('"', '""') + '"' for name in FIELDS]


def arity(index):
    predicate = PREDICATES[index]
    regular = len(predicate["cuts"]) + 1 if "cuts" in predicate else len(predicate["groups"])
    return max(regular, predicate["otherwise"] + 1)


def random_graph(rng, kind, size):
    """Each node hangs under a late one, so that paths get long."""
    nodes = []
    for index in range(size):
        free = [(node, b) for node in nodes for b, target in enumerate(node["branches"]) if "label" in target]
        for node, branch in [*rng.sample(free[-3:], min(index, 1))] + (
            rng.sample(free, min(index, 1)) if kind == "diagram" else []
        ):
            node["branches"][branch] = {"node": index}
        predicate = rng.randrange(len(PREDICATES))
        branches = [{"label": rng.choice(LABELS)} for _ in range(arity(predicate))]
        nodes.append({"predicate": predicate, "branches": branches})
    places = [
        ({"node": index}, label)
        for index, node in enumerate(nodes)
        for label in dict.fromkeys(target["label"] for target in node["branches"] if "label" in target)
    ]
    if not nodes:
        return {"root": {"label": LABELS[0]}, "nodes": []}, [("default", LABELS[0])]
    return {"root": {"node": 0}, "nodes": nodes}, places


def random_rules(rng, size):
    literals = []
    for predicate in rng.choices(range(len(PREDICATES)), k=size):
        branch = rng.randrange(arity(predicate))
        literals.append({"predicate": predicate, "branch": branch, "negated": rng.random() < 0.5})
    rules = []
    while literals:
        length = rng.randint(1, 3)
        rules.append({"when": literals[:length], "label": rng.choice(LABELS[1:])})
        literals = literals[length:]
    places = [({"rule": index}, rule["label"]) for index, rule in enumerate(rules)]
    return {"rules": rules, "default": LABELS[0]}, [*places, ("default", LABELS[0])]


def random_single(rng, kind, size):
    model, places = random_graph(rng, kind, size) if kind in ("tree", "diagram") else random_rules(rng, size)
    leaves = [{"at": at, "label": label, "samples": 2, "agreeing": 1} for at, label in places]
    return {"class": kind, **model}, leaves


def random_vote(rng, kind, size):
    """Two to six members, some of them constants."""
    ends = [0, *sorted(rng.choices(range(size + 1), k=1 + size % 5)), size]
    members = [random_single(rng, kind, end - start) for start, end in itertools.pairwise(ends)]
    leaves = [leaf | {"member": index} for index, (_, own) in enumerate(members) for leaf in own]
    ties = sorted({leaf["label"] for leaf in leaves})
    rng.shuffle(ties)
    return {"class": "ensemble", "members": [model for model, _ in members], "ties": ties}, leaves


def random_report(name):
    """Random models, with scores that only have to be consistent."""
    rng, front, kind = random.Random(name), [], name.removesuffix("s")
    for cost in range(MODELS_PER_CLASS):
        size, errors = cost * cost // 4 + cost, 100 - cost
        model, leaves = (random_vote if name != kind and size else random_single)(rng, kind, size)
        point = {"cost": cost, "size": size, "errors": errors, "loss": errors, "correctness": cost / 100}
        point |= {"explainability": 0, "optimal": False, "model": model, "leaves": leaves}
        front.append(point | {"confusion": [[0, 0, cost], [0, 1, errors]]})
    predicates = [predicate | {"cost": 1, "missing": ["unknown"]} for predicate in PREDICATES]
    report = {"format": 1, "class": kind, "measure": "accuracy", "samples": 100, "complete": False}
    if name != kind:
        limits = {"class": kind, "max_size": 99, "min_leaf": 1, "paths": "free", "count": "literals"}
        report |= {"format": 2, "limits": limits | {"ensemble": 6}}
    return report | {"labels": LABELS, "predicates": predicates, "front": front, "lower_bounds": []}


class Case:
    def __init__(self, folder, kind):
        rng = random.Random(0)
        self.folder = folder
        self.rows = [{name: rng.choice(texts) for name, texts in FIELDS.items()} for _ in range(400)]
        (folder / "report.json").write_text(json.dumps(random_report(kind)))
        with open(folder / "inputs.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([FIELDS, *(row.values() for row in self.rows)])
        self.expected = [output.splitlines() for output in self.each("predict", "inputs.csv", "--quiet")]

    def each(self, command, *arguments):
        """The output of a command for each model."""
        lines = [[BINARY, command, "report.json", *arguments, f"--cost={c}"] for c in range(MODELS_PER_CLASS)]
        return [subprocess.check_output(line, cwd=self.folder, encoding="utf-8") for line in lines]

    def exports(self, language):
        return self.each("export", "--format", language)

    def run_python(self, source):
        (self.folder / "model.py").write_text(source, encoding="utf-8")
        return runpy.run_path(self.folder / "model.py")

    def typed_rows(self, missing):
        """The rows as a program would hold them."""

        def typed(name, text):
            if text in ("", "NA", "?", "NaN", "null", "unknown"):
                return missing
            if name == "owns home":
                return text.lower() == "true"
            return text if name in ("class", "owns-home") else float(text)

        return [{name: typed(name, text) for name, text in row.items()} for row in self.rows]


# A plural stands for votes.
@pytest.fixture(scope="module", params=["tree", "diagram", "list", "set", "diagrams", "sets"])
def case(request, tmp_path_factory):
    return Case(tmp_path_factory.mktemp(request.param), request.param)


def test_the_models_give_every_label(case):
    assert set(itertools.chain(*case.expected)) == set(LABELS)


def test_python(case):
    for source, expected in zip(case.exports("python"), case.expected, strict=True):
        module = case.run_python(source)
        for rows in (case.rows, case.typed_rows(None), case.typed_rows(math.nan)):
            assert [module["predict"](row) for row in rows] == expected


def test_sql(case):
    for rows, declared in ((case.rows, "TEXT"), (case.typed_rows(None), "")):
        database = sqlite3.connect(":memory:")
        database.execute(f"CREATE TABLE inputs ({', '.join(f'{name} {declared}' for name in SQL_NAMES)})")
        insert = f"INSERT INTO inputs VALUES ({', '.join('?' * len(FIELDS))})"
        database.executemany(insert, [list(row.values()) for row in rows])
        for query, expected in zip(case.exports("sql"), case.expected, strict=True):
            assert [row[-1] for row in database.execute(query)] == expected


def test_text_that_is_no_number_is_an_error(case):
    row, module = dict.fromkeys(FIELDS, "1,200"), case.run_python(case.exports("python")[-1])
    with pytest.raises(ValueError):
        module["predict"](row)
    database = sqlite3.connect(":memory:")
    fields = ", ".join(f"'1,200' AS {name}" for name in SQL_NAMES)
    database.execute(f"CREATE TABLE inputs AS SELECT {fields}")
    with pytest.raises(sqlite3.OperationalError, match="unreadable value"):
        database.execute(case.exports("sql")[-1]).fetchall()


def test_rust(case):
    main = ["#![deny(warnings)]"]
    calls = []
    for index, source in enumerate(case.exports("rust")):
        (case.folder / f"model{index}.rs").write_text(source, encoding="utf-8")
        main.append(f"mod model{index};")
        calls.append(f'println!("{{}}", model{index}::predict(&model{index}::Input::parse(field).unwrap()));')
    main.append("""fn main() {
        let lines: Vec<String> = std::io::stdin().lines().map(Result::unwrap).collect();
        let rows: Vec<Vec<&str>> = lines.iter().map(|line| line.split('\\t').collect()).collect();
        for row in &rows[1..] {
            let field = |name: &str| row[rows[0].iter().position(|&own| own == name).unwrap()];""")
    (case.folder / "main.rs").write_text("\n".join([*main, *calls, "}}"]))
    subprocess.run(["rustc", "--edition", "2021", "main.rs"], cwd=case.folder, check=True)
    table = "\n".join("\t".join(row) for row in [FIELDS, *(row.values() for row in case.rows)])
    answers = subprocess.check_output(case.folder / "main", input=table, encoding="utf-8").splitlines()
    assert [answers[index::MODELS_PER_CLASS] for index in range(MODELS_PER_CLASS)] == case.expected


def test_csv_has_a_row_for_each_leaf_and_no_formula(case):
    front = json.loads((case.folder / "report.json").read_text())["front"]
    for text, point in zip(case.exports("csv"), front, strict=True):
        rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
        labels = [leaf["label"] for leaf in point["leaves"]]
        assert [row["label"].replace("'", "") for row in rows] == [label.replace("'", "") for label in labels]
        assert all((row["support"], row["agreement"]) == ("2", "0.5") for row in rows)
        assert not any(field.startswith(tuple("=+-@")) for row in rows for field in row.values())


def test_dot_and_markdown_keep_text_as_text(case):
    dot, markdown = "".join(case.exports("dot")), "".join(case.exports("markdown"))
    assert r"say \"hi\" \\ {x}" in dot and r"R&amp;D <b>\"é\"" in dot
    assert not any("<" in line for line in markdown.splitlines() if not line.startswith("    "))
