"""`SqlWriter`: the pieces from which each kind of column writes its own SQL."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce

import numpy as np
from sqlglot import Generator, exp

from kmeans_core.base.arrays import Floats
from kmeans_core.columns.feature import Feature
from kmeans_core.columns.scalar import Relative, Scalar
from kmeans_core.columns.values import day_number
from kmeans_core.export.dialects import Dialect
from kmeans_core.features.encoder import Encoder
from kmeans_core.recipe import Filter, NewColumn, Recipe
from kmeans_core.shape.new_columns import DAYS_A_YEAR
from kmeans_core.tables.blanks import TEXT_BLANKS
from kmeans_core.tables.numbers import plain_number
from kmeans_core.tables.table import ReadOptions

Sql = exp.Expr

_LONGEST_RUN = 60
_TRUTHS = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class Step:
    """A value that is computed once, under a name."""

    name: str
    value: Sql
    depth: int  # one more than that of any step that it reads

    @property
    def aliased(self) -> Sql:
        return exp.alias_(self.value.unnest(), self.name, copy=False)


def joined(kind: type[exp.Binary], parts: Sequence[Sql]) -> Sql:
    """Many parts are bracketed in runs, since SQLite limits how deep an expression may be."""
    if len(parts) > _LONGEST_RUN:
        starts = range(0, len(parts), _LONGEST_RUN)
        return joined(kind, [joined(kind, parts[at : at + _LONGEST_RUN]) for at in starts])
    chain = reduce(lambda left, right: kind(this=left, expression=right), parts)
    return exp.Paren(this=chain) if len(parts) > 1 else chain


def _never() -> Sql:
    return exp.Literal.number(1).eq(0)


def _with_digits(spellings: Sequence[str], labels: Sequence[str]) -> list[str]:
    """SQLite writes true as 1. That counts as a spelling, unless 1 is a label of its own."""
    digits = (_TRUTHS.get(spelling.strip().lower()) for spelling in spellings)
    return [*spellings, *(digit for digit in digits if digit and digit not in labels)]


class SqlWriter:
    def __init__(
        self,
        dialect: Dialect,
        options: ReadOptions,
        recipe: Recipe,
        encoder: Encoder,
        headers: Mapping[str, str],
    ) -> None:
        self.dialect, self.options, self.encoder, self.headers = dialect, options, encoder, headers
        self.metric, self._new = recipe.metric, {new.name: new for new in recipe.new_columns}
        self.steps: dict[str, Step] = {}
        self._names: dict[str, str] = {}
        self._made: dict[Hashable, list[Sql]] = {}
        self._numbers = Counter[str]()

    def step(self, what: str, value: Sql, is_shared: bool = True) -> Sql:
        """A name for a value, which is then written once however often it is asked for."""
        text = value.sql() if is_shared else ""
        if not (is_shared and text in self._names):
            self._numbers[what] += 1
            name = self._names[text] = f"km_{what}_{self._numbers[what]}"
            read = (self.steps[c.name].depth for c in value.find_all(exp.Column) if not c.table)
            self.steps[name] = Step(name, value, max(read, default=0) + 1)
        return exp.column(self._names[text])

    def once(self, needs: Hashable, make: Callable[[], list[Sql]]) -> list[Sql]:
        if needs not in self._made:
            self._made[needs] = make()
        return [value.copy() for value in self._made[needs]]

    def scaled(self, feature: Feature) -> list[Sql]:
        """Its columns of the matrix."""
        return self.once(
            feature.column,
            lambda: [self.step("scaled", v, False) for v in feature.sql_scaled(self)],
        )

    @staticmethod
    def double(value: float) -> Sql:
        """With an exponent: bare literals are decimals in some databases, and overflow."""
        text = repr(float(value))
        return exp.Literal(this=text if "e" in text else f"{text}e0", is_string=False)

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
            return self.step("added", self._computed(self._new[name]))
        header = self.headers.get(name, name)
        if self.dialect.sqlglot == "duckdb" and header != header.strip():
            # It trims the headers of a CSV file, but not those of a data frame.
            pattern = r"\s+".join(map(re.escape, header.split()))
            either = exp.Anonymous(
                this="COLUMNS", expressions=[self.literal(rf"^\s*{pattern}\s*$")]
            )
            return self.step("column", either)
        return exp.column(header, table="t", quoted=True)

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

    def value(self, feature: Scalar) -> Sql:
        """In the file's units, with NULL for a blank."""
        value = feature.sql_value(self)
        return value if isinstance(value, exp.Column) else self.step("value", value)

    def relative(self, value: Sql, way: Relative) -> Sql:
        """With the row's own level taken out, as `Reader.values` does it."""
        if not way:
            return value
        zero, one = self.double(0), self.double(1)

        def row_level() -> list[Sql]:
            values = [self.value(feature) for feature in self.encoder.relative.values()]
            total = joined(exp.Add, [self.call("COALESCE", each, zero) for each in values])
            known = joined(exp.Add, [self.case([(self.is_null(v), zero)], one) for v in values])
            return [self.step("level", self._divided(total, known))]

        [level] = self.once(("level",), row_level)
        if way == "gap":
            return value - level
        ratio = self.call("COALESCE", self._divided(value.copy(), level), value * zero + one)
        return ratio * self.double(1 / len(self.encoder.relative))

    def less(self, value: Sql, amount: float) -> Sql:
        return value - self.double(amount) if amount > 0 else value + self.double(abs(amount))

    def cost(self, value: Sql, target: float) -> Sql:
        """For cosine, minus the product: that ranks centroids as the distance does."""
        if self.metric == "cosine":
            return value * self.double(-target)
        gap = self.less(value, target)
        if self.metric == "manhattan":
            return self.call("ABS", gap)
        return self.call("POWER", gap, exp.Literal.number(2))

    def costs(self, values: Floats, target: Floats) -> Floats:
        """The same, added up here for each row of `values`."""
        gaps = np.abs(values - target) ** (1 if self.metric == "manhattan" else 2)
        return np.asarray(-(values @ target) if self.metric == "cosine" else gaps.sum(axis=1))

    def amount(self, name: str) -> Sql:
        """The column as a double, and a date as days since 1970; NULL for what is no number."""
        column = self.column(name)
        if name in self._new:
            return column
        if self.options.type_of(name) == "date":
            return self.step("value", self._spelled_out(f"({self.dialect.days})", column))
        number = exp.cast(column, "DOUBLE")
        is_number: Sql = self.call("ABS", number) < self.double(1e308)  # not NaN or infinite
        if self.dialect.sqlglot == "sqlite":  # Any cell may hold text, which it would cast to 0.
            is_number = self._spelled_out("CAST({0} AS NUMERIC) = {0}", column)
        return self.step("value", self.case([(is_number, number)], None))

    def _spelled_out(self, template: str, column: Sql) -> Sql:
        """What sqlglot cannot translate. It would indent after a line break in the name."""
        name = column.sql(self.dialect.sqlglot).replace("\n", Generator.SENTINEL_LINE_BREAK)
        spelled = exp.Var(this=template.format(name))
        spelled.set("reads", column)  # so that `step` sees what it depends on
        return spelled

    def text(self, name: str) -> Sql:
        """Cast, because a category may be a boolean, which SQLite then writes as 1 or 0."""
        kind = "NVARCHAR(4000)" if self.dialect.sqlglot == "tsql" else "TEXT"
        return self.step("text", self.call("TRIM", exp.cast(self.column(name), kind)))

    def lowered(self, text: Sql, spellings: Sequence[str]) -> Sql:
        """Some databases lower only A to Z, so other letters of these spellings are spelled out."""
        text = self.call("LOWER", text)
        letters = {sign for s in spellings for sign in s.lower() if not sign.isascii()}
        for small in sorted(s for s in letters if s != s.upper() and len(s.upper()) == 1):
            text = self.call("REPLACE", text, self.literal(small.upper()), self.literal(small))
        return self.step("text", text)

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
        return exp.Paren(this=text.isin(*literals).or_(self.lowered(text, labels).isin(*literals)))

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
        return self.is_one_of(name, tidy, tidy, self.step("text", self.call("TRIM", text)))

    def is_blank(self, name: str, values: Sequence[str]) -> Sql:
        """`values` are real ones, although they may be spelled like a blank."""
        if self.options.type_of(name) != "text":
            return self.is_null(self.amount(name))
        return self.is_null(self.column(name)).or_(
            self.text(name).isin(*sorted(TEXT_BLANKS - {*values}))
        )

    def lists(self, name: str, pick: str, separator: str) -> Sql:
        """Whether a cell of several picks has this one, whatever its spaces and letter case."""

        def fenced(text: Sql) -> Sql:
            bare = self.call("REPLACE", text, self.literal(" "), self.literal(""))
            edge = self.literal(separator)
            return exp.DPipe(this=exp.DPipe(this=edge.copy(), expression=bare), expression=edge)

        cell, wanted = self.lowered(self.text(name), [pick]), self.literal(pick.lower())
        return exp.StrPosition(this=fenced(cell), substr=fenced(wanted)) > 0

    def fails(self, rule: Filter) -> list[Sql]:
        is_text = self.options.type_of(rule.column) == "text"
        missing, tests = self.is_null((self.column if is_text else self.amount)(rule.column)), []
        if rule.drop:
            tests.append(self.is_listed(rule.column, rule.drop))
        if rule.keep is not None:
            tests += [missing, self.is_listed(rule.column, rule.keep).not_()]
        if rule.low is not None:
            tests += [missing, self.amount(rule.column) < self.double(rule.low)]
        if rule.high is not None:
            tests += [missing, self.amount(rule.column) > self.double(rule.high)]
        return tests
