"""One sentence for each step of a run, with that step's own numbers."""

import numpy as np

from kmeans_core.base.wording import count, listing, number, percent
from kmeans_core.engine.trace import ROW_BY_ROW, Step
from kmeans_core.teach.run import Pick, PlayerRun


def _change(before: float, after: float) -> str:
    if abs(before - after) <= 1e-12 * before:
        return f"Inertia stays at {number(after)}."
    digits = next((d for d in range(3, 12) if number(before, d) != number(after, d)), 12)
    verb = "fell" if after < before else "rose"
    return f"Inertia {verb} from {number(before, digits)} to {number(after, digits)}."


def _name(show: PlayerRun, line: int) -> str:
    return show.player_data.names(np.array([line]))[0]


def pick_sentence(show: PlayerRun, pick: Pick) -> str:
    if pick.row is None:
        return (
            "k-means++ picks the centroids one by one. For the first, each of the "
            f"{len(show.player_data.points):,} rows has the same chance."
        )
    return (
        f"{_name(show, pick.row)} became centroid {len(pick.centroids)}; its chance was "
        f"{percent(pick.had)}. Rows far from every centroid, drawn larger, are likelier to be next."
    )


def placing_sentence(show: PlayerRun) -> str:
    what = "a row" if show.player_data.view.is_projection else "the chart"
    return f"Click {what} to place centroid {len(show.setup.placed) + 1} of {show.k}."


def heading(show: PlayerRun, index: int) -> str:
    step = show.steps[index]
    if step.phase == "start":
        return "Dragged" if index in show.dragged else "Start"
    is_cut_short = show.stop_reason == "small_move" and index == len(show.steps) - 1
    if step.iteration > show.method.stop.max_iter or (is_cut_short and not step.visited):
        return "Final clusters"  # so that each row ends with its nearest centroid
    return f"{'Pass' if step.visited else 'Iteration'} {step.iteration}: {step.phase}"


def step_sentence(show: PlayerRun, index: int) -> str:
    step = show.steps[index]
    if step.phase == "start":
        return _start(show, index)
    before = show.steps[index - 1]
    if step.visited:
        return _visit(show, step, before)
    if step.phase == "move":
        return _move(show, step, before)
    if not before.sizes.any():
        text = (
            f"All {step.rows:,} rows joined their nearest centroid. Inertia is "
            f"{number(step.inertia)}."
        )
    elif len(step.changed):
        text = (
            f"{count(len(step.changed), 'row')} moved to a nearer centroid. "
            f"{_change(before.inertia, step.inertia)}"
        )
    else:
        text = "Every row is already with its nearest centroid."
    return text + _empty_clusters(step)


def _empty_clusters(step: Step) -> str:
    empty = np.flatnonzero(step.sizes == 0) + 1
    return f" Centroid {listing(empty)} got no rows." if len(empty) else ""


def _start(show: PlayerRun, index: int) -> str:
    if index in show.dragged:
        again = (
            "MacQueen's method starts over" if show.method.update == "row" else "The run goes on"
        )
        return f"You moved centroid {show.dragged[index] + 1}. {again} from here."
    where = {
        "random": "on rows picked at random",
        "positions": "at random positions",
        "k-means++": "on the rows that k-means++ picked",
        "hand": "at chosen places",
    }[show.setup.start]
    verb = "starts" if show.k == 1 else "start"
    return f"{count(show.k, 'centroid')} {verb} {where}. Next, each row joins the nearest one."


def _move(show: PlayerRun, step: Step, before: Step) -> str:
    moved = int((np.abs(step.centroids - before.centroids) > 1e-12).any(axis=1).sum())
    who = "Each centroid" if moved == show.k else f"{moved} of the {show.k} centroids"
    if moved == 1 < show.k:
        who = f"Centroid {np.abs(step.centroids - before.centroids).sum(axis=1).argmax() + 1}"
    text = f"{who} moved to the {show.middle} of {'its' if moved in (1, show.k) else 'their'} rows."
    if not moved:
        text = f"Each centroid is already at the {show.middle} of its rows."
    if step.visited is None and len(step.changed):
        text += (
            f" An empty cluster was given the farthest row, {_name(show, int(step.changed[0]))}."
        )
    if (step.sizes.sum() < step.rows) or before.sizes.sum() < step.rows:
        return text  # While rows still wait for a cluster, inertia is not yet a fair measure.
    return f"{text} {_change(before.inertia, step.inertia)}"


def _visit(show: PlayerRun, step: Step, before: Step) -> str:
    """A step of MacQueen's method, which looks at some of the rows."""
    assert step.visited
    first, last = (_name(show, line) for line in (step.visited[0], step.visited[-1]))
    if step.rows > ROW_BY_ROW:
        return (
            f"{count(len(step.visited), 'row')} were visited one at a time. {len(step.changed):,} "
            "joined a new cluster, and each time its centroid moved at once. Inertia is "
            f"{number(step.inertia)}."
        )
    if step.phase == "move":
        return _move(show, step, before)
    if not len(step.changed):
        return (
            f"{first} stays where it is."
            if first == last
            else f"{first} to {last} stay where they are."
        )
    stayed = len(step.visited) - 1
    text = f"{count(stayed, 'row stays', 'rows stay')} put. " if stayed else ""
    return f"{text}{last} is nearest to centroid {step.joined[0] + 1}, and joins it."


def stop_sentence(show: PlayerRun) -> str:
    if show.stop_reason == "no_change":
        return "Stopped: no row changed cluster." + (
            _empty_clusters(show.final) if show.method.update == "row" else ""
        )
    if show.stop_reason == "small_move":
        return "Stopped: the centroids have all but stopped moving."
    return f"Stopped: the limit of {count(show.method.stop.max_iter, 'iteration')} was reached."


def comparison(show: PlayerRun) -> str:
    if not show.excess:
        return f"This is the best result found for k = {show.k}."
    text = f"Inertia is {percent(show.excess)} above the best found ({number(show.best_inertia)})"
    if show.player_data.points.manhattan and not show.method.medians:
        return f"{text}, which uses medians."
    return (
        f"{text}: {'a local optimum' if show.stop_reason == 'no_change' else 'it stopped early'}."
    )
