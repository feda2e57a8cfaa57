"""A black box: a small neural network that decides on loans.

It reads applicants as CSV with a header on standard input, and writes one decision a line.
"""

import csv
import json
import math
import operator
import sys
from collections.abc import Mapping
from pathlib import Path

# A layer is a list of units, and a unit is its weights followed by its bias.
Layer = list[list[float]]


def features(applicant: Mapping[str, str]) -> list[float]:
    """The applicant as numbers from about -1 to 1."""
    return [
        (float(applicant["age"]) - 49) / 31,
        (float(applicant["monthly_income"]) - 5000) / 4000,
        (float(applicant["credit_score"]) - 575) / 275,
        (float(applicant["dependents"]) - 2.5) / 2.5,
        float(applicant["employment"] == "self-employed"),
        float(applicant["employment"] == "none"),
    ]


def activations(network: list[Layer], inputs: list[float]) -> list[list[float]]:
    """The inputs, then the outputs of each layer."""
    levels = [inputs]
    for layer in network:
        values = [*levels[-1], 1.0]
        levels.append([math.tanh(sum(map(operator.mul, unit, values))) for unit in layer])
    return levels


def main() -> None:
    network = json.loads(Path(__file__).with_name("weights.json").read_text())
    for applicant in csv.DictReader(sys.stdin):
        score = activations(network, features(applicant))[-1][0]
        print("approve" if score > 0 else "deny")


if __name__ == "__main__":
    main()
