"""Times reading a table, placing cuts and merging cells, beside pandas reading the same file.

paretree is a whole process with `--max-size 0`, which leaves nothing to solve. pandas is timed on `read_csv`.
"""

import fnmatch
import functools
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import harness

PUBLIC = ["vote", "mushroom", "magic", "adult"]
COLUMNS = 20
# Rows are put together from a stock of halves, since formatting every number would take minutes.
STOCK = 20_000


def write_numbers(path: Path, rows: int) -> None:
    generator = random.Random(0)
    halves = [",".join(f"{generator.random():.6f}" for _ in range(COLUMNS // 2 - 1)) for _ in range(STOCK)]
    with path.open("w") as file:
        print(*(f"x{column}" for column in range(COLUMNS)), "label", sep=",", file=file)
        for _ in range(rows):
            first, second = generator.random(), generator.random()
            left, right = generator.choices(halves, k=2)
            file.write(f"{first:.6f},{second:.6f},{left},{right},{int(first > second)}\n")


def tables(data: Path | None, sizes: list[int], only: str) -> Iterator[Path]:
    if data:
        yield from (data / f"{name}.csv" for name in fnmatch.filter(PUBLIC, only))
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"numbers-{rows}.csv"
            if fnmatch.fnmatch(path.stem, only):
                write_numbers(path, rows)
                yield path


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[100_000, 1_000_000], help="generated sizes")
    options = parser.parse_args()
    harness.header("table", "MB", "1 thread, s", "2 threads, s", "peak MB", "pandas, s", "pandas / 2 threads")
    for path in tables(options.data, options.rows, options.only):
        command = [options.binary, "explain", path, "--max-size", 0, "--threads"]
        one, two = (harness.timed(functools.partial(harness.process, [*command, n])) for n in (1, 2))
        # A child starts with its parent's pages, so a small peak is only Python's own.
        peak = harness.process([*command, 2])[1]
        peer = harness.timed(functools.partial(pd.read_csv, path))
        harness.row(path.stem, path.stat().st_size / 1e6, one, two, peak, peer, peer / two)


if __name__ == "__main__":
    main()
