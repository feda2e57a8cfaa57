"""Explains gradient boosting with trees and with rule lists, and checks the result on other rows."""

from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier

import paretree

X, y = make_classification(3000, n_features=6, n_informative=3, class_sep=1.5, random_state=0)
model = GradientBoostingClassifier(n_estimators=30, random_state=0).fit(X[:1000], y[:1000])

front = paretree.explain(model, X[1000:2000], class_=["tree", "list"], max_size=3, cuts=16)
print(front)

held_out = X[2000:]
for score in front.evaluate(held_out, model.predict(held_out)):
    print(f"cost {score['cost']}: agrees on {score['correctness']:.1%} of new rows")
