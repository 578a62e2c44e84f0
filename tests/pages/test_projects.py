"""Undo, saved projects, and names that follow their clusters, as a visitor meets them."""

import io

import numpy as np
import pandas as pd
import pytest
from made_up import csv, people

from kmeans_core import Filter, Recipe, analyze, sample_table
from kmeans_core.engine import ladder
from kmeans_core.project_file import save_project

LOG = csv(sample_table("Orders").frame.assign(items=lambda log: log.index % 7 + 1.5))


def named(visit, data=None, name="Starters"):
    visitor = visit().upload(data or csv(people()), "people.csv")
    return visitor.go("explore/clusters").set("Name of cluster 1", name)


def saved(workspace):
    return save_project(workspace.project, workspace.analysis())


def test_each_choice_is_undone_and_redone_under_its_own_name(visit):
    visitor = named(visit).go("explore/choose_k").set("Any k", 4)
    visitor.go("explore/features").set("Scaling", "robust")
    last = visitor.project
    undone = []
    while visitor.steps[0].startswith("Undo"):
        undone.append(visitor.steps[0].removeprefix("Undo "))
        visitor.click("Undo")
    assert undone == ["the scaling “Robust”", "k = 4", "the name “Starters”", "opening people.csv"]
    assert visitor.workspace.table().is_sample
    for _ in undone:
        visitor.click("Redo")
    assert (visitor.project, visitor.steps) == (last, ["Undo the scaling “Robust”"])


def test_a_change_that_fails_is_no_step_and_says_why_beside_its_control(visit):
    visitor = visit().upload(csv(people())).go("explore/features").open("filters")
    visitor.set("By column", "age").open("filters").set("From", 40).open("filters")
    visitor.app.session_state["filters"] = True
    visitor.set("To", 30)
    assert "To is below From" in visitor.app.expander[-6].error[0].value
    assert visitor.project.recipe.filters == (Filter("age", low=40),)


def test_using_a_table_as_a_log_costs_no_names(visit):
    visitor = named(visit, LOG).go("explore/choose_k").set("Any k", 3).go("explore/clusters")
    before = visitor.set("Name of cluster 2", "Bulk").project
    assert visitor.go("uses/customers").click("Use people.csv").project.is_log
    assert visitor.click("Undo making segments").project == before
    assert visitor.click("Redo").click("Back to clustering its lines").project == before


def test_the_customers_sample_goes_to_all_pages_as_it_stands(visit):
    visitor = visit("uses/customers").set("Any k", 3).set("Name of cluster 1", "Core")
    visitor.click("Use the sample on all pages").go("explore/clusters")
    assert "600 customers fall into 3 clusters" in visitor.text
    assert "1. Core" in visitor.text


def test_filters_and_features_outlast_another_summary_and_another_header_row(visit):
    visitor = visit().upload(LOG).click("One row per customer").go("explore/features")
    visitor.change(columns=["Lines", "amount (sum)"], filters=[Filter("Lines", low=2)])
    wanted = visitor.workspace.prepared().extent
    visitor.app.session_state["one_row_per_key"] = True
    visitor.run().app.session_state["one_row_per_key"] = True
    assert visitor.set("Mean of", ["amount"]).workspace.recipe.columns == ("Lines", "amount (sum)")
    assert (visitor.workspace.prepared().extent, " of 600 customers") == (wanted, wanted[3:])
    for row in 2, None:
        visitor.go("explore/data").open("reading").app.session_state["reading"] = True
        visitor.set("Header row (0 for none)", row)
    assert visitor.workspace.prepared().extent == wanted
    assert visitor.workspace.recipe.columns == ("Lines", "amount (sum)")


def test_a_name_follows_its_rows_and_lands_on_no_others(visit):
    frame = people(sizes=(300, 250, 200))
    frame.loc[:2, "age"] = 46  # These change cluster with the features.
    visitor = named(visit, csv(frame)).go("explore/choose_k").set("Any k", 3).go("explore/clusters")
    size = visitor.workspace.analysis().sizes[0]
    assert (
        "1. Starters"
        in visitor.change(
            columns=["age", "income", "city"], weights={"age": 0.3, "city": 0.01}
        ).text
    )
    assert 0 < abs(visitor.workspace.analysis().sizes[0] - size) < 30
    assert (
        "Starters" not in visitor.change(k=9, columns=None, weights={}).workspace.analysis().names
    )
    assert "comes back whenever its cluster does" in visitor.text
    assert "1. Starters" in visitor.change(k=3).text


def test_a_cleared_name_is_ours_again_with_no_notice(visit):
    visitor = named(visit).set("Name of cluster 1", "")
    assert "1. Low age, low income" in visitor.text
    assert (visitor.project.namings, len(visitor.app.info)) == ((), 0)


def test_next_weeks_file_keeps_the_names_although_the_sizes_change_order(visit):
    visitor = named(visit).go("explore/data").upload(csv(people((30, 70, 50), seed=3)), "later.csv")
    assert "the columns that people.csv was clustered by" in visitor.text
    assert visitor.workspace.analysis().names[2] == "Starters"


@pytest.mark.parametrize("model_first", [True, False])
@pytest.mark.parametrize(("sizes", "place"), [((60, 50, 40), 0), ((30, 70, 50), 2)])
def test_a_model_dropped_on_data_brings_its_names(visit, model_first, sizes, place):
    model = analyze(people(), Recipe(k=3)).named({1: "Starters"}).model.to_json().encode()
    visitor = visit()
    for file in [model, csv(people(sizes))][:: 1 if model_first else -1]:
        visitor.upload(file)
    assert visitor.workspace.analysis().names[place] == "Starters"


def test_a_saved_project_reopens_whole_without_fitting(visit, monkeypatch):
    visitor = named(visit, b"Title\n" + csv(people(), sep=";")).set(
        "Note on cluster 1", "Call them"
    )
    visitor.open("closer", "Compare").click("Pin this result").change(k=4, scaling="robust")
    visitor.set("Name of cluster 2", "Second").set("Outcome", "income")
    file, was = saved(visitor.workspace), visitor.open("closer", "Compare").text

    monkeypatch.setattr(ladder.Ladder, "fit", None)
    later = visit().upload(file, "work.kmeans").go("explore/clusters").open("closer", "Compare")
    assert later.text == was
    assert later.project.files[0].data == visitor.project.files[0].data


@pytest.mark.parametrize(
    ("page", "slot"), [("uses/customers", "main"), ("uses/documents", "texts")]
)
def test_customers_and_documents_are_saved_too(visit, page, slot):
    visitor = visit(page)
    if slot == "main":
        visitor.upload(LOG)
    visitor.set("Any k", 4).set("Name of cluster 3", "Mine")
    before = getattr(visitor.app.session_state["Session"], slot)
    later = visit().upload(saved(before), "work.kmeans").go(page)
    assert "3. Mine" in later.text
    after = getattr(later.app.session_state["Session"], slot).analysis()
    assert after.labels.tolist() == before.analysis().labels.tolist()


def test_the_report_and_workbook_follow_the_chosen_outcome(visit):
    visitor = visit().upload(csv(people().assign(sales=5.5 + people().index % 9)))
    result = visitor.go("explore/clusters").set("Outcome", "income").workspace.analysis()
    said = result.exhibits.cards()[0].outcome
    assert said.startswith("Average income")
    assert said in visitor.text
    assert said.encode() in result.to_html()


def test_the_sidebar_and_features_say_how_many_rows_are_left(visit):
    visitor = visit().upload(csv(people())).go("explore/features")
    assert visitor.change(filters=[Filter("age", high=35)]).text.count("60 of 150 rows") == 2


def test_an_empty_sheet_keeps_the_sheet_menu_on_every_page_that_takes_a_file(visit):

    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        log = (
            sample_table("Orders")
            .frame[:200]
            .assign(text=["red apple pie", "slow train ride"] * 100)
        )
        log.assign(age=30, income=log["amount"], spending=9).to_excel(
            writer, sheet_name="Log", index=False
        )
        pd.DataFrame().to_excel(writer, sheet_name="Empty")
    for page in "explore/data", "uses/customers", "uses/documents", "explore/new_rows":
        visitor = visit(page).upload(book.getvalue(), "book.xlsx")
        assert "one of 2 in the workbook" in visitor.text
        assert "“Empty” is empty" in visitor.set("Sheet", "Empty").errors
        assert not visitor.set("Sheet", "Log").errors


def test_names_follow_to_a_file_with_one_more_column(visit):
    later = people(seed=3).assign(comment="fine")
    visitor = named(visit).go("explore/data").upload(csv(later), "later.csv")
    assert visitor.workspace.analysis().names[0] == "Starters"


def test_a_new_group_in_next_weeks_file_inherits_no_name(visit):
    later = people(seed=3)
    later.loc[:59, "income"] -= 90_000
    visitor = named(visit).go("explore/data").upload(csv(later), "later.csv")
    assert visitor.project.recipe.k == 3
    assert "Starters" not in visitor.workspace.analysis().names


def test_undo_names_the_file_that_was_dropped(visit):
    model = analyze(people(), Recipe(k=3)).model.to_json().encode()
    visitor = visit().upload(csv(people(seed=3))).upload(model, "old.json")
    assert visitor.steps[-1] == "Undo opening old.json"


@pytest.mark.parametrize("page", ["explore/features", "explore/choose_k"])
def test_one_click_takes_a_view_and_undo_goes_back(visit, page):
    blur = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 12))).add_prefix("q")
    visitor = visit().upload(csv(people()[["age", "income"]].join(blur))).go(page)
    assert visitor.project.recipe.columns is None
    assert "k = 3 · Separate groups" in visitor.text
    assert {*visitor.click("Take this view").project.recipe.columns} <= {"age", "income"}
    assert visitor.click(visitor.steps[0]).project.recipe.columns is None


def test_learned_scaling_stays_when_k_changes_and_every_page_shows_it(visit):
    visitor = visit().upload(csv(people())).change(k=3).change(scaling="learned")
    mixing = visitor.workspace.prepared().encoder.mixing
    assert visitor.change(k=5).workspace.analysis().model.encoder.mixing == mixing
    for page in "features", "step_through", "choose_k", "clusters", "export", "new_rows":
        assert not visitor.go(f"explore/{page}").errors


def test_an_outcome_that_is_a_feature_can_be_taken_out_and_stays_the_outcome(visit):
    visitor = visit().upload(csv(people().assign(sales=5.5 + people().index % 9)))
    assert "it shaped the clusters" in visitor.go("explore/clusters").text
    visitor.click("Take sales out of the features")
    assert visitor.project.recipe.columns == ("age", "income")
    assert "Average sales runs from" in visitor.text


def test_names_given_inside_a_cluster_are_there_on_coming_back(visit):
    visitor = visit().upload(csv(people())).go("explore/map")

    def go_inside():
        visitor.run(visitor.app.button("map_cluster_1").click()).click("Look inside")

    go_inside()
    visitor.go("explore/clusters").set("Name of cluster 1", "Inner").click("Back out")
    assert "Inner" not in visitor.text
    visitor.go("explore/map")
    go_inside()
    assert "1. Inner" in visitor.go("explore/clusters").text
