"""A seeded walk through pages and widgets never raises and never shows a stale result.

For a longer one: WALKS=60 WALK_STEPS=80 pytest tests/pages/test_random_walk.py
"""

import os
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from made_up import csv, everything, odd_table

from kmeans_core import InputError, sample_table
from kmeans_core.analysis import fitted
from kmeans_core.explain.clusters import study_of
from kmeans_core.explain.customers import describer_for
from kmeans_core.explain.selection import Selection
from kmeans_core.features.prepared import prepare
from kmeans_core.project_file import save_project

# Groups in two columns of nine, for which there is a suggestion.
HIDDEN = np.random.default_rng(0).normal(size=(300, 9))
HIDDEN[:, :2] += 7 * np.repeat([[0, 0], [0, 1], [1, 0], [1, 1], [2, 1]], 60, axis=0)
TABLES = [
    csv(everything()),
    csv(pd.DataFrame(HIDDEN).add_prefix("c")),
    csv(odd_table()),
    csv(sample_table("Orders").frame[:300]),
    b"a,b\n1,2\n",
    b"x\n1\n5\n",
    b"a,b,c\nP,,\nQ,,\nR,,\n",
    b"a,b\n" + b"7,7\n" * 9,
    b"a,b\n" + b"red,up\nblue,down\nred,down\n" * 4,
    b"a,b\n1,inf\n2,-inf\n3,4\n9,5\n8,6\n",
    b"a,b\n1e300,1e-300\n-1e300,2e-300\n5e299,0\n1,3e-300\n",
    b"a,b,when\n1e70,1e-70,0001-01-01\n-1e70,2e-70,9999-12-31\n5e69,0,2026-01-01\n",
    b"Row,Cluster,cluster,Name,0\n1,2,3,a,5\n4,1,9,b,5\n2,8,1,,6\n7,7,7,d,\n",
    csv(pd.DataFrame(np.random.default_rng(0).normal(size=(6, 70))).add_prefix("c")),
]
PAGES = ["explore/features"] * 4 + ["explore/clusters", "explore/map"] * 2 + [
    "explore/step_through", "explore/step_through",
    "explore/data", "explore/choose_k", "explore/export", "explore/new_rows", "learn/lessons",
    "uses/customers", "uses/documents", "uses/images",
]  # fmt: skip
FOLDS = [
    "reading",
    "order_answers",
    "add_a_column",
    "blanks_and_outliers",
    "filters",
    "one_row_per_key",
    "distance_and_seed",
    "other_measures",
    "sql",
    "set_for_the_class",
    "model",
    "first_rows",
    "presenting_table",
    "python",
    "why_this_many",
    "left_out",
    "by_topic",
]
TABS = {
    "closer": ["Profile", "Rules", "Quality", "Compare"],
    "image_views": ["Palette", "One segment", "Color space", "Step by step", "Which k?"],
}
TYPED = ["", "(1, 2) (3, 4)", "a.b", "<i>$x$</i>", "3", "A (1e60, 0) B (0, 0) C (1, 1)"]


def touch(app, widget, rng):
    if widget.type in ("checkbox", "toggle"):
        widget.set_value(not widget.value)
    elif widget.type in ("text_input", "text_area"):
        widget.set_value(rng.choice(TYPED))
    elif widget.type in ("number_input", "slider"):
        low, high = widget.min or 0, min(widget.max or 60, 60)
        widget.set_value(type(widget.value or low)(rng.choice([low, high, min(low + 2, high)])))
    elif widget.type == "multiselect":
        widget.set_value(rng.sample(widget.options, rng.randint(0, min(len(widget.options), 4))))
    elif widget.options:
        # The test driver knows options only by their labels, so go through the widget's own state.
        states = app._session_state._state._new_widget_state.widget_metadata
        label = rng.choice(widget.options)
        label = getattr(label, "content", label)
        widget.set_value(
            states[widget.id].deserializer([label] if widget.type == "button_group" else label)
        )


def save_and_open(visitor):
    workspace = visitor.go("explore/data").workspace
    with suppress(InputError):
        before = workspace.analysis()
        visitor.upload(save_project(workspace.project, before), "midway.kmeans")
        assert visitor.workspace.analysis().to_csv() == before.to_csv()


def take_a_suggestion(visitor, rng):
    if offers := [
        b for b in visitor.go("explore/choose_k").app.button if b.label == "Take this view"
    ]:
        rng.choice(offers).click()


def select_on_the_map(visitor, rng):
    """Then look inside, or set aside."""
    if "MapState table" in visitor.go("explore/map").app.session_state and not visitor.errors:
        state = visitor.app.session_state["MapState table"]
        rows = state.result.prepared.clustered
        if rng.random() < 0.5:
            state.select_cluster(rng.randrange(state.result.k))
        else:
            state.select(Selection(state.result, rows[:: rng.choice([2, 7, len(rows)])]))
        acts = [b for b in visitor.run().app.button if b.label in ("Look inside", "Set aside")]
        rng.choice(acts).click()


@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", "4"))))
def test_random_walk(visit, seed, monkeypatch):
    monkeypatch.setattr("kmeans_core.uses.meaning.is_downloaded", lambda: False)
    rng, visitor = random.Random(seed), visit()
    visitor.upload(TABLES[seed % len(TABLES)])
    for _ in range(int(os.environ.get("WALK_STEPS", "30"))):
        app, luck = visitor.app, rng.random()
        buttons = [
            b for b in app.button if not (b.disabled or b.label.startswith("Download the model"))
        ]
        if luck < 0.25 or not visitor.widgets:
            app.switch_page(f"pages/{rng.choice(PAGES)}.py")
        elif luck < 0.4 and app.file_uploader:
            app.file_uploader[0].upload("next.csv", rng.choice(TABLES))
        elif luck < 0.47 and app.sidebar.button:  # undo or redo
            rng.choice(app.sidebar.button).click()
        elif luck < 0.5:
            save_and_open(visitor)
        elif luck < 0.55:
            take_a_suggestion(visitor, rng)
        elif luck < 0.62:
            select_on_the_map(visitor, rng)
        elif luck < 0.72 and buttons:
            rng.choice(buttons).click()
        else:
            touch(app, rng.choice([w for w in visitor.widgets if not w.disabled]), rng)
        for key in FOLDS:
            app.session_state[key] = True
        for key, tabs in TABS.items():
            app.session_state[key] = rng.choice(tabs)
        visitor.run()

    workspace = visitor.go("explore/clusters").workspace
    try:
        prepared = prepare(workspace.table(), workspace.recipe)
        fresh = fitted(prepared, study_of(prepared), workspace.recipe, describer_for(prepared))
    except InputError as error:
        assert str(error) in visitor.errors
    else:
        shown = workspace.analysis()
        assert shown.exhibits.headline() in visitor.text.replace("\u2060", "")
        assert shown.labels.equals(fresh.labels)
        assert all(
            [
                shown.to_csv(),
                shown.to_excel(),
                shown.to_html(),
                shown.to_pptx(),
                shown.model.to_json(),
            ]
        )
        reopened = visit().upload(save_project(workspace.project, shown), "saved.kmeans")
        assert reopened.workspace.analysis().to_csv() == shown.to_csv()
