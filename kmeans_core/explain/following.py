"""Names follow their clusters: a cluster that is mostly the same rows keeps its name."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from kmeans_core.base.arrays import Ints, Mask
from kmeans_core.explain.naming import Naming
from kmeans_core.tables.table import Table

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_Result = TypeVar("_Result", bound="Analysis")

_SAMPLE = 500
_MOSTLY = 0.7  # of the named rows are in the cluster, and of the cluster's rows were named


def naming_of(table: Table, lines: Mask, name: str, note: str = "") -> Naming:
    """A name for these lines of the file."""
    numbers = table.row_numbers[lines]
    drawn = np.random.default_rng(0).choice(numbers, min(_SAMPLE, len(numbers)), replace=False)
    return Naming(name, note, _scope(table), len(numbers), tuple(np.sort(drawn).tolist()))


def _scope(table: Table) -> str:
    """Row 7 of another sheet is another row."""
    return f"{table.options.sheet or ''}{' flipped' * table.options.flip}"


def by_line(result: "Analysis") -> Ints:
    return np.asarray(result.prepared.rows.per_line(result.assigned, -1))


def matches(result: "Analysis", namings: Sequence[Naming]) -> dict[int, Naming]:
    """By cluster, from 1: the latest naming that is mostly its rows."""
    if not namings:
        return {}
    table, lines, found = result.prepared.rows.source, by_line(result), {}
    sizes = np.bincount(lines + 1, minlength=result.k + 1)[1:]
    for naming in namings:
        if naming.scope != _scope(table) or not naming.rows:
            continue
        places = np.searchsorted(table.row_numbers, naming.rows).clip(max=len(table) - 1)
        now = lines[places][table.row_numbers[places] == naming.rows]
        shared = np.bincount(now + 1, minlength=result.k + 1)[1:] * naming.size / len(naming.rows)
        best = int(shared.argmax())
        if shared[best] >= _MOSTLY * max(naming.size, sizes[best]):
            found[best + 1] = naming
    return found


def with_namings(result: _Result, namings: Sequence[Naming]) -> _Result:
    found = matches(result, namings)
    notes = {number: naming.note for number, naming in found.items() if naming.note}
    return replace(result, notes=notes).named({n: naming.name for n, naming in found.items()})


def renamed(
    result: "Analysis", namings: Sequence[Naming], number: int, name: str, note: str
) -> tuple[Naming, ...]:
    """The namings, with this cluster's replaced. With no name and no note, it has none."""
    others = [naming for naming in namings if number not in matches(result, [naming])]
    if name.strip() or note.strip():
        lines = by_line(result) == number - 1
        others.append(naming_of(result.prepared.rows.source, lines, name.strip(), note.strip()))
    return tuple(others)


def waiting_names(result: "Analysis", namings: Sequence[Naming]) -> list[str]:
    """The names that none of these clusters has."""
    return [*dict.fromkeys(n.name for n in namings if n.name and not matches(result, [n]))]
