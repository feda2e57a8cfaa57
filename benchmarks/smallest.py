"""`paretree smallest` as a process, beside STreeD's `fit` under a growing limit on nodes.

Cases are named PART/SET. The part `streed` takes seeded 20% and 50% samples of the binary sets, without
conflicts; `rare` adds 1,000 columns that rarely differ; `classes` times each engine on each class.
Needs pystreed and pandas. Without --data only the generated tables run.
"""

import argparse
import fnmatch
import json
import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import pandas as pd

import harness
import workloads

BINARY = "vote tic-tac-toe anneal heart-cleveland kr-vs-kp german-credit mushroom vehicle compas"
ENGINES = ("auto", "search", "maxsat")
KINDS = ("tree", "diagram", "list", "set", "tree --ensemble 3", "diagram --ensemble 3", "set --ensemble 3")
RARE_COLUMNS = 1000
# STreeD takes no deeper tree.
STREED_DEPTH = 20


def sample(frame: pd.DataFrame, percent: int, seed: int) -> pd.DataFrame:
    """Of rows with equal inputs, only the first is kept."""
    rows = np.random.default_rng(seed).permutation(len(frame))[: len(frame) * percent // 100]
    return frame.iloc[rows].drop_duplicates(list(frame.columns[:-1])).reset_index(drop=True)


def samples(options: argparse.Namespace, part: str) -> Iterator[tuple[str, pd.DataFrame]]:
    tables = {"generated": workloads.table(workloads.Shape(200, 30, levels=2))}
    if options.data:
        tables = {name: workloads.read(options.data / f"{name}.csv") for name in BINARY.split()}
    for name, frame in tables.items():
        for percent in options.percents:
            for seed in range(options.seeds):
                if fnmatch.fnmatch(f"{part}/{name}-{percent}-{seed}", options.only):
                    yield f"{name}-{percent}-{seed}", sample(frame, percent, seed)


def grow_streed(frame: pd.DataFrame, sender: Connection) -> None:
    from pystreed import STreeDClassifier

    x, y = workloads.binarise(frame.iloc[:, :-1]), pd.factorize(frame.iloc[:, -1])[0]
    sender.send("ready")
    seconds, nodes = 0.0, 0
    while True:
        nodes += 1
        model = STreeDClassifier(
            max_depth=min(nodes, STREED_DEPTH), max_num_nodes=nodes, cost_complexity=0, time_limit=1e6
        )
        start = time.perf_counter()
        model.fit(x, y)
        seconds += time.perf_counter() - start
        if (model.predict(x) == y).all():
            return sender.send((seconds, nodes))


def streed(options: argparse.Namespace, name: str, frame: pd.DataFrame) -> tuple[float, int | None]:
    """The seconds and the least size, or the patience and None. What an earlier run settled is reused."""
    known = json.loads(options.peers.read_text()) if options.peers.exists() else {}
    seconds, size = known.get(name, (0.0, None))
    if size is None and seconds < options.patience:
        receiver, sender = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(target=grow_streed, args=(frame, sender))
        child.start()
        sender.close()
        receiver.recv()
        seconds, size = receiver.recv() if receiver.poll(options.patience) else (options.patience, None)
        child.kill()
        child.join()
        options.peers.write_text(json.dumps(known | {name: (seconds, size)}))
    return (seconds, size) if seconds <= options.patience else (options.patience, None)


def smallest(options: argparse.Namespace, frame: pd.DataFrame, *flags: object) -> tuple[float, int | str]:
    """The median seconds, and the size or else the range in which it lies."""
    runs: list[harness.Run] = []
    with tempfile.TemporaryDirectory() as folder:
        path = workloads.write(frame, Path(folder) / "table.csv")
        while harness.keep_repeating([run.seconds for run in runs]):
            runs.append(
                harness.paretree(options.binary, "smallest", path, "--time-limit", options.patience, *flags)
            )
    run = sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
    assert run.front[-1][1] == 0, "the model makes errors"
    low, high = (run.report["smallest"][key] for key in ("lower_bound", "found"))
    return run.seconds, high if low == high else f"{low} to {high}"


def beside_streed(options: argparse.Namespace) -> None:
    harness.header("sample", "rows", "size", "paretree, s", "STreeD, s", "ratio")
    ratios, solved, missed = [], 0, []
    for name, frame in samples(options, "streed"):
        (theirs, their_size), (ours, size) = streed(options, name, frame), smallest(options, frame)
        is_solved = isinstance(size, int)
        solved += is_solved
        if their_size is None:
            ratio = f"over {theirs / ours:.0f}" if is_solved else ""
            harness.row(name, len(frame), size, ours, "unsolved", ratio)
            continue
        if isinstance(size, int) and size != their_size:
            # STreeD 1.4.0 can miss a tree of two nodes. A tree of its that beats our proof is our fault.
            assert size < their_size, f"{name}: {size} against STreeD's {their_size}"
            size = f"{size} (STreeD: {their_size})"
        missed += [] if is_solved else [name]
        ratios.append(theirs / ours)
        harness.row(name, len(frame), size, ours, theirs, ratios[-1])
    print(f"\nparetree solves {solved} and STreeD {len(ratios)}. Only STreeD solves: {missed or 'none'}.")
    if ratios:
        print(f"Geometric mean on those that STreeD solves: {harness.geometric_mean(ratios):.3g}x")


def with_rare_columns(frame: pd.DataFrame, ones_per_row: float) -> pd.DataFrame:
    ones = np.random.default_rng(0).random((len(frame), RARE_COLUMNS)) < ones_per_row / RARE_COLUMNS
    return pd.concat([pd.DataFrame(ones.astype(int)).add_prefix("rare"), frame], axis=1)


def rare_columns(options: argparse.Namespace) -> None:
    rates = (0.2, 1.0)
    harness.header(
        "sample", "size", "s", *(f"{what}, {rate} ones a row" for rate in rates for what in ("size", "s"))
    )
    for name, frame in samples(options, "rare"):
        seconds, size = smallest(options, frame)
        if isinstance(size, int):
            wider = [smallest(options, with_rare_columns(frame, rate)) for rate in rates]
            harness.row(name, size, seconds, *(figure for run in wider for figure in reversed(run)))


def classes(options: argparse.Namespace) -> None:
    harness.header("sample", "class", *(f"{what}, {engine}" for engine in ENGINES for what in ("size", "s")))
    for name, frame in samples(options, "classes"):
        for kind in KINDS:
            flags = ["--class", *kind.split(), "--engine"]
            runs = [smallest(options, frame, *flags, engine) for engine in ENGINES]
            harness.row(name, kind, *(figure for run in runs for figure in reversed(run)))


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--patience", type=float, default=60, help="the seconds that each tool gets")
    parser.add_argument("--percents", type=int, nargs="+", default=[20, 50], help="the shares of the rows")
    parser.add_argument("--seeds", type=int, default=1, help="samples of each set and share")
    parser.add_argument("--peers", type=Path, help="a file that keeps STreeD's results between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.peers = options.peers or Path(folder) / "peers.json"
        for name, part in {"streed": beside_streed, "rare": rare_columns, "classes": classes}.items():
            if fnmatch.fnmatch(name, options.only.split("/")[0]):
                part(options)


if __name__ == "__main__":
    main()
