"""`ParetoClassifier` within scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from paretree import ParetoClassifier


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning", "ignore:invalid value")
def test_it_passes_the_checks_of_scikit_learn():
    results = check_estimator(ParetoClassifier(max_size=2), on_fail=None)
    assert {
        result["check_name"]: result["exception"] for result in results if result["status"] == "failed"
    } == {}
    check_dataframe_column_names_consistency("ParetoClassifier", ParetoClassifier(max_size=2))


def test_a_grid_search_over_a_pipeline_finds_the_size_of_xor():
    X = np.random.default_rng(0).integers(0, 2, (120, 4)).astype(float)
    y = np.where(X[:, 0] != X[:, 1], "odd", "even")
    pipeline = make_pipeline(SimpleImputer(), ParetoClassifier())
    search = GridSearchCV(pipeline, {"paretoclassifier__max_size": [1, 2, 3, 4]}, cv=3).fit(X, y)
    assert search.best_params_ == {"paretoclassifier__max_size": 3} and search.best_score_ == 1
    again = pickle.loads(pickle.dumps(search.best_estimator_))
    assert again.predict(X).tolist() == y.tolist() and again[-1].front_[-1].cost == 3


def test_probabilities_are_the_shares_in_each_leaf():
    X = pd.DataFrame({"colour": ["red"] * 4 + ["blue"] * 5})
    y = [5, 5, 5, 7, 7, 7, 7, 9, 5]
    new = pd.DataFrame({"colour": ["red", "blue"]})
    fitted = ParetoClassifier().fit(X, y)
    assert fitted.predict_proba(new) == pytest.approx(np.array([[0.75, 0.25, 0], [0.2, 0.6, 0.2]]))
    assert ParetoClassifier(point=0).fit(X, y).predict_proba(new) == pytest.approx(
        np.array([[4, 4, 1]] * 2) / 9
    )


def test_a_heavy_row_outweighs_light_ones():
    X, y = np.array([[0], [0], [0], [1], [2]]), ["a", "a", "b", "a", "b"]
    fitted = ParetoClassifier().fit(X, y, sample_weight=[0.5, 0.5, 3, 1, 0])
    assert fitted.predict([[0], [1], [2]]).tolist() == ["b", "a", "a"]
    assert fitted.predict_proba([[0]]) == pytest.approx(np.array([[0.25, 0.75]]))
    with pytest.raises(ValueError, match="weight"):
        ParetoClassifier().fit(X, y, sample_weight=[1, 1, -1, 1, 1])
