"""A search and a slow black box on a local Dask cluster of one-thread workers, beside one thread of one process.

The cases `estimate/*` time each part of a finer split, and replay those times on more workers than there are.
Needs the paretree package, distributed and pandas.
"""

import fnmatch
import functools
import heapq
import time
from collections.abc import Callable
from typing import Any

import distributed
import numpy as np

import harness
import paretree
import workloads

Job = Callable[..., paretree.Front]
SEARCHES: dict[str, tuple[workloads.Shape, dict[str, Any]]] = {
    "thresholds": (workloads.Shape(2_500, 24, labels=4), {"max_depth": 3, "cuts": "all"}),
    "deep-tree": (workloads.Shape(5_000, 110, labels=3, levels=2), {"max_depth": 5}),
    "diagram": (workloads.Shape(3_000, 64, levels=2), {"class_": "diagram", "max_size": 6}),
}


def search(name: str, scale: float) -> Job:
    shape, options = SEARCHES[name]
    frame = workloads.table(
        workloads.Shape(shape.rows, round(shape.columns * scale), shape.labels, shape.levels)
    )
    return functools.partial(
        paretree.explain, None, frame, label="label", time_limit=3600, threads=1, **options
    )


def slow_model(rows: Any) -> Any:
    """Computes for a millisecond on each row."""
    end = time.thread_time() + len(rows) / 1000
    while time.thread_time() < end:
        np.sort(np.sin(np.arange(2000)))
    return rows["x0"] + rows["x1"] > 0


def black_box() -> Job:
    pool = workloads.table(workloads.Shape(8_000, 4)).drop(columns="label")
    return functools.partial(paretree.explain, slow_model, pool, max_size=3, epsilon=0.01, threads=1)


def local_cluster(workers: int) -> Any:
    return distributed.Client(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )


def timed(job: Job, **options: Any) -> tuple[float, paretree.Front]:
    start = time.perf_counter()
    front = job(**options)
    assert front.complete
    return time.perf_counter() - start, front


def compare(name: str, job: Job, workers: list[int]) -> None:
    """A count of 0 stands for one process with no cluster."""
    fronts = []
    for count in workers:
        if count == 0:
            seconds, front = timed(job)
        else:
            with local_cluster(count) as client:
                client.run(lambda: paretree.__version__)
                seconds, front = timed(job, client=client)
        fronts.append([(point.cost, point.errors) for point in front])
        harness.row(name, count or "no cluster", seconds)
    assert all(front == fronts[0] for front in fronts)


def makespan(parts: list[float], workers: int) -> float:
    """Each part goes to the first worker that is free."""
    ends = [0.0] * workers
    for seconds in parts:
        heapq.heapreplace(ends, ends[0] + seconds)
    return max(ends)


def estimate(name: str, job: Job, workers: list[int]) -> None:
    alone, _ = timed(job)
    with local_cluster(2) as client:
        for count in workers:
            with distributed.get_task_stream(client) as stream:
                timed(job, client=client, parts=4 * count)
            spans = sorted(
                (span["start"], span["stop"]) for task in stream.data for span in task["startstops"]
            )
            parts = [stop - start for start, stop in spans]
            harness.row(
                name, alone, count, len(parts), sum(parts), max(parts), alone / makespan(parts, count)
            )


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--workers", type=int, nargs="+", help="the counts to compare; 0 is no cluster")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the columns of each search")
    options = parser.parse_args()
    jobs: dict[str, Callable[[], Job]] = {
        name: functools.partial(search, name, options.scale) for name in SEARCHES
    }
    harness.header("case", "workers", "seconds")
    for name, job in (jobs | {"black-box": black_box}).items():
        if fnmatch.fnmatch(f"measure/{name}", options.only):
            compare(name, job(), options.workers or [0, 1, 2])
    harness.header(
        "case", "one thread s", "workers", "parts", "all parts s", "longest s", "estimated speed-up"
    )
    for name, job in jobs.items():
        if fnmatch.fnmatch(f"estimate/{name}", options.only):
            estimate(name, job(), options.workers or [16, 128])


if __name__ == "__main__":
    main()
