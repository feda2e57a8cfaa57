"""The whole front of trees, as a process, beside the peers' `fit` for one tree on the same predicates.

Needs pystreed, pycontree, pytrees-rs, pydl8.5, scikit-learn and pandas. Without --data only the
generated workloads run.
"""

import argparse
import fnmatch
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import harness
import workloads

BINARY = {
    4: "vote tic-tac-toe anneal heart-cleveland kr-vs-kp german-credit mushroom vehicle compas",
    5: "vote tic-tac-toe anneal heart-cleveland kr-vs-kp",
}
THRESHOLDS = "bank raisin wilt segment rice"
Peer = Callable[[int], Any]


def streed(depth: int) -> Any:
    from pystreed import STreeDClassifier

    return STreeDClassifier(max_depth=depth, cost_complexity=0)


def pytrees(depth: int) -> Any:
    from pytrees import DL85Classifier

    return DL85Classifier(max_depth=depth)


def dl85(depth: int) -> Any:
    from pydl85 import DL85Classifier

    return DL85Classifier(max_depth=depth)


def contree(depth: int) -> Any:
    from pycontree import ConTree

    return ConTree(max_depth=depth)


def pytrees_contree(depth: int) -> Any:
    from pytrees import ConTreeClassifier

    return ConTreeClassifier(max_depth=depth)


def greedy(depth: int) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(max_depth=depth)


def compare(
    options: argparse.Namespace, path: Path, depth: int, cuts: object, peers: list[Peer]
) -> list[float]:
    """Prints one row, and returns the ratios on one and on two threads."""
    frame = workloads.read(path)
    x, y = frame.iloc[:, :-1], pd.factorize(frame.iloc[:, -1])[0]
    x = workloads.binarise(x) if streed in peers else x.to_numpy()
    flags = ["--engine", "search", "--max-depth", depth, "--cuts", cuts, "--time-limit", 600]
    runs = [harness.explain(options.binary, path, *flags, "--threads", threads) for threads in (1, 2)]
    assert all(run.report["complete"] for run in runs)

    def errors_of(model: Any) -> int:
        return int((np.asarray(model.predict(x)) != y).sum())

    best, name, errors = options.patience, "none", None
    for peer in peers:
        # A peer only matters while it could still be the fastest.
        seconds, found = harness.timed_fit(
            partial(peer, depth), lambda model: model.fit(x, y), errors_of, best
        )
        if found is not None and seconds < best:
            best, name, errors = seconds, peer.__name__, found
    ratios = [best / run.seconds for run in runs]
    times = [run.seconds for run in runs]
    both = f"{runs[1].front[-1][1]} / {errors}"
    harness.row(
        f"{path.stem}, depth {depth}", name, best, *times, *ratios, both, round(runs[1].peak_megabytes)
    )
    return ratios


def suite(
    options: argparse.Namespace, name: str, cases: list[tuple[Path, int]], cuts: object, peers: list[Peer]
) -> None:
    cases = [case for case in cases if fnmatch.fnmatch(f"{name}/{case[0].stem}-d{case[1]}", options.only)]
    if cases:
        columns = (
            "peer",
            "peer s",
            "1 thread s",
            "2 threads s",
            "ratio 1",
            "ratio 2",
            "errors, ours / peer",
            "MB",
        )
        harness.header(name, *columns)
        ratios = [compare(options, path, depth, cuts, peers) for path, depth in cases]
        harness.row(
            "geometric mean", "", "", "", "", *map(harness.geometric_mean, zip(*ratios, strict=True)), "", ""
        )


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--patience", type=float, default=120, help="seconds after which a peer is stopped")
    options = parser.parse_args()
    if data := options.data:
        binary = [(data / f"{name}.csv", depth) for depth, names in BINARY.items() for name in names.split()]
        suite(options, "binary", binary, "all", [streed, pytrees, dl85])
        with tempfile.TemporaryDirectory() as folder:
            frames = {
                name: workloads.coarsen(workloads.read(data / name), 32)
                for name in ["magic.csv", "adult.csv"]
            }
            coarse = [(workloads.write(frame, Path(folder) / name), 3) for name, frame in frames.items()]
            suite(options, "32-cuts", coarse, 32, [streed])
        suite(
            options,
            "thresholds",
            [(data / f"{name}.csv", 3) for name in THRESHOLDS.split()],
            "all",
            [contree, pytrees_contree],
        )
    generated: list[tuple[str, workloads.Shape, int, object, list[Peer]]] = [
        (
            "ten-labels-binary",
            workloads.Shape(3_000, 60, labels=10, levels=2),
            4,
            "all",
            [streed, pytrees, dl85],
        ),
        ("ten-labels-thresholds", workloads.Shape(1_000, 6, labels=10), 3, "all", [contree, pytrees_contree]),
        ("100000-rows", workloads.Shape(100_000, 20), 3, 32, [greedy]),
        ("1000000-rows", workloads.Shape(1_000_000, 20), 3, 32, [greedy]),
    ]
    for name, shape, depth, cuts, peers in generated:
        if fnmatch.fnmatch(f"generated/{name}-d{depth}", options.only):
            with tempfile.TemporaryDirectory() as folder:
                path = workloads.write(workloads.table(shape), Path(folder) / f"{name}.csv")
                suite(options, "generated", [(path, depth)], cuts, peers)


if __name__ == "__main__":
    main()
