"""Spreads a search's parts and a black box's batches over a Dask cluster.

Dask places each task, and runs it again if its worker dies. What many tasks need, the problem or the model,
is kept by the scheduler: it outlives any worker, and draws no task to the worker that happens to hold it.
"""

import contextlib
import functools
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any

try:
    import cloudpickle
    import distributed
except ImportError as error:
    raise ImportError("a cluster needs Dask: pip install 'paretree[dask]'") from error

from . import _native

_POLL_SECONDS = 0.1
# So long a part that was told to stop has to hand in what it found.
_GRACE_SECONDS = 2.0


class Cluster:
    """Rust calls these methods by name."""

    def __init__(self, client: Any) -> None:
        if not isinstance(client, distributed.Client) or client.asynchronous:
            raise ValueError("`client` must be a distributed.Client that is not asynchronous")
        self._client = client

    def threads(self) -> int:
        # A cluster that scales up on demand has no worker yet.
        return max(1, sum(self._client.nthreads().values()))

    def search(self, search: _native.Search) -> None:
        """Each part is submitted only when a thread is free, so that it starts from the latest models."""
        waiting = [f"{number}/{search.count}" for number in range(search.count, 0, -1)]
        running: set[Any] = set()
        with self._published(search.task) as name:
            stop = distributed.Event(name, self._client)
            try:
                while (waiting or running) and not search.is_over():
                    for _ in range(min(len(waiting), self.threads() - len(running)) if waiting else 0):
                        running.add(self._submit(_solve, name, waiting.pop(), search.known()))
                    for future in _done(running, _POLL_SECONDS):
                        running.remove(future)
                        search.add(future.result())
            finally:
                if running:
                    stop.set()
                    for future in _done(running, _GRACE_SECONDS, all):
                        if future.status == "finished":
                            search.add(future.result())
                    self._client.cancel(list(running))

    def call(self, call: str, is_over: Callable[[], bool]) -> Any:
        """The result of the black box's command for one batch, or None after an interrupt."""
        name = _new_name()
        future = self._submit(_answer, name, call)
        while not _done({future}, _POLL_SECONDS):
            if is_over():
                distributed.Event(name, self._client).set()
                return None
        return future.result()

    @contextlib.contextmanager
    def remote(self, model: Callable[[Any], Any]) -> Iterator[Callable[[Any], Any]]:
        """The model as a function that runs on some worker."""
        with self._published(cloudpickle.dumps(model)) as name:
            yield lambda inputs: self._submit(_predict, name, cloudpickle.dumps(inputs)).result()

    @contextlib.contextmanager
    def _published(self, content: bytes) -> Iterator[str]:
        name = _new_name()
        self._client.publish_dataset(content, name=name)
        try:
            yield name
        finally:
            self._client.unpublish_dataset(name)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        # Bound arguments are not searched for keys or tasks.
        work = functools.partial(_checked, _native.__version__, function, *arguments)
        return self._client.submit(work, key=f"paretree{function.__name__}-{uuid.uuid4().hex}")


def connect(address: str) -> Cluster:
    return Cluster(distributed.Client(address, set_as_default=False))


def _new_name() -> str:
    return f"paretree-{uuid.uuid4().hex}"


def _done(futures: set[Any], seconds: float, enough: Callable[[Iterable[bool]], bool] = any) -> list[Any]:
    """Like `distributed.wait`, which works only for the process's default client."""
    deadline = time.monotonic() + seconds
    while not enough(future.done() for future in futures) and time.monotonic() < deadline:
        time.sleep(0.005)
    return [future for future in futures if future.done()]


# The rest runs on the workers.


def _checked(version: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Another version might share out a search differently, and leave models to no part."""
    if version != _native.__version__:
        raise RuntimeError(f"a worker has paretree {_native.__version__}, but the client has {version}")
    return function(*arguments)


@functools.lru_cache(maxsize=2)
def _fetch(name: str, read: Callable[[bytes], Any]) -> Any:
    return read(distributed.get_client().get_dataset(name))


@contextlib.contextmanager
def _stopped_by(name: str) -> Iterator[_native.Stop]:
    """A flag that follows an event of the cluster. Dask cannot end a task that is running."""
    stop, event = _native.Stop(), distributed.Event(name, distributed.get_client())

    def watch() -> None:
        # If the scheduler is gone, nobody waits for the result.
        with contextlib.suppress(Exception):
            while not (stop.is_set() or event.is_set()):
                time.sleep(0.25)
        stop.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield stop
    finally:
        stop.set()


def _solve(name: str, part: str, known: str) -> str:
    worker = distributed.get_worker()
    memory = (worker.memory_manager.memory_limit or 2**62) // (2 * worker.state.nthreads)
    task: _native.Task = _fetch(name, _native.Task)
    with _stopped_by(name) as stop:
        return task.solve(part, known, memory, stop)


def _answer(name: str, call: str) -> tuple[list[str], str | None]:
    with _stopped_by(name) as stop:
        return _native.answer(call, stop)


def _predict(name: str, inputs: bytes) -> Any:
    return _fetch(name, pickle.loads)(pickle.loads(inputs))
