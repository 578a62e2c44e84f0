"""What each column of a table is, and which ones are features unless the user says otherwise."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from kmeans_core.base import vocabulary
from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import listing, percent
from kmeans_core.columns.amount import PANEL_YEAR, Amount
from kmeans_core.columns.category import Category
from kmeans_core.columns.feature import Feature
from kmeans_core.columns.identifiers import Role, given_role, role_of
from kmeans_core.columns.kinds import KINDS, OTHER_KINDS, SURE_KINDS
from kmeans_core.columns.ordered import Ordered
from kmeans_core.columns.sample import A_CODE, Column, Sample
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table

Columns = Mapping[str, Column]

_SAMPLE = 20_000
_METADATA = "about the survey itself, not an answer"


def survey(table: Table) -> Columns:
    """Describe every column, once for as long as the table lives."""
    return table.remembered("survey", lambda: _survey(table))


def kind_of(column: Column) -> type[Feature]:
    return KINDS[column.kind]


def _survey(table: Table) -> dict[str, Column]:
    rows = np.arange(len(table))
    if len(rows) > _SAMPLE:
        rows = np.sort(np.random.default_rng(0).choice(len(table), _SAMPLE, replace=False))
    samples = [Sample(table, name, rows) for name in table.kinds]
    found: dict[str, Column] = {}

    def set_apart(judge: Callable[[Sample], Role | None]) -> None:
        for sample in samples:
            if sample.name not in found and (role := judge(sample)):
                kind = next(name for name, kind in KINDS.items() if sample.type in kind.MADE_OF)
                found[sample.name] = Column(sample.name, kind, role[1], role[0])

    def claim(kinds: list[type[Feature]]) -> None:
        for kind in kinds:
            left = [sample for sample in samples if sample.name not in found]
            found.update({column.name: column for column in kind.recognize(left)})

    set_apart(given_role)
    claim(SURE_KINDS)
    set_apart(role_of)
    claim(OTHER_KINDS)
    return _with_answers({sample.name: _checked(found[sample.name], sample) for sample in samples})


def _checked(column: Column, sample: Sample) -> Column:
    """With its counts, and unused if it has too little to say."""
    column = replace(column, blanks=sample.blanks)
    if column.role:
        return replace(column, repeats=column.role != "constant" and sample.repeats)
    rows, top = len(sample.whole), int(sample.counts.max())
    known = len(sample.cells)
    if sample.distinct == 1 and column.answers:  # a tick box, whose blanks are its noes
        column, known = replace(column, blanks=0), rows
        top = max(sample.blanks, rows - sample.blanks)
    if column.blanks > rows / 2:
        reason = f"mostly blank ({percent(column.blanks / rows)})"
        column = replace(column, reason=reason, answers=0)
    elif top >= 0.95 * known:
        reason = f"nearly constant (one value in {percent(top / known)} of rows)"
        column = replace(column, reason=reason, answers=0)
    unsure = column.kind in (Amount.name(), Category.name())
    return replace(column, few_integers=unsure and sample.few_integers)


def _with_answers(columns: dict[str, Column]) -> dict[str, Column]:
    """Where answers or ticks are most of a table, they are features beside its amounts."""
    spaced = {name: " ".join(vocabulary.words(name)) for name in columns}
    metadata = [name for name, text in spaced.items() if vocabulary.SURVEY_METADATA.fullmatch(text)]
    answers = sum(column.answers for column in columns.values())
    for name in metadata if len(metadata) > 1 and answers > 1 else ():
        columns[name] = replace(columns[name], reason=_METADATA, answers=0)
    answers = sum(column.answers for column in columns.values())
    others = [c for c in columns.values() if not (c.answers or c.role or c.reason == _METADATA)]
    if answers <= len(others):
        return columns
    return {name: replace(c, reason="") if c.answers else c for name, c in columns.items()}


def default_columns(columns: Columns) -> tuple[str, ...]:
    """Those with no reason against them. A table with none falls back on the next best."""
    tiers: list[Callable[[Column], bool]] = [
        lambda column: not column.reason,
        lambda column: bool(column.answers) or (column.reason == A_CODE and column.few_integers),
        lambda column: (
            not column.role and kind_of(column).IS_ADDITIVE and not is_panel_year(column)
        ),
        lambda column: not column.role and kind_of(column).IS_GROUPING,
        lambda column: not column.role,
        lambda column: column.role == "text" and column.repeats,
    ]
    for suits in tiers:
        if chosen := tuple(name for name, column in columns.items() if suits(column)):
            return chosen
    return ()


def is_panel_year(column: Column) -> bool:
    return column.reason == PANEL_YEAR


def as_chosen(table: Table, recipe: Recipe) -> Columns:
    """The survey, with the user's word on what each column is."""
    columns = dict(survey(table))
    wanted = {**dict.fromkeys(recipe.orders, Ordered.name()), **recipe.kinds}
    for name, is_code in recipe.categories.items():
        if name in columns and table.kinds[name] == "number":
            own = KINDS.get(wanted.get(name, columns[name].kind), Amount)
            if not (is_code and own.IS_GROUPING):
                wanted[name] = Category.name() if is_code else Amount.name()
    for name, kind in wanted.items():
        if kind not in KINDS:
            raise InputError(f"A column's kind must be {listing([*map(repr, KINDS)], 20, 'or')}.")
        column = columns.get(name)
        if column and column.kind != kind and table.kinds[name] in KINDS[kind].MADE_OF:
            reason = "marked as a category" if kind == Category.name() else ""
            columns[name] = replace(column, kind=kind, role="", reason=reason, ranks={})
    return columns


def label_column(columns: Columns) -> str | None:
    """The column that best names a row in a chart."""
    names = [name for name, column in columns.items() if column.role == "names"]
    ids = [name for name, column in columns.items() if column.role == "id"]
    return next(iter([*names, *ids]), None)
