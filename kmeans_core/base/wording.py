"""Counts, lists and numbers as a person would write them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import copysign, floor, isfinite, log10
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kmeans_core.base.arrays import Ints


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@dataclass(frozen=True)
class Noun:
    """What a row is called: a row, a customer, a text."""

    one: str = "row"
    many: str = "rows"

    def counted(self, number: int) -> str:
        return count(int(number), self.one, self.many)


def listing(items: "Sequence[object] | Ints", most: int = 4, last: str = "and") -> str:
    """`a, b and c`, or `a, b, c, d and 7 more`."""
    if len(items) == most + 1:
        most += 1  # "And 1 more" would be no shorter.
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return "".join(words) if len(words) < 2 else f"{', '.join(words[:-1])} {last} {words[-1]}"


def some_of(items: Sequence[str], room: int) -> str:
    """A listing of as many as fit in about `room` characters."""
    fitting = (listing(items, most) for most in range(min(len(items), 8), 0, -1))
    return next((text for text in fitting if len(text) <= room), listing(items, 1))


def numbered(names: Sequence[str]) -> list[str]:
    """`1. a`, `2. b`: how a cluster is titled everywhere."""
    return [f"{place}. {name}" for place, name in enumerate(names, 1)]


def told_apart(names: Sequence[str]) -> list[str]:
    """`a`, `b (1 of 2)`, `b (2 of 2)`."""
    times, seen, apart = Counter(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        apart.append(f"{name} ({seen[name]} of {times[name]})" if times[name] > 1 else name)
    return apart


def quoted(names: Sequence[str], most: int = 4, last: str = "and") -> str:
    """A listing of the user's own words, each in quotation marks."""
    return listing([f"“{name}”" for name in names], most, last)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def cut_at_a_word(text: str, most: int) -> str:
    """At most `most` characters, with an ellipsis in place of the rest."""
    if len(text) <= most:
        return text
    start = text[:most].rpartition(" ")[0]
    return f"{(start if len(start) > most / 2 else text[: most - 1]).rstrip(' ,:;-…')}…"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def rows_text(numbers: "Sequence[int] | Ints") -> str:
    """`row 4`, `rows 1 to 3`, `rows 2, 5 and 9`, for rising row numbers."""
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"rows {numbers[0]} to {numbers[-1]}"
    return f"{'rows' if len(numbers) > 1 else 'row'} {listing(numbers, 6)}"


def number(value: float, digits: int = 3) -> str:
    """A number as a person would write it: every whole digit, and `digits` at least."""
    if not isfinite(value):
        return "blank"
    if value == 0:
        return "0"
    if not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    decimals = max(0, digits - 1 - floor(log10(abs(value))))
    value += copysign(1e-9 * 10.0**-decimals, value)  # Halves round up, as in a spreadsheet.
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def percent(share: float) -> str:
    """A share as a percentage that never rounds to all or nothing."""
    if not isfinite(share):
        return "blank"
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1 - 1e-9:
        return "over 99.9%"
    share = round(share, 12)  # so that equal shares of 12.5% are all rounded the same way
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 - 1e-9 else f"{share:.0%}"
