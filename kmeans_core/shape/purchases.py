"""A log of purchases as a grouping: recency, frequency and monetary value for each customer."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from kmeans_core.base import vocabulary
from kmeans_core.base.errors import InputError
from kmeans_core.base.vocabulary import mentions, words
from kmeans_core.base.wording import listing
from kmeans_core.columns.survey import survey
from kmeans_core.recipe import Grouping, Recipe, Summary
from kmeans_core.tables.table import Table

RFM = ("recency", "frequency", "monetary")
MADE_BY_RFM = "made by rfm"  # in the attrs of the DataFrame that `rfm` gives


@dataclass(frozen=True)
class LogColumns:
    """Which column holds what. With `price`, `amount` is a quantity."""

    customer: str | None = None
    date: str | None = None
    amount: str | None = None
    price: str | None = None
    order: str | None = None
    carry: tuple[str, ...] = ()  # numbers are summed; for the rest, the latest value is kept

    def __str__(self) -> str:
        amount = f"{self.amount} × {self.price}" if self.price else self.amount
        return f"Customer: {self.customer}. Date: {self.date}. Amount: {amount}."

    def grouping(self, table: Table) -> Grouping:
        if not (self.customer and self.date and self.amount):
            needed = {"customer": self.customer, "date": self.date, "amount": self.amount}
            missing = [role for role, name in needed.items() if not name]
            raise InputError(f"No column was found for the {listing(missing)}. Choose it.")
        table.require([name for name in (*astuple(self)[:5], *self.carry) if name])
        table.require_settled([self.date, self.amount, self.price])
        if table.kinds[self.date] != "date":
            raise InputError(f"“{self.date}” does not hold dates. Choose the purchase date.")
        often = (
            Summary("frequency", self.order, "count")
            if self.order
            else Summary("frequency", self.date, "days")
        )
        carried = [
            Summary(name, name, "sum" if table.kinds[name] == "number" else "latest")
            for name in self.carry
            if name.lower() not in RFM and name != self.customer
        ]
        recency, money = (
            Summary("recency", self.date, "days_since"),
            Summary("monetary", self.amount, "sum", self.price),
        )
        return Grouping(self.customer, (recency, often, money, *carried), self.date)

    def recipe(self, table: Table) -> Recipe:
        """Customers differ by factors, not by fixed amounts, so all three are logged."""
        amounts = dict.fromkeys(RFM, False)
        return Recipe(
            RFM, log=dict.fromkeys(RFM, True), categories=amounts, grouping=self.grouping(table)
        )


def columns_of(grouping: Grouping | None) -> LogColumns | None:
    """The columns behind a grouping, if it is this preset."""
    if not grouping or tuple(summary.name for summary in grouping.summaries[:3]) != RFM:
        return None
    if grouping.summaries[0].how != "days_since":
        return None
    _, often, money, *carried = grouping.summaries
    order = often.column if often.how == "count" else None
    carry = tuple(summary.column for summary in carried)
    return LogColumns(grouping.key, grouping.date, money.column, money.times, order, carry)


def _first(names: Iterable[str], *hints: Iterable[str]) -> str | None:
    """The first name that has a word of the best hint."""
    names = [*names]
    return next((n for hint in hints for n in names if {*hint} & {*words(n)}), None)


def _guess_money(numbers: list[str]) -> tuple[str | None, str | None]:
    """A line's total; or else its quantity and its price. A quantity alone is no money."""
    quantity = _first(numbers, vocabulary.QUANTITY)
    others = [name for name in numbers if name != quantity]
    money = [name for name in others if not mentions(name, vocabulary.NOT_REVENUE)]
    prices = [n for n in money if mentions(n, vocabulary.PRICE) and "total" not in words(n)]
    if total := _first(
        (n for n in money if n not in prices), *({word} for word in vocabulary.LINE_TOTAL)
    ):
        return total, None
    if prices:
        return (quantity, prices[0]) if quantity else (prices[0], None)
    return _first(others, {"total"}) or next(reversed(money), None), None


def guess_columns(table: Table) -> LogColumns:
    about = survey(table)

    undecided = [name for q in table.questions if q.topic == "ask_date_order" for name in q.columns]
    dates = [name for name, kind in table.kinds.items() if kind == "date" or name in undecided]
    open_numbers = [name for q in table.questions if q.topic == "ask_decimal" for name in q.columns]
    numbers = [
        n
        for n, kind in table.kinds.items()
        if n in open_numbers or (kind == "number" and about[n].role != "id")
    ]
    ids = [name for name in about if about[name].role == "id"]
    keys = ids + [name for name in about if name not in (*ids, *dates, *numbers)]

    # "Order status" has the word too, but only a handful of values.
    order = _first((name for name in keys if about[name].role), vocabulary.ORDER)
    repeating = (name for name in ids if about[name].repeats and name != order)
    # Of "Customer name" and "Customer segment", the one that tells customers apart.
    varied = sorted(
        keys + numbers,
        key=lambda name: (name not in ids, -table.frame[name].iloc[:20_000].nunique()),
    )
    customer = _first(varied, vocabulary.CUSTOMER) or next(repeating, None)
    numbers = [name for name in numbers if name != customer]
    amount, price = _guess_money(numbers)
    dates.sort(key=lambda name: mentions(name, vocabulary.NOT_A_PURCHASE))
    date = _first(dates, vocabulary.ORDER | {"purchase"}) or next(iter(dates), None)
    return LogColumns(customer, date, amount, price, order)
