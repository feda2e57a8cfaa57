"""What the benchmarks share: running paretree as a whole process, and printing ratios."""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Run:
    """One whole process."""

    seconds: float
    peak_megabytes: float
    report: dict[str, Any]

    @property
    def front(self) -> list[tuple[int, int]]:
        return [(point["cost"], point["errors"]) for point in self.report["front"]]


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--binary", type=Path, default=ROOT / "target/release/paretree")
    options.add_argument("--data", type=Path, help="a folder with the public data sets")
    options.add_argument("--only", default="*", help="run the cases whose names match this pattern")
    return options


def process(command: Sequence[object]) -> tuple[float, float]:
    """The wall time and peak megabytes of a command, which must succeed."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            raise RuntimeError(f"{command} failed: {errors.read().decode()}")
    return seconds, usage.ru_maxrss / 1024


def bench_program(package: str, name: str) -> Path:
    """Builds one of the workspace's bench targets."""
    command = ["cargo", "bench", "-q", "-p", package, "--bench", name, "--no-run", "--message-format=json"]
    messages = map(json.loads, subprocess.check_output(command, cwd=ROOT).splitlines())
    return Path(next(item["executable"] for item in messages if item.get("target", {}).get("name") == name))


def paretree(binary: Path, *arguments: object) -> Run:
    """Runs a subcommand that writes a report. The time includes all that `--out` writes."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out"
        seconds, megabytes = process([binary, *arguments, "--out", out])
        return Run(seconds, megabytes, json.loads((out / "report.json").read_text()))


def explain(binary: Path, source: Path, *flags: object) -> Run:
    """The median of repeated runs of `paretree explain`."""
    runs: list[Run] = []
    while keep_repeating([run.seconds for run in runs]):
        runs.append(paretree(binary, "explain", source, *flags))
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def timed(work: Callable[[], object]) -> float:
    """The median seconds of repeated calls."""
    times: list[float] = []
    while keep_repeating(times):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2]


def timed_fit(
    make: Callable[[], Any], fit: Callable[[Any], object], score: Callable[[Any], float], patience: float
) -> tuple[float, float | None]:
    """The seconds of a peer's `fit` and its model's score, or `patience` and None if it takes longer."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def work() -> None:
        models = [make()]
        sender.send("ready")

        def once() -> None:
            fit(models[0])
            models.insert(0, make())

        seconds = timed(once)
        sender.send("fitted")
        sender.send((seconds, score(models[1])))

    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    sender.close()
    receiver.recv()
    result = receiver.recv() and receiver.recv() if receiver.poll(patience + 0.3) else (patience, None)
    child.kill()
    child.join()
    return result


def keep_repeating(times: Sequence[float]) -> bool:
    """Short runs are noisy, so they are repeated: up to five times, for about a third of a second."""
    return len(times) < 5 and sum(times) < 0.3


def geometric_mean(ratios: Iterable[float]) -> float:
    return statistics.geometric_mean(ratios)


def row(*cells: object) -> None:
    """Prints one row of a Markdown table."""
    texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))
