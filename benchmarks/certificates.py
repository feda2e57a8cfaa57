"""The time to certify and to verify a front, and the size of its proofs.

Without --cases only the generated workload runs. Needs numpy and pandas, and `rate` on PATH.
"""

import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import harness
import workloads

INCOMPLETE = 3
SHAPE = workloads.Shape(rows=1_000, columns=8, levels=2)


def run(*command: object) -> None:
    """A certificate with gaps is a result too."""
    ended = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if ended.returncode not in (0, INCOMPLETE):
        raise RuntimeError(f"{command} failed: {ended.stderr}")


def measure(binary: Path, name: str, source: Path, *flags: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        explain = partial(run, binary, "explain", source, *flags, "--out", folder)
        plain = harness.timed(explain)
        certified = harness.timed(partial(explain, "--certify"))
        verified = harness.timed(partial(run, binary, "verify", folder))
        certificate = Path(folder) / "certificate"
        bases = [
            step["basis"] for step in json.loads((certificate / "certificate.json").read_text())["steps"]
        ]
        proofs = bases.count("proof")
        steps = f"{proofs + bases.count('counting')} of {len(bases)}"
        sizes = [sum(file.stat().st_size for file in certificate.glob(end)) for end in ("*.cnf", "*.drat")]
    harness.row(name, steps, proofs, plain, certified, verified, *(f"{size / 1000:,.0f}" for size in sizes))


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--cases", type=Path, help="a folder of specs to certify")
    options = parser.parse_args()
    harness.header(
        "case",
        "steps certified",
        "proofs",
        "explain, s",
        "with --certify, s",
        "verify, s",
        "CNF, kB",
        "DRAT, kB",
    )
    for spec in sorted(options.cases.glob(f"{options.only}.toml")) if options.cases else []:
        measure(options.binary, spec.stem, spec)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "samples.csv"
        workloads.write(workloads.table(SHAPE), table)
        for kind in ("tree", "diagram", "list", "set"):
            measure(options.binary, f"generated {kind}", table, "--class", kind, "--max-size", 4)


if __name__ == "__main__":
    main()
