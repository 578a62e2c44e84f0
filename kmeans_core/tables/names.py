"""Column names: making them usable, and what they hint at."""

import re
from collections.abc import Container

_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "key", "index", "idx", "sku", "isbn", "ssn", "pk"}
_ID_ENDINGS = {"no", "nr", "num", "number", "nummer", "ref", "#"}
_THINGS = (
    "cust|customer|user|client|order|product|item|member|row|invoice|account|student|employee"
    "|patient|person|respondent|subject|store"
)
_ID_ALONE = re.compile(
    f"({_THINGS})(id|no)|customer|client|account|member|user|invoice|ean|upc|barcode"
)


def words(name: str) -> list[str]:
    """`CustomerID`, `customer_id` and `Customer ID` all give customer, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W\d_]+|#", spaced.casefold())


def names_an_id(name: str) -> bool:
    parts = words(name)
    if not parts or "of" in parts or "per" in parts:  # "Number of visits" is an amount.
        return False
    if parts[-1] == "index" and len(parts) > 1:  # So is "Price index".
        return parts[0] == "row"
    if parts[-1] in _ID_ENDINGS:  # "Order no" is an ID, but "visits_num" is a count.
        return len(parts) == 1 or not re.search("[^su]s$", parts[-2])
    if parts[-1] in _ID_WORDS or parts[0] == "id":
        return True
    return bool(_ID_ALONE.fullmatch("".join(parts)))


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
