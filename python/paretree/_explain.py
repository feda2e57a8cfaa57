"""`explain`: from a model or labelled rows to a front."""

import contextlib
import json
import os
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from . import _drawn, _native, _options
from ._frames import Frame, Functions, default_names
from ._front import Front
from ._host import Host, predictor
from ._labels import NUMERIC_MEASURES, Numbers
from ._types import Types

if TYPE_CHECKING:
    from ._cluster import Cluster

_Result = TypeVar("_Result")


def explain(
    model: Any = None,
    X: Any = None,
    y: Any = None,
    *,
    columns: Sequence[str] | None = None,
    frame: str | None = None,
    spec: str | os.PathLike[str] | None = None,
    client: Any = None,
    parts: int | None = None,
    **options: Any,
) -> Front:
    """Finds every best trade-off between agreeing with a model and being simple.

    Args:
        model: A function from a table to a label for each row, an object with such a `predict`, or the
            path of an ONNX file. It is None if the rows are labelled already.
        X: The inputs: an array, a pandas or Polars frame, the path of a table, or distributions such as
            `{"age": {"integer": [18, 80]}}`.
        y: In place of a model, a label for each row. Or name a column of X with `label=`.
        columns: The names of an array's columns; x0, x1 and so on by default.
        frame: What the model gets when X is not in memory: "pandas", "polars" or "numpy".
        spec: A spec file, which the other arguments override.
        client: A Dask client, over whose workers the model's batches and the search are spread.
        parts: The number of parts of the cluster's search; four for each thread by default.
        **options: The keys of a spec, such as `max_size`, `epsilon` and `time_limit`. Write `class_` for
            `class`. A value of `derived` may be a function from the table to a column, and `weights` a
            number for each row.

    Raises:
        ValueError: For bad input or a bad option.
        KeyboardInterrupt: After Ctrl-C. Its attribute `front` is the front so far, if there is one.
    """
    if frame not in (None, *_drawn.LIBRARIES):
        raise ValueError(f"`frame` must be one of {_drawn.LIBRARIES}, not {frame!r}")
    if model is not None and y is not None:
        raise ValueError("give a model or the labels `y`, not both")
    cluster = _cluster(client, parts)
    run = Run(X, columns, options, lambda keys: _native.Job(keys, spec, cluster, parts))
    inputs = run.inputs(y, model, frame)
    host, predict = run.host, run.host.model
    if model is not None and (run.settings["timeout"] is not None or run.settings["retries"] is not None):
        host.warnings.append("`timeout` and `retries` apply to a command, not to a model in Python")
    with cluster.remote(predict) if cluster and predict else contextlib.nullcontext(predict) as host.model:
        report, raised = run.job.explain(inputs)
    return run.deliver(run.front(report), raised, "front")


class Run:
    """What the calls share: the options and the table on the way in, and the result on the way out."""

    host: Host

    def __init__(
        self,
        X: Any,
        columns: Sequence[str] | None,
        options: dict[str, Any],
        job: Callable[[dict[str, Any]], _native.Job],
    ) -> None:
        laws, self._pool = _drawn.declarations(X), None
        if laws is not None:
            options["input"] = laws
        elif isinstance(X, str | os.PathLike):
            options["data"] = X
        elif X is not None:
            self._pool = Frame(X, columns)
        self._weights = _take_weights(options, self._pool)
        self._keys, self._functions = _options.split(options)
        self.job = job(self._keys)
        self.settings: dict[str, Any] = json.loads(self.job.options())
        self._names: list[str] | None = None

    def inputs(self, y: Any, model: Any = None, frame: str | None = None) -> tuple[Host, Any, Any]:
        """The host, the table and the labels, as the job takes them."""
        pool, settings, functions = self._pool, self.settings, self._functions
        has_command = settings["command"] or (settings["blackbox"] or {}).get("command")
        if model is not None and self._keys.get("command"):
            raise ValueError("give a model or a `command`, not both")
        if pool is not None and y is None:
            pool, y = _take_label(pool, settings["label"], is_pool=model is not None or bool(has_command))
        if pool is None and y is not None:
            raise ValueError("the labels `y` need X as an array or a frame")
        has_files = settings["test"] or not pool and settings["data"]
        if functions and (has_command or settings["refine"] or has_files):
            raise ValueError(
                "a derived column that is a function does not go with `refine`, a command or files"
            )

        laws = settings.get("input", [])
        self._names = pool.names if pool else [law["name"] for law in laws] or None
        predict = None if model is None else predictor(model, self._names)
        library = frame or (pool.library if pool else _drawn.library_for(model))
        self.host = host = Host(predict, pool, laws, library, functions)
        if settings["measure"] in NUMERIC_MEASURES:
            host.labels = Numbers()
        labels = host.labels.encode(y, "y", pool.rows) if pool and y is not None else None
        table = pool.table({**functions, **self._weights}, ignore=settings["ignore"]) if pool else None
        return host, table, labels

    def front(self, report: _native.Report) -> Front:
        """The report with Python's types, which are added to its folder too."""
        host, names, settings = self.host, self._names, self.settings
        if settings["measure"] == "f1" and host.labels.values:
            host.labels.admit(json.loads(report.to_json())["labels"])
        is_named = names is not None and names != default_names(len(names))
        types = Types(host.labels, names if is_named else None, dict(self._functions), set(self._functions))
        front = Front(types.record(report), types, notes=host.notes)
        if settings["out"] and types.to_json():
            front.save(settings["out"], png=settings["png"])
        return front

    def deliver(self, result: _Result, raised: BaseException | None, name: str) -> _Result:
        """Gives the result, or raises what cut the run short, with the result as its attribute `name`."""
        raise_if_cut_short(result, raised, name)
        for warning in self.host.warnings:
            warnings.warn(warning, stacklevel=3)
        return result


def raise_if_cut_short(result: object, raised: BaseException | None, name: str) -> None:
    if raised is not None:
        vars(raised)[name] = result
        raised.add_note(f"The {name} so far is this exception's attribute `{name}`.")
        raise raised


def _cluster(client: Any, parts: int | None) -> "Cluster | None":
    if parts is not None and (client is None or not isinstance(parts, int) or parts < 1):
        raise ValueError("`parts` must be a number of at least 1, and needs `client`")
    if client is None:
        return None
    from ._cluster import Cluster

    return Cluster(client)


def _take_weights(options: dict[str, Any], frame: Frame | None) -> Functions:
    """Weights that are given for each row become one more column, which the model does not get."""
    weights = options.get("weights")
    if weights is None or isinstance(weights, str):
        return {}
    if frame is None:
        raise ValueError("`weights` for each row need X as an array or a frame")
    options["weights"] = name = "sample weight"
    return {name: lambda _: weights}


def _take_label(frame: Frame, label: str | None, is_pool: bool) -> tuple[Frame, Any]:
    """The inputs and the labels. A black box does not get its pool's label."""
    if is_pool:
        return frame.without(label) if label in frame.names else frame, None
    if label is None:
        raise ValueError("there is nothing to explain: give a model, the labels `y`, or `label=` a column")
    return frame.without(label), frame.column(frame.position(label))
