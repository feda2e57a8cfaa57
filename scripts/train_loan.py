#!/usr/bin/env python3
"""Train the network of examples/loan on invented applicants, and write its weights.json."""

import json
import math
import random
import runpy
from itertools import pairwise
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "loan"
MODEL = runpy.run_path(str(EXAMPLE / "model.py"))
WIDTHS = [6, 10, 6, 1]
APPLICANTS = 8000
EPOCHS = 12

Layer = list[list[float]]
Example = tuple[list[float], float]


def invent(rng: random.Random) -> Example:
    """An applicant's features, and 1 if the loan was repaid or else -1."""
    age, income, score = rng.randint(18, 80), rng.randint(1000, 9000), rng.randint(300, 850)
    dependents, employment = rng.randint(0, 5), rng.choice(["salaried", "self-employed", "none"])
    spare = income * {"salaried": 1.0, "self-employed": 0.9, "none": 0.45}[employment] - 450 * dependents
    log_odds = 5 * math.tanh((spare - 3000) / 2200) + 4 * math.tanh((score - 540) / 110) - 1
    log_odds -= 5 * (age < 25) + 5 * (age >= 65)
    repaid = rng.random() < 1 / (1 + math.exp(-log_odds))
    row = {
        "age": age,
        "monthly_income": income,
        "credit_score": score,
        "dependents": dependents,
        "employment": employment,
    }
    return MODEL["features"](row), 1.0 if repaid else -1.0


def descend(network: list[Layer], example: Example, rate: float) -> None:
    """One step of backpropagation on the cross-entropy."""
    levels = MODEL["activations"](network, example[0])
    errors = [levels[-1][0] - example[1]]
    for layer, inputs in zip(reversed(network), reversed(levels[:-1]), strict=True):
        blamed = list(zip(layer, errors, strict=True))
        errors = [(1 - x * x) * sum(unit[i] * e for unit, e in blamed) for i, x in enumerate(inputs)]
        for unit, error in blamed:
            for i, value in enumerate([*inputs, 1.0]):
                unit[i] -= rate * error * value


def main() -> None:
    rng = random.Random(1)
    network = [
        [[rng.gauss(0, inputs**-0.5) for _ in range(inputs + 1)] for _ in range(units)]
        for inputs, units in pairwise(WIDTHS)
    ]
    examples = [invent(rng) for _ in range(APPLICANTS)]
    for epoch in range(EPOCHS):
        rng.shuffle(examples)
        for example in examples:
            descend(network, example, 0.03 * 0.75**epoch)
    unseen = [invent(rng) for _ in range(2000)]
    right = sum(MODEL["activations"](network, inputs)[-1][0] * repaid > 0 for inputs, repaid in unseen)
    print(f"right on {right / len(unseen):.1%} of new applicants")
    layers = [",\n  ".join(json.dumps([round(w, 4) for w in unit]) for unit in layer) for layer in network]
    (EXAMPLE / "weights.json").write_text("[[" + "],\n [".join(layers) + "]]\n")


if __name__ == "__main__":
    main()
