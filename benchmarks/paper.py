"""The MaxSAT engine beside a baseline, and its time and memory as the samples grow.

The baseline is a script that takes a spec and prints {"front": [[cost, errors], ...], "seconds": ...}.
Its own figure, which leaves out starting and reading, is compared with paretree's whole process.
Without --baseline and --cases only the generated workload runs. Needs numpy and pandas.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import harness
import workloads

SAMPLES = (20_000, 2_000_000)
SHAPE = workloads.Shape(rows=SAMPLES[0], columns=3, levels=4)
MAXSAT = ("--engine", "maxsat")


def beside_baseline(options: argparse.Namespace) -> None:
    harness.header("case", "baseline, s", "paretree, s", "ratio")
    their_total = our_total = 0.0
    for spec in sorted(options.cases.glob(f"{options.only}.toml")):
        command = [sys.executable, options.baseline, spec]
        theirs = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        ours = harness.explain(options.binary, spec, "--engine", options.engine)
        if not ours.report["complete"] or ours.front != [tuple(point) for point in theirs["front"]]:
            raise RuntimeError(f"{spec.stem}: {ours.front} differs from {theirs['front']}")
        harness.row(spec.stem, theirs["seconds"], ours.seconds, theirs["seconds"] / ours.seconds)
        their_total += theirs["seconds"]
        our_total += ours.seconds
    harness.row("total", their_total, our_total, their_total / our_total)


def write_samples(folder: Path, samples: int) -> Path:
    """Draws from one population, so that every file fills the same cells in the same proportions."""
    population = workloads.table(SHAPE)
    drawn = population.iloc[np.random.default_rng(0).integers(len(population), size=samples)]
    workloads.write(drawn, folder / "samples.csv")
    lines = ['data = "samples.csv"', 'label = "label"', 'class = "diagram"']
    for cost, column in enumerate(population.columns[:-1], start=1):
        lines += ["[[predicate]]", f'column = "{column}"', "cuts = [1, 2, 3]", f"cost = {cost}"]
    spec = folder / "explain.toml"
    spec.write_text("\n".join(lines))
    return spec


def by_samples(binary: Path) -> None:
    """A run of size 1 only reads and reports, so solving is what one of size 7 takes beyond it."""
    harness.header("samples", "size 1, s", "size 7, s", "peak memory at most, MB")
    for samples in SAMPLES:
        # A child's peak memory starts from its parent's, so the rows are made in another process.
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as other:
            spec = other.submit(write_samples, Path(folder), samples).result()
            small, full = (harness.explain(binary, spec, *MAXSAT, "--max-size", size) for size in (1, 7))
        if not full.report["complete"]:
            raise RuntimeError(f"the front for {samples} samples is not complete")
        harness.row(f"{samples:,}", small.seconds, full.seconds, full.peak_megabytes)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--baseline", type=Path, help="the baseline's script")
    parser.add_argument("--cases", type=Path, help="a folder of specs for both to solve")
    parser.add_argument("--engine", default="maxsat", help="the engine to put beside the baseline")
    options = parser.parse_args()
    if bool(options.baseline) != bool(options.cases):
        parser.error("--baseline and --cases go together")
    if options.baseline:
        beside_baseline(options)
    by_samples(options.binary)


if __name__ == "__main__":
    main()
