"""JSON records and JSON lines, with each number as it was written."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import check_shape
from kmeans_core.tables.typed_sources import Columns

JSON_START = re.compile(rb'\s*(\{\s*"|\[\s*[{\[])')

_NO_RECORDS = (
    "This JSON is not a table. It must be a list of records, such as "
    '[{"age": 31}, {"age": 45}], or have one record on each line.'
)


def from_json(text: bytes) -> Columns:
    try:
        records = [dict(_flattened(record)) for record in _records(text)]
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError("This JSON is damaged or cut off. Export it again.") from error
    names = [*dict.fromkeys(name for record in records for name in record)]
    check_shape(len(records), len(names))
    cells = [pa.array([row.get(name) for row in records], pa.large_string()) for name in names]
    return Columns(pa.table(cells, names))


def _records(text: bytes) -> list[dict[str, Any]]:
    if re.match(rb"\s*\{[^\n]*\}\s*\n\s*\{", text):
        text = b"[" + b",".join(line for line in text.splitlines() if line.strip()) + b"]"
    found = json.loads(text, parse_int=str, parse_float=str)  # so that a long ID loses no digit
    if isinstance(found, dict):  # A web service wraps them, as in {"data": [...]}.
        lists = (value for value in found.values() if isinstance(value, list))
        found = max(lists, key=len, default=[])
    if not found or not all(isinstance(record, dict) for record in found):
        raise InputError(_NO_RECORDS)
    return [*found]


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    """A record inside a record gives columns such as address.city."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + (_text(name) or ""), _text(value)


def _text(value: object) -> str | None:
    if isinstance(value, str):
        return value.encode(errors="replace").decode() if not value.isascii() else value
    if isinstance(value, list):
        return "; ".join(filter(None, map(_text, value)))
    return json.dumps(value) if isinstance(value, bool | dict) else None
