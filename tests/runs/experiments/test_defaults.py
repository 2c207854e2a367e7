"""An experiment given to participants and to models."""

from collections import Counter

import pytest
from django.core.management import call_command

from runs.definitions.outlines import fingerprint
from runs.experiments.revisions import save_modification, save_scenario
from runs.llm.control import follow_up, follow_ups
from runs.models import Participant, Response, Run
from runs.models.experiments import Modification
from runs.portal import portals
from runs.portal.answers import abandon
from tests.experiments import LOOKS, PLAIN, small_experiment
from tests.mock_model import error, mock_model
from tests.runs.portal.taking import admit, online_run
from tomlab.errors import ConflictError, InputError


def given(participant):
    responses = participant.sitting.responses.order_by("pk")
    return list(responses.values_list("wording__question__story__code", flat=True))


def test_participants_see_one_version_of_each_scenario_in_exact_balance(study):
    test = small_experiment(study, 6, [PLAIN, LOOKS])
    portal = online_run(test)
    people = [given(admit(portal)) for _ in range(12)]  # 3 conditions x 4 versions
    for codes in people:
        scenarios, conditions, _ = zip(*(code.split("/") for code in codes), strict=True)
        assert scenarios == ("S1", "S2", "S3", "S4", "S5", "S6")
        assert Counter(conditions) == {"original": 2, "plain": 2, "looks": 2}
    assert sorted(code for codes in people for code in codes) == sorted(
        test.stories.values_list("code", flat=True)
    )


@pytest.mark.parametrize("modifications", [[], [PLAIN], [PLAIN, LOOKS]], ids=len)
def test_each_participant_gets_every_way_of_counterbalancing_equally_often(study, modifications):
    portal = online_run(small_experiment(study, 8, modifications))
    for _ in range(5):
        versions = Counter(code[-2:] for code in given(admit(portal)))
        assert versions == {"a1": 2, "a2": 2, "b1": 2, "b2": 2}


def test_the_next_participant_takes_the_versions_of_one_who_dropped_out(study):
    portal = online_run(small_experiment(study, 3, [PLAIN, LOOKS]))
    _, second, _ = (admit(portal) for _ in range(3))
    abandon(Participant.objects.filter(pk=second.pk))
    assert given(admit(portal)) == given(second)


def test_each_group_of_participants_is_balanced_in_itself(study):
    portal = online_run(small_experiment(study, 1), groups=[{"name": "A"}, {"name": "B"}])
    seen = [(group, given(admit(portal, group))[0].split("/")[1]) for group in "ABAB"]
    assert len(set(seen)) == 4


def test_the_list_of_runs_says_whether_an_online_run_is_open(study, lead, by, client_of):
    portal = online_run(small_experiment(study))
    assert "Open to participants" in client_of(lead).get("/studies/pilot/runs/").text
    portals.set_open(portal, False, by=by)
    page = client_of(lead).get("/studies/pilot/runs/").text
    assert "Not open" in page and "Answered online" not in page


@pytest.fixture
def server():
    with mock_model() as running:
        yield running


@pytest.fixture
def collect(transactional_db, server):
    fixed = ["--study", "pilot", "--test", "Jars", "--model", "m", "--base-url", server.url]
    return lambda *more: call_command("collect", *fixed, "--paper-settings", *more)


def test_the_papers_settings_and_a_follow_up_that_asks_nothing_twice(collect, server, study, by):
    test = small_experiment(study, 1, [])
    collect()
    assert len(server.requests) == 20
    assert {(sent["temperature"], sent["max_tokens"]) for sent in server.requests} == {(1, 30)}
    prompts = Counter(sent["messages"][0]["content"] for sent in server.requests)
    assert list(prompts.values()) == [5] * 4
    example, _, own = min(prompts).partition("\n\nA transparent jar")
    assert example.endswith("Answer: ferry")
    assert own.endswith("She reads it.\n\nShe expects ____\n- nuts 1\n- tea 1\n\nAnswer:")

    save_modification(test, Modification(**LOOKS), by=by)
    with pytest.raises(InputError, match="no run of m with these settings"):
        collect("--follow-up", "--temperature", "0.5")
    collect("--follow-up")
    collect("--follow-up")
    assert len(server.requests) == 40
    assert all("She looks." in sent["messages"][0]["content"] for sent in server.requests[20:])
    run = Run.objects.get()
    assert (run.job.done, run.job.total, follow_ups(test)) == (40, 40, [])
    assert list(run.sittings.values_list("state", flat=True)) == ["ended"] * 5


def test_an_unfinished_run_is_not_followed_up(collect, server, study, by):
    test = small_experiment(study, 1, [])
    server.reply = lambda messages: error(401)
    with pytest.raises(InputError):
        collect()
    save_modification(test, Modification(**LOOKS), by=by)
    with pytest.raises(ConflictError, match="has not finished"):
        follow_up(Run.objects.get(), by=by)


def test_the_command_finishes_a_run_that_broke_off_and_then_follows_it_up(
    collect, server, study, by
):
    test, working = small_experiment(study, 1, []), server.reply
    server.reply = lambda messages: error(401)
    with pytest.raises(InputError):
        collect("--repetitions", "1")
    save_modification(test, Modification(**LOOKS), by=by)
    server.reply, refused = working, len(server.requests)
    collect("--repetitions", "1", "--follow-up")
    assert len(server.requests) - refused == 8
    assert Counter(Response.objects.values_list("status", flat=True)) == {"answered": 8}


def test_a_follow_up_that_met_its_cap_goes_on_with_a_higher_one(collect, server, study, by):
    test = small_experiment(study, 1, [])
    collect("--repetitions", "1", "--token-cap", "100000")
    save_modification(test, Modification(**LOOKS), by=by)
    with pytest.raises(InputError, match="paused"):
        collect("--repetitions", "1", "--follow-up", "--token-cap", "1")
    collect("--repetitions", "1", "--follow-up", "--token-cap", "100000")
    assert len(server.requests) == 8


def test_the_command_notes_an_earlier_run_with_its_settings_but_not_its_own(collect, study, capsys):
    small_experiment(study, 1, [])
    for is_repeat in (False, True):
        collect("--repetitions", "1")
        assert ("already has these very settings" in capsys.readouterr().err) == is_repeat


def test_a_follow_up_warns_if_a_scenario_was_reworded_since_the_run(collect, study, by):
    test = small_experiment(study, 1, [])
    collect("--repetitions", "1")
    save_modification(test, Modification(**LOOKS), by=by)
    assert not follow_ups(test)[0].is_outdated
    (old,) = test.experiment.scenarios
    new = old.model_copy(update={"text": f"Look. {old.text}"})
    save_scenario(test, new, former="S1", version=fingerprint(old), by=by)
    assert follow_ups(test)[0].is_outdated
