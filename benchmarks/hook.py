#!/usr/bin/env python3
"""What sampling costs beyond the black box itself, and what --jobs gains on a slow one."""

import tempfile
from pathlib import Path

import harness

# A black box that takes next to no time, on the inputs and predicates of the example.
QUICK = "awk -F, 'NR > 1 { print ($2 > 3500 + 400 * $4 && $3 > 540 && $1 > 24) }'"
SLOW = "sh -c 'tail -n +2 | while read -r row; do sleep 0.01; echo yes; done'"


def main() -> None:
    binary = harness.parser(__doc__).parse_args().binary
    with tempfile.TemporaryDirectory() as folder:
        harness.process([binary, "example", folder])
        spec = Path(folder) / "explain.toml"
        # With no ε to stop at, a run makes all of --max-queries.
        spec.write_text(spec.read_text().replace("epsilon = 0.05", ""))
        harness.header("samples", "seconds", "peak MB")
        for samples in (20_000, 200_000, 2_000_000):
            run = harness.explain(binary, spec, "--command", QUICK, "--max-queries", samples)
            harness.row(f"{samples:,}", run.seconds, round(run.peak_megabytes))
        harness.header("jobs", "seconds for 400 queries of 10 ms")
        for jobs in (1, 2, 8):
            run = harness.explain(binary, spec, "--command", SLOW, "--max-queries", 400, "--jobs", jobs)
            harness.row(jobs, run.seconds)


if __name__ == "__main__":
    main()
