import io

import pandas as pd
from made_up import csv, people

from kmeans_core import Filter, Recipe, analyze, read_table, sample_table


def workbook(**sheets):
    with pd.ExcelWriter(out := io.BytesIO(), engine="xlsxwriter") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return out.getvalue()


def test_a_date_filter_is_named_and_can_be_turned_off(visit):
    visitor = visit().upload(csv(people().assign(day="2026-01-15")))
    visitor.change(filters=[Filter("day", high=20_484)]).go("explore/new_rows")
    visitor.upload(csv(people(seed=1).assign(day="2026-02-15")))
    assert "0 rows assigned" in visitor.text
    assert "“day” is up to 2026-01-31" in visitor.text
    assert not visitor.app.get("plotly_chart")
    assert "150 rows assigned" in visitor.run(visitor.app.toggle[0].set_value(False)).text


def test_the_sheet_and_the_header_row_are_used_again(visit):
    cover, later = pd.DataFrame({"a": range(400), "b": 1}), people(seed=1)
    model = analyze(read_table(workbook(Cover=cover, Jan=people()), sheet="Jan")).model
    wanted = model.predict(later).tolist()
    for sheets in {"Jan": later}, {"Feb": later}, {"Old": people()[::-1], "Jan": later}:
        assert model.predict(workbook(Cover=cover, **sheets)).tolist() == wanted
    visitor = visit().upload(model.to_json().encode(), "model.json")
    assert "are back" in visitor.upload(workbook(Cover=cover, Jan=people()), "jan.xlsx").text
    above = b"w,x,y,z\n" + b"a,1,2,b\n" * 3
    model = analyze(read_table(above + csv(people()), header_row=5)).model
    assert model.predict(above + csv(later)).tolist() == wanted


def test_those_who_moved_are_found_by_their_id(visit):
    visitor = visit().upload(csv(people())).go("explore/new_rows")
    later = people()[5:].rename(columns={"id": "ID"})
    later.loc[[7, 8], ["age", "income"]] = 45, 90_000
    later.loc[20, "ID"] = "P9999"
    visitor.upload(csv(later.sample(frac=1, random_state=0)))
    assert "Of 144 rows with a cluster in both tables, 2 changed it" in visitor.text
    assert "6 of the earlier rows and 1 of the new" in visitor.text
    moved = visitor.app.dataframe[0].value.sort_values("ID")
    titles = visitor.workspace.analysis().titles
    assert moved.to_numpy().tolist() == [[name, *titles[:2]] for name in ("P0007", "P0008")]


def test_row_numbers_are_no_ids(visit):
    def numbered(seed):
        return people(seed=seed).drop(columns="id").to_csv().encode()

    assert (
        "in both" not in visit().upload(numbered(0)).go("explore/new_rows").upload(numbered(1)).text
    )


def test_a_typed_row_may_have_blanks():
    frame = people().assign(joined=pd.date_range("2024-01-01", periods=150))
    model = analyze(frame, Recipe(["age", "income", "city", "joined"], k=3)).model
    said = model.describe_row({"age": 44, "income": 90_000, "city": None, "joined": None})
    assert f"cluster {model.titles[1]}." in said
    assert "stands in for “joined” and “city”" in said
    assert "Too many" in model.describe_row(dict.fromkeys(frame.columns[1:]))


def test_the_title_and_sections_are_part_of_the_project(visit):
    visitor = visit().upload(csv(people())).go("explore/export").open("presenting_table")
    visitor.set("Title", "For Monday").open("presenting_table").set("Method and trust", False)
    chosen = visitor.project.presentation
    assert (chosen.title, chosen.without) == ("For Monday", ("method",))


def test_a_much_shorter_log_is_not_compared_with_the_original(visit):
    log = sample_table("Orders").frame
    visitor = visit("uses/customers").upload(csv(log), "log.csv").go("explore/new_rows")
    assert "none changed it" in visitor.upload(csv(log), "same.csv").text
    visitor.upload(csv(log[log["date"] > log["date"].max() - pd.Timedelta(days=30)]), "month.csv")
    assert "cannot be compared" in visitor.text
    assert not visitor.app.get("plotly_chart")
