import pytest
from django.urls import reverse

from scoring.adjudication.cases import disputes, previews
from scoring.adjudication.decisions import add_example, open_card, reopen
from scoring.adjudication.referrals import decide_as_third, refer
from scoring.agreement.kappa import before_discussion
from scoring.models import Card
from scoring.rating.desk import rated_cards
from scoring.rating.review.ratings import overrulings
from scoring.rating.rounds import rate_afresh
from scoring.report.methods.ratings import rating_sentences
from tests import making
from tests.rating import deal, decide_next, one_question, rate_by_digits, say, score, send, totals
from tomlab.errors import ConflictError, InputError
from tomlab.labs.accounts import set_active
from tomlab.labs.audit import COMMAND, Actor
from tomlab.labs.studies import remove_member, set_roles


@pytest.fixture
def card(study, rater, partner):
    deal(one_question(study, ["02", "11"], "sct"), [rater, partner])
    rate_by_digits(study, rater, partner)
    return disputes(study, None).get()


def test_only_the_partner_confirms_and_only_the_latest_proposal(study, card, rater, partner, by):
    refer(study, disputes(study, None), third_rater=None, by=by)
    say(study, rater, card, "proposal", 0)
    with pytest.raises(InputError, match="did not make it"):
        say(study, rater, card, "confirmation", proposal=1)
    say(study, rater, card, "proposal", 1, proposal=1)
    with pytest.raises(ConflictError):
        say(study, partner, card, "confirmation", proposal=1)
    say(study, partner, card, "confirmation", proposal=2)
    assert totals(card.test)["0"] == (1, 2, True)
    assert "by discussion between the two raters on 1 card" in " ".join(rating_sentences(card.test))


def test_kappa_up_to_the_first_discussion_ignores_later_revisions(study, card, rater, by):
    refer(study, disputes(study, None), third_rater=None, by=by)
    (free,) = [c for c in rated_cards(study.memberships.get(user=rater), 5) if not c.locked]
    assert send(study, rater, free, 2) == "saved"
    assert before_discussion(card.test)[0].distinct == {(0, 2): 1, (1, 1): 1}


def test_only_those_who_could_take_a_card_are_offered_as_third_raters(study, card, lead, client_of):
    def offered():
        page = client_of(lead).get(reverse("adjudication", args=[study.slug]))
        return [user.username for user in page.context["team"]]

    for name in ("third", "fourth"):
        making.member(study, name)
    study.memberships.filter(user=lead).update(is_rater=False)
    study.memberships.filter(user__username="fourth").update(languages=["de"])
    assert offered() == ["third"]


def test_a_third_rater_is_none_of_the_first_two(study, card, rater, by, client_of):
    with pytest.raises(InputError, match="rated these cards"):
        refer(study, disputes(study, None), third_rater=rater, by=by)
    third = making.member(study, "third")
    refer(study, disputes(study, None), third_rater=third, by=by)
    how = {"values": score(2), "reason": "Complete.", "based_on": 0, "by": Actor(third)}
    for _ in range(2):
        decide_as_third(study.memberships.get(user=third), card.public_id, **how)
    (entry,) = overrulings(study.memberships.get(user=rater))
    assert (entry.rated, entry.decided, entry.way) == ("0 Missed", "2 Complete", "third rater")
    page = client_of(rater).get(reverse("api-overruled", args=[study.slug])).json()
    assert (page["count"], page["next"], page["results"][0]["text"]) == (1, None, "02")


def test_a_decision_can_become_an_example_and_be_reopened(study, card, rater, by, client_of):
    add_example(decide_next(study, by, 2), 0, by=by)
    assert card.slots.get().wording.manuals.latest("revision").examples == {"2": ["02"]}
    assert "The manual has changed for 1 question" in client_of(rater).get("/").text
    for _ in range(2):
        reopen(card, reason="Too quick.", based_on=1, by=by)
    assert (totals(card.test)["0"], disputes(study, None).count()) == ((0, 2, False), 1)
    assert [decision.value for decision in card.slots.get().decisions.all()] == [2, None]


@pytest.mark.parametrize("discussed", [True, False])
def test_showing_a_cards_ratings_locks_its_twin_and_no_other(study, rater, partner, by, discussed):
    deal(one_question(study, ["10", "10", "00"]), [rater, partner], merge_identical=False)
    rate_by_digits(study, rater, partner)
    repeat = Card.objects.filter(is_repeat=True)
    if discussed:
        refer(study, repeat, third_rater=None, by=by)
    else:
        open_card(repeat.get(), by=by)
    own = rated_cards(study.memberships.get(user=rater), 5)
    outcomes = sorted((c.face.answers[0].text, send(study, rater, c, 0)) for c in own)
    assert outcomes == [("00", "saved"), ("10", "locked"), ("10", "locked")]


def test_the_lists_show_the_answer_on_which_the_raters_differ(
    study, rater, partner, lead, by, client_of
):
    test = making.small_test(study, "faux-pas-child", kinds=["faux pas"])
    making.run(test, "a", {"1": ["11 first", "11 second", "01 third", "11 fourth"]})
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    refer(study, disputes(study, None), third_rater=None, by=by)
    for user, page in ((rater, "desk/differences/"), (lead, "adjudication/")):
        shown = client_of(user).get(study.url + page).text
        assert "01 third" in shown and "Question 1.3?" in shown and "11 first" not in shown


def test_the_api_lists_a_raters_differences_and_shows_each(study, rater, partner, by, client_of):
    deal(one_question(study, ["10 odd", "11"]), [rater, partner])
    rate_by_digits(study, rater, partner)
    refer(study, disputes(study, None), third_rater=None, by=by)
    api = f"/api/v1/studies/{study.slug}/desk/differences/"
    (card,) = client_of(rater).get(api).json()["results"]
    assert client_of(rater).get(f"{api}{card}/").json()["face"]["answers"][0]["text"] == "10 odd"
    refused = client_of(making.member(study, "other")).get(f"{api}{card}/")
    assert refused.status_code == 400 and "10 odd" not in refused.text


def test_the_lists_pass_over_a_difference_that_is_being_rated_afresh(study, rater, partner, by):
    test = making.small_test(study, "faux-pas-child", kinds=["faux pas"])
    making.run(test, "a", {"1": ["11 first", "10 second", "01 third", "11 fourth"]})
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    rate_afresh(study, [test.current_wordings()[1].question], raters=[rater, partner], by=by)
    card = disputes(study, None).get()
    assert previews([card.pk])[card.pk].answer.text == "01 third"


@pytest.mark.parametrize("to_a_third", [False, True])
@pytest.mark.parametrize(
    "leave",
    [
        lambda study, user: remove_member(study, user, by=COMMAND),
        lambda study, user: set_roles(study, user, lead=True, rater=False, by=COMMAND),
        lambda study, user: set_active(user, False, by=COMMAND),
    ],
    ids=["removed", "no longer a rater", "account closed"],
)
def test_a_card_comes_back_to_the_lead_when_one_who_was_to_settle_it_leaves(
    study, card, lead, rater, partner, by, client_of, leave, to_a_third
):
    third, fourth = making.member(study, "third"), making.member(study, "fourth")
    refer(study, disputes(study, None), third_rater=third if to_a_third else None, by=by)
    leave(study, partner if to_a_third else third)  # who has no part in settling it
    assert not disputes(study, None).exists()
    leave(study, third if to_a_third else partner)
    client = client_of(lead)
    assert "The raters differ on 1 card" in client.get(study.url).text
    queue = client.get(f"{study.url}adjudication/").text
    assert "1 card came back" in queue and "with raters" not in queue
    assert "your turn" not in client_of(rater).get("/").text
    if not to_a_third:
        with pytest.raises(ConflictError):
            say(study, rater, card, "comment")
    assert refer(study, disputes(study, None), third_rater=fourth, by=by) == 1
