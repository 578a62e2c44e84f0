"""The words of survey answers in English, Spanish, Portuguese, French and German."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from unicodedata import normalize

from kmeans_core.tables.numbers import NUMBERED_ANSWER

YES = frozenset("yes y true t si sí sim oui ja wahr vrai verdadero checked selected x ✓ ✔".split())
NO = frozenset("no n false f não nao non nein falsch faux falso unchecked".split()) | {
    "not selected"
}

_DONT_KNOW = re.compile(
    r"(i )?(dont|do not|cant|cannot) (know|say|understand)|not (sure|applicable|stated|asked)"
    r"|unsure|unfamiliar|no (opinion|answer|response)|prefer not|refused|declined|does not apply"
    r"|^(n ?a|dk|ns ?nc|nsp|k ?a)$|no (lo )?(se|sabe|aplica|contesta)\b|prefiero no"
    r"|nao (sei|sabe|se aplica)|prefiro nao|ne sai[st] pas|sans (avis|opinion)|non concerne"
    r"|wei(ss|ß) (ich )?nicht|keine (angabe|meinung|antwort)"
)
_NEUTRAL = re.compile(
    r"\b(neither|neutr\w+|undecided|indiferente|indifferent|indecis\w*|ni|nem|weder|teils teils"
    r"|unentschieden|mittel\w*|partly partly)\b"
)
_NOT = re.compile(r"\b(not|no|nao|pas|nicht|nada|poco|pouco|peu|wenig|weniger|do not|dont)\b")
_NOT_AT_ALL = re.compile(r"\b(at all|nada|du tout|uberhaupt|gar|en absoluto)\b")
_DEGREES = [
    (4, "extremely|extremadamente|extremamente|extremement|ausserst|außerst"),
    (3.5, "completely|totally|entirely|fully|absolutely|definitely|totalmente|completamente"
          "|plenamente|tout a fait|totalement|completement|voll|vollig|vollkommen|ganz"),
    (3, "strongly|very|highly|muy|muito|fortemente|tres|fortement|sehr|stark"),
    (0.7, "slightly|a little|mildly|ligeramente|un poco|um pouco|un peu|legerement|etwas"),
    (1, "somewhat|rather|tend to|inclined|partly|partially|algo|parcialmente|en parte|em parte"
        "|mas bien|plutot|eher|teilweise"),
    (1.5, "moderately|fairly|mostly|quite|moderadamente|bastante|assez|moyennement|ziemlich"),
]  # fmt: skip
# For each scale with two sides: the words of the low side, then those of the high one.
_POLES = {
    "agreement": (
        r"disagree|desacuerdo|discordo|desaccord|lehne",
        r"agree|acuerdo|concordo|accord|stimme.* zu|trifft.* zu|einverstanden",
    ),
    "satisfaction": (
        r"(dis|un)satisfied|unhappy|insatis\w+|unzufrieden|mecontent",
        r"satisfied|happy|satisfech|satisfeit|satisfait|zufrieden",
    ),
    "likelihood": (
        r"unlikely|improbable|improvavel|unwahrscheinlich",
        r"likely|probabl|provavel|wahrscheinlich",
    ),
    "importance": (r"unimportant|unwichtig", r"importan|wichtig"),
    "liking": (r"unfavou?rabl|desfavora|defavorabl|dislike", r"favou?rabl|favoravel|\blike\b"),
    "ease": (r"difficult|dificil|difficile|schwierig|schwer", r"easy|facil|einfach|leicht"),
}
# Scales whose steps each have their own words, lowest first.
_STEPS = {
    "frequency": [
        "never|nunca|jamais|nie|niemals",
        "almost never|hardly ever|very rarely|casi nunca|quase nunca|presque jamais|fast nie"
        "|sehr selten",
        "rarely|seldom|rara vez|raras veces|pocas veces|raramente|rarement|selten",
        "occasionally|ocasionalmente|de vez en cuando|de vez em quando|occasionnellement"
        "|de temps en temps|gelegentlich",
        "sometimes|a veces|algunas veces|as vezes|algumas vezes|parfois|quelquefois|manchmal",
        "about half the time",
        "often|frequently|a menudo|frecuentemente|con frecuencia|muchas veces|frequentemente"
        "|muitas vezes|souvent|oft|haufig",
        "very often|very frequently|muy a menudo|muy frecuentemente|muito frequentemente"
        "|tres souvent|sehr oft|sehr haufig",
        "usually|most of the time|mostly|normalmente|geralmente|la plupart du temps|meistens",
        "almost always|casi siempre|quase sempre|presque toujours|fast immer",
        "always|all the time|siempre|sempre|toujours|immer",
    ],
    "calendar": [
        "never|nunca|jamais|nie",
        "less often|rarely|less than (once a month|monthly)|seltener|selten",
        "yearly|annually|once a year|anualmente|annuellement|jahrlich",
        "(a few|several) times a year|quarterly",
        "monthly|once a month|mensualmente|mensalmente|mensuellement|monatlich",
        "(a few|several) times a month",
        "weekly|once a week|semanalmente|chaque semaine|wochentlich",
        "(a few|several) times a week|mehrmals (pro woche|wochentlich)",
        "daily|every day|once a day|diariamente|a diario|tous les jours|quotidiennement|taglich",
        "(a few|several) times a day|mehrmals taglich",
    ],
    "quality": [
        "terrible|awful|pesim[oa]|pessim[oa]|ungenugend",
        "very (poor|bad)|muy mal[oa]?|muito (ruim|mau|ma)|tres mauvaise?|sehr schlecht",
        "poor|bad|mal[oa]?|ruim|mau|ma|mauvaise?|schlecht|mangelhaft",
        "below average|mediocre|eher schlecht|ausreichend",
        "fair|regular|razoavel|passable|acceptable|aceptable",
        "average|ok|okay|neutral|satisfactory|moyen(ne)?|mittel(massig|maßig)?|befriedigend",
        "above average|assez bon(ne)?|assez bien|eher gut",
        "good|buen[oa]?|bien|bom|boa|bon(ne)?|gut",
        "very good|great|muy (buen[oa]?|bien)|muito (bom|boa)|tres (bon(ne)?|bien)|sehr gut",
        "excellente?|outstanding|excelente|otim[oa]|ausgezeichnet|hervorragend",
    ],
    "level": [
        "none|not at all|nada|pas du tout|gar nicht|uberhaupt nicht",
        "very low|very little|muy baj[oa]|muito baix[oa]|tres faible|sehr (niedrig|gering|wenig)",
        "low|a little|slightly|baj[oa]|baix[oa]|poco|pouco|faible|un peu|niedrig|gering|wenig",
        "medium|moderate(ly)?|somewhat|medi[oa]|algo|moyen(ne)?(ment)?|mittel|etwas",
        "high|quite a bit|much|very|alt[oa]|bastante|elevee?|assez|hoch|ziemlich",
        "very high|very much|a lot|muy alt[oa]|muito( alt[oa])?|mucho|beaucoup|sehr( hoch)?",
        "extremely|a great deal",
    ],
}
_AMOUNT = r"\d[\d,. ]*k?"
_RANGE = re.compile(
    rf"\D{{0,8}}({_AMOUNT})\D{{0,3}}(-|–|—|to|a|à|bis|and|y|e|et)\D{{0,4}}{_AMOUNT}\D*"
)
_BELOW = re.compile(
    r"<|≤|under|less|fewer|below|up to|younger|menos|hasta|at[eé]\b|moins|unter|bis"
)
_ABOVE = re.compile(r">|≥|\+|over|more|above|older|m[aá]s\b|mais|plus|über|mehr|\bab\b")


def _plain(text: str) -> str:
    """Lower case, with no accents or punctuation."""
    letters = re.sub(r"[\u0300-\u036f]|(?<=n)['’](?=t)", "", normalize("NFD", text.lower()))
    return " ".join(re.findall(r"[^\W_]+", letters))


def means_dont_know(text: str) -> bool:
    return bool(_DONT_KNOW.search(_plain(text)))


def _two_sided(scale: str, text: str) -> float | None:
    plain, (low, high) = _plain(text), _POLES[scale]
    if len(plain.split()) > 8:
        return None
    if _NEUTRAL.search(plain):
        return 0
    if not (is_low := re.search(low, plain)) and not re.search(high, plain):
        return None
    degree = next((size for size, words in _DEGREES if re.search(rf"\b({words})\b", plain)), 2)
    if is_low or not _NOT.search(re.sub("u[nm] (poco|pouco|peu)", "", plain)):
        return -degree if is_low else degree
    # "Not very" and "poco" are mild, and "not at all" is the far end.
    mild = re.search(r"\b(very|so|too|muy|poco|pouco|peu|tres|wenig\w*)\b", plain)
    is_very = re.search(r"\b(muy poco|muito pouco|tres peu|sehr wenig)", plain)
    return -3.5 if _NOT_AT_ALL.search(plain) else -3 if is_very else -1 if mild else -degree


def _stepped(scale: str, text: str) -> float | None:
    plain = _plain(text)
    return next((i for i, words in enumerate(_STEPS[scale]) if re.fullmatch(words, plain)), None)


def _numbered(text: str) -> float | None:
    found = NUMBERED_ANSWER.fullmatch(text) or re.fullmatch(r"(-?\d\d?)", text)
    return float(next(filter(None, found.groups()))) if found else None


def _ranged(text: str) -> float | None:
    """Where a range starts; an open one is just short of its number, or just past it."""
    if not (found := re.search(_AMOUNT, text)) or len(text) > 40:
        return 0 if _plain(text) in ("none", "never") else None
    digits = re.sub(r"[,. ](?=\d{3})", "", found[0]).strip("k,. ").replace(",", ".")
    if not re.fullmatch(r"\d+(\.\d+)?", digits):
        return None
    start = float(digits) * (1_000 if re.search(r"\dk\b", text) else 1)
    if _RANGE.fullmatch(text):
        return start
    if _BELOW.search(text) or _ABOVE.search(text):
        return start + (-0.01 if _BELOW.search(text) else 0.01)
    return start if text[0].isdigit() else None


_SCALES: dict[str, Callable[[str], float | None]] = {
    "ranges": _ranged,
    "numbered": _numbered,
    **{name: partial(_two_sided, name) for name in _POLES},
    **{name: partial(_stepped, name) for name in _STEPS},
}


def scale_of(texts: Sequence[str], counts: Sequence[int]) -> str | None:
    """The scale that nearly all of a column's answers are on."""
    given = {text: n for text, n in zip(texts, counts, strict=True) if not means_dont_know(text)}
    bands = sum(bool(_RANGE.fullmatch(text)) for text in given)
    open_ends = sum(bool(_BELOW.search(text) or _ABOVE.search(text)) for text in given)
    for name, score in _SCALES.items():
        if name == "ranges" and not (bands and bands + open_ends >= len(given) / 2):
            continue
        scores = {text: value for text in given if (value := score(text)) is not None}
        if name == "numbered" and all(text.lstrip("-").isdecimal() for text in scores):
            continue
        covered = sum(given[text] for text in scores) >= 0.95 * sum(given.values())
        if covered and len({*scores.values()}) > 1:
            return name
    return None


def rank_answers(texts: Collection[str], scale: str) -> dict[str, float]:
    """Each answer's place on the scale, from 1. Numbered answers keep their own numbers."""
    known = (text for text in sorted(texts) if not means_dont_know(text))
    scores = {text: value for text in known if (value := _SCALES[scale](text)) is not None}
    if scale == "numbered":
        return scores
    steps = {*scores.values()}
    if scale in _POLES:  # If nobody strongly disagreed, that step is there all the same.
        low, high = {-step for step in steps if step < 0}, {step for step in steps if step > 0}
        if (low and low < high and any(re.search(_POLES[scale][0], _plain(t)) for t in scores)) or (
            high and high < low
        ):
            steps |= {-step for step in steps}
    return {text: sorted(steps).index(score) + 1 for text, score in scores.items()}


def is_agreement(answers: Sequence[str], ranks: Sequence[float], middle: float) -> bool:
    """Whether the answers below the middle disagree, and those above it agree."""
    scores = (_two_sided("agreement", text) for text in answers)
    return all(
        score is not None and (score > 0, score < 0) == (rank > middle, rank < middle)
        for score, rank in zip(scores, ranks, strict=True)
    )
