import numpy as np
import pandas as pd
import pytest
from figures.reading import exported, standardized
from made_up import people

from kmeans_core import Recipe, analyze


@pytest.fixture(scope="session")
def table():
    """Shuffled groups of unequal size, so that no answer is right merely by coming first."""
    frame, rng = people(sizes=(50, 30, 70)), np.random.default_rng(1)
    frame["visits"] = rng.normal(10 + frame["age"] / 20, 2).round(1)
    frame["spend"] = rng.lognormal(3 + frame["income"] / 60e3, 1).round(2)
    days = (rng.uniform(0, 300, len(frame)) - 10 * frame["age"]).round()
    frame["joined"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.fixture(scope="session")
def result(table):
    found = analyze(table, Recipe(columns=["visits", "age", "income"], k=3))
    return found.named({1: "Old", 2: "Young", 3: "Rich"})


@pytest.fixture
def rows(result):
    return exported(result)


@pytest.fixture
def X(rows):
    """The result's features, scaled by pandas."""
    return standardized(rows[["visits", "age", "income"]])
