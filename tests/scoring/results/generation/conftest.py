import pytest

from runs.generation.prompt import brief_with
from runs.llm.connections import save_connection
from runs.llm.grids import Target
from scoring.results.generation.generations import ask_models, create_generation
from tests.mock_model import mock_model
from tomlab.jobs.leases import work
from tomlab.labs.audit import COMMAND


@pytest.fixture
def server(transactional_db, monkeypatch):
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)
    with mock_model() as running:
        running.connection = save_connection(name="Mock", address=running.url, by=COMMAND)
        yield running


@pytest.fixture
def generation(server, study, by):
    return create_generation(study=study, name="Written", brief=brief_with(pairs=2), by=by)


@pytest.fixture
def write(generation, server, by):
    """Collects a model's run, in which it gives this reply."""

    def collected(model, reply, **options):
        server.reply = lambda messages: reply
        targets = [Target(model, server.connection)]
        (run,) = ask_models(generation, targets=targets, **options, by=by)
        assert work(run.job_id)
        run.job.refresh_from_db()
        return run

    return collected
