"""Tables to try the app on. Each is generated, or comes with an installed package."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import listing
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


def _survey() -> pd.DataFrame:
    rng = np.random.default_rng(2)
    answers = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    # For each statement, the usual answer of the thrifty, the hurried and the curious.
    usual = {
        "Price matters most": (4.6, 2.2, 2.4),
        "I compare shops": (4.4, 1.6, 3.4),
        "I am short of time": (2.0, 4.6, 2.6),
        "I want it delivered": (1.8, 4.4, 3.0),
        "I try new things": (2.0, 2.4, 4.6),
        "I like advice": (2.6, 1.8, 4.4),
    }
    kind = rng.choice(3, 240, p=[0.42, 0.33, 0.25])
    columns = {"Respondent ID": np.arange(1, 241)}
    for statement, middles in usual.items():
        given = answers[
            rng.normal(np.array(middles)[kind], 0.65).round().clip(1, 5).astype(int) - 1
        ]
        header = f"How much do you agree with these statements? [{statement}]"
        columns[header] = np.where(rng.random(240) < 0.03, "Don't know", given)
    return pd.DataFrame(columns).assign(
        Age=rng.normal(np.array([52, 39, 33])[kind], 11).clip(18).astype(int)
    )


def _places() -> pd.DataFrame:
    rng = np.random.default_rng(3)
    # Around Hamburg, Berlin, Cologne, Frankfurt and Munich
    towns = np.array([[53.55, 10.0], [52.52, 13.4], [50.94, 6.96], [50.11, 8.68], [48.14, 11.58]])
    near = towns[rng.choice(5, 400, p=[0.2, 0.28, 0.2, 0.14, 0.18])]
    places = pd.DataFrame(
        rng.normal(near, [0.16, 0.26]).round(4), columns=["latitude", "longitude"]
    )
    places.insert(0, "delivery", [f"D{number:03}" for number in range(1, 401)])
    return places


def _curves() -> pd.DataFrame:
    rng, hours = np.random.default_rng(5), np.arange(24)
    kind = rng.choice(3, 180, p=[0.45, 0.33, 0.22])
    shapes = 1 + 1.3 * np.exp(-(((hours - np.array([19, 13, 6])[kind, None]) / 2.6) ** 2))
    use = shapes * rng.lognormal(0, 0.9, (180, 1)) * rng.lognormal(0, 0.06, (180, 24))
    curves = pd.DataFrame(use.round(3), columns=[f"{hour:02}:00" for hour in hours])
    curves.insert(0, "meter", [f"M{number:03}" for number in range(1, 181)])
    return curves.assign(kind=np.array(["home", "office", "bakery"])[kind])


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
    "Survey": Sample("240 made-up shoppers agree or disagree with six statements.", _survey),
    "Places": Sample("400 made-up deliveries, by latitude and longitude.", _places),
    "Curves": Sample("180 made-up power meters, hour by hour. Try comparing by pattern.", _curves),
}


@cache
def sample_table(name: str) -> Table:
    """A table to try things on.

    Args:
        name: Customers, Iris, Wine, Countries, Blobs, Orders, Survey, Places or Curves.

    Example:
        >>> sample_table("Iris").frame.shape
        (150, 5)
    """
    if name not in SAMPLES:
        raise InputError(f"There is no sample “{name}”, only {listing([*SAMPLES], 20)}.")
    return replace(as_table(SAMPLES[name].make()), name=name, is_sample=True)
