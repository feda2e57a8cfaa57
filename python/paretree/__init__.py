"""Explains a black-box classifier with the exact Pareto front of small, readable models."""

import importlib
from typing import TYPE_CHECKING, Any

from ._control import control, gymnasium_simulator
from ._explain import explain
from ._front import Front, load
from ._native import __version__
from ._point import Point
from ._smallest import Inspection, inspect, smallest
from ._verify import NotVerified, Verification, verify

if TYPE_CHECKING:
    from ._estimator import ParetoClassifier as ParetoClassifier
    from ._hybrid import extend_leaves as extend_leaves
    from ._regressor import ParetoRegressor as ParetoRegressor

__all__ = [
    "Front",
    "Inspection",
    "NotVerified",
    "Point",
    "Verification",
    "__version__",
    "control",
    "explain",
    "gymnasium_simulator",
    "inspect",
    "load",
    "smallest",
    "verify",
]

# These need scikit-learn, so each is imported from its module on first use.
_ESTIMATORS = {
    "ParetoClassifier": "._estimator",
    "ParetoRegressor": "._regressor",
    "extend_leaves": "._hybrid",
}


def __getattr__(name: str) -> Any:
    if name not in _ESTIMATORS:
        raise AttributeError(f"module 'paretree' has no attribute {name!r}")
    return getattr(importlib.import_module(_ESTIMATORS[name], __name__), name)
