"""Every route, visited by each kind of user, with every method."""

from copy import deepcopy

import pytest
from django.urls import path

from runs.models import Portal
from tests import making
from tests.blinding.areas.rating import finish_rating
from tests.blinding.visiting import client_for, visit
from tests.blinding.world import (
    ADMIN,
    ANSWER,
    ANYONE,
    LEAD,
    MEMBER,
    ORIGINS,
    PARTNERS_NOTE,
    RATER,
    ROUTES,
    SIGNED_IN,
    SOURCE,
    UNBLINDED,
    everything_in,
    served_routes,
)
from tests.rating import waiting
from tests.runs.portal.taking import Visitor
from tomlab import urls

_METHODS = ("get", "post", "put", "patch", "delete", "options")


@pytest.fixture
def world(shared_world):
    return shared_world


def visits(world, user, routes=ROUTES, methods=_METHODS, client=None):
    client = client or client_for(user)
    for name in routes:
        for method in methods:
            made = visit(client, world.url(name), method)
            yield f"{method.upper()} {name}", made.reply, everything_in(made.reply, made.body)


def routes_for(*who):
    return [name for name, allowed in ROUTES.items() if allowed in who]


def is_turned_away(reply):
    return reply.status_code in (401, 405) or reply.get("Location", "").startswith("/sign-in/")


def test_every_route_is_listed_in_an_area():
    assert set(served_routes()) == set(ROUTES)


def test_a_new_route_is_noticed_even_without_a_name():
    added = [*urls.urlpatterns, path("peek/", lambda request: None)]
    assert set(served_routes(added)) - set(served_routes()) == {"peek/"}


def test_a_rater_finds_no_marker_in_any_reply(world):
    answers_seen = 0
    for seen, reply, content in visits(world, world.rater):
        assert not [m for m in (*ORIGINS, PARTNERS_NOTE) if m in content], seen
        if ROUTES[seen.split()[1]] in (LEAD, UNBLINDED, ADMIN):
            assert reply.status_code == 403, seen
        answers_seen += ANSWER in content
    assert answers_seen >= 2


def test_the_reply_to_a_rating_holds_no_marker(world, client_of):
    card = waiting(world.study, world.rater)[0]
    ratings = [{"answer": 0, "criterion": "score", "value": 1}]
    body = {"id": "1" * 32, "card": str(card.id), "ratings": ratings, "want": 50}
    content = everything_in(
        client_of(world.rater).post(world.url("api-submissions"), body, "application/json")
    )
    assert ANSWER in content
    assert not [marker for marker in (*ORIGINS, PARTNERS_NOTE) if marker in content]


def test_a_lead_with_cards_left_sees_no_answer_beside_its_origin_and_no_result(world):
    for seen, reply, content in visits(world, world.rating_lead, methods=["get", "post"]):
        assert not (ANSWER in content and any(m in content for m in ORIGINS)), seen
        assert f"{PARTNERS_NOTE} 3." not in content, visit  # on the cards that they are to rate
        if ROUTES[seen.split()[1]] == UNBLINDED:
            assert reply.status_code in (403, 405), seen


def test_a_lead_in_sight_reaches_every_route_and_does_find_the_markers(world, draw_only):
    """Without this, the tests above could pass on wrong addresses or unplanted markers."""
    draw_only()
    found = set()
    routes = routes_for(SIGNED_IN, MEMBER, RATER, LEAD, UNBLINDED)
    for seen, reply, content in visits(world, world.lead, routes, ["get"]):
        assert reply.status_code in (200, 302, 400, 405, 409), seen
        found |= {marker for marker in (*ORIGINS, PARTNERS_NOTE) if marker in content}
    assert found == {*ORIGINS, PARTNERS_NOTE}


@pytest.mark.parametrize("is_admin", [False, True])
def test_to_an_outsider_the_study_does_not_exist(world, is_admin):
    outsider = making.user("outsider", is_admin=is_admin)
    for seen, reply, content in visits(world, outsider, methods=["get", "post"]):
        assert SOURCE not in content and ANSWER not in content, seen
        if ROUTES[seen.split()[1]] in (MEMBER, RATER, LEAD, UNBLINDED):
            assert reply.status_code == 404, seen


def test_a_lead_cannot_reach_into_another_study_through_their_own(world, outsider):
    world.arguments["study"] = outsider.memberships.get().study.slug
    for seen, _, content in visits(world, outsider, methods=["get", "post"]):
        assert not [m for m in (*ORIGINS, ANSWER, PARTNERS_NOTE, "STORY 1 IN") if m in content], (
            seen
        )


def test_without_signing_in_only_public_routes_answer(world):
    for seen, reply, content in visits(world, None, methods=["get", "post"]):
        assert not [m for m in (*ORIGINS, ANSWER, PARTNERS_NOTE) if m in content], seen
        assert ROUTES[seen.split()[1]] == ANYONE or is_turned_away(reply), seen


def test_a_participant_in_mid_sitting_reaches_only_their_own_pages(world):
    portal = Portal.objects.get()
    person = Visitor(f"/take-part/{portal.key}/").start()
    assert person.type("MY-OWN-WORDS") < 300 and person.client.cookies
    person.client.handler.enforce_csrf_checks = False  # or it would stop each POST first
    own_step = int(person.path.split("/")[-2])
    for name in ROUTES:
        if name.startswith("participant-"):
            world.special[name] = {"key": person.path.split("/")[2], "step": own_step}
    with_own_words, cookies = set(), deepcopy(person.client.cookies)
    for seen, reply, content in visits(world, None, methods=["get", "post"], client=person.client):
        assert not [m for m in (*ORIGINS, ANSWER, PARTNERS_NOTE, "KEY 1.") if m in content], seen
        assert ROUTES[seen.split()[1]] == ANYONE or is_turned_away(reply), seen
        if "MY-OWN-WORDS" in content:
            with_own_words.add(seen.split()[1])
        person.client.cookies = deepcopy(cookies)  # the ways in sign them out
    assert with_own_words == {"participant-step"}


def test_a_rater_who_has_finished_sees_answers_again_and_still_no_marker(world):
    finish_rating(world)
    routes = (
        *("guesses", "api-guesses", "overruled", "api-overruled", "own-question"),
        *("differences", "difference", "api-difference"),
    )
    for seen, _, content in visits(world, world.rater, routes, ["get"]):
        assert ANSWER in content, seen
        assert not [marker for marker in (*ORIGINS, PARTNERS_NOTE) if marker in content], seen
