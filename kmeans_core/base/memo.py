"""`Memo`: results that are remembered under everything that they depend on."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_Value = TypeVar("_Value")


class Memo:
    """Holds the `most` latest results."""

    def __init__(self, most: int = 1) -> None:
        self.most = most
        self._results: dict[Hashable, Any] = {}

    def get(self, needs: Hashable, compute: Callable[[], _Value]) -> _Value:
        results = self._results
        value: _Value = results[needs] if needs in results else compute()
        # A new dict each time: a run that is being stopped may still be reading the old one.
        others = [item for item in self._results.items() if item[0] != needs]
        self._results = dict([*others, (needs, value)][-self.most :])
        return value


def once(kept: dict[Hashable, Any], name: Hashable, compute: Callable[[], _Value]) -> _Value:
    """For results that stay as long as their owner does."""
    if name not in kept:
        kept[name] = compute()
    value: _Value = kept[name]
    return value
