"""What sets some rows apart from the other rows that have a cluster, over every column."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.memo import Memo
from kmeans_core.base.parallel import parallel_map
from kmeans_core.base.wording import listing, percent, sentence_case
from kmeans_core.columns.variable import Choices, Numbers, Variable, counts_of, mean_ranks
from kmeans_core.explain.rows import in_order
from kmeans_core.explain.variables import all_variables, label_of

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_WORTH_SAYING = 0.2
_MOST_SAID = 3
_NAMED = 8
_BULK = 0.8


@dataclass(frozen=True, eq=False)
class Gap:
    """How the selected rows differ in one variable."""

    variable: Variable
    own: Ints  # counts by bin
    rest: Ints
    size: float  # from 0 to 1
    side: str = ""  # of choices: the value whose share differs most
    is_band: bool = False  # of numbers: the rows crowd into a range in the middle

    def shares(self, codes: tuple[int, ...] | slice) -> tuple[float, float]:
        own, rest = (
            part[np.r_[codes]].sum() / max(part.sum(), 1) for part in (self.own, self.rest)
        )
        return float(own), float(rest)


def _gap(variable: Variable, own: Ints, rest: Ints) -> Gap:
    """For a value, the gap between its shares. For numbers, Cliff's delta, which for a column of
    0 and 1 is that same gap; or the gap in a band, for rows that are neither high nor low.
    """
    if not (own.any() and rest.any()):
        return Gap(variable, own, rest, 0.0)
    lead = own / own.sum() - rest / rest.sum()
    if isinstance(variable, Choices):
        leads = {name: float(lead[[*codes]].sum()) for name, codes in variable.all_sides().items()}
        size, side = max(map(abs, leads.values())), max(leads, key=leads.__getitem__)
        if leads[side] < size / 3:  # What the rows are says more than what they are not.
            side = min(leads, key=leads.__getitem__)
        return Gap(variable, own, rest, size, side)
    delta = abs(float(2 * lead @ mean_ranks(own + rest)))
    tails = own.sum() * np.array([1 - _BULK, 1 + _BULK]) / 2
    first, last = np.searchsorted(own.cumsum(), tails).tolist()
    # A few rows crowd together by luck alone.
    crowding = float(lead[first : last + 1].sum() - 2 / np.sqrt(min(own.sum(), rest.sum())))
    if crowding > delta + 0.1 and first > 0 and last < len(variable.edges):
        return Gap(variable, own, rest, crowding, is_band=True)
    return Gap(variable, own, rest, delta)


@dataclass(frozen=True, eq=False)
class Selection:
    result: "Analysis"
    rows: Ints  # of the table, in rising order; each has a cluster
    left_out: Ints = field(default_factory=lambda: np.empty(0, int))  # found, but with no cluster
    _ordered: Memo = field(default_factory=lambda: Memo(_MOST_SAID), repr=False)

    @property
    def listed(self) -> Ints:
        return np.union1d(self.rows, self.left_out) if len(self.left_out) else self.rows

    @cached_property
    def counts(self) -> Ints:
        """For each cluster."""
        return np.bincount(self.result.assigned.take(self.rows), minlength=self.result.k)

    @property
    def cluster(self) -> int | None:
        """The cluster that has just these rows, if one does."""
        top = int(self.counts.argmax())
        return top if self.counts[top] == len(self.rows) == self.result.sizes[top] else None

    @cached_property
    def gaps(self) -> list[Gap]:
        """The largest first."""
        result, prepared = self.result, self.result.prepared

        def measure(variable: Variable) -> Gap:
            everyone = result.remembered(
                ("counts", variable), lambda: counts_of(variable, prepared.clustered)
            )
            own = counts_of(variable, self.rows)
            return _gap(variable, own, everyone - own)

        own_columns = result.describer.own_columns
        variables = [each for each in all_variables(prepared) if each.column not in own_columns]
        return sorted(parallel_map(measure, variables, len(self.rows)), key=lambda gap: -gap.size)

    @cached_property
    def telling(self) -> list[Gap]:
        """The few gaps that are worth a sentence and a chart."""
        # Among many columns, some would differ this much for any handful of rows.
        fewer = max(min(len(self.rows), self.others), 1)
        by_luck = min(np.sqrt(2 * np.log(2 * len(self.gaps) + 1) / (3 * fewer)), 0.75)
        return [gap for gap in self.gaps if gap.size >= max(_WORTH_SAYING, by_luck)][:_MOST_SAID]

    @cached_property
    def others(self) -> int:
        return len(self.result.prepared.clustered) - len(self.rows)

    def ordered(self, variable: Numbers) -> tuple[Floats, Floats]:
        """The values of these rows, and of all rows, in rising order and with no blanks.

        The rest are the difference, so they are never gathered for a selection.
        """

        def known_in_order(rows: Ints) -> Floats:
            values = np.sort(variable.values.take(rows))
            return values[: np.searchsorted(values, np.nan)]

        prepared = self.result.prepared
        return (
            self._ordered.get(variable, lambda: known_in_order(self.rows)),
            prepared.memo.get(("ordered", variable), lambda: known_in_order(prepared.clustered)),
        )

    def medians(self, variable: Numbers) -> tuple[float, float]:
        """Of these rows, and of the rest."""
        own, everyone = self.ordered(variable)

        def of_rest_up_to(value: float) -> int:
            return int(everyone.searchsorted(value, "right") - own.searchsorted(value, "right"))

        rest = len(everyone) - len(own)
        places = (
            bisect_right(everyone, at, key=of_rest_up_to) for at in ((rest - 1) // 2, rest // 2)
        )
        return (own[(len(own) - 1) // 2] + own[len(own) // 2]) / 2, everyone[[*places]].mean()

    def means(self, variable: Numbers) -> tuple[float, float]:
        """Of these rows, and of the rest."""

        def sum_and_count(rows: Ints) -> Floats:
            values = variable.values.take(rows)
            if np.isnan(total := values.sum()):
                total = (values := values[~np.isnan(values)]).sum()
            return np.array([total, len(values)])

        result, own = self.result, sum_and_count(self.rows)
        rest = result.remembered(
            ("sum", variable), lambda: sum_and_count(result.prepared.clustered)
        )
        if abs(own[0]) > 1e6 * abs((rest := rest - own)[0]):  # The difference has lost its digits.
            rest = sum_and_count(np.setdiff1d(result.prepared.clustered, self.rows, True))
        return own[0] / own[1] if own[1] else np.nan, rest[0] / rest[1] if rest[1] else np.nan

    @cached_property
    def extent(self) -> str:
        """120 rows, 80% of them in cluster 2."""
        result, rows, word = self.result, len(self.rows), self.result.describer.word
        noun, top = result.describer.noun(result), int(self.counts.argmax())
        where = f"{word} {top + 1}, “{result.names[top]}”"
        without = f"{noun.counted(len(self.left_out))} with no {word}"
        if not rows and len(self.left_out) == 1:
            [name] = result.prepared.row_names(self.left_out)
            return (
                f"{name} has no {word}: {result.describer.why_left_out(result, self.left_out[0])}."
            )
        if not rows:
            return f"Found: {without}." if len(self.left_out) else f"That finds no {noun.many}."
        if self.cluster is not None:
            text = f"{sentence_case(where)}, has {noun.counted(rows)}."
        elif rows == 1:
            text = f"{result.prepared.row_names(self.rows)[0]} is in {where}."
        else:
            share = (
                "all" if self.counts[top] == rows else f"{percent(self.counts[top] / rows)} of them"
            )
            text = f"{noun.counted(rows)}, {share} in {where}."
        return f"{text} Also found: {without}." if len(self.left_out) else text

    @cached_property
    def sentence(self) -> str:
        if not self.others:
            return "That is all of them, so there are no others to compare with."
        own_words = self.result.describer.about_rows(self.result, self.rows)
        if not self.telling:
            return own_words or "No column sets them far apart from the rest."
        return f"{own_words} {sentence_case('; '.join(map(self.fact, self.telling)))}.".strip()

    @property
    def remarks(self) -> str:
        """Their figure for the outcome, unless the sentence has it, and a word on flagged rows."""
        outcome, notes = self.result.exhibits.outcome(), []
        for gap in self.gaps if outcome and self.others else ():
            is_it = outcome and gap.variable is outcome.variable and gap not in self.telling
            if is_it and gap.own.any() and gap.rest.any():
                notes.append(f"{sentence_case(self.fact(replace(gap, is_band=False)))}.")
        if self.result.prepared.encoded.flagged.any():
            notes.append("Flagged rows count here, unlike on the cards.")
        return " ".join(notes)

    @property
    def members(self) -> str:
        """Some of their names, the most typical first, where rows have names."""
        if not self.result.prepared.has_names:
            return ""
        names = self.result.prepared.row_names(
            in_order(self.result, self.rows, None, False, _NAMED)
        )
        more = len(self.rows) - len(names)
        return f"{listing([*names, *[f'{more:,} more'] * bool(more)], _NAMED + 1)}."

    def fact(self, gap: Gap) -> str:
        variable, label = gap.variable, label_of(self.result.prepared, gap.variable)
        if isinstance(variable, Choices):
            own, rest = map(percent, gap.shares(variable.all_sides()[gap.side]))
            return f"{label} is “{gap.side}” for {own}, against {rest} of the rest"
        if gap.is_band:
            return self._band_fact(variable, label)
        show, measure = variable.feature.show, variable.measure
        figures = self.medians(variable) if measure == "median" else None
        if figures is None or show(figures[0]) == show(figures[1]):
            figures, measure = self.means(variable), "average"
        own, rest = _told_apart(show, *figures)
        return f"{measure} {label} is {own}, against {rest} for the rest"

    def _band_fact(self, variable: Numbers, label: str) -> str:
        (own, everyone), show = self.ordered(variable), variable.feature.show
        beyond = int(len(own) * (1 - _BULK) / 2)
        ends = own[[beyond, -1 - beyond]]
        step = 10 ** np.floor(np.log10(np.ptp(ends) or abs(ends[0]) or 1) - 1)
        if variable.feature.type == "date":
            step = max(step, 1)
        low, high = np.floor(ends[0] / step + 1e-9) * step, np.ceil(ends[1] / step - 1e-9) * step
        limits = low - step * 1e-9, high + step * 1e-9
        inside, all_inside = (np.ptp(part.searchsorted(limits)) for part in (own, everyone))
        own_share = percent(inside / len(own))
        rest_share = percent((all_inside - inside) / (len(everyone) - len(own)))
        span = listing([*dict.fromkeys([show(low, 10), show(high, 10)])], last="to")
        return f"{label} is {span} for {own_share}, against {rest_share} of the rest"


def _told_apart(show: Callable[[float, int], str], a: float, b: float) -> tuple[str, str]:
    digits = next((d for d in range(3, 10) if show(a, d) != show(b, d)), 3)
    return show(a, digits), show(b, digits)


def of_cluster(result: "Analysis", cluster: int) -> Selection:
    return Selection(result, np.flatnonzero(result.assigned == cluster))


def matching(result: "Analysis", query: str) -> Selection:
    found = result.describer.search(result, query)
    return Selection(result, found[result.assigned[found] >= 0], found[result.assigned[found] < 0])


def describe(result: "Analysis", positions: ArrayLike) -> pd.DataFrame:
    """`positions` count the input's rows from 0, as `labels` has them."""
    prepared = result.prepared
    lines, size = np.asarray(positions), len(prepared.rows.source)
    if lines.dtype == bool and lines.shape == (size,):
        lines = np.flatnonzero(lines)
    if lines.ndim != 1 or (len(lines) and lines.dtype.kind not in "iu"):
        raise InputError("Give the rows as a list of positions, counted from 0.")
    if len(lines) and not 0 <= lines.min() <= lines.max() < size:
        raise InputError(f"Row positions go from 0 to {size - 1:,}.")
    of_line, lines = prepared.rows.of_line, lines.astype(np.intp, copy=False)
    chosen = np.zeros(len(prepared.table) + 1, bool)  # The last is for a line in no group.
    chosen[lines if of_line is None else of_line[lines]] = True
    if not len(rows := np.flatnonzero(chosen[:-1] & prepared.encoded.included)):
        raise InputError("None of these rows has a cluster, so there is nothing to describe.")
    if not (selection := Selection(result, rows)).others:
        raise InputError("These are all the rows, so there are none to set them apart from.")

    def line(gap: Gap) -> tuple[float, str | None, float, float]:
        if isinstance(gap.variable, Numbers):
            return gap.size, None, *selection.means(gap.variable)
        shares = gap.shares(gap.variable.all_sides()[gap.side]) if gap.side else (np.nan, np.nan)
        return gap.size, gap.side or None, *shares

    best: dict[str, Gap] = {}
    for gap in selection.gaps:
        best.setdefault(gap.variable.column, gap)
    found = parallel_map(line, [*best.values()], len(rows))
    frame = pd.DataFrame(found, [*best], ["difference", "value", "selected", "rest"])
    order = [*best, *(name for name in prepared.table.kinds if name not in best)]
    return frame.reindex(pd.Index(order, name="column"))
