import hashlib
import html
import re
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from tests import making
from tomlab.errors import InputError
from tomlab.labs import links
from tomlab.labs.audit import COMMAND
from tomlab.labs.models import Audit, Link, User
from tomlab.labs.tokens import create_token

NEW_PASSWORD = "quite another password"


def account(username, password=making.PASSWORD):
    return {
        "name": "New member",
        "username": username,
        "password1": password,
        "password2": password,
    }


def secret_on(page):
    return html.unescape(re.search(r'<input readonly value="([^"]+)"', page.text)[1])


def test_the_first_account_is_an_administrator_and_its_link_works_once(db):
    assert links.needs_first_account()
    path = links.first_account_link()
    assert Client().post(path, account("First")).status_code == 302
    assert Client().post(path, account("second")).status_code == 410
    assert list(User.objects.values_list("username", "is_admin")) == [("first", True)]
    assert not links.needs_first_account()


def test_the_first_account_takes_over_from_the_demos_administrator(db):
    stand_in = User(username="demo:lead", is_admin=True)
    stand_in.set_unusable_password()
    stand_in.save()
    Client().post(links.first_account_link(), account("first"))
    assert [user.username for user in User.objects.filter(is_admin=True)] == ["first"]


def test_an_invitation_makes_an_account_with_its_roles_alone(study, lead, client_of):
    page = client_of(lead).post(f"{study.url}members/", {"roles": "rater"}, follow=True)
    link = secret_on(page)
    assert link.split("/")[-2] not in str(list(Link.objects.values()))
    assert Client().post(link, account("newcomer")).url == study.url
    membership = study.memberships.get(user__username="newcomer")
    assert (membership.roles, membership.user.is_admin) == (["rater"], False)


def test_a_refused_form_does_not_spend_the_invitation(study, lead, by):
    path = links.invite(study, lead=False, rater=True, by=by)
    assert "too short" in Client().post(path, account("newcomer", "short")).text
    assert "already exists" in Client().post(path, account("LEAD")).text
    assert Client().post(path, account("newcomer")).status_code == 302


def test_someone_with_an_account_joins_by_a_click_and_keeps_their_roles(
    study, lead, outsider, by, client_of
):
    for user, roles in ((outsider, ["rater"]), (lead, ["lead", "rater"])):
        path, client = links.invite(study, lead=False, rater=True, by=by), client_of(user)
        assert client.get(path).status_code == 200
        client.post(path)
        assert study.memberships.get(user=user).roles == roles


def test_expired_and_withdrawn_links_let_nobody_in(study, by):
    expired = links.invite(study, lead=False, rater=True, by=by)
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    withdrawn = links.invite(study, lead=False, rater=True, by=by)
    links.withdraw_invitation(Link.objects.last(), by=by)
    assert [Client().post(p, account("late")).status_code for p in (expired, withdrawn)] == [
        410,
        410,
    ]


def test_a_reset_link_sets_a_password_once_and_ends_other_sessions(rater, client_of):
    elsewhere = client_of(rater)
    create_token(rater, name="old", by=COMMAND)
    admin = client_of(making.user("admin", is_admin=True))
    link = secret_on(admin.post(f"/users/{rater.pk}/reset-link/", follow=True))
    form = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert [Client().post(link, form).status_code for _ in range(2)] == [302, 410]
    assert Client().login(username="First-Rater", password=NEW_PASSWORD)
    assert elsewhere.get("/").status_code == 302
    assert not rater.tokens.exists()


def test_a_lead_cannot_reset_a_raters_password(lead, rater, by, client_of):
    assert client_of(lead).post(f"/users/{rater.pk}/reset-link/").status_code == 403
    with pytest.raises(InputError, match="administrator"):
        links.reset_link(rater, by=by)
    assert links.reset_link(rater, by=COMMAND)


def test_a_token_opens_the_api_until_it_is_revoked(study, lead, client_of):
    client = client_of(lead)
    token = secret_on(client.post("/account/", {"form": "token", "purpose": "R"}, follow=True))
    script = Client(headers={"Authorization": f"Bearer {token}"})
    assert [found["slug"] for found in script.get("/api/v1/studies/").json()["results"]] == [
        "pilot"
    ]
    client.post(f"/account/tokens/{lead.tokens.get().pk}/revoke/")
    assert script.get("/api/v1/studies/").status_code == 401


def test_changing_ones_password_takes_the_old_one(lead, client_of):
    client = client_of(lead)
    form = {"form": "password", "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert client.post("/account/", {**form, "old_password": "a guess"}).status_code == 200
    assert client.post("/account/", {**form, "old_password": making.PASSWORD}).status_code == 302
    assert Client().login(username="lead", password=NEW_PASSWORD)


def test_a_token_is_stored_only_as_its_hash(lead):
    secret = create_token(lead, name="R", by=COMMAND)
    assert lead.tokens.get().digest == hashlib.sha256(secret.encode()).hexdigest()
    assert secret[7:] not in str([*lead.tokens.values(), *Audit.objects.values()])


@pytest.mark.parametrize("kind, days", [("invitation", 14), ("reset", 1), ("first account", 1)])
def test_each_link_ends_when_the_pages_say(study, lead, by, monkeypatch, kind, days):
    path = {
        "invitation": lambda: links.invite(study, lead=False, rater=True, by=by),
        "reset": lambda: links.reset_link(lead, by=COMMAND),
        "first account": links.first_account_link,
    }[kind]()
    end = timezone.now() + timedelta(days=days)
    for minutes, status in ((-10, 200), (10, 410)):
        monkeypatch.setattr(timezone, "now", lambda m=minutes: end + timedelta(minutes=m))
        assert Client().get(path).status_code == status


def test_a_new_password_ends_a_reset_link_that_is_still_about(lead, client_of):
    path = links.reset_link(lead, by=COMMAND)
    form = {"form": "password", "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    client_of(lead).post("/account/", {**form, "old_password": making.PASSWORD})
    assert Client().get(path).status_code == 410


def test_a_closed_account_loses_its_session_password_token_and_links(lead, client_of):
    session, admin = client_of(lead), client_of(making.user("admin", is_admin=True))
    script = Client(headers={"Authorization": f"Bearer {create_token(lead, name='R', by=COMMAND)}"})
    path = links.reset_link(lead, by=COMMAND)
    admin.post(f"/users/{lead.pk}/active/", {"is_active": "no"})
    replies = session.get("/"), script.get("/api/v1/studies/"), Client().get(path)
    assert [reply.status_code for reply in replies] == [302, 401, 410]
    assert not Client().login(username="lead", password=making.PASSWORD)
    assert "Reopen it first" in admin.post(f"/users/{lead.pk}/reset-link/", follow=True).text
    admin.post(f"/users/{lead.pk}/active/", {"is_active": "yes"})
    assert Client().login(username="lead", password=making.PASSWORD)


def test_an_administrator_cannot_shut_themself_out_or_open_a_stand_in(db, client_of):
    admin, stand_in = making.user("admin", is_admin=True), making.user("x", is_stand_in=True)
    client = client_of(admin)
    for action in ("active", "admin"):
        assert "Only another" in client.post(f"/users/{admin.pk}/{action}/", follow=True).text
    assert User.objects.filter(is_admin=True, is_active=True).get() == admin
    for action in ("active", "admin", "reset-link"):
        assert client.post(f"/users/{stand_in.pk}/{action}/").status_code == 404


def test_the_first_link_command_refuses_once_there_is_an_administrator(db, capsys):
    call_command("first_link")
    assert Client().post(capsys.readouterr().out.strip(), account("first")).status_code == 302
    with pytest.raises(InputError, match="reset-link"):
        call_command("first_link")


def test_a_reset_ends_the_reset_links_that_were_made_with_the_old_password(study, lead, rater, by):
    lead.is_admin = True
    lead.save()
    made = [links.reset_link(rater, by=by), links.invite(study, lead=True, rater=True, by=by)]
    form = dict.fromkeys(("new_password1", "new_password2"), NEW_PASSWORD)
    assert Client().post(links.reset_link(lead, by=by), form).status_code == 302
    assert [Client().get(path).status_code for path in made] == [410, 200]


def test_a_sign_in_ends_when_it_expires(lead, client_of):
    client = client_of(lead)
    assert client.get("/").status_code == 200
    Session.objects.update(expire_date=timezone.now())
    assert client.get("/").status_code == 302


@pytest.mark.parametrize("is_closed_by_this_version", [True, False])
def test_reopening_an_account_revives_no_sign_in_token_or_link(
    lead, rater, client_of, is_closed_by_this_version
):
    session, other = client_of(lead), client_of(rater)
    admin = client_of(making.user("admin", is_admin=True))
    script = Client(headers={"Authorization": f"Bearer {create_token(lead, name='R', by=COMMAND)}"})
    path = links.reset_link(lead, by=COMMAND)
    if is_closed_by_this_version:
        admin.post(f"/users/{lead.pk}/active/", {"is_active": "no"})
    else:
        User.objects.filter(pk=lead.pk).update(is_active=False)
    admin.post(f"/users/{lead.pk}/active/", {"is_active": "yes"})
    replies = session.get("/account/"), script.get("/api/v1/studies/"), Client().get(path)
    assert [reply.status_code for reply in replies] == [302, 401, 410]
    assert other.get("/account/").status_code == 200


def test_reopening_an_open_account_signs_nobody_out(lead, client_of):
    session, admin = client_of(lead), client_of(making.user("admin", is_admin=True))
    admin.post(f"/users/{lead.pk}/active/", {"is_active": "yes"})
    assert session.get("/account/").status_code == 200
