"""Every route of a rater in a live assisted round, with its proposals and their opposites."""

import uuid

from django.db.models import F

from scoring.assistance.procedure import assist
from scoring.models import Assignment, Card, Proposal, Sample
from scoring.rating import assistance
from tests.assisting import Lab, have_a_model_rate
from tests.blinding.partners import HER_ROUTES, differences, steady
from tests.blinding.visiting import client_for, undone, visit
from tests.blinding.world import MEMBER, RATER, ROUTES, SIGNED_IN
from tests.rating import deal, waiting
from tests.scoring.assistance.test_procedure import answered, number_of, truly
from tomlab.jobs.leases import Lease

# `test_routes` shows that the others turn a rater away.
_OPEN_TO_RATERS = [name for name in HER_ROUTES if ROUTES[name] in (SIGNED_IN, MEMBER, RATER)]


def replies(world, user):
    client, card = client_for(user), waiting(world.study, user)[0].id
    found = {}
    for name in _OPEN_TO_RATERS:
        url = world.url(name, query={"count": 100} if name.startswith("api-desk") else None)
        made = visit(client, url)
        found[name] = steady(made.reply.status_code, made.body)
    ratings = [{"answer": 0, "criterion": "score", "value": 1}]
    body = {"id": "1" * 32, "card": card, "ratings": ratings, "want": 100}
    with undone():
        saved = client.post(world.url("api-submissions"), body, "application/json")
    return found | {"saved": steady(saved.status_code, saved.content)}


def turn_round(round):
    """Other proposals, no audit, and another reason for each card that is not settled."""
    Proposal.objects.filter(test__cards__round=round).update(
        value=1 - F("value"), chances='{"0": 0.5, "1": 0.5}', producer="classifier"
    )
    Sample.objects.filter(round=round).delete()
    round.assistances.update(stage="first ratings", machine_scores=True, learnt_from=10**6)
    cards = round.cards.filter(state=Card.State.OPEN)
    vouched = list(cards.filter(route="vouched").values_list("pk", flat=True))
    cards.update(route="vouched", is_pending=True, ratings_due=1)
    cards.filter(pk__in=vouched).update(route="usual", is_pending=False, ratings_due=2)


def test_no_reply_to_a_rater_depends_on_a_proposal_or_on_why_a_card_came(shared_world, monkeypatch):
    monkeypatch.setattr(assistance, "START", 30)
    world, team = shared_world, [shared_world.rater, shared_world.partner]
    Assignment.objects.filter(state="waiting").update(state="released")
    have_a_model_rate(test := answered(world.study), truly)
    round = deal(test, team, assisted=True, tolerance=0.1)
    world.arguments.update(test=test.pk, wording=test.current_wordings()[0].pk)
    lab = Lab(world.study, team, lambda who, r, _: truly(who, r, _) ^ (number_of(r) % 3 == 0))
    # Held here, since a worker's thread could not see into the world's transaction.
    job = round.assistances.get().job
    job.state, job.lease = "running", uuid.uuid4()
    job.save()
    lease = Lease(job)
    queue = Assignment.objects.filter(rater__user=world.rater, state="waiting").order_by("position")

    for reasons in ({"usual", "assisted"}, {"assisted", "vouched"}):
        routes = list(queue.values_list("card__route", flat=True))
        assert set(routes) == reasons
        assert sorted(routes) not in (routes, routes[::-1])
        real = replies(world, world.rater)
        assert "BASKET PEOPLE" in real["api-desk"] and "BASKET PEOPLE" in real["saved"]
        with undone():
            turn_round(round)
            assert differences(real, replies(world, world.rater)) == {}
        lab.rate(0), lab.rate(1), assist(lease)
