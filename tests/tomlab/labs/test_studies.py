import pytest

from tests import making
from tomlab.errors import InputError
from tomlab.labs import links, studies
from tomlab.labs.accounts import set_active
from tomlab.labs.audit import COMMAND, Actor
from tomlab.labs.models import Study


def test_a_form_sent_twice_makes_one_study_but_a_changed_one_makes_another(lead, client_of):
    client, form = client_of(lead), {"name": "Replication", "request_key": "k"}
    assert {client.post("/new-study/", form).url for _ in range(2)} == {"/studies/replication/"}
    assert Study.objects.count() == 1
    assert client.post("/new-study/", {**form, "name": "Follow-up"}).url == "/studies/follow-up/"


def test_namesakes_and_names_without_latin_letters_get_addresses_of_their_own(by):
    made = [studies.create_study(name=name, by=by) for name in ("Pilot", "pilot", "心理", "理论")]
    assert [study.slug for study in made] == ["pilot", "pilot-2", "study", "study-2"]
    with pytest.raises(InputError, match="Several studies"):
        studies.find_study("PILOT")


def test_not_even_an_administrator_sees_a_study_that_they_are_not_in(study, client_of):
    admin = client_of(making.user("admin", is_admin=True))
    assert study.name not in admin.get("/").text
    admin.post(f"{study.url}take-up/")
    assert admin.get(study.url).status_code == 404


def test_an_administrator_takes_up_a_study_that_a_command_made(lead, client_of):
    study = studies.create_study(name="Scripted", by=COMMAND)
    assert client_of(lead).post(f"{study.url}take-up/").status_code == 403
    admin = client_of(making.user("admin", is_admin=True))
    assert "Scripted" in admin.get("/").text
    assert admin.post(f"{study.url}take-up/", follow=True).status_code == 200
    assert study.memberships.get().is_lead


def test_a_removed_member_loses_access_at_once(study, lead, rater, client_of):
    client = client_of(rater)
    assert client.get(study.url).status_code == 200
    client_of(lead).post(f"{study.url}members/{rater.pk}/", {"remove": ""})
    assert client.get(study.url).status_code == 404


def test_the_last_lead_cannot_leave(study, lead, by):
    with pytest.raises(InputError, match="needs a lead"):
        studies.remove_member(study, lead, by=by)
    with pytest.raises(InputError, match="needs a lead"):
        studies.set_roles(study, lead, lead=False, rater=True, by=by)


def test_a_former_lead_cannot_return_by_their_own_invitation(study, by, client_of):
    leaver = making.member(study, "leaver", lead=True)
    path = links.invite(study, lead=True, rater=False, by=Actor(leaver))
    studies.remove_member(study, leaver, by=by)
    assert client_of(leaver).post(path).status_code == 410


def test_the_log_says_who_acted_and_through_what(study, lead, rater, client_of):
    client, api = client_of(lead), f"/api/v1/studies/{study.slug}/"
    invitation = {"roles": ["rater"], "request_key": "1" * 32}
    client.post(f"{api}invitations/", invitation, "application/json")
    entries = client.get(f"{api}log/").json()["results"]
    assert [(entry["user"], entry["via"], entry["action"]) for entry in entries] == [
        ("lead", "api", "made an invitation"),
        (None, "command", "set a member's roles"),
        ("lead", "page", "created the study"),
    ]
    assert "user: First rater; roles: rater" in client.get(f"{study.url}log/").text


def test_a_resent_api_request_makes_one_study(lead, client_of):
    replies = [client_of(lead).post("/api/v1/studies/", {"name": "Once"}) for _ in range(2)]
    assert [reply.json()["slug"] for reply in replies] == ["once", "once"]


def test_a_study_whose_only_lead_has_no_open_account_can_be_taken_up(study, lead, client_of):
    lead.is_active = False
    lead.save()
    client_of(admin := making.user("admin", is_admin=True)).post(f"{study.url}take-up/")
    assert study.memberships.get(user=admin).is_lead


def test_a_lead_whose_account_is_closed_does_not_let_the_other_leave(study, lead, by, client_of):
    closed = making.member(study, "second", lead=True)
    set_active(closed, False, by=COMMAND)
    with pytest.raises(InputError, match="needs a lead"):
        studies.remove_member(study, lead, by=by)
    with pytest.raises(InputError, match="needs a lead"):
        studies.set_roles(study, lead, lead=False, rater=True, by=by)
    assert "account closed" in client_of(lead).get(f"{study.url}members/").text
    studies.remove_member(study, closed, by=by)


def test_closing_the_only_leads_account_says_which_study_needs_one(study, lead, client_of):
    admin = client_of(making.user("admin", is_admin=True))
    page = admin.post(f"/users/{lead.pk}/active/", {"is_active": "no"}, follow=True)
    assert "Pilot now has no lead" in page.text
