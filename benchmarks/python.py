"""`ParetoClassifier.fit` for the whole front, beside the peers' `fit` for one tree on the same predicates.

Needs the paretree package, and what trees.py needs. Without --data only the generated workloads run.
"""

import argparse
import fnmatch
import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

import harness
import paretree
import trees
import workloads


class Case(NamedTuple):
    frame: Any
    depth: int
    cuts: int | str
    peers: Sequence[trees.Peer]


def cases(options: argparse.Namespace) -> Iterator[tuple[str, Case]]:
    def is_wanted(name: str) -> bool:
        return any(fnmatch.fnmatch(name, pattern) for pattern in options.only.split(","))

    binary, exact = [trees.streed, trees.pytrees, trees.dl85], [trees.contree, trees.pytrees_contree]
    public = [
        ("binary", name, depth, binary) for depth, names in trees.BINARY.items() for name in names.split()
    ]
    public += [("32-cuts", name, 3, [trees.streed]) for name in ("magic", "adult")]
    public += [("thresholds", name, 3, exact) for name in trees.THRESHOLDS.split()]
    for suite, name, depth, peers in public if options.data else []:
        if is_wanted(title := f"{suite}/{name}-d{depth}"):
            frame = workloads.read(options.data / f"{name}.csv")
            is_coarse = suite == "32-cuts"
            yield (
                title,
                Case(
                    workloads.coarsen(frame, 32) if is_coarse else frame,
                    depth,
                    32 if is_coarse else "all",
                    peers,
                ),
            )
    for rows in (100_000, 1_000_000):
        if is_wanted(title := f"generated/{rows}-rows"):
            yield title, Case(workloads.table(workloads.Shape(rows, 20)), 3, 32, [trees.greedy])


def compare(title: str, case: Case, patience: float) -> list[float]:
    """Prints one row, and returns the ratios on one and on two threads."""
    inputs, y = case.frame.iloc[:, :-1], pd.factorize(case.frame.iloc[:, -1])[0]
    theirs = workloads.binarise(inputs) if trees.streed in case.peers else inputs.to_numpy()
    ours = inputs if title.startswith(("32-cuts", "generated")) else theirs

    def seconds_on(threads: int) -> float:
        model = paretree.ParetoClassifier(
            max_depth=case.depth, cuts=case.cuts, threads=threads, time_limit=600
        )
        seconds = harness.timed(lambda: model.fit(ours, y))
        assert model.front_.complete
        return seconds

    times, best, name = [seconds_on(1), seconds_on(2)], patience, "none in time"
    for peer in case.peers:
        make = functools.partial(peer, case.depth)
        seconds, ended = harness.timed_fit(make, lambda model: model.fit(theirs, y), lambda _: 0, best)
        if ended is not None and seconds < best:
            best, name = seconds, peer.__name__
    ratios = [best / seconds for seconds in times]
    harness.row(title, name, best, *times, *ratios)
    return ratios


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--patience", type=float, default=120, help="seconds after which a peer is stopped")
    options = parser.parse_args()
    harness.header("case", "peer", "peer s", "1 thread s", "2 threads s", "ratio 1", "ratio 2")
    suites: dict[str, list[list[float]]] = {}
    for title, case in cases(options):
        suites.setdefault(title.split("/")[0], []).append(compare(title, case, options.patience))
    for suite, ratios in suites.items():
        harness.row(
            f"{suite}, geometric mean", *[""] * 4, *map(harness.geometric_mean, zip(*ratios, strict=True))
        )


if __name__ == "__main__":
    main()
