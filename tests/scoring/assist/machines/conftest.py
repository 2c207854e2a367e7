import pytest

from runs.llm import pacing
from scoring.assist.machines import asking, learning, looking


@pytest.fixture(autouse=True)
def _short_waits_and_no_queue(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_WAIT_SECONDS", 0.002)
    monkeypatch.setattr(asking, "_TICK_SECONDS", 0.02)
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)


@pytest.fixture
def in_this_process(monkeypatch, transactional_db):
    """Spares a test the seconds that a new process takes to load scikit-learn."""
    monkeypatch.setattr(
        looking, "guesses", lambda lessons, _: map(learning.cross_validate, lessons)
    )
