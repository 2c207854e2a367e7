import pytest
from django.core import serializers
from django.core.exceptions import PermissionDenied

from runs.llm import client, connections
from runs.llm.connections import save_connection
from runs.llm.grids import GridPlan, Target, check_plan
from runs.llm.trials import check_connection
from runs.models import Call, Connection
from tests.mock_model import Raw, error, mock_model
from tomlab.errors import InputError
from tomlab.jobs.models import Job
from tomlab.labs.audit import COMMAND
from tomlab.labs.models import Audit

KEY = "sk-test-secret-key"


def test_a_key_is_sent_but_is_nowhere_in_the_database_or_the_log(collect, server, caplog):
    caplog.set_level("DEBUG")
    server.reply = lambda messages: error(400, f"I dislike {KEY}.")
    collect()
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    rows = [row for model in (Connection, Call, Job, Audit) for row in model.objects.all()]
    stored = serializers.serialize("json", rows)
    assert "I dislike [key]" in stored
    assert KEY not in stored + caplog.text


def test_a_new_address_needs_the_key_typed_again(connection, server):
    with mock_model() as other:
        with pytest.raises(InputError, match="only to the address that it was saved with"):
            save_connection(connection, name="Mock", address=other.url, by=COMMAND)
        connection.address = other.url
        with pytest.raises(InputError, match="saved for another address"):
            check_connection(connection)
        assert other.requests == []
    check_connection(save_connection(connection, name="Renamed", address=server.url, by=COMMAND))
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_a_redirect_is_not_followed(connection, server):
    with mock_model() as other:
        server.reply = lambda messages: Raw("", 307, {"Location": f"{other.url}/chat/completions"})
        with pytest.raises(InputError, match="has moved"):
            check_connection(connection)
        assert other.requests == []


def test_nothing_from_openais_variables_reaches_another_server(db, server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private")
    check_connection(save_connection(name="Keyless", address=server.url, by=COMMAND))
    assert "private" not in str(server.requests[0].headers)
    assert "authorization" not in server.requests[0].headers


def test_a_key_can_come_from_the_environment(db, server, monkeypatch):
    made = save_connection(name="Lab", address=server.url, key_variable="LAB_API_KEY", by=COMMAND)
    with pytest.raises(InputError, match="LAB_API_KEY, which is not set"):
        check_connection(made)
    monkeypatch.setenv("LAB_API_KEY", "from-outside\n")
    check_connection(made)
    assert server.requests[0].headers["authorization"] == "Bearer from-outside"


def test_the_connection_test_makes_one_tiny_completion_though_models_are_listed(connection, server):
    server.reply = lambda messages: error(401)
    with pytest.raises(InputError, match="does not accept the key"):
        check_connection(connection)
    assert [(request["model"], request["max_tokens"]) for request in server.requests] == [
        ("mock", 16)
    ]


@pytest.mark.parametrize(
    ("version", "path"),
    [
        ("", "/openai/v1/chat/completions"),
        ("2024-10-21", "/openai/deployments/mine/chat/completions?api-version=2024-10-21"),
    ],
)
def test_azure_gets_its_own_route_header_and_name_for_the_limit(db, server, version, path):
    address = server.url.replace("/v1", "/openai/v1/")
    azure = {"kind": "azure", "address": address, "key": KEY, "api_version": version}
    check_connection(save_connection(name="Azure", **azure, by=COMMAND), "mine")
    (request,) = server.requests
    assert (request.path, request.headers["api-key"]) == (path, KEY)
    assert set(request) == {"model", "messages", "max_completion_tokens"}
    assert "authorization" not in request.headers


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"address": "127.0.0.1/v1"}, "starts with https://"),
        ({"address": "http://127.0.0.1:port/v1"}, "starts with https://"),
        ({"address": "http://me:secret@127.0.0.1/v1"}, "leave out any password"),
        ({"key": "sk-“curly”"}, "characters that no key has"),
        ({"key_variable": "TOMLAB_SECRET_KEY"}, "must hold API_KEY"),
        ({"name": "Mock"}, "already a connection"),
        ({"kind": "local"}, "name those that leads may run"),
    ],
)
def test_a_bad_connection_is_refused(connection, server, given, problem):
    with pytest.raises(InputError, match=problem):
        save_connection(**{"name": "New", "address": server.url, **given}, by=COMMAND)
    assert Connection.objects.count() == 1


def test_only_an_administrator_changes_connections(connection, server, by):
    with pytest.raises(PermissionDenied):
        save_connection(name="Mine", address=server.url, by=by)
    with pytest.raises(PermissionDenied):
        connections.delete_connection(connection, by=by)


def test_a_connection_in_use_cannot_be_removed(connection, start, finish, answers):
    run = start()
    with pytest.raises(InputError, match="A run is using"):
        connections.delete_connection(connection, by=COMMAND)
    finish(run)
    connections.delete_connection(connection, by=COMMAND)
    assert len(answers(run)) == 4


def test_leads_run_only_the_listed_local_models_and_hear_of_a_missing_extra(test, monkeypatch):
    monkeypatch.setattr(client, "is_installed", lambda: False)
    here = save_connection(name="Here", kind="local", model_names=["listed"], by=COMMAND)
    with pytest.raises(InputError) as refusal:
        check_plan(GridPlan(test, [Target("other", here)], ["en"]))
    assert "administrator listed: listed" in str(refusal.value)
    assert "[local]" in str(refusal.value)


@pytest.mark.parametrize(
    "reply",
    [
        f"[Gateway] No budget left for {KEY}.",
        Raw({"error": {"code": 400, "message": f"{'x' * 284} {KEY}"}}),
    ],
    ids=["as the answer", "where the message is shortened"],
)
def test_a_key_quoted_in_a_200_is_not_stored(collect, server, answers, reply):
    server.reply = lambda messages: reply
    stored = str(answers(collect())) + serializers.serialize("json", Call.objects.all())
    assert "[key]" in stored
    assert KEY[:12] not in stored


def test_a_key_is_recognised_with_its_slashes_escaped(collect, connection, server):
    save_connection(connection, name="Mock", address=server.url, key="secret/key+1", by=COMMAND)
    server.reply = lambda messages: Raw(r'{"error": "Not secret\/key+1"}', 400)
    collect()
    assert {call.raw_reply for call in Call.objects.all()} == {'{"error": "Not [key]"}'}


def test_a_placeholder_key_that_is_a_word_stays_in_answers(collect, connection, server, answers):
    save_connection(connection, name="Mock", address=server.url, key="anything", by=COMMAND)
    server.reply = lambda messages: "She did not see anything."
    assert set(answers(collect())) == {("She did not see anything.", "answered")}
    assert all("see anything" in call.raw_reply for call in Call.objects.all())
