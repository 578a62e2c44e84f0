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
