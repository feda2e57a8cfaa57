"""Explains a scikit-learn pipeline in terms of its raw columns: numbers, categories and missing values."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import paretree

random, rows = np.random.default_rng(0), 2000
applicants = pd.DataFrame(
    {
        "income": random.normal(50_000, 15_000, rows).round(-2),
        "debt": np.where(random.random(rows) < 0.05, np.nan, random.gamma(2, 6_000, rows).round(-2)),
        "housing": random.choice(["own", "rent", "family"], rows),
    }
)
margin = applicants["income"] - 2 * applicants["debt"].fillna(0) + 20_000 * (applicants["housing"] == "own")
decision = np.where(margin + random.normal(0, 5_000, rows) > 30_000, "approve", "deny")

columns = make_column_transformer(
    (make_pipeline(SimpleImputer(), StandardScaler()), ["income", "debt"]),
    (OneHotEncoder(), ["housing"]),
)
model = make_pipeline(columns, LogisticRegression()).fit(applicants, decision)

front = paretree.explain(model, applicants, max_size=4, derived={"debt ratio": "debt / income"})
print(front.to_frame())
print(front.recommended)
