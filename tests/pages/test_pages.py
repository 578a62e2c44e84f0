import logging

import pytest
from made_up import csv, everything, people

from kmeans_core import Recipe, analyze, sample_table
from kmeans_core.engine import ladder

EXPLORE = [
    f"explore/{name}"
    for name in (
        "data",
        "features",
        "step_through",
        "choose_k",
        "clusters",
        "map",
        "export",
        "new_rows",
    )
]
PAGES = [*EXPLORE, "learn/lessons", "uses/customers", "uses/documents", "uses/images"]


@pytest.mark.parametrize("page", PAGES)
def test_any_page_works_first_on_a_sample_and_links_on(visit, page):
    visitor = visit(page)
    assert not visitor.errors
    is_apart = page in ("learn/lessons", "uses/documents", "uses/images")
    assert ("**Customers (sample)**" in visitor.text) != is_apart
    assert sum("Next: " in link.proto.label for link in visitor.app.get("page_link")) == 1


def test_choices_survive_moving_between_pages(visit):
    visitor = visit().upload(csv(people()))
    assert "k: automatic" in visitor.text
    visitor.go("explore/features").set("Scaling", "robust").change(columns=["age", "city"])
    visitor.go("explore/choose_k").set("Number of clusters (k)", 7)
    for page in EXPLORE:
        assert (
            "150 rows  \nFeatures: age and city  \nScaling: robust  \nk: 7" in visitor.go(page).text
        )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"%PDF-1.4\n\0\1\2\3" * 9, "not a table"),
        (b"id,same\nA1,x\nA2,x\n", "no column of amounts"),
        (b"a,b\n1,2\n", "only one row"),
    ],
)
def test_a_bad_upload_names_its_cause_and_the_work_stays(visit, data, cause):
    visitor = visit().upload(csv(people()), "good.csv").go("explore/choose_k").set("Any k", 4)
    assert cause in visitor.go("explore/data").upload(data).errors
    assert "150 rows fall into 4 clusters" in visitor.go("explore/clusters").text


def test_too_large_a_k_is_refused_and_the_work_stays(visit):
    visitor = visit().upload(b"x\n1\n1\n2\n2\n9\n").go("explore/choose_k").set("Any k", 2)
    assert "Only 3 rows differ" in visitor.set("Any k", 50).errors
    assert visitor.workspace.recipe.k == 2


def test_an_edited_file_under_the_same_name_gives_new_results(visit):
    frame = people(sizes=(50_000, 30_000, 20_000))
    visitor = visit().upload(csv(frame))
    before = visitor.workspace.analysis().labels[77_777]
    frame.loc[77_777, ["income"]] = 100
    assert visitor.upload(csv(frame)).workspace.analysis().labels[77_777] != before


def test_a_pinned_result_belongs_to_its_table(visit):
    visitor = visit().upload(csv(people())).go("explore/choose_k").set("Any k", 4)
    visitor.go("explore/clusters").open("closer", "Compare").click("Pin this result")
    visitor.go("explore/features").set("Scaling", "none").go("explore/data")
    assert visitor.upload(csv(people().assign(age=range(150)))).project.pinned is None
    pinned = visitor.upload(csv(people())).workspace.stages.pinned(visitor.project)
    assert (pinned.assigned + 1).tolist() == analyze(people(), Recipe(k=4)).labels.tolist()


def test_an_ambiguous_file_is_asked_about_and_then_taken_in(visit):
    visitor = visit().upload(b"age;income\n31;1.200\n45;2.500\n52;3.750\n")
    assert visitor.workspace.table().is_sample
    assert visitor.click("Comma").workspace.table().frame["income"].tolist() == [1200, 2500, 3750]


def test_each_finding_has_its_one_click_undo(visit):
    visitor = visit().upload(csv(everything())).go("explore/features")
    assert visitor.workspace.prepared().recipe.log["spend"]
    assert not visitor.click("Do without the log").workspace.prepared().recipe.log["spend"]
    assert not visitor.click("Bring them back in").workspace.prepared().encoded.flagged.any()


def test_one_row_per_is_offered_when_an_id_repeats(visit):
    visitor = visit().click("Orders").go("explore/features").click("One row per customer")
    assert "600 customers fall into" in visitor.go("explore/clusters").text


def test_coming_back_to_a_page_or_to_a_swept_k_fits_nothing_again(visit, monkeypatch):
    visitor = visit("explore/choose_k")
    monkeypatch.setattr(ladder.Ladder, "_climb", None)
    monkeypatch.setattr("kmeans_core.suggestions.suggestions_for", lambda *_: [])  # other views
    visitor.set("Number of clusters (k)", 8).go("explore/export").go("explore/clusters")
    assert "fall into 8 clusters" in visitor.text


def test_a_saved_model_labels_a_new_file_and_restores_its_own(visit):
    saved = analyze(people()).named({1: "Starters"}).model.to_json().encode()
    visitor = visit("explore/new_rows").upload(saved, "model.json", 1).upload(csv(people(seed=4)))
    assert "150 rows assigned" in visitor.text
    assert "Restore the analysis" not in [button.label for button in visitor.app.button]
    assert "damaged" in visitor.upload(saved[:99], "model.json", 1).errors
    visitor.upload(csv(people())).click("Restore the analysis")
    assert "1. Starters" in visitor.go("explore/clusters").text
    visitor.go("explore/choose_k").set("Any k", 5).set("Any k", 3)
    assert "1. Starters" in visitor.go("explore/clusters").text


@pytest.mark.parametrize("lesson", "123456789")
def test_lessons_answer_and_leave_the_analysis_alone(visit, lesson):
    visitor = visit("learn/lessons", lesson=lesson, groups="99999", k="x", setup="")
    assert "What happened" not in visitor.text
    assert "you predicted" in visitor.run(visitor.app.button[0].click()).text
    assert "Your table" not in visitor.text
    assert not visitor.app.session_state["Session"].history.past


def test_a_log_of_purchases_becomes_the_table_of_the_main_pages(visit):
    visitor = visit("uses/customers").upload(csv(people()))
    assert "No column was found" in visitor.errors
    assert visitor.workspace.table().is_sample
    visitor.upload(csv(sample_table("Orders").frame), "log.csv")
    assert "Champions" in visitor.go("explore/clusters").text


def test_bad_texts_and_pictures_leave_the_earlier_ones_in_place(visit):
    visitor = visit("uses/documents").upload(b"a,b\n1,2\n3,4\n")
    assert "no column of text" in visitor.errors
    assert "300 texts fall into 5 topics" in visitor.click("Back to Support").text
    visitor.go("uses/images").upload(b"no picture", "x.png")
    assert "cannot be opened as a picture" in visitor.errors
    assert "Here it is in 6 colors" in visitor.text


def test_a_file_that_does_not_fit_the_memory_budget_is_turned_away(visit, monkeypatch):
    monkeypatch.setenv("KMEANS_MEMORY_GB", "0.00001")
    assert "of memory" in visit().upload(csv(people())).errors


def test_a_fault_shows_no_traceback_and_logs_none_of_the_data(visit, monkeypatch, caplog):
    visitor = visit()
    secret = "".join(["private", " cell"])
    monkeypatch.setattr("kmeans_core.analysis.profile", lambda *_: {}[secret])
    visitor.app.switch_page("pages/explore/clusters.py").run()
    assert "fault in the app (KeyError)" in visitor.errors
    assert "KeyError" in caplog.text
    assert secret not in caplog.text + visitor.errors


def test_a_file_that_comes_back_has_its_answers_and_choices_again(visit):
    data = b"age;income\n31;1.200\n45;2.500\n52;3.750\n60;9.100\n"
    visitor = visit().upload(data).click("Comma").go("explore/features").set("Scaling", "robust")
    workspace = visitor.go("explore/data").click("Iris").upload(data).workspace
    assert (workspace.table().frame["income"][0], workspace.recipe.scaling) == (1200, "robust")


def test_correcting_a_logs_columns_keeps_the_other_choices(visit):
    log = sample_table("Orders").frame.assign(profit=1)
    visitor = visit("uses/customers").upload(csv(log)).set("Any k", 7)
    workspace = visitor.set("Also carry along", ["profit"]).workspace
    assert (workspace.recipe.k, "profit" in workspace.rows().table.kinds) == (7, True)


def test_a_fault_in_a_callback_logs_none_of_the_data(visit, monkeypatch, caplog):
    visitor = visit("explore/features")
    secret = "".join(["private", " cell"])
    monkeypatch.setattr(
        "pages.shared.state.workspace.Workspace.propose", lambda *_, **__: {}[secret]
    )
    monkeypatch.setattr(logging.getLogger("streamlit.error_util"), "handlers", [caplog.handler])
    visitor.app.segmented_control[0].set_value("robust").run()
    assert "KeyError" in caplog.text
    assert secret not in caplog.text


def test_a_click_on_a_card_that_is_gone_is_refused_and_the_pages_go_on(visit):
    visitor = visit("explore/clusters")
    visitor.workspace.change(k=2)
    visitor.workspace.rename(5, "Late")
    assert "There is no cluster 5" in visitor.run().errors
    assert not visitor.run().errors
