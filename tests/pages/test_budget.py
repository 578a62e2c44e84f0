import pytest

from kmeans_core import InputError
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
