"""Customers, described by the recency, frequency and monetary value of their purchases."""

from typing import TYPE_CHECKING

from kmeans_core.base.wording import Noun
from kmeans_core.columns.trait import Trait
from kmeans_core.explain.describer import Describer, all_different
from kmeans_core.features.prepared import Prepared
from kmeans_core.shape.purchases import MADE_BY_RFM, RFM, columns_of

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis


def describer_for(prepared: Prepared, data: object = None) -> Describer:
    """Only columns that we made are known to be days, orders and money; a file's may be scores."""
    ours = columns_of(prepared.recipe.grouping) or MADE_BY_RFM in getattr(data, "attrs", ())
    numbers = prepared.encoder.number_by_column
    as_they_are = all(name in numbers and not numbers[name].relative for name in RFM)
    return Customers() if ours and as_they_are else Describer()


class Customers(Describer):
    has_own_outcome = True

    def noun(self, result: "Analysis") -> Noun:
        return Noun("customer", "customers")

    def names(self, result: "Analysis") -> tuple[str, ...]:
        traits = _traits(result)
        stems, money = [_marketing_name(traits, c) for c in range(result.k)], traits["monetary"]
        spent = [
            f"{s} ({money.measure} spend {money.show(money.typical[c])})"
            for c, s in enumerate(stems)
        ]
        return all_different([stems, spent])

    def sentence(self, result: "Analysis", cluster: int) -> str:
        days, orders, money = (t.show(t.typical[cluster]) for t in _traits(result).values())
        days = days.removesuffix(" days")
        return (
            f"Typically, the last purchase was {days} {'day' if days == '1' else 'days'} ago, with "
            f"{orders} {'order' if orders == '1' else 'orders'} and {money} spent in all."
        )

    def outcome_label(self, result: "Analysis", column: str) -> str:
        return "revenue" if column == "monetary" else super().outcome_label(result, column)


def _traits(result: "Analysis") -> dict[str, Trait]:
    by_column = {trait.column: trait for trait in result.profile.traits}
    return {name: by_column[name] for name in RFM}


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
