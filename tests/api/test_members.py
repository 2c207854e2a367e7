from django.test import Client

from tomlab.labs.audit import COMMAND
from tomlab.labs.tokens import create_token

API, JSON = "/api/v1/studies/pilot", "application/json"
INVITATION = {"roles": ["rater"], "request_key": "1" * 32}


def test_a_resent_invitation_is_the_same_link(study, lead, client_of):
    client = client_of(lead)
    bodies = INVITATION, INVITATION, {**INVITATION, "request_key": "2" * 32}
    first, again, another = (client.post(f"{API}/invitations/", body, JSON) for body in bodies)
    assert (first.status_code, again.status_code, another.status_code) == (201, 200, 201)
    assert first.json() == again.json() and another.json()["url"] != first.json()["url"]
    assert client.get(f"{API}/invitations/").json()["count"] == 2
    assert study.audit.filter(action="made an invitation").count() == 2
    changed = client.post(f"{API}/invitations/", {**INVITATION, "roles": ["lead"]}, JSON)
    assert changed.status_code == 409


def test_resending_does_not_bring_a_withdrawn_invitation_back(study, lead, client_of):
    client = client_of(lead)
    made = client.post(f"{API}/invitations/", INVITATION, JSON).json()
    assert Client().get(made["url"]).status_code == 200
    client.delete(f"{API}/invitations/{made['id']}/")
    assert "withdrawn" in client.post(f"{API}/invitations/", INVITATION, JSON).json()["warnings"][0]
    assert Client().get(made["url"]).status_code == 410


def test_a_members_token_follows_their_roles_and_their_removal_at_once(
    study, lead, rater, client_of
):
    script = Client(
        headers={"Authorization": f"Bearer {create_token(rater, name='R', by=COMMAND)}"}
    )
    client, member = client_of(lead), f"{API}/members/{rater.pk}/"

    def access():
        return [script.get(f"{API}/{path}/").status_code for path in ("desk", "members")]

    assert access() == [200, 403]
    assert client.put(member, {"roles": ["lead"]}, JSON).json()["roles"] == ["lead"]
    assert access() == [403, 200]
    assert [client.delete(member).status_code for _ in range(2)] == [204, 204]
    assert access() == [404, 404]
    assert "needs a lead" in client.delete(f"{API}/members/{lead.pk}/").json()["problems"][0]
