"""`SqlWriter`: the pieces from which each kind of column writes its own SQL."""

from collections.abc import Sequence
from datetime import date

import numpy as np
from sqlglot import exp

from kmeans_core.base.arrays import Floats
from kmeans_core.columns.scalar import Relative
from kmeans_core.columns.values import day_number
from kmeans_core.export.dialects import Dialect
from kmeans_core.features.encoder import Encoder
from kmeans_core.recipe import Filter, NewColumn, Recipe
from kmeans_core.shape.new_columns import DAYS_A_YEAR
from kmeans_core.tables.blanks import TEXT_BLANKS
from kmeans_core.tables.numbers import plain_number
from kmeans_core.tables.table import ReadOptions

Sql = exp.Expr

_TRUTHS = {"true": "1", "false": "0"}


def joined(kind: type[exp.Binary], parts: Sequence[Sql]) -> Sql:
    """A balanced tree, since SQLite limits how deep an expression may be."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return exp.Paren(
        this=kind(this=joined(kind, parts[:half]), expression=joined(kind, parts[half:]))
    )


def _never() -> Sql:
    return exp.Literal.number(1).eq(0)


def _with_digits(spellings: Sequence[str], labels: Sequence[str]) -> list[str]:
    """SQLite writes true as 1. That counts as a spelling, unless 1 is a label of its own."""
    digits = (_TRUTHS.get(spelling.strip().lower()) for spelling in spellings)
    return [*spellings, *(digit for digit in digits if digit and digit not in labels)]


class SqlWriter:
    def __init__(
        self, dialect: Dialect, options: ReadOptions, recipe: Recipe, encoder: Encoder
    ) -> None:
        self.dialect, self.options, self.encoder = dialect, options, encoder
        self.metric, self._new = recipe.metric, {new.name: new for new in recipe.new_columns}

    @staticmethod
    def double(value: float) -> Sql:
        """Bare literals are decimals in some databases, and overflow when multiplied."""
        return exp.cast(exp.Literal.string(repr(float(value))), "DOUBLE")

    @staticmethod
    def call(name: str, *arguments: Sql) -> Sql:
        return exp.func(name, *arguments)

    @staticmethod
    def case(branches: Sequence[tuple[Sql, Sql]], otherwise: Sql | None) -> Sql:
        case = exp.case()
        for test, value in branches:
            case = case.when(test, value.copy(), copy=False)
        return case if otherwise is None else case.else_(otherwise.copy(), copy=False)

    @staticmethod
    def is_null(value: Sql) -> Sql:
        return value.is_(exp.null())

    def column(self, name: str) -> Sql:
        if name in self._new:
            return exp.Paren(this=self._computed(self._new[name]))
        return exp.column(name, table="t", quoted=True)

    def _computed(self, new: NewColumn) -> Sql:
        first, *rest = map(self.amount, new.columns)
        if new.how == "sum":
            return joined(exp.Add, [first, *rest])
        if new.how == "difference":
            return first - rest[0]
        if new.how == "ratio":
            return self._divided(first, rest[0])
        until = date.fromisoformat(new.until or "")
        if self.options.type_of(new.columns[0]) != "date":
            return self.double(until.year) - first
        return self._divided(
            self.double(day_number(until, False)) - first, self.double(DAYS_A_YEAR)
        )

    def _divided(self, top: Sql, bottom: Sql) -> Sql:
        """NULL where it would divide by zero."""
        divisor = self.call("NULLIF", bottom, self.double(0))
        return exp.Paren(this=exp.Div(this=exp.Paren(this=top), expression=divisor, typed=True))

    def relative(self, value: Sql, way: Relative) -> Sql:
        """With the row's own level taken out, as `Reader.values` does it."""
        if not way:
            return value
        values = [feature.sql_value(self) for feature in self.encoder.relative.values()]
        zero, one = self.double(0), self.double(1)
        total = joined(exp.Add, [self.call("COALESCE", each, zero) for each in values])
        known = joined(exp.Add, [self.case([(self.is_null(each), zero)], one) for each in values])
        level = self._divided(total, known)
        if way == "gap":
            return value - level
        ratio = self.call("COALESCE", self._divided(value.copy(), level), value * zero + one)
        return ratio * self.double(1 / len(values))

    def cost(self, value: Sql, target: float) -> Sql:
        """For cosine, minus the product: that ranks centroids as the distance does."""
        if self.metric == "cosine":
            return value * self.double(-target)
        gap = value - self.double(target)
        if self.metric == "manhattan":
            return self.call("ABS", gap)
        return self.call("POWER", gap, exp.Literal.number(2))

    def costs(self, values: Floats, target: Floats) -> Floats:
        """The same, added up here for each row of `values`."""
        gaps = np.abs(values - target) ** (1 if self.metric == "manhattan" else 2)
        return np.asarray(-(values @ target) if self.metric == "cosine" else gaps.sum(axis=1))

    def amount(self, name: str) -> Sql:
        """The column as a double; a date as days since 1970."""
        if self.options.type_of(name) != "date":
            return exp.cast(self.column(name), "DOUBLE")
        days = self.dialect.days.format(self.column(name).sql(self.dialect.sqlglot))
        return exp.Var(this=f"({days})")

    def text(self, name: str) -> Sql:
        """Cast, because a category may be a boolean, which SQLite then writes as 1 or 0."""
        kind = "NVARCHAR(4000)" if self.dialect.sqlglot == "tsql" else "TEXT"
        return self.call("TRIM", exp.cast(self.column(name), kind))

    def is_one_of(
        self, name: str, spellings: Sequence[str], labels: Sequence[str], text: Sql | None = None
    ) -> Sql:
        """`labels` are all the column's values. `text` stands in for the column's own."""
        spellings = _with_digits(spellings, labels)
        if self.options.type_of(name) == "number":
            numbers = [n for n in map(plain_number, spellings) if n is not None]
            return self.amount(name).isin(*map(self.double, numbers)) if numbers else _never()
        forms = dict.fromkeys(
            form for s in spellings for form in (s.strip(" "), s.strip(), s.strip().lower())
        )
        if not forms:
            return _never()
        literals, text = [*map(self.literal, forms)], text or self.text(name)
        return exp.Paren(this=text.isin(*literals).or_(self.call("LOWER", text).isin(*literals)))

    def literal(self, text: str) -> Sql:
        return (
            exp.National(this=text) if self.dialect.sqlglot == "tsql" else exp.Literal.string(text)
        )

    def is_listed(self, name: str, values: Sequence[str]) -> Sql:
        """For a filter, which knows one spelling of each value, and matches no blank."""
        text = self.text(name)
        for gap in ("\t", "\u00a0", "    ", "  ", "  "):
            text = self.call("REPLACE", text, self.literal(gap), self.literal(" "))
        tidy = [" ".join(value.split()) for value in values if value not in TEXT_BLANKS - {"NA"}]
        return self.is_one_of(name, tidy, tidy, self.call("TRIM", text))

    def is_blank(self, name: str, values: Sequence[str]) -> Sql:
        """`values` are real ones, although they may be spelled like a blank."""
        missing = self.is_null(self.column(name))
        if self.options.type_of(name) != "text":
            return missing
        return missing.or_(self.text(name).isin(*sorted(TEXT_BLANKS - {*values})))

    def lists(self, name: str, pick: str, separator: str) -> Sql:
        """Whether a cell of several picks has this one, whatever its spaces and letter case."""

        def fenced(text: Sql) -> Sql:
            bare = self.call(
                "REPLACE", self.call("LOWER", text), self.literal(" "), self.literal("")
            )
            edge = self.literal(separator)
            return exp.DPipe(this=exp.DPipe(this=edge.copy(), expression=bare), expression=edge)

        return exp.StrPosition(this=fenced(self.text(name)), substr=fenced(self.literal(pick))) > 0

    def fails(self, rule: Filter) -> list[Sql]:
        missing, tests = self.column(rule.column).is_(exp.null()), []
        if rule.drop:
            tests.append(self.is_listed(rule.column, rule.drop))
        if rule.keep is not None:
            tests += [missing, self.is_listed(rule.column, rule.keep).not_()]
        if rule.low is not None:
            tests += [missing, self.amount(rule.column) < self.double(rule.low)]
        if rule.high is not None:
            tests += [missing, self.amount(rule.column) > self.double(rule.high)]
        return tests
