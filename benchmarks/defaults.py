"""A run with default options, beside a Python script that starts, reads the file and fits one greedy tree.

Needs scikit-learn and pandas. Without --data the table is generated.
"""

import sys
import tempfile
from pathlib import Path

import harness
import workloads

SCRIPT = """
import sys
import pandas as pd
from sklearn.tree import DecisionTreeClassifier
frame = pd.read_csv(sys.argv[1], skipinitialspace=True)
DecisionTreeClassifier(max_depth=3).fit(pd.get_dummies(frame.iloc[:, :-1]), frame.iloc[:, -1])
"""


def compare(binary: Path, path: Path) -> None:
    script = harness.timed(lambda: harness.process([sys.executable, "-c", SCRIPT, path]))
    harness.header("class", "paretree s", "script s", "ratio", "proven", "correctness")
    for name in ["tree", "diagram", "list", "set"]:
        run = harness.explain(binary, path, "--class", name)
        best = run.report["front"][-1]["correctness"]
        harness.row(name, run.seconds, script, script / run.seconds, run.report["complete"], best)


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    if options.data:
        compare(options.binary, options.data / "adult.csv")
    else:
        with tempfile.TemporaryDirectory() as folder:
            table = workloads.table(workloads.Shape(30_000, 6))
            compare(options.binary, workloads.write(table, Path(folder) / "table.csv"))


if __name__ == "__main__":
    main()
