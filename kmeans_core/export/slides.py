"""Slides: the finding, the clusters side by side, the outcome, each cluster, and the method."""

import re

import numpy as np

from kmeans_core.base.palette import GRAY, color
from kmeans_core.base.wording import cut_at_a_word, percent, sentence_case
from kmeans_core.choose.stability import UNSTABLE
from kmeans_core.explain import summary
from kmeans_core.explain.outcome import Outcome, finding
from kmeans_core.export.deck import ONE_PART, TWO_PARTS, Deck
from kmeans_core.export.story import Story
from kmeans_core.figures.columns import outcome_note

_PER_SLIDE = 12  # clusters
_MOST_FIGURES = 5  # columns of a table
_DAYS_BEFORE_1970 = 25_569  # as a spreadsheet counts


def write_slides(story: Story) -> bytes:
    deck = Deck(story.title)
    deck.open_with(story.title, story.findings)
    k = story.result.k
    batches = [range(start, min(start + _PER_SLIDE, k)) for start in range(0, k, _PER_SLIDE)]
    for clusters in batches if "profile" in story.sections else ():
        _side_by_side(deck, story, clusters)
    for clusters in batches:
        if story.outcome:
            _outcome(deck, story, story.outcome, clusters)
    for cluster in range(k) if "clusters" in story.sections else ():
        _one_cluster(deck, story, cluster)
    if "method" in story.sections:
        _method(deck, story)
    return deck.to_bytes()


def _side_by_side(deck: Deck, story: Story, clusters: range) -> None:
    result, outcome = story.result, story.outcome
    describer, total = result.describer, int(result.sizes.sum())
    sizes = [f"{card.size:,} ({percent(card.share)})" for card in story.cards]
    columns = {describer.noun(result).many.capitalize(): [*sizes, f"{total:,}"]}
    if outcome:
        texts = [*map(outcome.text, range(result.k)), outcome.show(outcome.overall)]
        columns[sentence_case(outcome.name)] = texts
    for ranked, lines in sorted(story.profile, key=lambda each: not each[0].is_feature):
        is_new = not (outcome and outcome.column == ranked.variable.column)
        if lines and is_new and not ranked.by_chance and len(columns) <= _MOST_FIGURES:
            measure = f", {lines[0].measure}" * (lines[0].measure != "share")
            columns[cut_at_a_word(lines[0].label, 32) + measure] = lines[0].texts
    names = [*result.titles, "Overall"]
    rows = [[names[i], *(cells[i] for cells in columns.values())] for i in (*clusters, result.k)]
    [body] = deck.add(ONE_PART, f"The {result.k} {describer.word}s side by side")
    deck.table(
        body, [[describer.word.capitalize(), *columns], *rows], [*map(color, clusters), GRAY]
    )


def _outcome(deck: Deck, story: Story, outcome: Outcome, clusters: range) -> None:
    result = story.result
    text, picture = deck.add(TWO_PARTS, finding(result, outcome))
    reach = np.fmax(outcome.high - outcome.values, outcome.values - outcome.low)
    lines = [f"Overall: {outcome.show(outcome.overall)}."]
    if outcome.of_total is not None:
        shares = (f"{i + 1}: {percent(outcome.of_total[i])}" for i in clusters)
        lines.append(f"Share of the total, by {result.describer.word}: {' · '.join(shares)}.")
    if not np.isnan(reach).all():
        widest = int(np.nanargmax(reach))
        low, high = outcome.show(outcome.low[widest]), outcome.show(outcome.high[widest])
        lines.append(
            f"The least certain figure is that of {result.describer.word} {widest + 1}: with 95% "
            f"confidence, {low} to {high}."
        )
    deck.write(text, [*lines, outcome_note(result, outcome)])
    form, shift = _number_format(outcome), 0
    if form.startswith("yyyy"):
        shift = _DAYS_BEFORE_1970
    bars = [(result.titles[i], outcome.values[i], color(i)) for i in clusters]
    bars.append(("Overall", outcome.overall, GRAY))
    known = [(label, None if np.isnan(v) else float(f"{v + shift:.6g}"), c) for label, v, c in bars]
    chart = deck.bar_chart(picture, sentence_case(outcome.name), known, form)
    if (outcome.is_rate or outcome.of_total is not None) and np.nanmin(outcome.values) >= 0:
        chart.value_axis.minimum_scale = 0


def _number_format(outcome: Outcome) -> str:
    """One in which a spreadsheet writes the overall figure as we do."""
    shown = outcome.show(outcome.overall)
    if re.fullmatch(r"\d+-\d\d-\d\d", shown):
        return "yyyy-mm-dd"
    size = np.nanmax(np.abs(outcome.values))
    if outcome.is_rate or (shown.endswith("%") and outcome.show(1) == "100%"):
        return "0%" if size >= 0.05 else "0.0%"
    decimals = int(np.clip(2 - np.floor(np.log10(size or 1)), 0, 9))
    before, _, after = outcome.show(7).replace('"', "").partition("7")
    digits = ("#,##0" if "," in outcome.show(2_000) else "0") + ".".ljust(decimals + 1, "0") * bool(
        decimals
    )
    return "".join(
        f'"{part}"' if part and part != digits else part for part in (before, digits, after)
    )


def _one_cluster(deck: Deck, story: Story, cluster: int) -> None:
    card, result = story.cards[cluster], story.result
    text, *picture = deck.add(TWO_PARTS if card.differences else ONE_PART, result.titles[cluster])
    lines = [card.extent, card.note, card.outcome, card.sentence * card.needs_sentence]
    if result.stability[cluster] < UNSTABLE:
        lines.insert(1, "Not to be trusted: it breaks up when the rows are resampled.")
    deck.write(text, [*lines, story.rules[cluster], card.example, card.caveat])
    for place in picture:
        bars = [
            (
                f"{cut_at_a_word(each.label, 30)}: {each.own_text} vs {each.overall_text}",
                round(each.lift, 2),
                color(cluster),
            )
            for each in card.differences
        ]
        name = "What sets it apart: standard deviations from the whole table"
        chart = deck.bar_chart(place, name, bars, "+0.0;−0.0;0")
        reach = 1.7 * max(1.0, *(abs(each.lift) for each in card.differences))
        chart.value_axis.minimum_scale, chart.value_axis.maximum_scale = -reach, reach


def _method(deck: Deck, story: Story) -> None:
    result = story.result
    settings = dict(summary.settings(result))
    hidden = "Not used", "Inertia", "Seed", "Clusters (k)", "Distance", "Mean silhouette"
    facts = " · ".join(
        f"{n}: {cut_at_a_word(v, 220)}" for n, v in settings.items() if n not in hidden
    )
    least, most = (f"{overlap:.2f}" for overlap in (result.stability.min(), result.stability.max()))
    [body] = deck.add(ONE_PART, "Method, and how far to trust it")
    deck.write(
        body,
        [
            f"k-means puts each {result.describer.noun(result).one} with the nearest of "
            f"{result.k} centers. {story.choice_of_k}",
            story.trust,
            f"Stability is {least if least == most else f'{least} to {most}'}: how well each "
            f"{result.describer.word} comes back on a random draw. "
            f"Under {UNSTABLE} is not to be trusted.",
            *(caution.without_rows().text for caution in result.cautions),
            facts,
        ],
    )
