"""The study that the crowd comes to. Runs in the installation's own process."""

import json

from django.contrib.auth.hashers import get_hasher

from runs.llm.connections import save_connection
from runs.models.portal import OnlinePlan
from runs.portal.portals import create_online_run, set_open
from tests import making, rating
from tests.benchmarks._desk import signed_in
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import prepare_database
from tomlab.labs.studies import create_study


def prepare(*, raters, cards_each, participants, stories, model_url):
    prepare_database()
    get_hasher().iterations = 1  # these accounts never sign in by password
    study = create_study(name="crowd", by=COMMAND)
    lead = making.member(study, "lead", lead=True, rater=False)
    team = [making.member(study, f"rater{number}") for number in range(raters)]
    # One test for everything, so that all of them want the same rows.
    test = making.small_test(study, kinds=[""] * stories)
    questions = 2 * stories
    sittings = range(-(-raters * cards_each // (2 * questions)))
    making.run(test, "rated", {str(s): [f"{s}.{q}" for q in range(questions)] for s in sittings})
    rating.deal(test, team)
    plan = OnlinePlan(
        contact="lab@example.org",
        languages=["en"],
        access="panel",
        conditions=[{"name": name} for name in "abc"],
        quota=participants,
    )
    portal = create_online_run(test, source="people", plan=plan, by=COMMAND)
    set_open(portal, True, by=COMMAND)
    save_connection(name="mock", address=model_url, concurrency=4, timeout=600, by=COMMAND)
    ways_in = {"lead": signed_in(lead), "raters": list(map(signed_in, team)), "link": portal.path}
    print(json.dumps(ways_in | {"test": test.pk}))
