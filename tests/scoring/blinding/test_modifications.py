"""Those who score an experiment's answers are not told which modification they have."""

from django.urls import reverse

from runs.definitions.outlines import outline_of
from runs.definitions.revisions import change_manual
from scoring.agreement.breakdowns import Slice, disagreements
from scoring.rating.review.manual_changes import amendments
from scoring.rating.review.ratings import overrulings, rated_questions
from tests.experiments import PLAIN, answered, small_experiment
from tests.rating import deal, decide_next, rate_all, waiting


def test_raters_and_adjudicators_get_only_the_scenario_s_id(study, rater, partner, by, client_of):
    test = small_experiment(study, 1, [PLAIN | {"name": "telltale"}], swap=[], rotate_options=False)
    answered(test, "A model", lambda wording, n: "nuts")
    deal(test, [rater, partner])
    assert [card.face.story_id for card in waiting(study, rater)] == ["S1", "S1"]

    rate_all(study, rater, lambda text: 0)
    rate_all(study, partner, lambda text: 1)
    _, listed = disagreements(test, Slice(), by.user)
    assert [row.question for row in listed] == ["S1, question 1"] * 2
    queue = client_of(by.user).get(reverse("adjudication", args=[study.slug])).text
    assert "telltale" not in queue

    for _ in range(2):
        decide_next(study, by, 1)
    worded = outline_of(test).stories[1].questions[0].wordings["en"]
    advised = worded.model_copy(update={"guidance": "Be strict."})
    change_manual(test.current_wordings()[1], advised, revision=1, by=by)
    member = study.memberships.get(user=rater)
    for look_back in (rated_questions, overrulings, amendments):
        assert {entry.story_id for entry in look_back(member)} == {"S1"}
