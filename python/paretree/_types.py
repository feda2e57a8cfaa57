"""What Python knows about a report beyond its texts: label values, column names, and functions."""

import json
from dataclasses import dataclass
from typing import Any

from . import _native
from ._frames import Frame, Functions, Table
from ._labels import Labels


@dataclass
class Types:
    labels: Labels
    # The names that an array's columns get.
    columns: list[str] | None
    functions: dict[str, Any]
    # The derived columns that are functions, whether or not these are at hand.
    derived: set[str]

    @classmethod
    def of(cls, report: _native.Report, functions: Functions) -> "Types":
        fields = json.loads(report.to_json())
        try:
            stored = fields["run"].get("python", {})
            values = {name: stored.get("labels", {}).get(name, name) for name in fields["labels"]}
            labels = Labels(values, stored.get("dtype"))
            labels.decode(values)
            return cls(labels, stored.get("columns"), dict(functions), set(stored.get("functions", ())))
        except (AttributeError, OverflowError, TypeError, ValueError) as error:
            raise ValueError(f"the report's `run.python` is damaged: {error}") from error

    def to_json(self) -> dict[str, Any]:
        names = {"columns": self.columns, "functions": sorted(self.derived)}
        return self.labels.to_json() | {key: value for key, value in names.items() if value}

    def record(self, report: _native.Report) -> _native.Report:
        stored = self.to_json()
        return report.with_types(json.dumps(stored)) if stored else report

    def table(self, data: Any, needed: set[str]) -> Table:
        """The columns that are needed. A derived one is computed unless the table has it."""
        frame = Frame(data, self.columns)
        absent = needed.difference(frame.names)
        if lacking := sorted(absent & self.derived - self.functions.keys()):
            raise ValueError(
                f"{lacking[0]!r} was derived by a Python function, which no report holds: give it as in "
                f"load(path, derived={{{lacking[0]!r}: function}}), or add the column to X"
            )
        functions = {name: function for name, function in self.functions.items() if name in absent}
        # If a column is absent, Rust gets them all and names the nearest.
        return frame.table(
            functions, needed if absent <= functions.keys() else None, set(frame.names) - needed
        )
