"""What a run gives when it is stopped, beside greedy and anytime peers; and `auto` beside each engine.

Cases are named PART/SET, for example `greedy/vote` or `auto/paper/loan`. The peers are scikit-learn,
pytrees-rs, pystreed and wittgenstein.
"""

import csv
import fnmatch
import json
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import harness

BINARY = [
    "vote",
    "tic-tac-toe",
    "anneal",
    "heart-cleveland",
    "kr-vs-kp",
    "german-credit",
    "mushroom",
    "vehicle",
    "compas",
]
NUMERIC = ["bank", "raisin", "rice", "wilt", "segment", "magic"]
SIZE = 20
DEPTH = 7

Pairs = list[tuple[int, int]]


@dataclass(frozen=True)
class Table:
    name: str
    path: Path

    def arrays(self) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        with self.path.open(newline="") as file:
            rows = list(csv.reader(file))[1:]
        inputs = np.array([row[:-1] for row in rows], dtype=np.float64)
        return inputs, np.unique([row[-1] for row in rows], return_inverse=True)[1]


def generate(folder: Path) -> Table:
    """Binary columns, labelled by six random conjunctions, with a tenth of the labels flipped."""
    random = np.random.default_rng(0)
    inputs = random.integers(0, 2, (4000, 40))
    terms = [inputs[:, random.choice(40, 4, replace=False)].all(axis=1) for _ in range(6)]
    labels = np.any(terms, axis=0) ^ (random.random(4000) < 0.1)
    names = ",".join([*(f"x{column}" for column in range(40)), "label"])
    path = folder / "generated.csv"
    np.savetxt(path, np.column_stack([inputs, labels]), fmt="%d", delimiter=",", header=names, comments="")
    return Table("generated", path)


def errors(model: Any, inputs: Any, labels: Any) -> int:
    return int((np.asarray(model.predict(inputs)) != labels).sum())


def greedy_trees(table: Table) -> Pairs:
    """The size and errors of scikit-learn's best-first tree of each size."""
    from sklearn.tree import DecisionTreeClassifier

    inputs, labels = table.arrays()
    trees = (DecisionTreeClassifier(max_leaf_nodes=size + 1, random_state=0) for size in range(1, SIZE + 1))
    return [
        (int(tree.fit(inputs, labels).get_n_leaves()) - 1, errors(tree, inputs, labels)) for tree in trees
    ]


def deep_pytrees(table: Table, seconds: float) -> int:
    """Its anytime search, by limited discrepancy."""
    from pytrees import DL85Classifier
    from pytrees.rules import DiscrepancyRule

    inputs, labels = table.arrays()
    tree = DL85Classifier(
        max_depth=DEPTH, max_time=seconds, heuristic="information_gain", discrepancy=DiscrepancyRule()
    )
    return errors(tree.fit(inputs, labels), inputs, labels)


def deep_streed(table: Table, seconds: float) -> int:
    from pystreed import STreeDClassifier

    inputs, labels = table.arrays()
    binary = inputs.astype(int)
    return errors(STreeDClassifier(max_depth=DEPTH, time_limit=seconds).fit(binary, labels), binary, labels)


def ripper(table: Table) -> Pairs:
    """The literals and errors of RIPPER's rules for either label, cut off after each rule."""
    import pandas as pd
    from wittgenstein import RIPPER

    inputs, labels = table.arrays()
    frame = pd.DataFrame(inputs.astype(int)).add_prefix("x")
    found = []
    for label in (0, 1):
        model = RIPPER(max_total_conds=2 * SIZE, random_state=0)
        model.fit(frame, labels, pos_class=label)
        fired, size = np.zeros(len(labels), dtype=bool), 0
        for rule in model.ruleset_.rules:
            fired |= np.all([frame[test.feature] == test.val for test in rule.conds], axis=0)
            size += len(rule.conds)
            found.append((size, int((fired != (labels == label)).sum())))
    return sorted(pair for pair in found if pair[0] <= SIZE)


def least(front: Pairs, size: int) -> int:
    return min(errors for own, errors in front if own <= size)


@dataclass(frozen=True)
class Bench:
    binary: Path
    only: str
    scale: float
    peers: Path

    def chosen(self, part: str, tables: list[Table]) -> Iterator[Table]:
        return (table for table in tables if fnmatch.fnmatch(f"{part}/{table.name}", self.only))

    def front(self, table: Table, seconds: float, kind: str, *limits: object) -> Pairs:
        flags = ["--class", kind, "--cuts", "all", "--time-limit", seconds * self.scale, *limits]
        return harness.paretree(self.binary, "explain", table.path, *flags).front

    def peer(self, run: Callable[..., Any], table: Table, *arguments: object) -> Any:
        """A peer's result, from the file of earlier ones if it is there."""
        known = json.loads(self.peers.read_text()) if self.peers.exists() else {}
        key = " ".join([run.__name__, table.name, *map(str, arguments)])
        if key not in known:
            known[key] = run(table, *arguments)
            self.peers.write_text(json.dumps(known))
        return known[key]

    def by_size(self, table: Table, theirs: Pairs, seconds: float, kinds: list[str]) -> None:
        """Errors at the peer's largest size, and at how many of its sizes ours are fewer, equal, more."""
        largest = theirs[-1][0]
        cells: list[object] = [table.name, largest, least(theirs, largest)]
        for kind in kinds:
            ours = self.front(table, seconds, kind, "--max-size", SIZE)
            signs = [np.sign(least(ours, size) - least(theirs, size)) for size in dict(theirs)]
            cells += [least(ours, largest), " / ".join(str(signs.count(sign)) for sign in (-1, 0, 1))]
        harness.row(*cells)

    def greedy(self, tables: list[Table]) -> None:
        harness.header("set", "size", "scikit-learn", "tree", "fewer / equal / more", "diagram", "the same")
        for table in self.chosen("greedy", tables):
            self.by_size(table, self.peer(greedy_trees, table), 2, ["tree", "diagram"])

    def deep(self, tables: list[Table]) -> None:
        harness.header("set", "pytrees-rs", "STreeD", "paretree", "its size")
        for table in self.chosen("deep", tables):
            theirs = [self.peer(run, table, 10) for run in (deep_pytrees, deep_streed)]
            size, ours = self.front(table, 10, "tree", "--max-depth", DEPTH, "--max-size", 2**DEPTH - 1)[-1]
            harness.row(table.name, *theirs, ours, size)

    def rules(self, tables: list[Table]) -> None:
        harness.header("set", "literals", "RIPPER", "list", "fewer / equal / more", "set", "the same")
        for table in self.chosen("rules", tables):
            self.by_size(table, self.peer(ripper, table), 10, ["list", "set"])

    def auto(self, specs: dict[str, Path]) -> None:
        """An engine is stopped once it has taken longer than `auto`, for then it is not the better."""
        harness.header("case", "auto (s)", "search (s)", "maxsat (s)", "auto / better", "on target")
        for name in fnmatch.filter(specs, self.only):
            auto = harness.explain(self.binary, specs[name])
            if not auto.report["complete"]:
                harness.row(name, "stopped", "", "", "", "")
                continue
            limit = ["--time-limit", 1.5 * auto.seconds + 0.02]
            times = [self.engine(specs[name], engine, limit) for engine in ("search", "maxsat")]
            better = min((time for time in times if time is not None), default=auto.seconds)
            met = auto.seconds <= max(1.5 * better, better + 0.02)
            shown = ["slower" if time is None else time for time in times]
            harness.row(name, auto.seconds, *shown, auto.seconds / better, "yes" if met else "NO")

    def engine(self, spec: Path, engine: str, limit: list[Any]) -> float | None:
        try:
            run = harness.explain(self.binary, spec, "--engine", engine, *limit)
        except RuntimeError as refusal:
            if engine != "maxsat" or "too large" not in str(refusal):
                raise
            return None
        return run.seconds if run.report["complete"] else None


def generated_specs(table: Table) -> dict[str, Path]:
    specs = {}
    for kind in ("tree", "diagram", "list", "set"):
        spec = table.path.with_name(f"{kind}.toml")
        spec.write_text(f'data = "{table.path.name}"\nlabel = "label"\nclass = "{kind}"\nmax_size = 3\n')
        specs[f"auto/generated/{kind}"] = spec
    return specs


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--cases", type=Path, help="a folder of suites of specs, for `auto`")
    parser.add_argument("--time-scale", type=float, default=1, help="multiplies paretree's 2 s and 10 s")
    parser.add_argument("--peers", type=Path, help="a file that keeps the peers' errors between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bench = Bench(
            options.binary, options.only, options.time_scale, options.peers or folder / "peers.json"
        )
        generated = generate(folder)
        specs = generated_specs(generated)
        for spec in sorted(options.cases.glob("*/*.toml")) if options.cases else []:
            specs[f"auto/{spec.parent.name}/{spec.stem}"] = spec
        binary, numeric = (
            [Table(name, options.data / f"{name}.csv") for name in names if options.data]
            for names in (BINARY, NUMERIC)
        )
        bench.auto(specs)
        bench.greedy([generated, *binary, *numeric])
        bench.deep([generated, *binary])
        bench.rules([generated, *binary])


if __name__ == "__main__":
    main()
