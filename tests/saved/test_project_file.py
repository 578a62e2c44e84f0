import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from kmeans_core import InputError, Model, read_table
from kmeans_core.base import limits
from kmeans_core.project import File, Presentation
from kmeans_core.project_file import open_project
from kmeans_core.stages import Stages

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAVED = FIXTURES / "project_v1.kmeans"


def edited(change):
    source = zipfile.ZipFile(SAVED)
    parts = {name: source.read(name) for name in source.namelist()}
    saved = json.loads(parts["kmeans-project.json"])
    change(saved, parts)
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in (parts | {"kmeans-project.json": json.dumps(saved)}).items():
            archive.writestr(name, data)
    return File("edited.kmeans", out.getvalue())


def test_a_version_1_project_opens_whole():
    stages = Stages()
    project = stages.checked(open_project(File(SAVED.name, SAVED.read_bytes())))
    result = stages.analysis(project)
    rows = pd.read_csv(io.BytesIO(result.to_csv()))
    assert rows["cluster"].equals(rows["saved cluster"])
    assert (result.names[1], result.notes) == ("Second & best", {2: "Call them first."})
    assert (result.outcome, result.prepared.label("income"), len(rows)) == ("income", "Pay", 149)
    assert len(stages.pinned(project).titles) == 3
    assert not result.study.has_swept


def test_a_version_2_model_opens_whole():
    text = (FIXTURES / "model_v2.json").read_text(encoding="utf-8")
    table = read_table(zipfile.ZipFile(SAVED).read("data/0"))
    wanted = table.frame["saved cluster"].astype("Int64")
    assert Model.from_json(text).predict(table)[wanted.notna()].tolist() == wanted.dropna().tolist()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda saved, _: saved.update(version=3), "format version 3"),
        (lambda saved, _: saved.update(format="other"), "damaged"),
        (lambda _, parts: parts.pop("data/0"), "damaged"),
        (lambda saved, _: saved["project"].update(use="picture"), "damaged"),
        (lambda saved, _: saved["project"]["namings"][0].update(rows=[10**30]), "damaged"),
        (lambda saved, _: saved["project"]["fitted"].update(model="{}"), "damaged"),
        (lambda _, parts: parts.update({"data/0": b"a,b\n1,2\n3,4\n"}), "no column"),
    ],
)
def test_a_project_that_cannot_be_opened_names_the_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        Stages().checked(open_project(edited(change)))


def test_a_project_has_the_limits_of_any_upload_and_is_no_table(monkeypatch):
    with pytest.raises(InputError, match="saved project"):
        read_table(SAVED)
    monkeypatch.setattr(limits, "MAX_BYTES", 5_000)
    with pytest.raises(InputError, match="unpacks to"):
        open_project(File("a.kmeans", SAVED.read_bytes()))


def test_a_version_2_project_opens_whole():
    path, stages = FIXTURES / "project_v2.kmeans", Stages()
    project = stages.checked(open_project(File(path.name, path.read_bytes())))
    inner = stages.analysis(project)
    assert (inner.names[0], inner.sizes.tolist()) == ("Inner & first", [45, 15])
    outer = stages.analysis(stages.checked(project.outer))
    rows = pd.read_csv(io.BytesIO(outer.to_csv()))
    assert rows["cluster"].equals(rows["saved cluster"])
    assert (outer.outcome, outer.notes, outer.prepared.set_aside.sum()) == ("city", {2: "Call."}, 2)
    assert project.outer.presentation == Presentation("Monday", ("map",), True)
