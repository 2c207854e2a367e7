"""The raters' audit of key matching."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from runs.models import Question, Sitting
from scoring import steps
from scoring.blinding.locks import close_round
from scoring.erasure import forget_sittings
from scoring.machine_help import audits
from scoring.machine_help.audits import audits_of, trials_of
from scoring.models import Card, Draw, Slot
from scoring.rating.progress import loads_of, waiting_in
from scoring.rating.rounds import rate_afresh
from tests import making
from tests.rating import deal, one_question, rate_all, totals, waiting
from tests.scoring.machine_help.matched import KEY, MATCHED, match, methods, rekey, scores
from tests.scoring.machine_raters.files import score_from_file
from tomlab.labs.audit import COMMAND


def test_a_page_tries_a_sample_of_many_scores_and_a_command_all(
    study, lead, client_of, monkeypatch
):
    test = one_question(study, [f"wrong {number}" for number in range(8)])
    score_from_file(test, lambda text: 1)
    monkeypatch.setattr(audits, "MOST_TRIED", 5)
    page = client_of(lead).get(reverse("key-matching", args=[study.slug, test.pk])).text
    assert "a random 5 of the 8 responses already scored, it decides 5" in page
    strict, _ = trials_of(test, whole=True)
    assert (strict.scored, strict.contradicted) == (8, 8)


def test_the_audit_is_a_share_that_is_previewed_and_never_drawn_twice(study, rater):
    test = one_question(study, [f"wrong {number}" for number in range(150)] * 2)
    match(test, "off", 0.3)
    previewed = {load.mode: load for load in loads_of(test)}
    match(test, "strict", 0.3)
    assert "for raters to check" in steps.rating(study.memberships.get(is_lead=True)).summary
    deal(test, [rater], overlap=0)
    drawn = Card.objects.count()
    assert 15 < drawn < 78  # binomial with mean 45 and SD 5.6
    assert (previewed["off"].cards, previewed["strict"].cards) == (150, drawn)
    assert set(Slot.objects.values_list("weight", flat=True)) == {2}
    match(test, "off")
    match(test, "strict", 0.3)
    assert waiting_in(study).total == 0
    match(test, "strict", 1)
    deal(test, [rater], overlap=0)
    assert Draw.objects.count() == Card.objects.count() == 150
    assert list(Draw.objects.order_by("pk").values_list("probability", flat=True)) == [
        *[0.3] * drawn,
        *[1] * (150 - drawn),
    ]


def test_even_a_tiny_share_audits_one_answer(study, rater):
    test = one_question(study, [KEY, "other"])
    match(test, "strict", 1e-12)
    deal(test, [rater], overlap=0)
    assert (Card.objects.count(), waiting_in(study).total) == (1, 0)


@pytest.fixture
def audited(study, rater, partner):
    """Strictly, three of four are wrong; the raters accept "nearly" too."""
    test = one_question(study, [KEY, "nearly", "wrong", "far off"])
    match(test, "strict", 1)
    deal(test, [rater, partner])
    for user in (rater, partner):
        rate_all(study, user, lambda text: int(text in (KEY, "nearly")))
    return test


def test_an_audit_card_is_the_card_that_a_round_without_matching_deals(study, rater):
    plain, matched = (making.small_test(study, name=n, kinds=[""], questions=1) for n in "AB")
    match(matched, share=1)
    for test in (plain, matched):
        making.run(test, "a", {"1": [KEY]})
        deal(test, [rater], overlap=0)
    own = {"id": True, "face": {"test": True, "answers": {0: {"manual": {"wording"}}}}}
    first, second = (card.model_dump(exclude=own) for card in waiting(study, rater))
    assert first == second and Draw.objects.count() == 1


def test_the_audit_lists_mismatches_and_a_later_key_cannot_flatter_it(audited):
    assert scores(audited) == [(1, "agreed"), (1, "agreed"), (0, "agreed"), (0, "agreed")]
    making.run(audited, "b", {"1": ["new"]})
    rekey(audited, "nearly")
    (audit,) = audits_of(audited)
    assert [(m.text, m.key, m.matched, m.rated) for m in audit.mismatches] == [
        ("nearly", KEY, 0, 1)
    ]
    # Wilson's interval for 3 of 4 is 30.1% to 95.4%.
    for words in (
        "Of 5 responses with text, 1 took their score from automatic strict matching",
        "agreed with it on 3 of 4 (75.0%, 95% CI [30.1%, 95.4%])",
        "For 1 question, the key was revised after collection had begun",
        "For 4 of the audited answers, the key has since been revised",
        "Two raters scored 4 cards",
    ):
        assert words in methods(audited)


def test_an_audit_of_one_mode_does_not_vouch_for_another(audited):
    making.run(audited, "b", {"1": ["the key 1.1"]})
    match(audited, "tolerant")
    assert "under strict matching, which was used earlier" in methods(audited)
    assert "No rater audited the tolerant matching." in methods(audited)


def test_a_later_twin_never_keeps_a_score_that_raters_overruled(study, audited, rater):
    match(audited, "strict", 0)
    making.run(audited, "b", {"1": ["nearly "], "2": ["wrong"]})
    assert scores(audited)[4:] == [(None, "unrated"), (0, MATCHED)]
    assert waiting_in(study).total == 1
    deal(audited, [rater], overlap=0)
    assert (scores(audited)[4:], Card.objects.count()) == ([(1, "agreed"), (0, "agreed")], 4)


def test_the_audit_follows_an_answer_that_is_rated_afresh(study, audited, rater):
    rate_afresh(study, list(Question.objects.all()), raters=[rater], overlap=0, by=COMMAND)
    assert [(a.checked, a.waiting) for a in audits_of(audited)] == [(0, 4)]
    rate_all(study, rater, lambda text: int(text == KEY))
    assert [(a.agreed, a.checked) for a in audits_of(audited)] == [(4, 4)]


def test_no_matched_score_stands_in_for_one_that_raters_are_to_give(study, audited, rater):
    rate_afresh(study, list(Question.objects.all()), raters=[rater], overlap=0, by=COMMAND)
    assert scores(audited) == [(None, "unrated")] * 4  # not the 0 that raters had overruled
    assert not any(is_complete for _, _, is_complete in totals(audited).values())


def test_the_lead_is_warned_of_a_poor_audit(study, lead, audited, rater, client_of):
    page, warning = reverse("key-matching", args=[study.slug, audited.pk]), "often scored otherwise"
    assert warning not in client_of(lead).get(page).text
    making.run(audited, "b", {"1": ["almost"]})
    deal(audited, [rater], overlap=0)
    rate_all(study, rater, lambda text: 1)
    assert warning in client_of(lead).get(page).text


def test_a_lead_who_rated_sees_a_mismatch_only_once_they_cannot_revise(study, audited, rater):
    assert [(a.differed, a.mismatches) for a in audits_of(audited, rater)] == [(0, [])]
    close_round(study.rounds.get(), by=COMMAND)
    assert [m.text for m in audits_of(audited, rater)[0].mismatches] == ["nearly"]


def test_erasing_a_sitting_takes_its_answer_out_of_the_audit(study, audited):
    leaving = Sitting.objects.filter(responses__text="nearly")
    forget_sittings(leaving.get().run.test, leaving)
    assert [(a.agreed, a.checked) for a in audits_of(audited)] == [(3, 3)]


def test_a_blind_lead_sees_the_audit_s_counts_but_no_answer(study, lead, audited, rater, client_of):
    client, where = client_of(lead), [study.slug, audited.pk]
    page, api = reverse("key-matching", args=where), reverse("api-matching-audit", args=where)
    assert "nearly" in client.get(page).text
    assert client.get(api).json()["results"][0]["mismatches"][0]["text"] == "nearly"
    making.run(audited, "b", {"1": ["later"]})
    deal(audited, [rater, making.member(study, "third")])
    assert "75.0%" in client.get(page).text and "nearly" not in client.get(page).text
    assert client.get(api).status_code == 403


def test_no_page_asks_more_of_the_database_for_more_answers(
    study, lead, audited, rater, client_of, uncached
):
    client = client_of(lead)
    urls = [reverse(name, args=[study.slug]) for name in ("machine-help", "rounds", "new-round")]
    urls.append(reverse("key-matching", args=[study.slug, audited.pk]))
    counts = []
    for size in (2, 30):
        making.run(audited, "b", {str(n): [f"{size} {n}"] for n in range(size)})
        with CaptureQueriesContext(connection) as queries:
            assert {client.get(url).status_code for url in urls} == {200}
        counts.append(len(queries))
    assert counts[0] == counts[1]
