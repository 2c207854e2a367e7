import csv
import io
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from runs.definitions.library import library_test
from runs.definitions.tests import create_test
from runs.models import Participant, Portal, StoryText, Visit
from runs.portal import portals
from runs.portal.participants import flags_of, progress_of
from tests.rating import deal
from tests.runs.portal.taking import Visitor, online_run
from tests.runs.portal.test_admission import FLUENT, PANEL, whole_database
from tomlab.errors import InputError

LONG = "She did not know that he had baked the cake, so she meant no harm by it."


def page_of(portal):
    return f"{portal.run.test.study.url}runs/{portal.run_id}/online/"


def flags(portal, *visitors):
    found = flags_of(portal)
    return [{flag.name for flag in found.get(v.participant.pk, ())} for v in visitors]


def read_slowly():
    Visit.objects.update(seconds=60)


def rows(reply):
    return list(csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig"))))


def test_a_lead_sets_up_a_run_in_the_form_and_saving_it_again_changes_nothing(
    test, study, lead, client_of
):
    form = Visitor(f"{study.url}runs/invite/", client_of(lead))
    assert "Contact: say whom" in form.send().text
    form.send(add="questions").send(add="conditions").send(add="conditions")
    assert not Portal.objects.exists()
    typed = {
        "questions-0-name": "fluent",
        "questions-0-purpose": "eligibility",
        "questions-0-text_en": "Are you fluent?",
        "questions-0-options_en": "* Yes\r\nNo",
        "conditions-0-name": "calm",
    }
    form.send(contact="lab@example.org", groups="teens: 12-17\r\nadults: 18+\r\nward", **typed)
    portal = Portal.objects.get()
    assert (form.path, portal.is_open) == (page_of(portal), False)
    assert portal.plan.questions[0].model_dump() == FLUENT
    assert [condition.name for condition in portal.plan.conditions] == ["calm"]
    assert [group.ages for group in portal.plan.groups] == [range(12, 18), range(18, 121), range(0)]
    assert "settings are saved" in form.open(f"{page_of(portal)}settings/").send().text
    assert Portal.objects.get().plan == portal.plan
    assert portal.consents.count() == 1


def test_a_new_run_starts_from_the_last_one_but_for_its_ending(test, study, lead, client_of):
    texts = {"en": {"title": "Stories", "consent": "As the ethics board approved it."}}
    ending = {"completion_code": "C0DE", "completion_url": "https://panel.example/done"}
    online_run(test, texts=texts, min_age=18, questions=[FLUENT], **ending)
    form = Visitor(f"{study.url}runs/invite/?blank", client_of(lead))
    assert "ethics board" not in form.text
    form.open(f"{study.url}runs/invite/").send()
    first, second = (portal.plan for portal in Portal.objects.order_by("pk"))
    assert (second.texts["en"], second.min_age) == (first.texts["en"], 18)
    assert (second.contact, second.questions) == (first.contact, first.questions)
    assert second.completion_code == second.completion_url == ""


@pytest.mark.parametrize(
    ("plan", "problem"),
    [
        ({"languages": []}, "choose at least one"),
        ({"languages": ["fr"]}, "It has: en, de"),
        ({"skip_after_no": True}, "no follow-up questions"),
        ({"min_age": 30, "max_age": 20}, "above the oldest"),
        ({"groups": [{"name": "a", "max_age": 18}, {"name": "b", "min_age": 18}]}, "overlap"),
        ({"conditions": [{"name": "a"}, {"name": "A"}]}, "two are called"),
        ({"questions": [FLUENT | {"accepted": []}]}, "mark the options"),
        ({"questions": [FLUENT | {"accepted": [5]}]}, "mark the options"),
        ({"questions": [FLUENT | {"name": "Group"}]}, "uses this name"),
        ({"questions": [FLUENT], "languages": ["en", "de"]}, "in German too"),
        ({"completion_url": "panel.example/done"}, "whole address"),
    ],
)
def test_a_plan_that_cannot_work_is_refused_and_nothing_is_stored(test, plan, problem):
    with pytest.raises(InputError, match=problem):
        online_run(test, **plan)
    assert not test.runs.exists()


def test_the_preview_follows_the_rules_and_stores_nothing(faux_pas, lead, client_of, by):
    portal = online_run(faux_pas, skip_after_no=True, min_age=18, attention_checks=1)
    portals.set_open(portal, False, by=by)
    client = client_of(lead)
    before = whole_database()
    visitor = Visitor(f"{page_of(portal)}preview/", client).agree().send("30").send()
    assert len(visitor.send(1).form.questions) == 2
    assert "checks that you are reading" in visitor.send("g", "h").text
    assert "Preview: nothing is stored" in visitor.finish().text
    assert whole_database() == before


def test_progress_counts_people_and_says_where_they_dropped_out(test, by):
    groups = [{"name": "teens", "max_age": 17}, {"name": "adults", "min_age": 18}]
    portal = online_run(test, groups=groups, demographics=["gender"], min_age=12)
    for age, gender, minutes in (("15", 0, 4), ("20", 0, 5), ("30", 3, 30)):
        person = Visitor(portal.path).agree().send(age, gender).finish().participant
        person.started_at = person.ended_at - timedelta(minutes=minutes)
        person.save()
    Visitor(portal.path).agree().send("40").send().send("a", "b")
    Visitor(portal.path).agree().send("9")
    assert portals.end_open_sittings(portal, by=by) == 1
    progress = progress_of(portal)
    assert (progress.started, progress.finished, progress.not_eligible) == (4, 3, 1)
    assert (progress.median_seconds, progress.dropped_at) == (300, {"Story S2": 1})
    assert progress.columns == ["adults (n = 2)", "teens (n = 1)", "All (n = 3)"]
    assert [(row.level, *row.values) for row in progress.demographics] == [
        ("mean (SD)", "25.0 (7.1)", "15.0", "21.7 (7.6)"),
        ("range", "20–30", "15–15", "15–30"),
        ("female", "1 (50%)", "1 (100%)", "2 (67%)"),
        ("(not given)", "1 (50%)", "0 (0%)", "1 (33%)"),
    ]


def test_a_failed_check_pasting_and_leaving_are_flagged_and_exclude_nobody(test):
    portal = online_run(test, attention_checks=1)
    careful = Visitor(portal.path).start().send("a", "b", absences=2).send(3).finish()
    careless = Visitor(portal.path).start()
    for _ in range(2):
        careless.type("a", pastes=1, absences=3)
    careless.finish()
    read_slowly()
    assert flags(portal, careful, careless) == [set(), {"failed check", "pasted", "left the tab"}]
    assert "Pasted text 1 time." in [f.detail for f in flags_of(portal)[careless.participant.pk]]
    assert careless.participant.state == "finished" and not test.exclusions.exists()


def test_behaviour_is_not_recorded_where_the_lead_switched_that_off(test):
    visitor = Visitor(online_run(test, record_behaviour=False).path).start()
    visitor.send("a", "b", pastes=4, absences=4)
    assert set(Visit.objects.values_list("pastes", "absences")) == {(0, 0)}


def test_leaving_stories_faster_than_anyone_reads_is_flagged(test):
    StoryText.objects.update(text="word " * 200)
    portal = online_run(test)
    visitors = [Visitor(portal.path).start() for _ in range(2)]
    for visitor, seconds in zip(visitors, (2, 40), strict=True):
        for _ in range(2):
            person = visitor.participant
            person.turned_at -= timedelta(seconds=seconds)
            person.save()
            visitor.send("a", "b")
    assert flags(portal, *visitors) == [{"fast"}, set()]


def test_the_same_long_answer_is_flagged_unless_it_quotes_the_story(test):
    quote = "This cake tastes of soap, and I would not give it to my worst enemy's dog."
    StoryText.objects.update(text=f"He said: “{quote}”")
    portal = online_run(test)
    answers = LONG, LONG.upper().replace(",", ""), quote, quote, "Yes", "Yes", LONG + " I think."
    visitors = [Visitor(portal.path).start().finish(answer) for answer in answers]
    read_slowly()
    assert flags(portal, *visitors) == [{"same answer"}] * 2 + [set()] * 5


def test_a_blind_lead_sees_progress_but_no_flags(test, lead, rater, client_of):
    portal, client = online_run(test), client_of(lead)
    Visitor(portal.path).start().send("a", "b", pastes=1).finish()
    assert ">pasted<" in client.get(page_of(portal)).text
    deal(test, [lead, rater])
    page = client.get(page_of(portal)).text
    assert "P001" in page and "pasted" not in page
    assert client.get(f"{page_of(portal)}participants/").status_code == 403


def test_panel_ids_are_exported_only_on_request_which_is_logged(test, study, lead, client_of):
    portal, client = online_run(test, access="panel"), client_of(lead)
    Visitor(portal.path + PANEL).start().finish()
    download = f"{page_of(portal)}participants/"
    assert (
        "5f3a9c" not in client.get(download).getvalue().decode() + client.get(page_of(portal)).text
    )
    (row,) = rows(client.get(f"{download}?panel_ids=yes"))
    assert (row["sitting"], row["PROLIFIC_PID"], row["SESSION_ID"]) == ("P001", "5f3a9c", "se-88")
    assert study.audit.first().action == "exported participants with panel ids"


def test_a_lead_finds_regroups_and_erases_a_participant(test, lead, client_of):
    portal, client = online_run(test, access="panel", groups=[{"name": "ward"}]), client_of(lead)
    person = Visitor(portal.path + PANEL).start().finish().participant
    Visitor(f"{portal.path}?PROLIFIC_PID=other").start()
    for sought in ("5f3a9c", person.code.lower(), f"https://lab.example{person.path}2/"):
        found = client.get(page_of(portal), {"find": sought}).text
        assert "P001" in found and "P002" not in found
    own = f"{page_of(portal)}participants/{person.pk}/"
    client.post(own, {"group": "ward"})
    assert Participant.objects.first().sitting.factors == {"finished": "yes", "group": "ward"}
    client.post(f"{own}erase/")
    assert Participant.objects.get().label == "P002"
    assert Visitor(f"{portal.path}?PROLIFIC_PID=third").start().participant.label == "P003"


def test_the_list_of_personal_links_says_which_are_used(test, lead, client_of):
    portal, client = online_run(test, access="personal"), client_of(lead)
    client.post(f"{page_of(portal)}steer/", {"action": "links", "count": "2"})
    Visitor(rows(client.get(f"{page_of(portal)}links/"))[1]["link"]).start().finish()
    states = [row["state"] for row in rows(client.get(f"{page_of(portal)}links/"))]
    assert states == ["unused", "finished"]


def test_the_runs_page_costs_the_same_queries_however_many_took_part(test, lead, client_of):
    portal, client, counts = online_run(test), client_of(lead), []
    for _ in range(2):
        for _ in range(3):
            Visitor(portal.path).start().finish(LONG)
        with CaptureQueriesContext(connection) as queries:
            client.get(page_of(portal))
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_run_that_no_round_holds_can_be_deleted_with_its_participants(test, lead, client_of):
    portal = online_run(test, demographics=["age"])
    Visitor(portal.path).agree().send("30").finish()
    Visitor(portal.path).agree()
    client_of(lead).post(f"{test.study.url}runs/{portal.run_id}/delete/")
    assert not Participant.objects.exists() and Visitor(portal.path).status == 404


def test_the_api_sets_up_opens_lists_and_erases(test, study, lead, client_of):
    client, api = client_of(lead), f"/api/v1/studies/{study.slug}/"
    plan = {"contact": "lab@example.org", "languages": ["de"], "quota": 1}
    body = {"test": test.pk, "source": "Students", "plan": plan}
    made = client.post(f"{api}online-runs/", body, "application/json").json()
    run = f"{api}runs/{made['run']}/"
    client.patch(f"{run}online/", {"is_open": True}, "application/json")
    Visitor(made["link"]).start().finish()
    assert client.get(f"{run}online/").json()["progress"]["state"] == "complete"
    (person,) = client.get(f"{run}participants/").json()["results"]
    assert client.delete(f"{run}participants/{person['id']}/").status_code == 204
    assert client.get(f"{run}online/").json()["progress"]["erased"] == 1
    refused = client.patch(f"{run}online/", {"plan": plan | {"quota": 0}}, "application/json")
    assert refused.status_code == 400 and "plan.quota" in refused.json()["problems"][0]


def test_asking_the_api_for_links_twice_makes_them_once(test, study, lead, client_of):
    portal = online_run(test)
    client, url = client_of(lead), f"/api/v1/studies/{study.slug}/runs/{portal.run_id}/links/"
    sent = [client.post(url, {"total": total}, "application/json") for total in (2, 2, 3, 1)]
    assert [len(reply.json()["results"]) for reply in sent[:3]] == [2, 2, 3]
    assert sent[3].status_code == 400


def test_the_editor_previews_a_story_with_the_participants_own_fields(study, lead, client_of, by):
    test = create_test(study=study, outline=library_test("ssq"), by=by)
    real = Visitor(online_run(test).path).start()
    url = reverse("story-preview", args=[study.slug, test.pk, test.stories.first().pk])
    preview = client_of(lead).get(url).text
    fields = re.findall(r'<fieldset class="prompt".*?</fieldset>', real.text, re.DOTALL)
    assert fields and all(field in preview for field in fields)
