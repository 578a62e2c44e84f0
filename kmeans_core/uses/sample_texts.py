"""Made-up support tickets, to try Documents on."""

from dataclasses import replace
from functools import cache

import numpy as np

from kmeans_core.tables.table import Table
from kmeans_core.uses.texts import table_of_texts

_TICKETS = [
    (
        ["My parcel", "The delivery", "The package", "My shipment"],
        [
            "has not arrived",
            "arrived a week late",
            "went to the wrong address",
            "is stuck at the depot",
        ],
        [
            "and the tracking link shows nothing",
            "and the courier does not answer",
            "so when will the courier deliver the parcel",
            "and tracking says delivery tomorrow",
        ],
    ),
    (
        ["My invoice", "The last payment", "This month's charge", "The bill"],
        [
            "was taken twice",
            "shows the wrong amount",
            "is missing the tax",
            "was charged to an old card",
        ],
        [
            "and I want a refund",
            "so refund the payment to my card",
            "and the bank confirms the charge",
            "so send a corrected invoice",
        ],
    ),
    (
        ["My password", "The login", "The sign-in code", "My account"],
        ["is rejected", "got locked", "expired at once", "cannot be reset"],
        [
            "and the reset email never comes",
            "so I cannot login to my account",
            "after I changed my username",
            "and I need a new password",
        ],
    ),
    (
        ["The app", "The new version", "The latest update", "The Android app"],
        ["crashes on opening", "freezes on a blank screen", "drains the battery", "is very slow"],
        [
            "on my phone",
            "even after I reinstall the app",
            "since the update to my phone",
            "and the screen shows an error",
        ],
    ),
    (
        ["The jacket", "The shirt", "The size of the dress", "The sweater"],
        [
            "is too small",
            "does not fit",
            "is too tight at the sleeves",
            "is larger than the size chart",
        ],
        [
            "so can I exchange it",
            "and I need a bigger size",
            "so I would like to exchange it for one that fits",
            "and the fabric does not stretch",
        ],
    ),
]


@cache
def sample_texts() -> Table:
    """300 made-up support tickets on five subjects."""
    rng = np.random.default_rng(0)
    subjects = rng.choice(len(_TICKETS), 300, p=[0.28, 0.22, 0.2, 0.16, 0.14])
    texts = [" ".join(rng.choice(part) for part in _TICKETS[i]) + "." for i in subjects]
    return replace(table_of_texts(texts, "Support tickets"), is_sample=True)
