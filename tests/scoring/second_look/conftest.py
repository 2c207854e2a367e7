import pytest

from scoring.second_look import classifier, looks


@pytest.fixture(autouse=True)
def _no_queue(monkeypatch):
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)


@pytest.fixture
def in_this_process(monkeypatch, transactional_db):
    """Spares a test the seconds that a new process takes to load scikit-learn."""
    monkeypatch.setattr(
        looks, "guesses", lambda lessons, _: map(classifier.cross_validate, lessons)
    )
