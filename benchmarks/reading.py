"""Times reading each format, choosing predicates and merging cells, `predict` and `evaluate`.

paretree is a whole process. It has read a table when it prints what it understood, and with `--max-size 0`
all that follows is cuts, cells and the best constant. The peers run inside Python, already imported.
"""

import fnmatch
import functools
import gzip
import importlib.util
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import harness

PUBLIC = ["vote", "mushroom", "adult"]
# Large files repeat a block of rows under fresh first columns, since spelling every number would take minutes.
BLOCK = 20_000


@dataclass(frozen=True)
class Case:
    """A file, and how pandas reads it."""

    name: str
    path: Path
    read: Callable[[Path], pd.DataFrame] = pd.read_csv
    piped: bool = False


def numbers(rows: int, columns: int) -> pd.DataFrame:
    values = np.random.default_rng(0).random((rows, columns)).round(6)
    return pd.DataFrame(values).add_prefix("x").assign(label=(values[:, 0] > values[:, 1]).astype(int))


def words(rows: int, columns: int, categories: int, labels: int) -> pd.DataFrame:
    codes = np.random.default_rng(0).integers(categories, size=(rows, columns))
    names = np.array([f"Kind {code}" for code in range(max(categories, labels))], dtype=object)
    return pd.DataFrame(names[codes]).add_prefix("x").assign(label=names[codes.sum(axis=1) % labels])


def write_long(path: Path, rows: int) -> None:
    """Twenty columns of numbers."""
    table = numbers(BLOCK, 20)
    rests = table.iloc[:, 2:-1].to_csv(header=False, index=False, float_format="%.6f").splitlines()
    generator = np.random.default_rng(1)
    with path.open("w") as file:
        print(*table.columns, sep=",", file=file)
        for _ in range(rows // BLOCK):
            pairs = zip(generator.integers(10**6, size=(BLOCK, 2)).tolist(), rests, strict=True)
            file.writelines(f"0.{a:06},0.{b:06},{rest},{int(a > b)}\n" for (a, b), rest in pairs)


def generate(folder: Path, sizes: list[int]) -> None:
    for rows in sizes:
        write_long(folder / f"numbers-{rows}.csv", rows)
    mixed = pd.concat([words(100_000, 5, 12, 2).iloc[:, :-1].add_prefix("w"), numbers(100_000, 10)], axis=1)
    text = mixed.to_csv(index=False)
    (folder / "mixed.csv").write_text(text)
    (folder / "utf-16.csv").write_text(text, encoding="utf-16")
    (folder / "gzip.csv.gz").write_bytes(gzip.compress(text.encode(), 6))
    (folder / "semicolons.csv").write_text(text.replace(",", ";").replace(".", ","))
    (folder / "quoted.csv").write_text('"' + text.replace(",", '","').replace("\n", '"\n"')[:-1])
    if importlib.util.find_spec("pyarrow"):
        mixed.to_parquet(folder / "parquet.parquet")
    numbers(400, 5_000).to_csv(folder / "wide.csv", index=False)
    words(200_000, 5, 5_000, 3_000).to_csv(folder / "labels.csv", index=False)
    words(200_000, 5, 50_000, 2).to_csv(folder / "categories.csv", index=False)


def cases(folder: Path, data: Path | None) -> Iterator[Case]:
    readers: dict[str, Callable[[Path], pd.DataFrame]] = {
        "utf-16": functools.partial(pd.read_csv, encoding="utf-16"),
        "semicolons": functools.partial(pd.read_csv, sep=";", decimal=","),
        "parquet": pd.read_parquet,
    }
    yield from (Case(name, data / f"{name}.csv") for name in PUBLIC if data)
    for path in sorted(folder.iterdir()):
        name = path.name.split(".")[0]
        yield Case(name, path, readers.get(name, pd.read_csv))
    yield Case("standard input", folder / "mixed.csv", piped=True)


def stages(binary: Path, case: Case) -> tuple[float, float]:
    """The median seconds until the table is read, and until the process ends."""
    times: list[tuple[float, float]] = []
    while harness.keep_repeating([whole for _, whole in times]):
        with case.path.open("rb") as file:
            command = [str(binary), "explain", "-" if case.piped else str(case.path), "--max-size", "0"]
            start = time.perf_counter()
            run = subprocess.Popen(command, stdin=file, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            assert run.stderr
            summary = run.stderr.readline()
            read = time.perf_counter() - start
            run.communicate()
            times.append((read, time.perf_counter() - start))
            assert run.returncode == 0, summary
    return statistics.median(read for read, _ in times), statistics.median(whole for _, whole in times)


def encoded(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: c if c.dtype.kind in "if" else c.factorize()[0] for name, c in table.items()})


def bin_and_merge(table: pd.DataFrame) -> None:
    """The same cuts and cells with numpy and pandas."""
    levels = {}
    for name, column in encoded(table).items():
        values = column.to_numpy()
        cuts = np.sort(values)[np.arange(1, 33) * len(values) // 33]
        levels[name] = np.searchsorted(cuts, values) if table[name].dtype.kind in "if" else values
    pd.DataFrame(levels).duplicated()


def time_reading(binary: Path, case: Case) -> None:
    read, whole = stages(binary, case)
    peer = harness.timed(lambda: case.read(case.path))
    merging = harness.timed(functools.partial(bin_and_merge, case.read(case.path)))
    size = case.path.stat().st_size / 1e6
    harness.row(case.name, size, read, peer, peer / read, whole - read, merging, merging / (whole - read))


def time_applying(binary: Path, case: Case) -> None:
    """Beside pandas reading the file and a tree of scikit-learn's predicting it."""
    head = encoded(case.read(case.path).head(2_000))
    tree = DecisionTreeClassifier(max_depth=2).fit(head.iloc[:, :-1], head.iloc[:, -1] % 2)
    peer = harness.timed(lambda: tree.predict(encoded(case.read(case.path).iloc[:, :-1])))
    with tempfile.TemporaryDirectory() as out:
        harness.process([binary, "explain", case.path, "--max-depth", 2, "--time-limit", 0.2, "--out", out])
        commands = ([binary, command, out, case.path] for command in ("predict", "evaluate"))
        predict, evaluate = (harness.timed(functools.partial(harness.process, words)) for words in commands)
    harness.row(case.name, predict, evaluate, peer, peer / predict, peer / evaluate)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[100_000, 1_000_000], help="generated sizes")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the generated files for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        if not any(folder.iterdir()):
            generate(folder, options.rows)
        chosen = [case for case in cases(folder, options.data) if fnmatch.fnmatch(case.name, options.only)]
        harness.header(
            "table", "MB", "read, s", "pandas, s", "ratio", "cuts and cells, s", "numpy, s", "ratio"
        )
        for case in chosen:
            time_reading(options.binary, case)
        harness.header("table", "predict, s", "evaluate, s", "pandas and scikit-learn, s", "ratio", "ratio")
        for case in chosen:
            if case.name in ("adult", "mixed", "wide", "labels", "categories", "numbers-1000000"):
                time_applying(options.binary, case)


if __name__ == "__main__":
    main()
