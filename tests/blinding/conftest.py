import pytest

from scoring.rating.sight import lift_blinding
from tests import making
from tests.blinding.world import ANSWER, AREAS, PARTNERS_NOTE, RUN, SITTING, SOURCE, World
from tests.rating import deal, send, waiting


@pytest.fixture
def world(study, lead, rater, partner, by, monkeypatch):
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)
    rating_lead = making.member(study, "rating-lead", lead=True)
    test = making.small_test(study, "sct", languages=("en", "de"))

    def add_run(number):
        answers = [f"{ANSWER} {number}.{question}" for question in range(4)]
        run = making.run(test, f"{SOURCE} {number}", {SITTING: answers})
        run.factors, run.settings = {"version": RUN}, {"label": RUN}
        run.save()
        run.sittings.update(factors={"group": SITTING})
        return run

    run = add_run(1)
    add_run(2)
    deal(test, [rater, partner])
    add_run(3)
    deal(test, [rating_lead, partner])
    for card in waiting(study, partner):
        send(
            study,
            partner,
            card,
            2,
            flagged=True,
            note=f"{PARTNERS_NOTE} {card.face.answers[0].text[-3:]}",
        )
    for card in waiting(study, rater)[:4]:
        send(study, rater, card, 0)

    made = World(study, test, run, lead, rating_lead, rater, partner, by)
    made.arguments.update(
        study=study.slug,
        test=test.pk,
        story=test.stories.first().pk,
        run=run.pk,
        sitting=run.sittings.get().pk,
    )
    for area in AREAS:
        getattr(area, "furnish", lambda world: None)(made)
    lift_blinding(test, by=by)
    return made
