"""Making column names usable."""

from collections.abc import Container


def key(text: str) -> str:
    """What stays the same when letter case or spacing changes."""
    return " ".join(text.split()).casefold()


def unused(name: str, taken: Container[str]) -> str:
    """`name`, or else `name_2`, `name_3`... `taken` holds the keys of the names in use."""
    candidate, number = name, 1
    while key(candidate) in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def tidy_headers(typed: list[str]) -> list[str]:
    """Trimmed, on one line, and none empty or repeated."""
    names = [" ".join(name.split()) or f"Column {i}" for i, name in enumerate(typed, 1)]
    taken, seen = {key(name) for name in names}, set()
    for i, name in enumerate(names):
        if name in seen:
            names[i] = unused(name, taken)
            taken.add(key(names[i]))
        seen.add(name)
    return names
