#!/usr/bin/env python3
"""The queries of sequential sampling beside the fixed bound, and of --refine beside quantile cuts.

With --data, the airplane, loan and prover sets are replayed as black boxes: a sampler draws their
rows with replacement, and the hook answers with each row's label.
"""

import fnmatch
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import harness

SEEDS = range(5)
# The column, cuts and cost of each predicate.
PUBLISHED: dict[str, list[tuple[str, list[float], int]]] = {
    "airplane": [
        ("clouds", [1, 2, 3, 4, 5], 4),
        ("day_time", [56000, 72000, 90000], 1),
        ("init_pos", [-2.5, 0, 2.5], 3),
    ],
    "loan": [
        ("age", [35, 60], 2),
        ("monthly_income", [2000, 4000, 6000], 3),
        ("credit_score", [500], 1),
        ("dependents", [3], 1),
    ],
    "prover": [
        *[("unit_clauses", cuts, len(cuts)) for cuts in ([0.5], [0.25, 0.5], [0.1, 0.25, 0.5])],
        *[("clause_length", cuts, len(cuts)) for cuts in ([2.0], [2.0, 3.0], [1.0, 2.0, 3.0])],
    ],
}
DRAW = """NR == 1 { print; next } { rows[n++] = $0 }
END { srand(seed); while (count--) print rows[int(rand() * n)] }"""
STEP = """max_size = 2
[blackbox]
command = ["awk", "-F,", "NR > 1 { print ($1 >= 0.3719 && $2 < 0.8263) }"]
[[input]]
name = "x"
uniform = [0, 1]
[[input]]
name = "y"
uniform = [0, 1]
"""


def replay(data: Path, folder: Path) -> Path:
    """A spec whose inputs carry their label in a last column, which no predicate tests."""
    sampler = ["sh", "-c", 'awk -v count="$2" -v seed="$3" "$0" "$1"', DRAW, str(data.resolve())]
    lines = ['class = "diagram"', "max_size = 7", "[sampler]", f"command = {json.dumps(sampler)}"]
    lines += ["[blackbox]", 'command = ["awk", "-F,", "NR > 1 { print $NF }"]']
    for column, cuts, cost in PUBLISHED[data.stem]:
        lines += ["[[predicate]]", f'column = "{column}"', f"cuts = {cuts}", f"cost = {cost}"]
    spec = folder / f"{data.stem}.toml"
    spec.write_text("\n".join(lines))
    return spec


def compare_sampling(binary: Path, name: str, spec: Path) -> None:
    fixed = int(subprocess.check_output([binary, "samples", spec, "--quiet"]))
    reports = [harness.paretree(binary, "explain", spec, "--seed", seed).report for seed in SEEDS]
    queries = [report["queries"] for report in reports]
    epsilon = max(report["guarantee"]["epsilon"] for report in reports)
    harness.row(name, fixed, round(statistics.mean(queries)), max(queries) / fixed, epsilon)


def compare_refining(binary: Path, spec: Path) -> None:
    harness.header("cuts", "queries", "errors of the last model", "ε")
    for flags in (["--cuts", 32], ["--cuts", 256], ["--cuts", 32, "--refine", 2]):
        runs = [
            harness.paretree(binary, "explain", spec, "--max-queries", 5000, "--seed", seed, *flags).report
            for seed in SEEDS
        ]
        errors = statistics.mean(1 - report["front"][-1]["correctness"] for report in runs)
        epsilon = max(report["guarantee"]["epsilon"] for report in runs)
        harness.row(" ".join(map(str, flags)), runs[0]["queries"], f"{errors:.2%}", epsilon)


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        harness.process([options.binary, "example", folder])
        specs = {"example": folder / "explain.toml"}
        if options.data:
            specs |= {name: replay(options.data / f"{name}.csv", folder) for name in PUBLISHED}
        harness.header("black box", "fixed bound", "sequential, mean", "worst ratio", "worst ε")
        for case in fnmatch.filter(specs, options.only):
            compare_sampling(options.binary, case, specs[case])
        if fnmatch.fnmatch("step", options.only):
            (folder / "step.toml").write_text(STEP)
            compare_refining(options.binary, folder / "step.toml")


if __name__ == "__main__":
    main()
