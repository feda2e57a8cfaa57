"""Ensembles beside single trees of the same size, and beside scikit-learn's random forest.

Needs scikit-learn and pandas. Without --data the table is generated.
"""

import fnmatch
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import harness
import workloads

SETS = ["tic-tac-toe", "german-credit", "kr-vs-kp", "bank", "rice", "compas", "magic", "adult"]
MEMBERS, NODES, FORESTS = 5, 3, 20


def forest_errors(path: Path) -> int:
    """The fewest errors on the table of some seeded forests within the same limits."""
    frame = pd.read_csv(path, skipinitialspace=True)
    inputs, labels = pd.get_dummies(frame.iloc[:, :-1]), frame.iloc[:, -1]
    forests = (
        RandomForestClassifier(MEMBERS, max_leaf_nodes=NODES + 1, max_features=0.5, random_state=seed)
        for seed in range(FORESTS)
    )
    return min(int((forest.fit(inputs, labels).predict(inputs) != labels).sum()) for forest in forests)


def compare(binary: Path, path: Path, seconds: float) -> None:
    small = harness.explain(binary, path, "--ensemble", 3)
    large = ["--max-size", MEMBERS * NODES, "--time-limit", seconds]
    tree = harness.paretree(binary, "explain", path, *large)
    vote = harness.paretree(binary, "explain", path, *large, "--ensemble", MEMBERS)
    proven = small.seconds if small.report["complete"] else "unfinished"
    errors = tree.front[-1][1], vote.front[-1][1], forest_errors(path)
    harness.row(path.stem, small.report["samples"], proven, *errors)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=3, help="the time limit of the large runs")
    options = parser.parse_args()
    harness.header("table", "rows", "default front, s", "one tree", "vote", "forest")
    if options.data:
        for name in fnmatch.filter(SETS, options.only):
            compare(options.binary, options.data / f"{name}.csv", options.seconds)
    else:
        with tempfile.TemporaryDirectory() as folder:
            table = workloads.table(workloads.Shape(5_000, 6))
            compare(options.binary, workloads.write(table, Path(folder) / "table.csv"), options.seconds)


if __name__ == "__main__":
    main()
