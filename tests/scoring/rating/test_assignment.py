from collections import Counter

import pytest
from django.urls import reverse

from runs.models import Question, Response
from scoring.agreement.kappa import agreement_of, reratings
from scoring.rating.assignment import raise_overlap, rater_for
from scoring.rating.rounds import rate_afresh
from tests import making
from tests.rating import deal, one_question, rate_all, rate_by_digits, totals, waiting
from tomlab.errors import InputError
from tomlab.labs.accounts import set_active
from tomlab.labs.audit import COMMAND


def test_a_rater_gets_only_languages_that_they_read(study, lead, rater, partner):
    test = making.small_test(study, languages=("en", "de"))
    for language in ("en", "de"):
        making.run(test, "a", {"1": list("wxyz")}, language=language)
    study.memberships.filter(user=rater).update(languages=["en"])
    with pytest.raises(InputError, match='reads "de"'):
        deal(test, [rater, partner])
    deal(test, [lead, rater, partner])
    assert [card.face.language for card in waiting(study, rater)] == ["en"] * 4


def test_a_raised_share_is_spread_over_sources_and_stories(study, rater, partner, by):
    test = making.small_test(study, questions=1)
    for source in "ab":
        making.run(test, source, {str(n): [f"{source}1 {n}", f"{source}2 {n}"] for n in range(4)})
    round = deal(test, [rater], overlap=0)
    added = [raise_overlap(round, overlap=0.5, raters=[rater, partner], by=by) for _ in range(2)]
    strata = Counter(card.face.answers[0].text[:2] for card in waiting(study, partner))
    assert (added, strata) == ([8, 0], {"a1": 2, "a2": 2, "b1": 2, "b2": 2})


def test_a_question_rated_afresh_gives_the_scores_and_both_rounds_stay(study, rater, partner, by):
    test = making.small_test(study, kinds=[""])
    making.run(test, "a", {"1": ["10", "00"]})
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    rate_afresh(study, [Question.objects.get(code="1")], raters=[rater, partner], by=by)
    for user in (rater, partner):
        rate_all(study, user, lambda text: 1)
    making.run(test, "b", {"twin": ["10", "00"]})
    deal(test, [rater, partner])
    assert totals(test) == {"1": (1, 2, True), "twin": (1, 2, True)}
    assert agreement_of(test)[0].matrix == [[1, 0], [0, 1]]
    assert reratings(test)[0].before.matrix == [[0, 0], [1, 0]]
    assert set(test.cards.values_list("state", flat=True)) == {"settled"}


def test_a_follow_up_is_rated_afresh_with_its_gate_where_people_skipped(study, rater, by):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    person = ["0", *[Response.Status.SKIPPED] * 5, "1", "1"]
    making.run(test, "a", {"person": person, "model": ["1"] * 8})
    deal(test, [rater], overlap=0)
    rate_all(study, rater, int)
    rate_afresh(study, [Question.objects.get(role="belief")], raters=[rater], overlap=0, by=by)
    (card,) = waiting(study, rater)
    assert [bool(answer.criteria) for answer in card.face.answers] == [True] * 6 + [False] * 2
    rate_all(study, rater, lambda text: 0)
    assert totals(test)["model"] == (0, 6, True)


def test_a_rater_who_handed_over_gets_none_of_the_next_leavers_cards(study, lead, client_of):
    a, b, c, d = (making.member(study, name) for name in "abcd")
    deal(one_question(study, [f"answer {n}" for n in range(24)]), [a, b, c, d])
    client = client_of(lead)
    for leaver, offered in ((a, "Evenly: B, C, D<"), (b, "Evenly: C, D<")):
        assert offered in client.get(f"{study.url}rounds/").text
        url = reverse("hand-over", args=[study.slug, 1, rater_for(study, leaver).pk])
        client.post(url, {"successor": "others"})
    assert [len(waiting(study, user)) for user in (a, b, c, d)] == [0, 0, 24, 24]


def test_a_closed_account_gets_no_cards_and_the_lead_is_told_of_those_it_holds(
    study, lead, rater, partner, client_of
):
    third = making.member(study, "third")
    deal(one_question(study, [f"answer {n}" for n in range(6)]), [rater, partner, third])
    set_active(third, False, by=COMMAND)
    client = client_of(lead)
    assert "Third has left 4 cards unrated" in client.get(study.url).text
    url = reverse("hand-over", args=[study.slug, 1, rater_for(study, rater).pk])
    client.post(url, {"successor": "others"})
    assert len(waiting(study, third)) == 4
