"""The adjusted Rand index: 1 for the same groups, about 0 for unrelated ones."""

from kmeans_core.base.arrays import Ints, cross_table


def agreement(a: Ints, b: Ints) -> float:
    """Of two lists of labels."""
    a, b = a - a.min(), b - b.min()
    return agreement_of(cross_table(a, b, (int(a.max()) + 1, int(b.max()) + 1)))


def agreement_of(counts: Ints) -> float:
    """Of a cross-table."""
    both, clusters, values, everyone = (
        float((part * (part - 1.0)).sum())
        for part in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    by_chance = clusters * values / (everyone or 1)
    room = (clusters + values) / 2 - by_chance
    return (both - by_chance) / room if room else 0.0
