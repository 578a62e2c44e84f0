"""Points as a textbook writes them: `A (2, 10)`, `2 10` or `2,5; 10`."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from kmeans_core.base.errors import InputError
from kmeans_core.tables.numbers import plain_number
from kmeans_core.teach.setup import MOST_POINTS, Place

_NAME = re.compile(r"[^\W\d]\w*")
_ONE_SET = re.compile(r"\s*(?:\w+\s*[=:]\s*)?\{(.*)\}[\s.]*", re.DOTALL)
_JOINER = re.compile(r"^[\s,;]*(?:and\b|&)")


def parse_points(text: str, most: int = MOST_POINTS) -> tuple[tuple[Place, ...], tuple[str, ...]]:
    """The points and their names.

    Each line is a point, and so is each pair of brackets. One line of bare numbers is that many
    points in one column.
    """
    if text.count("{") == 1 and (whole := _ONE_SET.fullmatch(text)):  # D = {…} names them all.
        text = whole[1]
    parts = (_JOINER.sub("", part) for part in re.split(r"\n|(?<=[)\]])", text))
    entries = [part.strip(" ,;\t") for part in parts if part.strip(" ,;.\t\r)]{}")]
    points: list[Place] = []
    names = []
    for entry in entries:
        name = found[0] if (found := _NAME.match(entry)) else ""
        values = entry.removeprefix(name).lstrip(" \t\xa0:=,;").strip("()[]{} \t\r")
        if not points and not any(map(str.isdigit, values)) and len(entries) > 1:
            continue  # a header
        numbers = [plain_number(part) for part in _split(values)]
        if None in numbers:
            raise InputError(
                f"“{entry[:40]}” is not a point. Write one on each line, like A (2, 10)."
            )
        points.append(tuple(value for value in numbers if value is not None))
        names.append(name[:30])
    if len(points) == 1 and not names[0] and not re.search(r"[(\[]", text) and len(points[0]) > 2:
        points, names = [(value,) for value in points[0]], [""] * len(points[0])
    if not 0 < len(points) <= most:
        raise InputError(f"Type from 1 to {most} points, one on each line, like A (2, 10).")
    if len(sizes := {*map(len, points)}) > 1 or max(sizes) > 10:
        raise InputError("Each point needs the same number of values, and 10 at most.")
    return tuple(points), tuple(names) if any(names) else ()


def _split(values: str) -> list[str]:
    """Commas are decimal marks where something else is there to separate the numbers."""
    values = re.sub(r",?\s+and\s+", ", ", values)
    if re.search("[;\t]", values):
        return re.split(r"\s*[;\t]\s*", values)
    if " " not in values:
        return values.split(",")
    if re.search(r"\d,\d", values) and re.search(r",\s|\s,", values):
        raise InputError(
            f"In “{values[:40]}”, a comma could be a decimal mark or stand between two numbers. "
            "Put a space after each comma, or write decimals with a point."
        )
    return re.split(r"\s*,\s+|\s+,\s*|\s+", values)


def write_points(points: Sequence[Sequence[float]], names: Sequence[str] = ()) -> str:
    lines = [f"({', '.join(f'{value:.10g}' for value in point)})" for point in points]
    return "  ".join(
        f"{name} {line}".strip() for name, line in zip_longest(names, lines, fillvalue="")
    )
