"""One SELECT that assigns rows inside the user's own database."""

from collections.abc import Iterable, Sequence

import numpy as np
import sqlglot
from sqlglot import exp

from kmeans_core.base.arrays import Floats
from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import listing
from kmeans_core.export.dialects import DIALECTS, Dialect
from kmeans_core.features.category import UNSEEN, CategoryFeature
from kmeans_core.features.encoder import Encoder
from kmeans_core.features.number import NumberFeature
from kmeans_core.recipe import Filter, Recipe
from kmeans_core.tables.blanks import TEXT_BLANKS
from kmeans_core.tables.numbers import plain_number
from kmeans_core.tables.table import ReadOptions

Sql = exp.Expr

MOST_CLUSTERS = 100  # SQLite's functions take few more arguments
MOST_TERMS = 2_000  # clusters times matrix columns
_TRUTHS = {"true": "1", "false": "0"}


def _double(value: float) -> Sql:
    """Bare literals are decimals in some databases, and overflow when multiplied."""
    return exp.cast(exp.Literal.string(repr(float(value))), "DOUBLE")


def _join(kind: type[exp.Binary], parts: Sequence[Sql]) -> Sql:
    """A balanced tree, since SQLite limits how deep an expression may be."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return exp.Paren(
        this=kind(this=_join(kind, parts[:half]), expression=_join(kind, parts[half:]))
    )


def _call(name: str, *arguments: Sql) -> Sql:
    return exp.func(name, *arguments)


def _never() -> Sql:
    return exp.Literal.number(1).eq(0)


def _with_digits(spellings: Sequence[str], labels: Sequence[str]) -> list[str]:
    """SQLite writes true as 1. That counts as a spelling, unless 1 is a label of its own."""
    digits = (_TRUTHS.get(spelling.strip().lower()) for spelling in spellings)
    return [*spellings, *(digit for digit in digits if digit and digit not in labels)]


class _Writer:
    def __init__(self, dialect: Dialect, options: ReadOptions) -> None:
        self.dialect, self.options = dialect, options

    def column(self, name: str) -> Sql:
        return exp.column(name, table="t", quoted=True)

    def amount(self, name: str) -> Sql:
        """The column as a double; a date as days since 1970."""
        if self.options.type_of(name) != "date":
            return exp.cast(self.column(name), "DOUBLE")
        days = self.dialect.days.format(self.column(name).sql(self.dialect.sqlglot))
        return exp.Var(this=f"({days})")

    def text(self, name: str) -> Sql:
        """Cast, because a category may be a boolean, which SQLite then writes as 1 or 0."""
        kind = "NVARCHAR(4000)" if self.dialect.sqlglot == "tsql" else "TEXT"
        return _call("TRIM", exp.cast(self.column(name), kind))

    def number(self, feature: NumberFeature) -> Sql:
        """NULL where the feature is blank."""
        value = self.amount(feature.column)
        return (
            value if feature.stand_in is None else _call("NULLIF", value, _double(feature.stand_in))
        )

    def scaled(self, feature: NumberFeature) -> Sql:
        value = _call("COALESCE", self.number(feature), _double(feature.fill))
        if feature.caps:
            low, high = map(_double, feature.caps)
            value = exp.case().when(value < low, low).when(value > high, high).else_(value)
        if feature.log_scale:
            size = _call("ABS", value) * _double(1 / feature.log_scale) + _double(1)
            value = exp.Paren(this=_call("SIGN", value) * _call("LN", size))
        return (value - _double(feature.center)) * _double(1 / feature.spread)

    def is_one_of(self, name: str, spellings: Iterable[str], text: Sql | None = None) -> Sql:
        """`text` stands in for the column's own."""
        if self.options.type_of(name) == "number":
            numbers = [n for n in map(plain_number, spellings) if n is not None]
            return self.amount(name).isin(*map(_double, numbers)) if numbers else _never()
        forms = dict.fromkeys(
            form for s in spellings for form in (s.strip(" "), s.strip(), s.strip().lower())
        )
        if not forms:
            return _never()
        literals, text = [*map(self.literal, forms)], text or self.text(name)
        return exp.Paren(this=text.isin(*literals).or_(_call("LOWER", text).isin(*literals)))

    def literal(self, text: str) -> Sql:
        return (
            exp.National(this=text) if self.dialect.sqlglot == "tsql" else exp.Literal.string(text)
        )

    def is_listed(self, name: str, values: Sequence[str]) -> Sql:
        """For a filter, which knows one spelling of each value, and matches no blank."""
        text = self.text(name)
        for gap in ("\t", "\u00a0", "    ", "  ", "  "):
            text = _call("REPLACE", text, self.literal(gap), self.literal(" "))
        tidy = [" ".join(value.split()) for value in values if value not in TEXT_BLANKS - {"NA"}]
        return self.is_one_of(name, _with_digits(tidy, tidy), _call("TRIM", text))

    def is_blank(self, feature: NumberFeature | CategoryFeature) -> Sql:
        if isinstance(feature, NumberFeature):
            return self.number(feature).is_(exp.null())
        missing = self.column(feature.column).is_(exp.null())
        if feature.is_code:
            return missing
        blanks = sorted(TEXT_BLANKS - {*feature.labels})
        return missing.or_(self.text(feature.column).isin(*blanks))

    def fails(self, rule: Filter) -> list[Sql]:
        missing, tests = self.column(rule.column).is_(exp.null()), []
        if rule.drop:
            tests.append(self.is_listed(rule.column, rule.drop))
        if rule.keep is not None:
            tests += [missing, self.is_listed(rule.column, rule.keep).not_()]
        if rule.low is not None:
            tests += [missing, self.amount(rule.column) < _double(rule.low)]
        if rule.high is not None:
            tests += [missing, self.amount(rule.column) > _double(rule.high)]
        return tests

    def cost(self, encoder: Encoder, centroid: Floats, metric: str) -> Sql:
        """For cosine, minus the dot product: that ranks centroids as the distance does."""
        terms = []
        for feature, block in encoder.blocks():
            target = centroid[block]
            if isinstance(feature, NumberFeature):
                value = exp.Paren(this=self.scaled(feature))
                gap = value - _double(target[0])
                by_metric = {
                    "euclidean": _call("POWER", gap, exp.Literal.number(2)),
                    "manhattan": _call("ABS", gap),
                    "cosine": value * _double(-target[0]),
                }
                terms.append(by_metric[metric])
                continue
            values = feature.scaled(np.array([*range(feature.width), UNSEEN]))
            gaps = np.abs(values - target) ** (1 if metric == "manhattan" else 2)
            *costs, otherwise = -(values @ target) if metric == "cosine" else gaps.sum(axis=1)
            case = exp.case()
            for spellings, cost in zip(feature.spellings, costs, strict=True):
                case = case.when(
                    self.is_one_of(feature.column, _with_digits(spellings, feature.labels)),
                    _double(cost),
                    copy=False,
                )
            terms.append(case.else_(_double(otherwise), copy=False))
        return _join(exp.Add, terms)


def to_sql(
    table: str,
    dialect: str,
    encoder: Encoder,
    centroids: Floats,
    recipe: Recipe,
    options: ReadOptions,
    column: str,
) -> str:
    target = DIALECTS.get(dialect.lower().replace(" ", ""))
    if target is None:
        titles = [*dict.fromkeys(each.title for each in DIALECTS.values())]
        raise InputError(f"The SQL dialect must be {listing(titles, 9, 'or')}.")
    if len(centroids) > MOST_CLUSTERS or centroids.size > MOST_TERMS:
        raise InputError(
            f"SQL is limited to {MOST_CLUSTERS} clusters, and to {MOST_TERMS:,} for clusters times "
            "features (each category counts as one). Choose fewer, or use the saved model."
        )
    parts = table.strip().split(".")
    if len(parts) > 3 or not all(parts):
        raise InputError("Give the table's name, with its schema if needed, as in sales.customers.")
    writer = _Writer(target, options)

    # Costs are rounded to ten digits of the centroids' own spread, so that a tie stays a tie.
    spread = float(np.ptp(centroids, axis=0).max()) ** (2 if recipe.metric == "euclidean" else 1)
    costs = [
        exp.Round(
            this=writer.cost(encoder, centroid, recipe.metric) * _double(1e10 / (spread or 1))
        )
        for centroid in centroids
    ]
    nearest = exp.case(
        exp.Least(
            this=costs[0].copy(), expressions=[c.copy() for c in costs[1:]], ignore_nulls=True
        )
    )
    for number, cost in enumerate(costs, 1):
        nearest = nearest.when(cost, exp.Literal.number(number), copy=False)

    blanks = [exp.case().when(writer.is_blank(f), "1").else_("0") for f in encoder.features]
    rules = [rule for rule in recipe.filters if options.type_of(rule.column)]
    left_out = [
        _join(exp.Add, blanks) > encoder.most_blanks,
        *(t for r in rules for t in writer.fails(r)),
    ]
    label = (
        exp.case().when(_join(exp.Or, left_out), exp.null(), copy=False).else_(nearest, copy=False)
    )
    name, schema, catalog = [*reversed(parts), None, None][:3]
    source = exp.table_(str(name), schema, catalog, True, exp.to_identifier("t", quoted=True))
    everything = exp.Column(this=exp.Star(), table=exp.to_identifier("t", quoted=True))
    query = sqlglot.select(
        everything, exp.alias_(label, column, quoted=True, copy=False), copy=False
    )
    return query.from_(source, copy=False).sql(
        target.sqlglot, pretty=True, copy=False, max_text_width=160
    )
