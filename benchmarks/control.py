"""Controllers: simulator steps against the baseline, and times beside Broccoli's reference times."""

import fnmatch
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import harness

# The task, depth and size, and the seconds that Broccoli was recorded to take for its one best tree.
CASES = [
    ("mountain-car", 2, 3, 0.012),
    ("mountain-car", 3, 4, 0.55),
    ("cart-pole", 2, 3, 0.33),
    ("pendulum", 2, 3, 0.89),
    ("mountain-car", 3, 7, None),
    ("cart-pole", 3, 4, None),
    ("pendulum", 3, 4, None),
]
BASELINE = 0


def median_run(*words: object) -> dict[str, Any]:
    runs: list[dict[str, Any]] = []
    while harness.keep_repeating([run["seconds"] for run in runs]):
        runs.append(json.loads(subprocess.check_output([str(word) for word in words])))
    return sorted(runs, key=lambda run: run["seconds"])[len(runs) // 2]


def in_process(program: Path, only: str, patience: int) -> None:
    cores = os.cpu_count()
    harness.header(
        *("task", "depth", "size", "steps", "baseline's", "ratio"),
        *("s, 1 thread", f"s, {cores} threads", "baseline's s", "Broccoli's s"),
    )
    for task, depth, size, published in CASES:
        if not fnmatch.fnmatch(f"{task}-{depth}-{size}", only):
            continue
        alone, together = (median_run(program, task, depth, size, threads, 600) for threads in (1, cores))
        baseline = median_run(program, task, depth, size, BASELINE, patience)
        assert alone["complete"] and together["losses"] == alone["losses"]
        assert not baseline["complete"] or baseline["losses"] == alone["losses"]
        over, ratio = "" if baseline["complete"] else "> ", baseline["steps"] // alone["steps"]
        harness.row(
            *(task, depth, size, f"{alone['steps']:,}", f"{over}{baseline['steps']:,}", f"{over}{ratio}"),
            *(alone["seconds"], together["seconds"], f"{over}{baseline['seconds']:.3g}", published or ""),
        )


def through_a_pipe(binary: Path, only: str) -> None:
    harness.header("example", "depth", "size", "s", "MB")
    for task, depth, size, _ in CASES[:5]:
        if fnmatch.fnmatch(f"pipe-{task}-{depth}-{size}", only):
            spec = harness.ROOT / "examples" / task / "control.toml"
            run = harness.paretree(binary, "control", spec, "--max-depth", depth, "--max-size", size)
            assert run.report["complete"]
            harness.row(task, depth, size, run.seconds, round(run.peak_megabytes))


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--patience", type=int, default=4, help="the seconds that the baseline gets")
    parser.add_argument("--program", type=Path, help="control/benches/steps, if it is built already")
    options = parser.parse_args()
    in_process(
        options.program or harness.bench_program("paretree-control", "steps"), options.only, options.patience
    )
    through_a_pipe(options.binary, options.only)


if __name__ == "__main__":
    main()
