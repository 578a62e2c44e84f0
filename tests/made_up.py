"""Generated inputs that several test files share."""

import numpy as np
import pandas as pd

T = np.array([[0.0], [1.0], [10.0], [11.0]])


def groups(k, rows=60, columns=2, apart=12.0, seed=0):
    """k round groups of `rows` rows on a jittered grid, and each row's group."""
    rng = np.random.default_rng(seed)
    side = int(np.ceil(k**0.5))
    centers = np.zeros((k, columns))
    centers[:, 0], centers[:, 1] = np.divmod(np.arange(k), side)
    centers = (centers + rng.uniform(-0.15, 0.15, centers.shape)) * apart
    truth = np.repeat(np.arange(k), rows)
    return centers[truth] + rng.normal(size=(len(truth), columns)), truth


def people(sizes=(60, 50, 40), seed=0):
    """Three clear groups by age and income, with an ID and a category."""
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(3), sizes)
    return pd.DataFrame(
        {
            "id": [f"P{i:04}" for i in range(len(group))],
            "age": np.round(rng.normal(np.array([25, 45, 65])[group], 2.5)),
            "income": np.round(rng.normal(np.array([30e3, 90e3, 45e3])[group], 4e3), 2),
            "city": np.array(["Oslo", "Lima", "Zürich"])[
                (group + (rng.random(len(group)) < 0.2)) % 3
            ],
        }
    )


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


ODD_NAMES = ["Income($)", "Spend($)", "*a*_b_", "<b>x</b>", 'it\'s "q"']


def odd_table():
    """Three groups, under names that Markdown, HTML, SQL and Python would each misread."""
    return pd.DataFrame(groups(3, rows=30, columns=5)[0].round(3), columns=ODD_NAMES)


def everything():
    """A table with each kind of feature, and blanks, stand-ins and a wild value among them."""
    frame, rng = people(), np.random.default_rng(1)
    frame["spend"] = (rng.lognormal(4, 1.5, 150) * rng.choice([1, 1, 1, -0.1], 150)).round(2)
    frame["joined"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9e3, 150), "h")
    frame["type"] = rng.integers(1, 4, 150)
    frame.loc[::7, "city"] = frame["city"].str.upper() + " "
    frame.loc[5, "age"], frame.loc[[8, 9], "income"], frame.loc[30, "city"] = 9999, -999, "n/a"
    for name in frame.columns[1:]:
        frame.loc[rng.choice(150, 6), name] = None
    frame.loc[40, ["age", "income", "spend", "city"]] = None
    return frame


AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def ratings(seed=0):
    """Six questions from 1 to 5, answered by three groups of 50."""
    rng, middles = (
        np.random.default_rng(seed),
        [[5, 1, 4, 4, 2, 1], [1, 5, 1, 4, 5, 2], [2, 2, 5, 1, 1, 5]],
    )
    answers = np.repeat(middles, 50, axis=0) + rng.normal(0, 0.55, (150, 6))
    return pd.DataFrame(answers.round().clip(1, 5).astype(int), columns=[*"ABCDEF"]).add_prefix(
        "Item "
    )


def every_kind(seed=0):
    """A column of each kind, with some blanks and some codes for "don't know"."""
    rng, scores = np.random.default_rng(seed), ratings(seed)
    frame = people(seed=seed)[["income", "city"]].join(scores.iloc[:, :3])
    frame.loc[::20, "Item A"] = 99
    for name in scores.columns[3:]:
        frame[name] = np.where(
            rng.random(150) < 0.05, "Don't know", np.array(AGREEMENT)[scores[name] - 1]
        )
    frame["joined"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 400, 150), "D")
    frame["member"] = rng.choice(["Yes", "no", "YES"], 150)
    frame["tea"], frame["pie"] = (rng.choice([name, None], 150) for name in ("Tea", "Pie"))
    frame["uses"] = [
        ", ".join(rng.choice(["Car", "Bus", "Night bus", "Bike"], rng.integers(1, 4), False))
        for _ in frame.index
    ]
    frame["hour"], frame["lat"], frame["lon"] = rng.uniform(
        [0, -60, -180], [24, 60, 180], (150, 3)
    ).T
    for name in ("income", "city", "member", "uses", "hour", "lat"):
        frame.loc[rng.choice(150, 5), name] = None
    return frame
