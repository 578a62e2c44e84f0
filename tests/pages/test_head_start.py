from threading import Event

import pytest
from made_up import csv, people

from kmeans_core.base.progress import report
from kmeans_core.choose.sweep import Study
from pages.shared.server import head_start


def finish():
    head_start._worker.submit(int).result(timeout=120)


def test_an_upload_is_swept_before_any_page_asks(visit):
    visitor = visit().upload(csv(people()))
    finish()
    assert visitor.workspace.stages.known_k(visitor.project) == 3


@pytest.mark.parametrize("changes", [True, False])
def test_a_change_of_choices_cancels_the_sweep_and_another_page_does_not(
    visit, monkeypatch, changes
):
    began, may_end, sweep, finished = Event(), Event(), Study._sweep_widely, []

    def slow(study):
        if len(study.points) == len(people()):
            began.set()
            may_end.wait(120)
            report(0, "Sweeping")
            finished.append(study.points.X.shape[1])
        return sweep(study)

    monkeypatch.setattr(Study, "_sweep_widely", slow)
    visitor = visit().upload(csv(people()))
    assert began.wait(120)
    if changes:
        visitor.change(columns=["age"])
    may_end.set()
    visitor.go("explore/clusters")
    finish()
    assert finished == [1 if changes else 2]
