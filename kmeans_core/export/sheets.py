"""The workbook's sheets about the clusters."""

from typing import TYPE_CHECKING

import pandas as pd

from kmeans_core.explain import summary
from kmeans_core.explain.terms import TERMS

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis


def summary_sheets(result: "Analysis") -> dict[str, pd.DataFrame]:
    cards, word = result.exhibits.cards(), result.describer.word.capitalize()
    clusters = result.quality.round(4).reset_index(drop=True)
    clusters.insert(0, word, [card.number for card in cards])
    clusters.insert(1, "Name", result.names)
    clusters.insert(3, "Share (%)", [round(100 * card.share, 1) for card in cards])
    clusters["What sets it apart"] = [f"{card.sentence} {card.total}".strip() for card in cards]
    if result.notes:
        clusters["Note"] = [card.note for card in cards]

    sheets = {f"{word}s": clusters}
    if result.describer.has_features:
        sheets["Profiles"] = _profiles(result)
    notices = [("Notice", notice.text) for notice in result.notices if notice.topic != "formulas"]
    terms = [(f"What “{term.lower()}” means", meaning) for term, meaning in TERMS.items()]
    settings = [*summary.settings(result), *notices, *terms]
    return sheets | {"Settings": pd.DataFrame(settings, columns=["Setting", "Value"])}


def _profiles(result: "Analysis") -> pd.DataFrame:
    lines, caveat = [], ", without flagged rows" if summary.without_flagged(result) else ""
    for trait in result.profile.traits:
        measures = {"mean" if trait.value is None else "share": [*trait.means, trait.overall_mean]}
        if trait.medians is not None:
            measures["median"] = [*trait.medians, trait.overall_median]
        for measure, values in measures.items():
            cells = [trait.show(v) if trait.feature.type == "date" else _short(v) for v in values]
            lines.append([summary.trait_label(result, trait), measure + caveat, *cells])
    return pd.DataFrame(lines, columns=["Feature", "Measure", *result.titles, "All rows"])


def _short(value: float) -> float:
    """To two decimals, or to four digits if that is more."""
    return round(float(value), 2) if abs(value) >= 100 else float(f"{value:.4g}")
