#!/usr/bin/env python3
"""What sampling costs beyond the black box itself, and what --jobs gains on a slow one."""

import functools
import tempfile
from pathlib import Path

import harness

# A black box that takes next to no time, on the inputs and predicates of the example.
QUICK = "awk -F, 'NR > 1 { print ($2 > 3500 + 400 * $4 && $3 > 540 && $1 > 24) }'"
SLOW = "sh -c 'tail -n +2 | while read -r row; do sleep 0.01; echo yes; done'"


def hook_alone(binary: Path, spec: Path, samples: int) -> float:
    """The seconds of one call of the quick black box on all the inputs of a run."""
    with tempfile.TemporaryDirectory() as out:
        recording = f"sh -c 'tee -a {out}/inputs | tail -n +2 | sed s/.*/a/'"
        harness.process(
            [binary, "explain", spec, "--command", recording, "--max-queries", samples, "--out", out]
        )
        return harness.timed(functools.partial(harness.process, ["sh", "-c", f"{QUICK} {out}/inputs"]))


def main() -> None:
    binary = harness.parser(__doc__).parse_args().binary
    with tempfile.TemporaryDirectory() as folder:
        harness.process([binary, "example", folder])
        spec = Path(folder) / "explain.toml"
        # With no ε to stop at, a run makes nearly all of --max-queries.
        spec.write_text(spec.read_text().replace("epsilon = 0.05", ""))
        harness.header("queries", "seconds", "peak MB", "the hook alone, s", "ratio")
        for samples in (20_000, 200_000, 2_000_000):
            run = harness.explain(binary, spec, "--command", QUICK, "--max-queries", samples)
            alone = hook_alone(binary, spec, samples)
            harness.row(f"{samples:,}", run.seconds, round(run.peak_megabytes), alone, run.seconds / alone)
        harness.header("jobs", "seconds with --max-queries 400, at 10 ms each")
        for jobs in (1, 2, 8):
            run = harness.explain(binary, spec, "--command", SLOW, "--max-queries", 400, "--jobs", jobs)
            harness.row(jobs, run.seconds)


if __name__ == "__main__":
    main()
