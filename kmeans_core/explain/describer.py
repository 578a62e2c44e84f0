"""`Describer`: how a result is put into words. This one describes any table by its features."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Ints
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import Noun, cut_at_a_word, listing, percent, sentence_case
from kmeans_core.columns.feature import Feature
from kmeans_core.columns.survey import survey
from kmeans_core.columns.trait import Difference, Trait
from kmeans_core.explain.rows import find_rows, rows_frame, typical_rows
from kmeans_core.explain.view import View
from kmeans_core.features.overview import not_chosen
from kmeans_core.recipe import SCALINGS
from kmeans_core.shape.filters import filter_in_words

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

LONGEST_NAME = 60

_STANDS_OUT = 0.45  # standard deviations
_EXAMPLE_COLUMNS = 4


class Describer:
    word = "cluster"
    has_features = True  # If not, rows are compared by something else, and there are no rules.
    own_columns: tuple[str, ...] = ()  # those that it describes itself, and no profile should
    has_own_outcome = False  # whether the outcome that we pick is what the analysis is about
    search_hint = "A name, ID or row"
    most_drawn = 50_000  # rows, on the map

    def noun(self, result: "Analysis") -> Noun:
        return result.prepared.rows.noun

    def names(self, result: "Analysis") -> tuple[str, ...]:
        """Names that clash grow more exact until they do not."""
        styles = [
            (2, False, False),
            (3, False, False),
            (2, True, False),
            (3, True, False),
            (2, False, True),
        ]
        return all_different(
            [[_name(result, c, *style) for c in range(result.k)] for style in styles]
        )

    def sentence(self, result: "Analysis", cluster: int) -> str:
        """What sets the cluster apart, in the file's units."""
        traits = _standing_out(result, cluster)[:3]
        opening = "" if traits else "No feature stands out. "
        facts = [
            trait.feature.fact(trait, cluster, result.prepared.label(trait.column))
            for trait in traits or result.profile.distinctive(cluster, 1e-9)[:2]
        ]
        return f"{opening}{sentence_case(listing(facts))}." if facts else opening.strip()

    def differences(self, result: "Analysis", cluster: int, most: int = 3) -> list[Difference]:
        """The same, as figures for bars."""
        traits = (
            _standing_out(result, cluster)[:most] or result.profile.distinctive(cluster, 0.15)[:2]
        )
        return [
            trait.feature.difference(trait, cluster, result.prepared.label(trait.column))
            for trait in traits
            if np.isfinite(trait.means[cluster])
        ]

    def examples(self, result: "Analysis", cluster: int) -> list[str]:
        """The names of a few typical rows, where rows have names."""
        prepared, column = result.prepared, result.prepared.label_column
        if not (column and prepared.has_names):
            return []
        names = prepared.table.frame[column].iloc[self.typical(result, cluster, 20)].dropna()
        return [cut_at_a_word(str(name), 40) for name in names.unique()[:3]]

    def about_rows(self, result: "Analysis", rows: Ints) -> str:
        """What sets some rows apart, other than their columns."""
        return ""

    def why_left_out(self, result: "Analysis", row: int) -> str:
        if not result.prepared.rows.passing[row]:
            return "a filter leaves it out"
        return "too many of its features are blank"

    def search(self, result: "Analysis", query: str) -> Ints:
        return find_rows(result.prepared, query)

    def thumbnails(self, rows: Ints) -> list[str]:
        """A data: URL for each row, if rows are pictures."""
        return []

    def own_view(self, result: "Analysis") -> View | None:
        """A map that suits these rows better than principal components do."""
        return None

    def headline(self, result: "Analysis") -> str:
        prepared, sizes, noun = result.prepared, result.sizes, self.noun(result)
        ranked = (
            each.variable.column for each in result.exhibits.ranked_columns() if each.is_feature
        )
        features = [*dict.fromkeys(map(prepared.encoder.by_column.__getitem__, ranked))][:2]
        return (
            f"{noun.counted(sizes.sum())} fall into {result.k} clusters, which differ most in "
            f"{listing([*map(prepared.title, features)])}. The largest holds "
            f"{percent(sizes.max() / sizes.sum())} of the {noun.many}."
        )

    def outcome_label(self, result: "Analysis", column: str) -> str:
        return result.prepared.label(column)

    def glimpse(self, result: "Analysis", rows: Ints) -> pd.DataFrame:
        """A little about each of some rows, by the file's row numbers."""
        prepared, features = result.prepared, result.prepared.encoder.by_column
        leading = (name for best in result.profile.separation for name in features[best].columns)
        return rows_frame(prepared, rows, [*leading][:_EXAMPLE_COLUMNS])

    def typical(self, result: "Analysis", cluster: int, most: int = 5) -> Ints:
        return typical_rows(result, cluster, most)

    def notices(self, result: "Analysis") -> Sequence[Notice]:
        return result.prepared.notices

    def filters_in_words(self, result: "Analysis") -> str:
        """With no row's name or ID in them."""
        rows, said = result.prepared.rows, []
        for rule in result.recipe.filters:
            table = rows.lines if rule.column in rows.lines.kinds else rows.table
            if rule.column in table.kinds and survey(table)[rule.column].role in (
                "id",
                "names",
                "text",
            ):
                said.append(f"“{rule.column}” passes a filter")
            elif rule.column in table.kinds:
                said.append(filter_in_words(rule, table.kinds[rule.column] == "date"))
        return listing(said, 20)

    def settings(self, result: "Analysis") -> Iterator[tuple[str, str]]:
        """How the rows were compared."""
        prepared, recipe = result.prepared, result.recipe
        if recipe.grouping:
            yield "One row per", recipe.grouping.key
        yield "Features", listing([*map(prepared.title, prepared.encoder.features)], 60)
        if unused := not_chosen(prepared.columns, recipe.columns or ()):
            yield "Not used", listing([*map(prepared.label, unused)], 60)
        if weights := [f"{prepared.label(name)}: {w:g}" for name, w in recipe.weights.items()]:
            yield "Weights", listing(weights, 60)
        if kept := self.filters_in_words(result):
            yield "Only rows where", kept
        if recipe.compare == "pattern":
            yield "Compared by", "Pattern, with each row's own level taken out"
        if aside := int(prepared.set_aside.sum()):
            yield "Set aside by hand", self.noun(result).counted(aside)
        yield "Scaling", SCALINGS[recipe.scaling]


def all_different(wordings: list[list[str]]) -> tuple[str, ...]:
    """Each cluster's first wording that no other has; failing that, with a letter."""
    found = wordings[0]
    for wording in wordings[1:]:
        times = Counter(found)
        found = [new if times[old] > 1 else old for old, new in zip(found, wording, strict=True)]
    times, seen, names = Counter(found), Counter[str](), []
    for name in found:
        rounds, letter = divmod(seen[name], 26)
        seen[name] += 1
        group = f", group {chr(64 + rounds) if rounds else ''}{chr(65 + letter)}"
        names.append(
            cut_at_a_word(name, LONGEST_NAME - len(group)) + group if times[name] > 1 else name
        )
    return tuple(names)


def _standing_out(result: "Analysis", cluster: int) -> list[Trait]:
    """A cluster that is most of the table lies near the average, but may differ from the rest."""
    rest, traits = 1 - result.sizes[cluster] / result.sizes.sum(), result.profile.distinctive
    return traits(cluster, _STANDS_OUT) or (
        traits(cluster, _STANDS_OUT * rest) if rest < 0.5 else []
    )


def _name(result: "Analysis", cluster: int, parts: int, graded: bool, exact: bool) -> str:
    traits = (
        result.profile.distinctive(cluster, 1e-9) if exact else _standing_out(result, cluster)
    )[:parts]

    def phrase(trait: Trait, room: int) -> str:
        label = cut_at_a_word(result.prepared.label(trait.column), room)
        if exact and trait.value is None and trait.feature.width == 1:
            return f"{label} around {trait.show(trait.typical[cluster])}"
        return trait.feature.phrase(trait, cluster, label, graded)

    # Fewer parts that can be read are better than more that are cut short.
    for size, room in [*((size, 40) for size in range(len(traits), 0, -1)), (1, 24)]:
        # In one order throughout, so that names can be compared at a glance.
        chosen = sorted(traits[:size], key=result.profile.traits.index)
        if (
            0
            < len(text := ", ".join(dict.fromkeys(phrase(each, room) for each in chosen)))
            <= LONGEST_NAME
        ):
            break
    middling = {feature.MIDDLING for feature in result.prepared.encoder.features}
    plain = middling.pop() if len(middling) == 1 else Feature.MIDDLING
    return sentence_case(cut_at_a_word(text, LONGEST_NAME) or plain)
