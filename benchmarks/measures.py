"""Each measure's whole front, as a process, beside STreeD's `fit` for one tree on the same predicates.

Needs pystreed, scikit-learn and pandas. Without --data the classification tasks use a generated table.
"""

import argparse
import fnmatch
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pystreed
from pystreed.data import CostSpecifier, FeatureCostSpecifier
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier

import harness
import workloads

# A wrong answer weighs as much as this many tests.
ERROR_COST = 20


@dataclass(frozen=True)
class Case:
    """`ours` and `theirs` give the same objective, from a report and from a fitted peer."""

    frame: pd.DataFrame
    flags: list[object]
    make: Callable[[], Any]
    fit: Callable[[Any], object]
    theirs: Callable[[Any], float]
    ours: Callable[[dict[str, Any]], float] = lambda report: report["front"][-1]["correctness"]


def last_loss(report: dict[str, Any]) -> float:
    return float(report["front"][-1]["loss"])


def classification(frame: pd.DataFrame, depth: int) -> Iterator[tuple[str, Case]]:
    x, y = frame.iloc[:, :-1].to_numpy(), frame.iloc[:, -1].to_numpy()

    def by_task(task: str, flags: list[object], score: Callable[[Any, Any], float]) -> Case:
        return Case(
            frame,
            flags,
            lambda: pystreed.STreeDClassifier(task, max_depth=depth, cost_complexity=0),
            lambda model: model.fit(x, y),
            lambda model: score(y, model.predict(x)),
        )

    def by_costs(
        flags: list[object], matrix: list[list[int]], test: int, ours: Callable[[Any], float]
    ) -> Case:
        costs = CostSpecifier(matrix, [FeatureCostSpecifier(test, test, "", i, i) for i in range(x.shape[1])])

        def total(model: Any) -> float:
            return float(np.array(matrix)[y, model.predict(x)].sum() + test * tests_met(model.get_tree(), x))

        make = lambda: pystreed.STreeDCostSensitiveClassifier(max_depth=depth)
        return Case(frame, flags, make, lambda model: model.fit(x, y, costs), total, ours)

    def cheapest(report: dict[str, Any]) -> float:
        return float(min(ERROR_COST * point["errors"] + point["cost"] for point in report["front"]))

    balanced = by_task(
        "balanced-accuracy", ["--measure", "balanced-accuracy"], metrics.balanced_accuracy_score
    )
    yield "balanced-accuracy", balanced
    yield "f1", by_task("f1-score", ["--measure", "f1", "--positive", 1], metrics.f1_score)
    yield "error-costs", by_costs(["--label-weights", "0=5,1=1"], [[0, 5], [1, 0]], 0, last_loss)
    yield "test-costs", by_costs(["--cost-per-sample"], [[0, ERROR_COST], [ERROR_COST, 0]], 1, cheapest)


def tests_met(node: Any, x: Any) -> int:
    if node.is_leaf_node():
        return 0
    holds = x[:, node.feature] == 1
    return len(x) + tests_met(node.left_child, x[~holds]) + tests_met(node.right_child, x[holds])


def fairness(frame: pd.DataFrame, depth: int) -> Iterator[tuple[str, Case]]:
    """The group is the evenly divided column that tells most about the label. Trees may test it."""
    inputs, y = frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()
    even = inputs.loc[:, inputs.mean().between(0.2, 0.8)]
    group = even.corrwith(frame.iloc[:, -1]).abs().idxmax()
    x = np.column_stack([inputs[group], inputs.drop(columns=group)])
    yield (
        "fairness",
        Case(
            frame,
            ["--group", group, "--max-disparity", 0.05],
            lambda: pystreed.STreeDGroupFairnessClassifier(max_depth=depth, discrimination_limit=0.05),
            lambda model: model.fit(x, y),
            lambda model: metrics.accuracy_score(y, model.predict(x)),
        ),
    )


def numbers(inputs: pd.DataFrame, depth: int) -> Iterator[tuple[str, Case]]:
    """The targets are generated from the inputs."""
    random, x, values = np.random.default_rng(0), workloads.binarise(inputs), inputs.to_numpy(float)
    hidden = np.tanh((values - values.mean(axis=0)) @ random.normal(size=(values.shape[1], 8)))
    y = (hidden @ random.normal(size=8) + random.normal(0, 0.5, len(x))).round(4)
    frame = inputs.assign(target=y)

    def squared(answers: Any) -> float:
        return float(((answers - y) ** 2).sum())

    yield (
        "regression",
        Case(
            frame,
            ["--measure", "squared-error"],
            lambda: pystreed.STreeDRegressor(max_depth=depth, cost_complexity=0),
            lambda model: model.fit(x, y),
            lambda model: squared(model.predict(x)),
            last_loss,
        ),
    )
    yield (
        "linear",
        Case(
            frame,
            ["--measure", "squared-error", "--leaves", "linear", "--min-leaf", 5],
            lambda: pystreed.STreeDPiecewiseLinearRegressor(
                True, max_depth=depth, cost_complexity=0, ridge_penalty=0
            ),
            lambda model: model.fit(x, y, continuous_columns=values),
            lambda model: squared(model.predict(x, continuous_columns=values)),
            last_loss,
        ),
    )
    times, events = random.exponential(np.exp(y / y.std())).round(5) + 1e-5, random.random(len(x)) < 0.7
    outcome = np.array(list(zip(events, times, strict=True)), dtype=[("event", bool), ("time", float)])
    at_risk = (times[:, None] <= times).sum(axis=1)
    baseline = (times[:, None] >= times) @ (events / at_risk)

    def deviance(model: Any) -> float:
        leaves = pd.DataFrame({"events": events, "baseline": baseline}).groupby(model.predict(x)).sum()
        leaves = leaves[leaves.events > 0]
        fit = (leaves.events * np.log(leaves.events / leaves.baseline)).sum()
        return float(-np.log(baseline[events]).sum() - fit)

    yield (
        "survival",
        Case(
            inputs.assign(event=events.astype(int), time=times),
            ["--measure", "survival", "--event", "event"],
            lambda: survival_tree(depth),
            lambda model: model.fit(x, outcome),
            deviance,
            last_loss,
        ),
    )


def survival_tree(depth: int) -> Any:
    """pystreed 1.4.0 indexes a list with NumPy's booleans, which recent NumPy refuses."""
    model = pystreed.STreeDSurvivalAnalysis(max_depth=depth)
    baseline = model._compute_baseline_cumulative_hazard_function
    model._compute_baseline_cumulative_hazard_function = lambda events, times: baseline(
        events.tolist(), times
    )
    return model


def cases(data: Path | None) -> Iterator[tuple[str, str, int, Case]]:
    tables = {"generated": workloads.table(workloads.Shape(1_000, 40, levels=2))}
    if data:
        tables = {
            name: workloads.read(data / f"{name}.csv") for name in ["anneal", "heart-cleveland", "kr-vs-kp"]
        }
    for name, frame in tables.items():
        yield from ((task, name, 4, case) for task, case in classification(frame, 4))
        yield from ((task, name, 3, case) for task, case in fairness(frame, 3))
    for rows, columns, cuts, depth in [(1_000, 6, 8, 4), (4_000, 10, 12, 3)]:
        inputs = workloads.coarsen(workloads.table(workloads.Shape(rows, columns)), cuts).iloc[:, :-1]
        yield from ((task, f"generated-{rows}", depth, case) for task, case in numbers(inputs, depth))


def beside_streed(options: argparse.Namespace, folder: Path) -> None:
    harness.header("task", "table", "STreeD s", "paretree s", "ratio", "objective, ours / STreeD")
    ratios: dict[str, list[float]] = {}
    for task, name, depth, case in cases(options.data):
        if fnmatch.fnmatch(f"{task}/{name}", options.only):
            path = workloads.write(case.frame, folder / "table.csv")
            run = harness.explain(options.binary, path, "--max-depth", depth, *case.flags)
            seconds, theirs = harness.timed_fit(case.make, case.fit, case.theirs, options.patience)
            objectives = f"{case.ours(run.report):.7g} / {'stopped' if theirs is None else f'{theirs:.7g}'}"
            name += f", depth {depth}" + ("" if run.report["complete"] else ", not proven")
            harness.row(task, name, seconds, run.seconds, seconds / run.seconds, objectives)
            if seconds > 0.2:
                ratios.setdefault(task, []).append(seconds / run.seconds)
    harness.header("task", "cases over 0.2 s", "geometric mean")
    for task, found in ratios.items():
        harness.row(task, len(found), harness.geometric_mean(found))


def worst_leaf(leaves: Any, answers: Any, labels: Any) -> float:
    return float(
        pd.Series(np.asarray(answers) == np.asarray(labels)).groupby(np.asarray(leaves)).mean().min()
    )


def leaf_accuracy(options: argparse.Namespace, folder: Path) -> None:
    """Proves depth 4 with 50 samples a leaf on all rows, then again on 80% to score the other 20%."""
    harness.header("leaf accuracy", "seconds", "proven", "worst leaf", "held out", "greedy tree, held out")
    flags = ["--measure", "leaf-accuracy", "--max-depth", 4, "--min-leaf", 50, "--cuts", 16]
    for name in ["magic", "adult", "compas"]:
        if fnmatch.fnmatch(f"leaf-accuracy/{name}", options.only):
            whole = harness.explain(options.binary, options.data / f"{name}.csv", *flags)
            frame = workloads.read(options.data / f"{name}.csv").sample(frac=1, random_state=0)
            x, y, split = (
                pd.get_dummies(frame.iloc[:, :-1]),
                frame.iloc[:, -1].astype(str),
                len(frame) * 4 // 5,
            )
            greedy = DecisionTreeClassifier(max_depth=4, min_samples_leaf=50, random_state=0).fit(
                x[:split], y[:split]
            )
            rows, rest = folder / "rows.csv", folder / "rest.csv"
            workloads.write(frame[:split], rows)
            workloads.write(frame[split:], rest)
            ours = harness.explain(options.binary, rows, *flags, "--test", rest).report["front"][-1][
                "held_out"
            ]
            theirs = worst_leaf(greedy.apply(x[split:]), greedy.predict(x[split:]), y[split:])
            best = whole.report["front"][-1]["correctness"]
            harness.row(name, whole.seconds, whole.report["complete"], best, ours, theirs)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--patience", type=float, default=60, help="seconds after which STreeD is stopped")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        beside_streed(options, Path(folder))
        if options.data:
            leaf_accuracy(options, Path(folder))


if __name__ == "__main__":
    main()
