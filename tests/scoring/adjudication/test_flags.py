import pytest

from tests.rating import deal, one_question, send, waiting


@pytest.fixture
def card(study, rater):
    deal(one_question(study, ["odd"]), [rater], overlap=0)
    (card,) = waiting(study, rater)
    send(study, rater, card, action="note", flagged=True, note="Is the key right?")
    return card


@pytest.fixture
def leading(client_of, lead):
    return client_of(lead)


def listed(client, study, query=""):
    return client.get(f"/api/v1/studies/{study.slug}/adjudication/flags/{query}").json()["results"]


def dismiss(client, study, flag, dismissed=True):
    url = f"/api/v1/studies/{study.slug}/adjudication/flags/{flag['id']}/"
    return client.put(url, {"dismissed": dismissed}, "application/json")


def test_a_dismissed_flag_returns_only_when_its_rater_says_something_new(
    study, rater, card, leading
):
    (flag,) = listed(leading, study)
    assert [dismiss(leading, study, flag).status_code for _ in range(2)] == [200, 200]
    assert study.audit.filter(action="dismissed a flag").count() == 1
    send(study, rater, card, 1, flagged=True, note="Is the key right?")
    assert listed(leading, study) == []
    assert [f["note"] for f in listed(leading, study, "?dismissed=true")] == ["Is the key right?"]
    send(study, rater, card, action="note", flagged=True, note="It is wrong.")
    assert [f["note"] for f in listed(leading, study)] == ["It is wrong."]


def test_a_note_that_the_lead_has_not_read_is_not_dismissed(study, rater, card, leading):
    (flag,) = listed(leading, study)
    send(study, rater, card, action="note", flagged=True, note="It is wrong.")
    assert dismiss(leading, study, flag).status_code == 409
    assert len(listed(leading, study)) == 1


def test_the_page_dismisses_a_flag_and_brings_it_back(study, card, leading):
    url, (flag,) = f"{study.url}adjudication/flags/", listed(leading, study)
    assert "Is the key right?" not in leading.post(url, {"flag": flag["id"]}, follow=True).text
    assert "Flags (0)" in leading.get(f"{study.url}adjudication/").text
    assert "Is the key right?" in leading.get(f"{url}?dismissed").text
    leading.post(f"{url}?dismissed", {"flag": flag["id"]})
    assert "Flags (1)" in leading.get(f"{study.url}adjudication/").text
    assert leading.post(url, {"flag": "nonsense"}, follow=True).status_code == 200


def test_the_lead_of_another_study_cannot_dismiss_it(study, card, leading, outsider, client_of):
    (flag,) = listed(leading, study)
    elsewhere = outsider.memberships.get().study
    assert dismiss(client_of(outsider), elsewhere, flag).status_code == 404
    assert len(listed(leading, study)) == 1
