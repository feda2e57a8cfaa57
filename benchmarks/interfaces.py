"""The same jobs through the command, the Rust library and the Python package, on a small and a large table.

The command is a whole process and Rust a call, both from files; Python starts from a pandas frame and a loaded
report. Cases are named SIZE/JOB. Needs the paretree package, pandas and `rate`.
"""

import fnmatch
import functools
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import harness
import paretree
import workloads
from workloads import Shape

SEED = 27
SHAPES = {"small": Shape(500, 8), "large": Shape(50_000, 12)}
HOOK = ["awk", "-F,", "NR > 1 { print ($1 > 0.3 && $2 < 1 || $3 * $4 > 0.5) }"]
EXPLAIN: dict[str, dict[str, Any]] = {
    "tree": {},
    "diagram": {"class": "diagram"},
    "list": {"class": "list"},
    "set": {"class": "set"},
    "ensemble": {"ensemble": 3, "max_size": 3, "cuts": 8},
    "maxsat": {"engine": "maxsat", "max_size": 2, "cuts": 1},
    "balanced accuracy": {"measure": "balanced-accuracy"},
    "f1": {"measure": "f1", "positive": "1"},
    "leaf accuracy": {"measure": "leaf-accuracy", "min_leaf": 20},
    "cost of tests": {"cost_per_sample": True},
    "disparity": {"group": "group", "max_disparity": 0.05, "max_depth": 2},
    "regression": {"measure": "squared-error", "label": "x0"},
    "survival": {"measure": "survival", "label": "time", "event": "group", "ignore": []},
    "hook": {"command": HOOK, "epsilon": 0.05},
}


class Job(NamedTuple):
    name: str
    # The subcommand, its spec or report, and its further arguments.
    words: list[object]
    python: Callable[[], object]


def write_spec(path: Path, keys: dict[str, Any]) -> Path:
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
    return path


def jobs(shape: Shape, folder: Path) -> Iterator[Job]:
    frame = workloads.table(shape, SEED)
    frame = frame.assign(group=(frame["x1"] > 0).astype(int), time=frame["x0"].abs() + 1)
    table = workloads.write(frame, folder / "table.csv")
    for name, own in EXPLAIN.items():
        keys: dict[str, Any] = {"label": "label", "ignore": ["time"], **own}
        spec = write_spec(folder / f"{name}.toml", {"data": table.name} | keys)
        keys["class_"] = keys.pop("class", "tree")
        yield Job(name, ["explain", spec], functools.partial(paretree.explain, None, frame, **keys))

    exact = frame.iloc[:, :8].assign(label=(frame["x0"] > 0.3) & (frame["x1"] < 1) ^ (frame["x2"] > 0))
    spec = write_spec(folder / "exact.toml", {"data": workloads.write(exact, folder / "exact.csv").name})
    yield Job("smallest", ["smallest", spec], lambda: paretree.smallest(exact, label="label"))
    yield Job("inspect", ["inspect", spec], lambda: paretree.inspect(exact, label="label"))

    example = harness.ROOT / "examples/mountain-car/control.toml"
    yield Job("control", ["control", example], lambda: paretree.control(spec=example))

    report, proven = folder / "report", folder / "proven"
    front = paretree.explain(None, frame, label="label", out=report)
    paretree.explain(None, frame, label="label", cuts=1, max_size=2, certify=True, out=proven)
    yield Job("predict", ["predict", report, table], lambda: front.predict(frame))
    yield Job("evaluate", ["evaluate", report, table], lambda: front.evaluate(frame, frame["label"]))
    yield Job("export", ["export", report, "--format", "sql"], lambda: front[-1].export("sql"))
    yield Job("verify", ["verify", proven], lambda: paretree.verify(proven))


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    library = harness.bench_program("paretree", "library")
    rows: dict[str, list[float]] = {}
    for size, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as name:
            for job in jobs(shape, Path(name)):
                if fnmatch.fnmatch(f"{size}/{job.name}", options.only):
                    words = [*job.words, "--out", f"{name}/asked"] if job.name == "hook" else job.words
                    command = harness.timed(functools.partial(harness.process, [options.binary, *words]))
                    call = [str(word) for word in (library, *job.words[:2], f"{name}/table.csv")]
                    rust = float(subprocess.check_output(call, cwd=name))
                    rows.setdefault(job.name, []).extend([command, rust, harness.timed(job.python)])
    harness.header("ms", *(f"{size}, {way}" for size in SHAPES for way in ("command", "Rust", "Python")))
    for name, seconds in rows.items():
        harness.row(name, *(f"{1000 * each:.{int(each < 0.01)}f}" for each in seconds))


if __name__ == "__main__":
    main()
