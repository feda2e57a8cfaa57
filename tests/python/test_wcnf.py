"""RC2 solves what `paretree encode` writes, and must reach the optimum that `paretree explain` reports."""

import csv
import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from pysat.examples.rc2 import RC2Stratified
from pysat.formula import WCNF

BINARY = os.environ.get("PARETREE", Path(__file__).resolve().parents[2] / "target/debug/paretree")
PREDICATES = """
[[predicate]]
column = "age"
cuts = [30, 60]
cost = 2

[[predicate]]
column = "income"
cuts = [50]

[[predicate]]
column = "region"
groups = [["north"], ["south", "east"]]
"""


def paretree(*arguments):
    return subprocess.run([BINARY, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def write_spec(folder, settings):
    """Three labels, with noise so that samples of one cell conflict."""
    draw = random.Random(0)
    with open(folder / "data.csv", "w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["age", "income", "region", "decision"])
        for _ in range(80):
            age, income = draw.choice([20, 40, 70]), draw.choice([10, 90])
            region = draw.choice(["north", "south", "east"])
            label = "refer" if age > 60 else "approve" if (income > 50) != (region == "north") else "deny"
            rows.writerow([age, income, region, label if draw.random() < 0.85 else "deny"])
    spec = folder / "explain.toml"
    spec.write_text(f'data = "data.csv"\nlabel = "decision"\nmax_size = 4\n{settings}')
    return spec


def fewest_errors(text):
    with RC2Stratified(WCNF(from_string=text), adapt=True, exhaust=True, minz=True) as solver:
        assert solver.compute() is not None
        return int(re.search(r"^c floor (\d+)$", text, re.MULTILINE)[1]) + solver.cost


@pytest.mark.parametrize("predicates", [PREDICATES, ""], ids=["declared", "automatic"])
@pytest.mark.parametrize(
    "limits",
    [
        'class = "tree"',
        'class = "tree"\nmax_depth = 2\nmin_leaf = 15',
        'class = "diagram"',
        'class = "diagram"\nordered = true',
        'class = "list"',
        'class = "list"\ncount = "rules"\nmax_rule_length = 2',
        'class = "set"',
    ],
)
def test_rc2_reaches_every_point_of_the_front(tmp_path, limits, predicates):
    spec = write_spec(tmp_path, f"{limits}\n{predicates}")
    paretree("explain", spec, "--out", tmp_path / "out")
    report = json.loads((tmp_path / "out/report.json").read_text())
    front = [(point["cost"], point["errors"]) for point in report["front"]]
    assert report["complete"] and len(front) > 1
    assert fewest_errors(paretree("encode", spec)) == front[-1][1]
    for bound in range(front[-1][0]):
        expected = min(errors for cost, errors in front if cost <= bound)
        assert fewest_errors(paretree("encode", spec, "--max-cost", bound)) == expected
