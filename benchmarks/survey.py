"""Every class and measure with default limits, on tables of many shapes that nothing was tuned to.

Cases are named TABLE/JOB, for example `wide/list`. One yardstick is what users run today: pandas reads the
file and scikit-learn fits one greedy tree of the same depth, in a Python that has already started. The other is
STreeD's `fit` for one optimal tree, on the same number of cuts.
"""

import fnmatch
import functools
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import harness
import trees
import workloads
from workloads import Shape

SEED = 12
DEPTH = 3
# Columns that only some jobs read, and that no job tests.
EXTRAS = ["weight", "group", "time", "event"]
JOBS: dict[str, list[object]] = {
    "tree": [],
    "diagram": ["--class", "diagram"],
    "list": ["--class", "list"],
    "set": ["--class", "set"],
    "min-leaf": ["--min-leaf", 20],
    "weights": ["--weights", "weight"],
    "weighted-list": ["--weights", "weight", "--class", "list"],
    "balanced": ["--measure", "balanced-accuracy"],
    "f1": ["--measure", "f1", "--positive", 1],
    "leaf-accuracy": ["--measure", "leaf-accuracy", "--min-leaf", 20],
    "test-cost": ["--cost-per-sample"],
    "disparity": ["--group", "group", "--max-disparity", 0.05],
    "regression": ["--measure", "squared-error", "--label", "time"],
    "lines": ["--measure", "squared-error", "--label", "time", "--leaves", "linear"],
    "survival": ["--measure", "survival", "--label", "time", "--event", "event"],
}


def numbers(shape: Shape) -> Callable[[], pd.DataFrame]:
    return lambda: workloads.table(shape, SEED)


def categories() -> pd.DataFrame:
    """Eight columns of about 200 categories."""
    frame = workloads.table(Shape(20_000, 8), SEED)
    for name in frame.columns[:-1]:
        frame[name] = "kind " + (30 * frame[name]).round().astype(int).astype(str)
    return frame


TABLES = {
    "small": numbers(Shape(300, 8)),
    "usual": numbers(Shape(10_000, 15)),
    "long": numbers(Shape(100_000, 15)),
    "wide": numbers(Shape(2_000, 300, levels=2)),
    "labels": numbers(Shape(10_000, 10, labels=40)),
    "categories": categories,
}


def with_extras(frame: pd.DataFrame) -> pd.DataFrame:
    random, rows = np.random.default_rng(SEED), len(frame)
    is_common = frame["label"] == frame["label"].mode()[0]
    return frame.assign(
        weight=random.lognormal(0, 2, rows),
        group=(random.random(rows) < 0.4 + 0.2 * is_common).astype(int),
        time=(random.exponential(1, rows) * (1 + 3 * is_common)).round(3),
        event=(random.random(rows) < 0.8).astype(int),
    )


def greedy(path: Path) -> None:
    frame = pd.read_csv(path)
    inputs = pd.get_dummies(frame.drop(columns=["label", *EXTRAS]))
    DecisionTreeClassifier(max_depth=DEPTH).fit(inputs, frame["label"])


def optimal(frame: pd.DataFrame, patience: float) -> object:
    frame = frame.drop(columns=EXTRAS)
    x, y = workloads.binarise(workloads.coarsen(frame, 32).iloc[:, :-1]), pd.factorize(frame["label"])[0]
    seconds, ended = harness.timed_fit(
        lambda: trees.streed(DEPTH), lambda model: model.fit(x, y), lambda _: 0, patience
    )
    return "stopped" if ended is None else seconds


def flags(job: str) -> list[object]:
    own = JOBS[job] if "--label" in JOBS[job] else [*JOBS[job], "--label", "label"]
    return [*own, *(word for name in ["label", *EXTRAS] if name not in own for word in ("--ignore", name))]


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--patience", type=float, default=60, help="the time limit of each run")
    options = parser.parse_args()
    seconds: dict[str, dict[str, object]] = {job: {} for job in ["greedy tree", "STreeD", *JOBS]}
    with tempfile.TemporaryDirectory() as folder:
        for table, make in TABLES.items():
            jobs = [job for job in JOBS if fnmatch.fnmatch(f"{table}/{job}", options.only)]
            if not jobs:
                continue
            frame = with_extras(make())
            path = workloads.write(frame, Path(folder) / f"{table}.csv")
            seconds["greedy tree"][table] = harness.timed(functools.partial(greedy, path))
            seconds["STreeD"][table] = optimal(frame, options.patience)
            for job in jobs:
                if job != "disparity" or frame["label"].nunique() == 2:
                    run = harness.explain(options.binary, path, "--time-limit", options.patience, *flags(job))
                    seconds[job][table] = run.seconds if run.report["complete"] else "stopped"
    harness.header("seconds", *TABLES)
    for job, times in seconds.items():
        harness.row(job, *(times.get(table, "") for table in TABLES))


if __name__ == "__main__":
    main()
