"""The commands that read a report, beside the start of the process and a copy of the report by Python.

The small report is that of default limits in all classes; the large one has trees of up to 300 tests.
"""

import json
import tempfile
from pathlib import Path

import harness
import workloads

REPORTS: dict[str, list[object]] = {
    "small": ["--class", "all"],
    "large": ["--max-size", 300, "--time-limit", 2],
}
FORMATS = ["python", "rust", "sql", "csv", "markdown", "dot", "svg", "png"]


def times(binary: Path, folder: Path) -> dict[str, float]:
    def command(*words: object) -> float:
        return harness.timed(lambda: harness.process([binary, *words]))

    found = {
        "start of the process": command("--version"),
        "Python reads and writes the JSON": harness.timed(
            lambda: json.dumps(json.loads((folder / "report.json").read_text()))
        ),
        "show": command("show", folder),
        "show --all": command("show", folder, "--all"),
    }
    return found | {f"export {name}": command("export", folder, "--format", name) for name in FORMATS}


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        table = workloads.write(
            workloads.table(workloads.Shape(10_000, 15), seed=12), Path(name) / "table.csv"
        )
        columns = []
        for report, flags in REPORTS.items():
            harness.process([options.binary, "explain", table, *flags, "--out", Path(name) / report])
            columns.append(times(options.binary, Path(name) / report))
    harness.header("ms", *REPORTS)
    for job in columns[0]:
        harness.row(job, *(round(1000 * column[job]) for column in columns))


if __name__ == "__main__":
    main()
