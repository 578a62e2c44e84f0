"""Tables to try the app on. Each is generated, or comes with an installed package."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from kmeans_core.tables.read import as_table
from kmeans_core.tables.table import Table


def _customers() -> pd.DataFrame:
    rng = np.random.default_rng(4)
    # rows; then age, income and spending, each as mean and spread
    kinds = [
        (95, (45, 7), (56_000, 6_500), (48, 7)),
        (60, (33, 4), (98_000, 9_000), (82, 7)),
        (55, (52, 6), (102_000, 10_000), (18, 7)),
        (50, (23, 3), (27_000, 5_000), (76, 8)),
        (40, (66, 5), (29_000, 5_500), (20, 7)),
    ]
    shapes = np.repeat([shape for _, *shape in kinds], [kind[0] for kind in kinds], axis=0)
    rows = rng.normal(shapes[..., 0], shapes[..., 1])
    age, income, spending = rng.permutation(rows).T
    return pd.DataFrame(
        {
            "customer": [f"C{number:03}" for number in range(1, len(rows) + 1)],
            "age": age.clip(18).round().astype(int),
            "income": income.round(-2).astype(int),
            "spending": spending.clip(1, 100).round().astype(int),
            "member": np.where(rng.uniform(0, 110, len(rows)) < spending, "yes", "no"),
        }
    )


def _iris() -> pd.DataFrame:
    from sklearn.datasets import load_iris

    iris = load_iris(as_frame=True)
    return pd.DataFrame(iris.data).assign(species=iris.target_names[iris.target])


def _wine() -> pd.DataFrame:
    from sklearn.datasets import load_wine

    wine = load_wine(as_frame=True)
    return pd.DataFrame(wine.data).assign(cultivar=np.array([*"ABC"])[wine.target])


def _countries() -> pd.DataFrame:
    from plotly.data import gapminder

    names = {"lifeExp": "life expectancy", "gdpPercap": "GDP per person", "pop": "population"}
    latest = pd.DataFrame(gapminder(year=2007)).rename(columns=names).reset_index(drop=True)
    return latest[["country", "continent", *names.values()]].round(1)


def _blobs() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    centers = np.array([[2, 2], [8, 3], [4, 8], [10, 9]])
    points = centers[rng.integers(4, size=400)] + rng.normal(0, 0.9, (400, 2))
    return pd.DataFrame(points.round(2), columns=["x", "y"])


def _orders() -> pd.DataFrame:
    rng = np.random.default_rng(1)
    # customers; orders each; the days before the end in which they bought; a usual order's value
    kinds = [
        (70, 16, 0, 365, 95),
        (150, 4, 0, 365, 45),
        (90, 7, 190, 540, 80),
        (190, 0.15, 150, 540, 25),
        (100, 0.15, 0, 30, 30),
    ]
    buyers = rng.permutation([kind for size, *kind in kinds for _ in range(size)])
    who = np.repeat(np.arange(len(buyers)), 1 + rng.poisson(buyers[:, 0]))
    _, latest, earliest, value = buyers[who].T
    days = rng.integers(latest.astype(int), earliest.astype(int))
    refund = np.where((rng.random(len(who)) < 0.03) & (buyers[who, 0] > 1), -0.5, 1)
    orders = pd.DataFrame(
        {
            "date": np.datetime64("2026-06-30") - days,
            "customer": [f"C{number + 1:03}" for number in who],
            "amount": (value * rng.lognormal(0, 0.35, len(who)) * refund).round(2),
        }
    ).sort_values("date", kind="stable", ignore_index=True)
    return orders.assign(order=[f"A{number + 10_001}" for number in orders.index])


@dataclass(frozen=True)
class Sample:
    about: str
    make: Callable[[], pd.DataFrame]


SAMPLES = {
    "Customers": Sample("300 made-up customers: age, income and spending.", _customers),
    "Iris": Sample("150 flowers measured by E. Anderson (R. A. Fisher, 1936).", _iris),
    "Wine": Sample("178 wines and their chemistry (M. Forina and others, UCI).", _wine),
    "Countries": Sample("142 countries in 2007, from Gapminder.", _countries),
    "Blobs": Sample("400 generated points in four round groups.", _blobs),
    "Orders": Sample("Made-up purchases by 600 customers, one line each.", _orders),
}


@cache
def sample_table(name: str) -> Table:
    return replace(as_table(SAMPLES[name].make()), name=name, is_sample=True)
