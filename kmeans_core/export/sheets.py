"""The workbook's sheets about the clusters."""

import pandas as pd

from kmeans_core.explain.story import Story
from kmeans_core.features.number import NumberFeature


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
        measures = {"mean" if trait.value is None else "share": trait.means}
        if trait.uses_median:
            measures["median"] = trait.typical
        for measure, values in measures.items():
            cells = [trait.show(v) if is_date else float(f"{v:.10g}") for v in values]
            lines.append([trait.label, measure, *cells])
    settings = [*story.settings(), *(("Notice", notice.text) for notice in story.notices)]
    return {
        "Clusters": clusters,
        "Profiles": pd.DataFrame(lines, columns=["Feature", "Measure", *story.titles]),
        "Settings": pd.DataFrame(settings, columns=["Setting", "Value"]),
    }
