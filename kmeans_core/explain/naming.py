"""A name and a sentence for each cluster, earned by its numbers."""

from collections import Counter

from kmeans_core.base.wording import listing
from kmeans_core.explain.profile import Profile, Trait
from kmeans_core.features.number import NumberFeature

RFM = ("recency", "frequency", "monetary")

_STANDS_OUT = 0.45  # standard deviations


def _phrase(trait: Trait, cluster: int, graded: bool) -> str:
    if trait.value is not None:
        return trait.label
    lift = float(trait.lift[cluster])
    is_date = isinstance(trait.feature, NumberFeature) and trait.feature.is_date
    above, below = ("late", "early") if is_date else ("high", "low")
    word = below if lift < 0 else above
    if graded and abs(lift) == max(trait.lift * (1 if lift > 0 else -1)):
        word = {"late": "latest", "early": "earliest"}.get(word, f"{word}est")
    return f"{word} {trait.label}"


def _name(profile: Profile, cluster: int, parts: int, graded: bool) -> str:
    traits = profile.distinctive(cluster, _STANDS_OUT)[:parts]
    if not traits:
        return "Near the average"
    # In one order throughout, so that names can be compared at a glance.
    traits.sort(key=profile.traits.index)
    text = ", ".join(_phrase(trait, cluster, graded) for trait in traits)
    return text if traits[0].value is not None else text[0].upper() + text[1:]


def _marketing_name(traits: dict[str, Trait], cluster: int) -> str:
    recent, often, much = (traits[name].lift[cluster] for name in RFM)
    recent, value = -recent, (often + much) / 2
    if traits["monetary"].typical[cluster] <= 0:
        return "Net refunds"
    if value > 0.25:
        if recent < -0.3:
            return "Valuable, but slipping away"
        if (
            value > 1.25
            and recent > 0.3
            and value >= max(traits["frequency"].lift + traits["monetary"].lift) / 2
        ):
            return "Champions"
        return "Big spenders" if much > often + 0.5 or often < 0.25 else "Loyal customers"
    once = traits["frequency"].means[cluster] < 1.25  # so at least three in four bought once
    if value > -0.15 and recent > 0 and not once:
        return "Regular customers"
    if recent > 0.3:
        return "New customers" if once else "Recent light buyers"
    if recent < -0.3:
        return "Lost one-time buyers" if once else "Lapsed customers"
    return "One-time buyers" if once else "Occasional buyers"


def names(profile: Profile, k: int) -> tuple[str, ...]:
    """All different. Names that clash grow more exact until they do not."""
    if by_name := _rfm_traits(profile):
        stems = [_marketing_name(by_name, cluster) for cluster in range(k)]
        money = by_name["monetary"]
        wordings = [
            stems,
            [f"{stem} (typically {money.show(money.typical[c])})" for c, stem in enumerate(stems)],
        ]
    else:
        styles = [(2, False), (3, False), (2, True), (3, True)]
        wordings = [[_name(profile, c, *style) for c in range(k)] for style in styles]
    found = wordings[0]
    for wording in [*wordings[1:], [f"{name} ({c + 1})" for c, name in enumerate(found)]]:
        times = Counter(found)
        found = [new if times[old] > 1 else old for old, new in zip(found, wording, strict=True)]
    return tuple(found)


def sentence(profile: Profile, cluster: int) -> str:
    """What sets the cluster apart, in the file's units."""
    if rfm := _rfm_traits(profile):
        days, orders, money = (trait.show(trait.typical[cluster]) for trait in rfm.values())
        return (
            f"Typically, the last purchase was {days} {'day' if days == '1' else 'days'} ago, with "
            f"{orders} {'order' if orders == '1' else 'orders'} and {money} spent in all."
        )
    traits = profile.distinctive(cluster, _STANDS_OUT)[:3]
    opening = "" if traits else "No feature stands out. "
    text = listing(
        [_fact(trait, cluster) for trait in traits or profile.distinctive(cluster, 0)[:2]]
    )
    return f"{opening}{text[0].upper()}{text[1:]}." if text else opening.strip()


def _fact(trait: Trait, cluster: int) -> str:
    own, overall = trait.show(trait.typical[cluster]), trait.show(trait.overall)
    if trait.value is not None:
        return f"{own} have {trait.feature.column} “{trait.value}” ({overall} overall)"
    if trait.uses_median and own != overall:
        return f"median {trait.label} is {own} ({overall} overall)"
    own, overall = trait.show(trait.means[cluster]), trait.show(trait.overall_mean)
    return f"average {trait.label} is {own} ({overall} overall)"


def _rfm_traits(profile: Profile) -> dict[str, Trait]:
    """Recency, frequency and monetary value, if the clusters are based on all three."""
    by_name = {trait.label.lower(): trait for trait in profile.traits}
    return {name: by_name[name] for name in RFM} if {*RFM} <= by_name.keys() else {}
