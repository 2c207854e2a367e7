import pytest

from runs.llm import pacing
from runs.llm.connections import save_connection
from runs.llm.grids import GridPlan, Target, start_grid
from runs.llm.settings import CallSettings
from tests import making
from tests.mock_model import mock_model
from tomlab.jobs.leases import work
from tomlab.labs.audit import COMMAND


@pytest.fixture(autouse=True)
def _short_waits_and_no_queue(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_WAIT_SECONDS", 0.002)
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)


def echo(messages):
    """Answers "Question 1.2?" with "Answer 1.2", so that a misplaced answer shows."""
    lines = messages[-1]["content"].splitlines()
    question = next((line for line in lines[::-1] if "?" in line), "OK")
    return question.partition("?")[0].replace("Question", "Answer")


@pytest.fixture
def server():
    with mock_model(echo) as running:
        yield running


@pytest.fixture
def connection(transactional_db, server):
    """With real transactions: a job's lease is watched from another thread."""
    return save_connection(name="Mock", address=server.url, key="sk-test-secret-key", by=COMMAND)


@pytest.fixture
def test(study):
    """Two stories of two questions."""
    return making.small_test(study, languages=("en", "de"))


@pytest.fixture
def plan_of(test, connection):
    def planned(models=("mock",), **choices):
        settings = CallSettings(
            **{n: choices.pop(n) for n in CallSettings.model_fields if n in choices}
        )
        targets = [Target(model, connection) for model in models]
        return GridPlan(
            **{"test": test, "languages": ["en"], **choices}, targets=targets, settings=settings
        )

    return planned


@pytest.fixture
def start(plan_of, by):
    return lambda **choices: start_grid(plan_of(**choices), by=by)[0]


@pytest.fixture
def finish():
    def worked(run):
        assert work(run.job_id)
        run.job.refresh_from_db()
        return run

    return worked


@pytest.fixture
def collect(start, finish):
    """Start a run, and work on it until it is done or pauses."""
    return lambda **choices: finish(start(**choices))


@pytest.fixture
def answers():
    def of(run):
        sittings = run.sittings.prefetch_related("responses")
        responses = (r for s in sittings for r in sorted(s.responses.all(), key=lambda r: r.pk))
        return [(response.text, response.status) for response in responses]

    return of
