import pytest

from runs.llm import calls, pacing
from runs.llm.connections import save_connection
from scoring.machine_raters import raters
from scoring.machine_raters.raters import MachineRaterSettings
from scoring.models import Judge
from tests.mock_model import mock_model
from tests.scoring.machine_raters.mock_rater import by_third_digit
from tomlab.jobs.leases import work
from tomlab.labs.audit import COMMAND


@pytest.fixture(autouse=True)
def _short_waits_and_no_queue(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_WAIT_SECONDS", 0.002)
    monkeypatch.setattr(calls, "_TICK_SECONDS", 0.02)
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)


@pytest.fixture
def server():
    with mock_model(by_third_digit) as running:
        yield running


@pytest.fixture
def connection(transactional_db, server):
    return save_connection(name="Mock", address=server.url, key="sk-test-secret-key", by=COMMAND)


@pytest.fixture
def ask(connection, by):
    def asked(test, with_answers=True, **settings):
        chosen = MachineRaterSettings(model="judge", with_answers=with_answers, **settings)
        judge = raters.start_machine_rater(test, connection, chosen, by=by)
        assert work(judge.job_id)
        return Judge.objects.get(pk=judge.pk)

    return asked
