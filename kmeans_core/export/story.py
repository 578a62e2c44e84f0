"""`Story`: the exhibits that go into a report or slides, less whatever would show single rows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.arrays import Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import listing, percent
from kmeans_core.columns.trait import FEW_ROWS, Difference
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
        # Shares of a total would give the hidden one away, as what is left.
        return replace(found, values=values, low=low, high=high, of_total=None, hidden=hidden)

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
            if self.is_withheld.any():  # The scale of a bar reaches to the farthest cluster.
                differences = [*map(_on_its_own_scale, differences)]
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
        if verdict.k == result.k:
            return f"{verdict.suggestion} {verdict.alternative}".strip()
        return f"The number of {result.describer.word}s, {result.k}, was set by the analyst."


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
    # A name of ours may quote a figure.
    plain = {
        cluster + 1: f"A very small {result.describer.word}"
        for cluster in np.flatnonzero(story.is_withheld).tolist()
        if cluster + 1 not in result.given_names
        if re.search(r"\d", result.names[cluster]) or not result.describer.has_features
    }
    return replace(story, result=result.named(plain)) if plain else story


def usual_title(result: "Analysis") -> str:
    return f"{result.describer.word.capitalize()}s in {result.prepared.table.name}"


def _on_its_own_scale(each: Difference) -> Difference:
    low, high = sorted([each.own, each.overall])
    return replace(each, low=0 if low >= 0 else 2 * low - high, high=high)
