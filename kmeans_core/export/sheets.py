"""The workbook's sheets about the clusters."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats
from kmeans_core.columns.values import as_date
from kmeans_core.columns.variable import Numbers, Variable
from kmeans_core.explain import summary
from kmeans_core.explain.outcome import Outcome, finding
from kmeans_core.explain.overview import lines_of, number_line
from kmeans_core.explain.terms import TERMS
from kmeans_core.figures.columns import outcome_note

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis


def summary_sheets(result: "Analysis") -> dict[str, pd.DataFrame]:
    cards, word = result.exhibits.cards(), result.describer.word.capitalize()
    clusters = result.quality.round(4).reset_index(drop=True)
    clusters.insert(0, word, [card.number for card in cards])
    clusters.insert(1, "Name", result.names)
    clusters.insert(3, "Share (%)", [round(100 * card.share, 1) for card in cards])
    clusters["What sets it apart"] = [f"{card.sentence} {card.caveat}".strip() for card in cards]
    if result.notes:
        clusters["Note"] = [card.note for card in cards]

    sheets = {f"{word}s": clusters}
    if outcome := result.exhibits.outcome():
        sheets["Outcome"] = _outcome(result, outcome)
    if result.exhibits.ranked_columns():
        sheets["Profiles"] = _profiles(result)
    notices = [("Notice", notice.text) for notice in result.notices if notice.topic != "formulas"]
    terms = [(f"What “{term.lower()}” means", meaning) for term, meaning in TERMS.items()]
    settings = [*summary.settings(result), *notices, *terms]
    return sheets | {"Settings": pd.DataFrame(settings, columns=["Setting", "Value"])}


def _outcome(result: "Analysis", outcome: Outcome) -> pd.DataFrame:
    def cells(values: Floats, overall: float) -> list[float | str]:
        return [_cell(outcome.variable, value) for value in (*values, overall)]

    known = outcome.counts.sum(axis=1)
    unit = "share" if outcome.is_rate else _unit(outcome.variable)
    frame = pd.DataFrame(
        {
            result.describer.word.capitalize(): [*result.titles, "Overall"],
            "Rows with a value": [*known, known.sum()],
            f"Outcome: {outcome.name}{f' ({unit})' * bool(unit)}": cells(
                outcome.values, outcome.overall
            ),
            "95% interval, from": cells(outcome.low, np.nan),
            "95% interval, to": cells(outcome.high, np.nan),
        }
    )
    if outcome.of_total is not None:
        frame["Share of the total"] = [*map(_short, outcome.of_total), 1.0]
    remarks = [f"{finding(result, outcome)}.", outcome_note(result, outcome), *[""] * result.k]
    return frame.assign(Remarks=remarks[: len(frame)])


def _profiles(result: "Analysis") -> pd.DataFrame:
    rows, caveat = [], ", without flagged rows" if summary.without_flagged(result) else ""
    for ranked in result.exhibits.ranked_columns():
        variable = ranked.variable
        if isinstance(variable, Numbers):
            measures = dict.fromkeys(["average", variable.measure])
            lines = [number_line(result, variable, ranked.contrast, each) for each in measures]
        else:
            lines = lines_of(result, ranked, variable.size)
        for line in lines:
            cells = [_cell(variable, value) for value in line.values]
            ends = _short(ranked.contrast.strength), ranked.remark
            rows.append([line.label, line.measure + caveat, _unit(variable), *cells, *ends])
    heads = ["Column", "Measure", "Unit", *result.titles, "Overall", "Differs", "Role"]
    return pd.DataFrame(rows, columns=heads)


def _unit(variable: Variable) -> str:
    if not isinstance(variable, Numbers) or variable.feature.relative:
        return ""
    return variable.feature.unit


def _cell(variable: Variable, value: float) -> float | str:
    is_date = isinstance(variable, Numbers) and variable.feature.type == "date"
    return as_date(value) if is_date and np.isfinite(value) else _short(value)


def _short(value: float) -> float:
    """To two decimals, or to four digits if that is more."""
    return round(float(value), 2) if abs(value) >= 100 else float(f"{value:.4g}")
