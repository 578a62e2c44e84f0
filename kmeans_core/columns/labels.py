"""Short labels: what people read in place of a long or machine-made header."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import takewhile

from kmeans_core.base.vocabulary import words
from kmeans_core.base.wording import cut_at_a_word
from kmeans_core.tables import units
from kmeans_core.tables.names import key
from kmeans_core.tables.table import Table

_LONGEST = 40
_SHARED_QUESTION = 20  # characters at least
_OPENING = re.compile(
    r"(?i)^(please )?(do you consider yourself( to be)?( an?)?|(do|have|are|did|would) you"
    r"|what is your|how (would|do) you rate) (the |any of the )?"
)
_FILLER = frozenset(
    "a about all and any are do each following for have how in is much of or please select that "
    "the these to what whether which with you your".split()
)


def short_labels(table: Table) -> dict[str, str]:
    """A different one for each column."""
    return table.remembered("labels", lambda: _labels(table))


def _labels(table: Table) -> dict[str, str]:
    titles = {name: table.note(name).title or name for name in table.kinds}
    if sum(title.endswith(" Response") for title in titles.values()) > 2:  # SurveyMonkey's
        titles = {name: title.removesuffix(" Response") for name, title in titles.items()}
    titles = {name: " ".join(title.split()) for name, title in titles.items()}
    if sum(map(str.isupper, titles.values())) > len(titles) / 2:  # so BALANCE is no abbreviation
        titles = {
            n: t.capitalize() if t.isalpha() and t.isupper() and len(t) > 3 else t
            for n, t in titles.items()
        }
    questions = _shared_questions(titles)
    items = {name: title[len(questions.get(name, "")) :] for name, title in titles.items()}
    labels = {name: _tidy(item, name in questions) or name for name, item in items.items()}
    for attempt in (_with_a_word_of_its_question, _with_its_end, _as_it_is):
        times = Counter(map(key, labels.values()))
        for name in [name for name, label in labels.items() if times[key(label)] > 1]:
            labels[name] = attempt(name, labels[name], questions)
    return labels


def _shared_questions(titles: dict[str, str]) -> dict[str, str]:
    """For each column of a battery, the words that all of it opens with."""
    batteries = defaultdict(list)
    for name, title in titles.items():
        if len(title) > _LONGEST:
            stem = re.match(r".{20,}?(?:[?.:] | ?\[| - )", title)
            batteries[stem[0] if stem else title[:_LONGEST]].append(name)
    questions: dict[str, str] = {}
    for names in batteries.values():
        letters = zip(*(titles[name] for name in names), strict=False) if names[1:] else ()
        shared = "".join(same[0] for same in takewhile(lambda same: len({*same}) == 1, letters))
        ends = re.match(r".*(?:[?.:] |\[| - )", shared)
        if not (ends or titles[names[0]].endswith("?")):  # Half a question says nothing alone.
            ends = re.match(r".* ", shared)
        if ends and len(ends[0]) >= _SHARED_QUESTION:
            questions |= dict.fromkeys(names, ends[0])
    return questions


def _tidy(text: str, is_item: bool) -> str:
    if is_item:
        text = text.strip(" -").removesuffix("]") if "[" not in text else text.strip(" -")
    if len(text) > _LONGEST - 10 and "?" in text:
        text = _OPENING.sub("", text[: text.index("?")])
        text = text[:1].upper() + text[1:]
    return cut_at_a_word(_as_words(text), _LONGEST)


def _as_words(header: str) -> str:
    """bill_length_mm is "bill length (mm)", and MntMeatProducts "Mnt meat products"."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", header):
        return header
    parts = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|_", " ", header).split()
    if sum(part.isalpha() for part in parts) < 2:
        return header
    if header.isupper():
        parts = [part if part == "ID" else part.capitalize() for part in parts]
    first, *rest = parts
    rest = [part.lower() if part.istitle() and len(part) > 1 else part for part in rest]
    if len(rest) > 1 and units.is_known(rest[-1]) and rest[-1] not in ("in", "years", "days"):
        rest[-1] = f"({rest[-1]})"
    return " ".join([first, *rest])


def _with_a_word_of_its_question(name: str, label: str, questions: dict[str, str]) -> str:
    """Episode I (seen), and Episode I (rank)."""
    own = questions.get(name, "")
    others = {word for other in {*questions.values()} - {own} for word in words(other)}
    telling = [word for word in words(own) if word not in others | _FILLER]
    return f"{cut_at_a_word(label, _LONGEST - 10)} ({telling[0]})" if telling else label


def _with_its_end(name: str, label: str, questions: dict[str, str]) -> str:
    half = _LONGEST // 2
    return f"{name[:half].rstrip()}…{name[-half:].lstrip()}" if len(name) > _LONGEST else name


def _as_it_is(name: str, label: str, questions: dict[str, str]) -> str:
    return name


def shown_labels(table: Table, own: Mapping[str, str]) -> dict[str, str]:
    """What people read for each column: the user's own label, or else our short one."""
    return {**short_labels(table), **own}
