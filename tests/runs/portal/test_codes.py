"""Coming back to a sitting, which only its owner can."""

import re

import pytest
from django.test import Client

from runs.models import Participant
from runs.portal import limits, portals
from tests.runs.portal.taking import Visitor, online_run

PANEL = "?PROLIFIC_PID=5f3a9c"
WORDS = "words of the first person"


def code_on(visitor):
    return re.search(r'class="personal-code">(\w{4}-\w{4}-\w{4})<', visitor.text)[1]


def answering(path):
    """Someone with an answer saved, and the code that they were shown."""
    visitor = Visitor(path).agree()
    code = code_on(visitor)
    assert visitor.send().type(WORDS) == 204
    return visitor, code


def is_kept(person):
    return person.sitting.responses.filter(text=WORDS).exists()


@pytest.mark.parametrize("next_link", ["shared", "personal", "own", "leave"])
def test_the_browsers_history_opens_nothing_once_someone_else_has_come(test, by, next_link):
    portal = online_run(test)
    visitor = Visitor(portal.path).start()
    first, step = visitor.participant, visitor.path
    visitor.type(WORDS)
    links = {
        "shared": portal.path,
        "personal": portals.add_personal_links(portal, 1, by=by)[0].path,
        "own": Visitor(portal.path).agree().participant.path,
        "leave": "/p/",
    }
    assert first.key not in visitor.open(links[next_link]).text
    root = step.removesuffix("1/")
    for path in (step, root, f"{root}0/", f"{root}information/", f"{root}withdraw/"):
        for client in (visitor.client, Client()):
            for reply in (client.get(path, follow=True), client.post(path, follow=True)):
                assert WORDS not in reply.text and first.key not in reply.text
    assert visitor.client.post(f"{step}save/").status_code == 404
    assert is_kept(first)


def test_a_panel_id_in_the_address_or_the_form_opens_no_sitting(test):
    portal = online_run(test, access="panel")
    visitor = Visitor(portal.path + PANEL).start()
    first = visitor.participant
    visitor.type(WORDS)
    for other in (
        visitor.open(portal.path + PANEL),
        Visitor(portal.path + PANEL),
        Visitor(portal.path).agree(panel_id="5F3A9C"),
    ):
        assert WORDS not in other.text and first.key not in other.text
        assert "already been used" in other.text
    assert Participant.objects.get() == first


@pytest.mark.parametrize("access", ["link", "panel"])
def test_a_consent_sent_again_later_does_not_open_the_sitting_that_it_began(test, access):
    visitor = Visitor(online_run(test, access=access).path + PANEL)
    path, consent = visitor.path, visitor.filled(agree="yes")
    first = visitor.start().participant
    visitor.type(WORDS)
    reply = visitor.client.post(path, consent, follow=True)
    assert WORDS not in reply.text and first.key not in reply.text


def test_a_panels_consent_sent_twice_leads_into_one_sitting(test):
    visitor = Visitor(online_run(test, access="panel", quota=1).path + PANEL)
    Client().post(visitor.path, visitor.filled(agree="yes"))  # its reply is lost
    assert visitor.agree().participant == Participant.objects.get()


@pytest.mark.parametrize("plan", [{}, {"demographics": ["age"]}, {"languages": ["de"]}])
def test_the_first_page_shows_the_code_and_the_link(test, plan):
    visitor = Visitor(online_run(test, **plan).path).agree()
    content = visitor.text.partition("</main>")[0]
    assert visitor.participant.path in content and code_on(visitor) in content


def test_the_code_resumes_however_it_is_typed_and_after_the_run_has_closed(test, by):
    portal = online_run(test)
    _, code = answering(portal.path)
    portals.set_open(portal, False, by=by)
    assert 'href="/p/?lang=en"' in Visitor(portal.path).text
    for typed in (code, f" {code.lower().replace('-', ' ')} "):
        assert WORDS in Visitor("/p/").send(typed).text


def test_neither_the_completion_code_nor_a_part_of_the_code_resumes(test):
    visitor, code = answering(online_run(test).path)
    for typed in (visitor.participant.code, code[:-1], "", "\0", "%"):
        assert "Diesen Code" in Visitor("/p/?lang=de").send(typed).text


def test_guessing_codes_is_slowed_down_for_that_address(test, monkeypatch):
    _, code = answering(online_run(test).path)
    monkeypatch.setattr(limits.CODES, "most", 2)
    replies = [Client().post("/p/", {"code": typed}) for typed in ("a", "b", code)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert Client().post("/p/", {"code": code}, REMOTE_ADDR="203.0.113.9").status_code == 302


def test_an_own_link_and_the_addresses_under_it_work_in_any_browser(test):
    portal = online_run(test)
    visitor, _ = answering(portal.path)
    own = visitor.participant.path
    for path in (own, f"{own}1/"):
        assert WORDS in Visitor(path).text
        assert WORDS in visitor.open(portal.path).open(path).text
        assert own not in visitor.path


def test_a_browser_that_keeps_no_cookies_can_take_part(test):
    class Forgetful(Client):
        def request(self, **request):
            self.cookies.clear()
            return super().request(**request)

    assert Visitor(online_run(test).path, Forgetful()).start().finish().participant.ended_at


def test_what_a_browser_keeps_to_send_later_can_save_but_not_read_or_withdraw(test):
    portal = online_run(test)
    visitor = Visitor(portal.path).start()
    first, question = visitor.participant, next(iter(visitor.form.questions))
    save = re.search(r'data-save="(.*?)"', visitor.text)[1]
    visitor.open(portal.path)
    assert visitor.client.post(save, {question: WORDS, "stamp": 10**15}).status_code == 204
    root = save.removesuffix("1/save/")
    assert visitor.client.get(f"{root}1/").status_code == 404
    assert visitor.client.post(f"{root}withdraw/").status_code == 404
    assert visitor.client.post(f"{root[:-2]}x/1/save/", {question: ""}).status_code == 404
    assert is_kept(first) and first.key not in save


def test_a_lead_finds_someone_by_their_code_and_can_tell_it_to_them(test, lead, client_of):
    portal = online_run(test)
    visitor, code = answering(portal.path)
    run = f"{test.study.url}runs/{portal.run_id}/online/"
    page = f"{run}participants/{visitor.participant.pk}/"
    assert page in client_of(lead).get(run, {"find": code}).text
    assert code in client_of(lead).get(page).text
