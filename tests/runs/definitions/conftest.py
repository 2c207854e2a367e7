import pytest

from runs.hooks import scoring


@pytest.fixture
def in_a_round(monkeypatch):
    """Every response counts as held by a round."""
    monkeypatch.setattr(scoring(), "is_in_a_round", lambda responses: responses.exists())
