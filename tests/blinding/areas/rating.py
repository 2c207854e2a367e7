from scoring.adjudication.cases import next_dispute
from scoring.adjudication.deciding import open_card
from scoring.rating.dealing import rater_for
from tests.blinding.world import LEAD, RATER

ROUTES = {
    "desk": RATER,
    "api-desk": RATER,
    "api-desk-rated": RATER,
    "api-submissions": RATER,
    "card-preview": LEAD,
    "rounds": LEAD,
    "new-round": LEAD,
    "hand-over": LEAD,
    "lift-blinding": LEAD,
    "agreement": LEAD,
    "imported-agreement": LEAD,
    "adjudication": LEAD,
    "flags": LEAD,
    "next-case": LEAD,
    "case": LEAD,
    "open-case": LEAD,
    "api-rounds": LEAD,
    "api-agreement": LEAD,
    "api-next-case": LEAD,
    "api-decisions": LEAD,
    "api-unblinding": LEAD,
}


def furnish(world):
    card = open_card(next_dispute(world.study, world.lead), by=world.by)
    rater = rater_for(world.study, world.rater)
    world.arguments.update(card=card.public_id, round=1, rater=rater.pk)
