"""`Story`: the exhibits that go into a report or slides, less whatever would show single rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import listing, percent
from kmeans_core.columns.trait import FEW_ROWS, Difference
from kmeans_core.columns.variable import Numbers
from kmeans_core.explain import summary
from kmeans_core.explain.outcome import Outcome, finding
from kmeans_core.explain.overview import Line, Ranked
from kmeans_core.explain.rules import Rule
from kmeans_core.explain.summary import Card
from kmeans_core.export.sections import SECTIONS
from kmeans_core.figures.chart import Chart
from kmeans_core.figures.columns import outcome_chart

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

WITHHELD = "Its figures are left out, because they would show single rows."

_USEFUL_RULE = 0.6
_PROFILED = 12
_DIFFERENCES = 5


@dataclass(frozen=True, eq=False)
class Story:
    result: "Analysis"
    title: str
    sections: tuple[str, ...]
    include_rows: bool

    @cached_property
    def is_withheld(self) -> Mask:
        """For each cluster. The average of one or two rows would give those rows away."""
        return self._too_few(np.bincount(self.result.members.labels, minlength=self.result.k))

    def _too_few(self, rows: Ints) -> Mask:
        return (rows > 0) & (rows < FEW_ROWS) & (not self.include_rows)

    @cached_property
    def outcome(self) -> Outcome | None:
        found = self.result.exhibits.outcome() if "outcome" in self.sections else None
        if not found or not (hidden := self._too_few(found.counts.sum(axis=1))).any():
            return found
        values, low, high = (
            np.where(hidden, np.nan, v) for v in (found.values, found.low, found.high)
        )
        if np.isnan(values).all():
            return None
        # With it in a total or an overall average, the hidden one would be what is left.
        overall = _mean_of_the_rest(found.values, found.counts.sum(axis=1), hidden)
        return replace(
            found, values=values, low=low, high=high, overall=overall, of_total=None, hidden=hidden
        )

    @property
    def leading_outcome(self) -> Outcome | None:
        """One that we picked among the features is no finding to open with."""
        is_ours = self.outcome and self.outcome.is_feature and not self.result.outcome
        return None if is_ours and not self.result.describer.has_own_outcome else self.outcome

    @property
    def findings(self) -> list[str]:
        found = [self.result.exhibits.headline()]
        if self.leading_outcome:
            found.append(f"{finding(self.result, self.leading_outcome)}.")
        if kept := self.result.describer.filters_in_words(self.result):
            found.append(f"This covers only the rows where {kept}.")
        if self.is_withheld.any():
            found.append("Overall averages leave out any cluster of one or two rows.")
        return found

    @property
    def outcome_chart(self) -> Chart | None:
        if self.outcome is self.result.exhibits.outcome():
            return self.result.exhibits.outcome_chart()
        return outcome_chart(self.result, self.outcome) if self.outcome else None

    @property
    def picture(self) -> Chart | None:
        if "map" not in self.sections or self.is_withheld.any():
            return None
        return self.result.exhibits.picture(with_rows=self.include_rows)

    @cached_property
    def cards(self) -> list[Card]:
        result, cards = self.result, []
        for cluster, card in enumerate(result.exhibits.cards()):
            differences = result.describer.differences(result, cluster, _DIFFERENCES)
            if self.is_withheld.any():
                differences = [*map(self._among_the_rest, differences)]
            card = replace(
                card,
                differences=differences,
                outcome=self.outcome.on_card(cluster) if self.outcome else "",
                examples=card.examples if self.include_rows else (),
            )
            if self.is_withheld[cluster]:
                card = replace(card, sentence=WITHHELD, differences=(), outcome="", caveat="")
            cards.append(card)
        return cards

    def _among_the_rest(self, each: Difference) -> Difference:
        """Neither the overall figure nor the end of the scale may come from a withheld cluster."""
        ranked = (
            r for r in self.result.exhibits.ranked_columns() if r.variable.column == each.column
        )
        overall = each.overall
        for own in islice(ranked, int(each.is_mean)):
            overall = _mean_of_the_rest(
                each.figures, own.contrast.counts.sum(axis=1), self.is_withheld
            )
        lift = each.lift * (each.own - overall) / (each.own - each.overall or 1)
        low, high = sorted([each.own, overall])
        return replace(
            each, overall=overall, lift=lift, low=0 if low >= 0 else 2 * low - high, high=high
        )

    @cached_property
    def rules(self) -> list[str]:
        if not self.result.describer.has_features:
            return [""] * self.result.k
        pairs = zip(self.result.rules, self.is_withheld, strict=True)
        return ["" if is_withheld else self._rule_of_thumb(rule) for rule, is_withheld in pairs]

    def _rule_of_thumb(self, rule: Rule) -> str:
        if not rule.conditions or min(rule.catches, rule.right) < _USEFUL_RULE:
            return "No simple rule describes this cluster well."
        return (
            f"Rule of thumb: {rule.in_words(self.result.prepared.label)}. It catches "
            f"{percent(rule.catches)} of the cluster, and is right {percent(rule.right)} of "
            "the time."
        )

    @cached_property
    def profile(self) -> list[tuple[Ranked, list[Line]]]:
        def guarded(ranked: Ranked, line: Line) -> Line:
            known = ranked.contrast.counts.sum(axis=1)
            hidden = self._too_few(np.append(known, known.sum()))
            texts = ["–" if hide else text for text, hide in zip(line.texts, hidden, strict=True)]
            if hidden[:-1].any() and not hidden[-1] and line.measure != "median":
                show = (
                    ranked.variable.feature.show
                    if isinstance(ranked.variable, Numbers)
                    else percent
                )
                texts[-1] = show(_mean_of_the_rest(line.values[:-1], known, hidden[:-1]))
            return replace(line, texts=texts, shades=line.shades * ~hidden)

        shown = self.result.exhibits.profile(0, _PROFILED)
        return [(ranked, [guarded(ranked, line) for line in lines]) for ranked, lines in shown]

    @property
    def notices(self) -> list[Notice]:
        found = [
            n for n in (*self.result.notices, *self.result.sweep.notices) if n.topic != "formulas"
        ]
        return found if self.include_rows else [notice.without_rows() for notice in found]

    @property
    def trust(self) -> str:
        return summary.trust(self.result)

    @property
    def choice_of_k(self) -> str:
        result, verdict = self.result, self.result.sweep.verdict
        number = f"The number of {result.describer.word}s, {result.k},"
        if verdict.k != result.k:
            return f"{number} was set by the analyst."
        if verdict.kind == "none" or verdict.has_more:
            return verdict.suggestion
        return f"{number} was chosen from the data: {listing(verdict.reasons)}."


def story_of(
    result: "Analysis", title: str | None, sections: Iterable[str] | None, include_rows: bool
) -> Story:
    wanted = tuple(SECTIONS if sections is None else sections)
    if unknown := [name for name in wanted if name not in SECTIONS]:
        known = listing([*map(repr, SECTIONS)], 9, "or")
        raise InputError(f"There is no section {unknown[0]!r}. Choose from {known}.")
    story = Story(
        result, " ".join((title or "").split()) or usual_title(result), wanted, include_rows
    )
    # A name of ours would describe those rows.
    plain = {
        cluster + 1: f"A very small {result.describer.word}"
        for cluster in np.flatnonzero(story.is_withheld).tolist()
        if cluster + 1 not in result.given_names
    }
    return replace(story, result=result.named(plain)) if plain else story


def usual_title(result: "Analysis") -> str:
    return f"{result.describer.word.capitalize()}s in {result.prepared.table.name}"


def _mean_of_the_rest(means: Floats, known: Ints, hidden: Mask) -> float:
    weights = np.where(hidden | np.isnan(means), 0, known)
    return float(np.nan_to_num(means) @ weights / weights.sum()) if weights.any() else np.nan
