"""The workbook's sheets about the clusters."""

import pandas as pd

from kmeans_core.explain.story import Story
from kmeans_core.explain.terms import TERMS
from kmeans_core.features.number import NumberFeature


def _short(value: float) -> float:
    """To two decimals, or to four digits if that is more."""
    return round(value, 2) if abs(value) >= 100 else float(f"{value:.4g}")


def summary_sheets(story: Story) -> dict[str, pd.DataFrame]:
    cards = story.cards
    clusters = story.quality.round(4).reset_index(drop=True)
    clusters.insert(0, "Cluster", [card.number for card in cards])
    clusters.insert(1, "Name", story.names)
    clusters.insert(3, "Share (%)", [round(100 * card.share, 1) for card in cards])
    clusters["What sets it apart"] = [card.sentence for card in cards]

    lines = []
    for trait in story.facts.profile.traits:
        is_date = isinstance(trait.feature, NumberFeature) and trait.feature.is_date
        measures = {"mean" if trait.value is None else "share": [*trait.means, trait.overall_mean]}
        if trait.uses_median:
            measures["median"] = [*trait.typical, trait.overall]
        for measure, values in measures.items():
            cells = [trait.show(v) if is_date else _short(v) for v in values]
            lines.append([trait.label, measure, *cells])
    notices = [("Notice", notice.text) for notice in story.notices]
    terms = [(f"What “{term.lower()}” means", meaning) for term, meaning in TERMS.items()]
    settings = [*story.settings(), *notices, *terms]
    return {
        "Clusters": clusters,
        "Profiles": pd.DataFrame(lines, columns=["Feature", "Measure", *story.titles, "All rows"]),
        "Settings": pd.DataFrame(settings, columns=["Setting", "Value"]),
    }
