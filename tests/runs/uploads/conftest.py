import pytest

from tests import making


@pytest.fixture
def test(study):
    """Stories S1 and S2, each with questions 1 and 2."""
    return making.small_test(study)


@pytest.fixture(autouse=True)
def _unwatched_leases(monkeypatch):
    """The thread that watches a lease cannot see a job inside the test's transaction."""
    monkeypatch.setattr("tomlab.jobs.leases._WATCH_SECONDS", 600)
