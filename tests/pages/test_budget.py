import pytest

from kmeans_core import InputError
from kmeans_core.project import File, Project
from kmeans_core.uses.sample_pictures import sample_pictures
from pages.shared.server import budget


def test_work_that_does_not_fit_is_turned_away_until_memory_is_given_back(monkeypatch):
    monkeypatch.setenv("KMEANS_MEMORY_GB", "100")
    first = budget.Claim(60 * 10**9)
    with pytest.raises(InputError, match="busy"):
        budget.Claim(60 * 10**9)
    with pytest.raises(InputError, match=r"may use 100\.0 GB"):
        budget.Claim(200 * 10**9)
    del first
    assert budget.Claim(60 * 10**9).size == 60 * 10**9


def test_a_workbook_that_would_not_fit_in_memory_is_not_offered(visit, monkeypatch):
    visitor = visit("explore/export")
    assert "too little memory" not in visitor.text
    monkeypatch.setenv("KMEANS_MEMORY_GB", "0.0001")
    assert "too little memory for a workbook" in visitor.run().text


@pytest.mark.parametrize(("limit", "is_heeded"), [("1000000000\n", True), ("max\n", False)])
def test_the_budget_follows_a_containers_limit(monkeypatch, tmp_path, limit, is_heeded):
    (tmp_path / "memory.max").write_text(limit)
    monkeypatch.setattr(budget, "CONTAINER_LIMITS", [tmp_path / "memory.max", tmp_path / "none"])
    assert (budget.total() == 600_000_000) == is_heeded


def test_a_collection_holds_its_claim():
    files = tuple(File(name, data) for name, data in sample_pictures()[:4])
    stages = budget.BudgetedStages()
    stages.table(Project("collection", files=files))
    assert 3 * sum(len(file.data) for file in files) in [c.size for c in budget.Claim._all]
