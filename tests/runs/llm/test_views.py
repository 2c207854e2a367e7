import csv
import math
import re
import uuid

import pytest
from django.db import connection as database
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from runs.llm.connections import save_connection
from runs.llm.control import retry_failed, set_repetitions
from runs.llm.forms import GridForm
from runs.llm.grids import start_grid
from runs.llm.trials import start_trial
from runs.models import Call, Grid, Question, Response, Run, Trial, Wording
from scoring.blinding import leads
from scoring.report.chapters import Chapter
from scoring.results.snapshots import LiveResults
from tests import making
from tests.mock_model import completion, error, mock_model
from tomlab.jobs.leases import work
from tomlab.labs.audit import COMMAND


@pytest.fixture
def filled_in(test, connection):
    def form(**changes):
        blank = GridForm(tests=[test], initial={"tests": [test.pk]})
        values = {field.name: field.value() for field in blank if field.value()}
        chosen = {"form": "chat", "instruction_role": "user", f"models_{connection.pk}": "mock"}
        return values | chosen | changes

    return form


@pytest.fixture
def routes(study, test, collect, plan_of, by):
    run, trial = collect(), start_trial(plan_of(), by=by)
    work(trial.job_id)
    places = {
        "new-collection": [],
        "estimate-collection": [],
        "new-trial": [],
        "trial": [trial.pk],
        "grid": [run.collection.grid_id],
        "steer-grid": [run.collection.grid_id],
        "api-grid": [run.collection.grid_id],
        "collection": [run.pk],
        "steer-collection": [run.pk],
        "calls": [run.pk],
        "download-calls": [run.pk],
        "call": [run.pk, Call.objects.get(responses__text="Answer 1.1").pk],
        "api-offered-connections": [],
        "api-grids": [],
        "api-grid-estimate": [],
        "api-collection": [run.pk],
        "api-calls": [run.pk],
    }
    return {name: reverse(name, args=[study.slug, *ids]) for name, ids in places.items()}


def test_only_the_studys_leads_get_in(routes, client_of, lead, rater, outsider):
    leads, raters, outsiders = map(client_of, (lead, rater, outsider))
    for name, url in routes.items():
        assert leads.get(url).status_code in (200, 405), name
        assert {raters.get(url).status_code, raters.post(url).status_code} == {403}, name
        assert {outsiders.get(url).status_code, outsiders.post(url).status_code} == {404}, name
        if any(character.isdigit() for character in url.partition("pilot")[2]):
            own = url.replace("pilot", "elsewhere")
            assert {outsiders.get(own).status_code, outsiders.post(own).status_code} <= {404, 405}


def test_a_blind_lead_sees_progress_but_no_answer(routes, client_of, lead, filled_in, monkeypatch):
    client = client_of(lead)
    with_answers = {"trial", "calls", "call", "download-calls", "api-calls"}
    for name, url in routes.items():
        assert (b"Answer 1.1" in client.get(url).getvalue()) == (name in with_answers), name
    monkeypatch.setattr(leads, "blind_among", lambda user, tests: {test.pk for test in tests})
    for name, url in routes.items():
        reply = client.get(url)
        assert (reply.status_code == 403) == (name in with_answers), name
        assert "Answer 1" not in reply.text
    assert "still have cards" in client.post(routes["new-trial"], filled_in()).text


def test_connections_are_for_administrators_and_never_show_a_key(connection, client_of, lead):
    admin, leads = client_of(making.user("admin", is_admin=True)), client_of(lead)
    lists = ("connections", "new-connection", "api-connections")
    singles = ("connection", "test-connection", "delete-connection", "api-connection")
    urls = [*map(reverse, lists), *(reverse(name, args=[connection.pk]) for name in singles)]
    for url in [*urls, reverse("api-test-connection", args=[connection.pk])]:
        assert {leads.get(url).status_code, leads.post(url).status_code} == {403}, url
        reply = admin.get(url)
        assert reply.status_code in (200, 405)
        assert "sk-test" not in reply.text
        assert connection.sealed_key not in reply.text


def test_without_a_connection_a_lead_is_told_whom_to_ask(study, test, client_of, lead):
    page = client_of(lead).get(reverse("new-collection", args=[study.slug])).text
    assert "Ask a site administrator" in page


def test_the_estimate_counts_calls_and_warns_of_questions_that_hold_an_instruction(
    study, test, connection, client_of, lead, filled_in
):
    Wording.objects.filter(text="Question 2.1?").update(text="Did she? Answer with yes or no only.")
    choices = {f"models_{connection.pk}": "a, b, c", "asking": "together", "repetitions": 5}
    sent = filled_in(**choices, versions=["open", "restricted"], languages=["en", "de"])
    reply = client_of(lead).post(reverse("estimate-collection", args=[study.slug]), sent)
    estimate = reply.context["estimate"]
    assert (estimate.runs, estimate.calls, estimate.responses) == (6, 120, 240)
    assert "already say how to answer (2 of 8; the first is S2, question 1)" in reply.text
    assert not Run.objects.exists()


def test_the_form_starts_what_it_previewed_once_and_can_be_filled_from_that_run(
    study, test, client_of, lead, filled_in, finish, server
):
    client, url = client_of(lead), reverse("new-collection", args=[study.slug])
    sent = filled_in(instruction_0="Be\r\nbrief.", suffix_0="A:", temperature="0")
    shown = client.post(reverse("estimate-collection", args=[study.slug]), sent)
    for _ in range(2):
        client.post(url, sent | {"request_key": "one click"})
    run = finish(Run.objects.get())
    messages = [{"role": "user", "content": "Be\nbrief.\n\nStory 1 in en.\n\nQuestion 1.1?\n\nA:"}]
    assert shown.context["previews"][0]["messages"] == messages
    assert {"model": "mock", "messages": messages, "temperature": 0} in server.requests
    form = client.get(f"{url}?like={run.pk}").context["form"]
    assert (form["suffix_0"].value(), form["temperature"].value()) == ("A:", 0)


def test_holl_ettens_design_starts_from_one_form_and_its_methods_count_right(
    study, connection, client_of, lead, filled_in, server
):
    # Their tests' shapes, with fewer stories: (stories, questions of each).
    shapes = {"Faux pas": (2, 3), "SCT": (3, 1), "SSQ": (2, 2)}
    tests = [
        making.small_test(study, kinds=[""] * s, questions=q, name=name, languages=("en", "de"))
        for name, (s, q) in shapes.items()
    ]
    sent = filled_in(tests=[test.pk for test in tests], languages=["en", "de"], repetitions=10)
    sent |= {f"models_{connection.pk}": "gpt-3.5, gpt-4", "temperature": "1"}
    client = client_of(lead)
    size = client.post(reverse("estimate-collection", args=[study.slug]), sent).context["estimate"]
    assert (size.runs, size.calls) == (6, 13 * 2 * 2 * 10)
    started = client.post(reverse("new-collection", args=[study.slug]), sent)
    assert started.url == reverse("grid", args=[study.slug, Grid.objects.get().pk])
    assert all(work(run.job_id) for run in Run.objects.all())
    assert len(server.requests) == client.get(started.url).context["progress"].done == 520
    for test, (stories, questions) in zip(tests, shapes.values(), strict=True):
        extent = "one question each" if questions == 1 else f"{stories * questions} questions"
        assert re.fullmatch(
            rf"The test “{test}” had {stories} stories with {extent}\. "
            r"gpt-3.5 \(served as mock-2026\) and gpt-4 \(served as mock-2026\) were asked "
            r"(on|between) [\w ]+, with 10 repetitions in English and German each \(prompt "
            r"version “open”; each question alone with its story; temperature 1\)\.",
            Chapter(LiveResults(test)).methods[0],
        )


def test_a_further_condition_changes_only_what_is_filled_in(
    study, client_of, lead, filled_in, finish, server
):
    further = {"condition": "7", "condition-7-label": "Child", "condition-7-persona_0": "Be five."}
    sent = filled_in(label="Adult", temperature="0.5", instruction_0="Answer.", **further)
    client, url = client_of(lead), reverse("new-collection", args=[study.slug])
    refused = client.post(url, sent | {"condition-7-temperature": "3"})
    assert "Be five." in refused.text and not Run.objects.exists()
    client.post(url, sent)
    adult, child = Run.objects.all()
    assert (adult.condition.label, child.condition.label) == ("Adult", "Child")
    finish(adult), finish(child)
    asked = {"role": "user", "content": "Answer.\n\nStory 1 in en.\n\nQuestion 1.1?"}
    for messages in ([asked], [{"role": "system", "content": "Be five."}, asked]):
        assert {"model": "mock", "messages": messages, "temperature": 0.5} in server.requests


def test_failed_calls_show_on_the_overview_and_one_button_retries_them_all(
    study, plan_of, finish, server, client_of, lead, by
):
    other = making.small_test(study, name="Other")
    answer, client = server.reply, client_of(lead)
    server.reply = lambda messages: error(400) if "2.2" in str(messages) else answer(messages)
    runs = list(map(finish, start_grid(plan_of(["a", "b"]), plan_of(test=other), by=by)))
    overview, grid = reverse("study", args=[study.slug]), runs[0].collection.grid_id
    page = client.get(overview).text
    assert "3 responses lost to failed calls" in page
    assert f'href="{reverse("grid", args=[study.slug, grid])}">Retry the failed' in page
    server.reply = answer
    client.post(reverse("steer-grid", args=[study.slug, grid]), {"action": "retry"})
    list(map(finish, runs))
    assert len(server.requests) == 12 + 3
    assert "failed calls" not in client.get(overview).text


def test_a_script_starts_tests_by_conditions_and_steers_them_together(
    study, test, connection, client_of, lead
):
    other, client = making.small_test(study, name="Other"), client_of(lead)
    sent = {
        "test": [test.pk, other.pk],
        "models": [{"connection": "Mock", "model": "mock"}],
        "temperature": 1,
        "max_tokens": 50,
        "conditions": [{"label": "Warm"}, {"temperature": None}],
    }
    url = reverse("api-grids", args=[study.slug])
    grid = client.post(url, sent, content_type="application/json").json()["grid"]
    runs = client.post(f"{url}{grid}/", {"action": "pause"}, "application/json").json()["runs"]
    assert [(run["test"], run["condition"], run["state"]) for run in runs] == [
        (name, label, "paused")
        for name in ("correct", "Other")
        for label in ("Warm", "at most 50 tokens")
    ]


def test_a_trial_makes_three_calls_a_run_and_stores_no_response(plan_of, by, server):
    answer = server.reply
    server.reply = lambda m: answer(m) if server.current.request["model"] == "a" else error(401)
    work(start_trial(plan_of(["a", "b"], asking="conversation"), by=by).job_id)
    first, second = Trial.objects.get().results
    texts = [call["answers"][0]["text"] for call in first["calls"]]
    assert texts == ["Answer 1.1", "Answer 1.2", "Answer 2.1"]
    assert "does not accept the key" in second["problem"]
    assert not Response.objects.exists()


@pytest.mark.parametrize("name", ["collection", "calls", "api-calls"])
def test_a_larger_run_takes_no_more_queries(study, collect, client_of, lead, name):
    client, counts = client_of(lead), []
    for run in (collect(), collect(repetitions=8)):
        client.get(reverse(name, args=[study.slug, run.pk]))  # a first look is put on record
        with CaptureQueriesContext(database) as queries:
            assert client.get(reverse(name, args=[study.slug, run.pk])).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_script_connects_estimates_starts_and_extends_through_the_api(
    transactional_db, study, test, server, client_of
):
    admin = making.member(study, "admin", lead=True)
    admin.is_admin = True
    admin.save()
    client = client_of(admin)

    def post(name, ids, /, **body):
        return client.post(reverse(name, args=ids), body, content_type="application/json").json()

    made = post("api-connections", [], name="Lab", address=server.url, key="sk-by-the-api")
    assert (made["has_stored_key"], "key" in made) == (True, False)
    assert post("api-test-connection", [made["id"]])["model_names"] == ["mock"]
    grid = {"test": test.pk, "models": [{"connection": "Lab", "model": "mock"}], "repetitions": 2}
    assert post("api-grid-estimate", [study.slug], **grid)["calls"] == 8
    assert post("api-grids", [study.slug], **grid, temprature=0) == {
        "problems": ["temprature: Extra inputs are not permitted."]
    }
    grid |= {"phrases": {"en": {"suffix": "A:"}}, "request_key": str(uuid.uuid4())}
    (run,) = post("api-grids", [study.slug], **grid)["runs"]
    assert post("api-grids", [study.slug], **grid) == {"grid": Grid.objects.get().pk, "runs": [run]}
    assert post("api-collection", [study.slug, run], action="pause")["state"] == "paused"
    assert post("api-collection", [study.slug, run], repetitions=3)["total"] == 12
    work(Run.objects.get().job_id)
    calls = client.get(reverse("api-calls", args=[study.slug, run])).json()
    assert calls["count"] == 12
    assert calls["results"][0]["request"]["messages"][0]["content"].endswith("A:")


def test_the_download_has_a_row_per_response_with_its_last_call(
    study, collect, finish, server, client_of, lead, by
):
    Question.objects.filter(code="1").update(type="yes-no")
    server.reply = lambda messages: error(400)
    run = collect(option_probabilities=True)
    logprobs = {"content": [{"token": "No", "logprob": math.log(0.5)}]}
    server.reply = lambda messages: completion("No", logprobs=logprobs)
    retry_failed(run, by=by)
    finish(run)
    reply = client_of(lead).get(reverse("download-calls", args=[study.slug, run.pk]))
    rows = csv.DictReader(reply.getvalue().decode("utf-8-sig").splitlines())
    names = ("question_id", "response", "failure", "probability_1", "option_2", "probability_2")
    assert [[row[name] for name in names] for row in rows] == [
        ["1", "No", "", "", "No", "0.5"],
        ["2", "No", "", "", "", ""],
    ] * 2


def test_see_the_answers_leads_to_the_runs_sittings(study, collect, client_of, lead):
    run, client = collect(), client_of(lead)
    page = client.get(reverse("collection", args=[study.slug, run.pk])).text
    assert f'href="{reverse("sittings", args=[study.slug, run.pk])}">See the answers' in page


def test_an_error_that_quotes_an_earlier_answer_is_kept_from_the_live_page(
    study, collect, server, client_of, lead
):
    answer = "She will look in the basket,\nwhere she left it."
    server.reply = lambda m: error(400, f"Bad input: {m[1]}") if len(m) > 1 else answer
    run = collect(asking="conversation")
    page = client_of(lead).get(reverse("collection", args=[study.slug, run.pk])).text
    assert "turned the request down" in page
    assert "in the basket" not in page
    assert "in the basket" in Call.objects.exclude(failure="").first().raw_reply


def test_a_run_that_goes_on_at_another_address_says_so(
    study, collect, finish, connection, server, client_of, lead, by
):
    run, client = collect(), client_of(lead)
    live = reverse("collection", args=[study.slug, run.pk])
    assert "address was changed" not in client.get(live).text
    with mock_model() as other:
        save_connection(connection, name="Mock", address=other.url, key="", by=COMMAND)
        set_repetitions(run, 2, by=by)
        finish(run)
    assert "address was changed" in client.get(live).text
    table = client.get(reverse("download-calls", args=[study.slug, run.pk])).getvalue()
    rows = csv.DictReader(table.decode("utf-8-sig").splitlines())
    assert [row["address"] for row in rows] == [server.url] * 4 + [other.url] * 4
