"""Exact fronts of diagrams, lists and sets: against MaxSAT, against CORELS, and how far a proof gets."""

import argparse
import fnmatch
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import harness
import workloads

CLASSES = ["diagram", "list", "set"]
BINARY = ["compas", "heart-cleveland", "tic-tac-toe", "vote"]
PENALTIES = [0.02, 0.01, 0.005]
GENERATED = {
    "generated-binary": workloads.Shape(2_000, 40, levels=2),
    "generated-numeric": workloads.Shape(20_000, 10, labels=3),
}

# CORELS needs its own, older interpreter. This prints the seconds, rules and errors of each fit.
CORELS = """
import csv, json, sys, time
import numpy as np
from corels import CorelsClassifier

rows = list(csv.reader(open(sys.argv[1])))[1:]
x = np.array([[int(value) for value in row[:-1]] for row in rows], dtype=np.uint8)
y = np.array([row[-1] == rows[0][-1] for row in rows], dtype=np.uint8)
fits = []
for penalty in map(float, sys.argv[2:]):
    model = CorelsClassifier(c=penalty, n_iter=10**9, max_card=1, min_support=0.0, verbosity=[])
    start = time.perf_counter()
    model.fit(x, y)
    fits.append([time.perf_counter() - start, len(model.rl().rules) - 1, int((model.predict(x) != y).sum())])
print(json.dumps(fits))
"""


def chosen(options: argparse.Namespace, suite: str, tables: list[Path]) -> Iterator[tuple[Path, str]]:
    for table in tables:
        for kind in CLASSES:
            if fnmatch.fnmatch(f"{suite}/{table.stem}-{kind}", options.only):
                yield table, kind


def against_maxsat(options: argparse.Namespace, tables: list[Path]) -> None:
    """Size 4. Where MaxSAT is stopped, the ratio is a lower bound."""
    cases = list(chosen(options, "maxsat", tables))
    if cases:
        harness.header("size 4", "search ms", "MaxSAT s", "ratio")
    for table, kind in cases:
        flags = ["--class", kind, "--max-size", 4]
        ours = harness.explain(options.binary, table, *flags, "--engine", "search")
        flags += ["--engine", "maxsat", "--time-limit", options.patience]
        peer = harness.explain(options.binary, table, *flags)
        assert ours.report["complete"]
        assert not peer.report["complete"] or peer.front == ours.front
        over = "" if peer.report["complete"] else "over "
        ratio = peer.seconds / ours.seconds
        name = f"{table.stem}, {kind}"
        harness.row(name, 1000 * ours.seconds, f"{over}{peer.seconds:.3g}", f"{over}{ratio:.0f}")


def reach(options: argparse.Namespace, tables: list[Path]) -> None:
    """The largest size up to which the front is proven."""
    cases = list(chosen(options, "reach", tables))
    if cases:
        harness.header(f"in {options.reach:g} s", "size proven", "errors")
    for table, kind in cases:
        flags = ["--class", kind, "--max-size", 20, "--engine", "search", "--time-limit", options.reach]
        run = harness.paretree(options.binary, "explain", table, *flags)
        best = [min(errors for cost, errors in run.front if cost <= size) for size in range(21)]
        bounds = run.report["lower_bounds"]
        proven = [any(c >= size and e >= best[size] for c, e in bounds) for size in range(21)]
        size = [*proven, False].index(False) - 1
        harness.row(f"{table.stem}, {kind}", size, best[size])


def against_corels(options: argparse.Namespace, tables: list[Path]) -> None:
    """Our whole process for the whole front, against three fits without start-up or reading."""
    tables = [table for table, kind in chosen(options, "corels", tables) if kind == "list"]
    if tables:
        harness.header("one literal a rule", "rules", "CORELS ms", "search ms", "ratio")
    for table in tables:
        command = [options.corels, "-c", CORELS, table, *map(str, PENALTIES)]
        try:
            output = subprocess.run(command, capture_output=True, check=True, timeout=options.patience).stdout
        except subprocess.TimeoutExpired:
            harness.row(table.stem, "", f"over {1000 * options.patience:.0f}", "", "")
            continue
        fits = json.loads(output)
        seconds, rules = sum(fit[0] for fit in fits), max(1, *(fit[1] for fit in fits))
        flags = ["--class", "list", "--max-size", rules, "--max-rule-length", 1, "--engine", "search"]
        ours = harness.explain(options.binary, table, *flags)
        assert ours.report["complete"]
        assert all(min(e for cost, e in ours.front if cost <= size) <= errors for _, size, errors in fits)
        harness.row(table.stem, rules, round(1000 * seconds), 1000 * ours.seconds, seconds / ours.seconds)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--patience", type=float, default=60, help="seconds after which a peer is stopped")
    parser.add_argument("--reach", type=float, default=60, help="seconds for the largest proven size")
    parser.add_argument("--corels", type=Path, help="a Python 3.8 with corels 1.1.29 and numpy below 1.24")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        made = [
            workloads.write(workloads.table(shape), Path(folder) / f"{name}.csv")
            for name, shape in GENERATED.items()
        ]
        binary = [options.data / f"{name}.csv" for name in BINARY if options.data] + made[:1]
        numeric = ([options.data / "adult.csv"] if options.data else []) + made[1:]
        against_maxsat(options, binary)
        if options.corels:
            against_corels(options, binary)
        reach(options, binary + numeric)


if __name__ == "__main__":
    main()
