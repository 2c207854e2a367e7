"""Every route and method, while the partner agrees and while the partner differs."""

from copy import deepcopy

from django.apps import apps
from django.contrib.messages import get_messages
from django.core.management.color import no_style
from django.db import connection

from scoring.models import Assignment
from tests.blinding.partners import (
    HER_ROUTES,
    differences,
    furnish_comparisons,
    partner_rates,
    steady,
)
from tests.blinding.visiting import client_for, undone
from tests.rating import send, waiting


def replies(world, card):
    """None for a request after which the rating is locked: it may then tell what it likes."""
    client, found = client_for(world.rating_lead), {}
    with connection.cursor() as cursor:  # PostgreSQL does not take back the ids that it gave out
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)
    for name in HER_ROUTES:
        for method in ("get", "post"):
            cookies = deepcopy(client.cookies)
            with undone():
                reply = getattr(client, method)(world.url(name))
                told = [str(message) for message in get_messages(reply.wsgi_request)]
                content = steady((reply.status_code, reply.get("Location"), told), reply.getvalue())
                is_locked = Assignment.objects.get(public_id=card.id).is_locked
            client.cookies = cookies
            found[method, name] = None if is_locked else content
    return found


def test_no_reply_depends_on_a_partners_rating_that_the_lead_could_still_act_on(shared_world):
    world = shared_world
    own = waiting(world.study, world.rating_lead)[0]
    send(world.study, world.rating_lead, own, 2)
    card = furnish_comparisons(world, own.id)
    partner_rates(world, card, 2)
    agreeing = replies(world, own)
    partner_rates(world, card, 0)
    differing = replies(world, own)
    assert differences(agreeing, differing) == {}
    locking = {name for (_, name), reply in differing.items() if reply is None}
    assert locking == {
        *("lock-own-ratings", "api-lock-own-ratings"),
        *("open-case", "api-next-case", "api-referrals"),
    }
