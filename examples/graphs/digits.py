"""Compares several models on scikit-learn's handwritten digits, which all share one featurising prefix.

    pip install scikit-learn
    muster graph run examples/graphs/digits.py --explain

Each model is written as a whole pipeline from the raw data, and the optimiser merges what they have in common. Run it
again, and everything is reused. Add a model, and only that one is trained.
"""

from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from muster.graph import step

MODELS = {
    "logistic regression": (LogisticRegression, {"max_iter": 1000}),
    "nearest neighbours": (KNeighborsClassifier, {"n_neighbors": 3}),
    "random forest": (RandomForestClassifier, {"random_state": 0}),
    "support vectors": (SVC, {"C": 10}),
}


@step(pure=True)
def load():
    return train_test_split(*load_digits(return_X_y=True), random_state=0)


@step(pure=True)
def featurise(data, components):
    train, test, train_labels, test_labels = data
    features = make_pipeline(StandardScaler(), PCA(components, random_state=0)).fit(train)
    return features.transform(train), features.transform(test), train_labels, test_labels


@step(pure=True, time_limit="5m")
def score(data, model, settings):
    train, test, train_labels, test_labels = data
    return round(float(model(**settings).fit(train, train_labels).score(test, test_labels)), 3)


@step(pure=True)
def rank(scores):
    return "".join(f"{scores[name]:.3f}  {name}\n" for name in sorted(scores, key=scores.get, reverse=True))


pipeline = {"accuracy": rank({name: score(featurise(load(), 40), *model) for name, model in MODELS.items()})}
