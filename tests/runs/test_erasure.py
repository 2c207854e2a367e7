import pytest
from django.urls import reverse

from runs.erasure import erase_sitting
from runs.models import Participant, Response, Sitting, Source
from scoring.agreement.kappa import agreement_of
from scoring.models import Card, FrozenSitting, FrozenTest, Slot, Snapshot
from scoring.rating.cards import Pick
from scoring.rating.rounds import open_round, rate_afresh
from tests import making
from tests.rating import deal, decide_next, rate_all, totals
from tests.runs.portal.taking import Visitor, online_run
from tests.runs.portal.test_admission import PANEL, whole_database
from tomlab.errors import InputError


@pytest.fixture
def test(study):
    return making.small_test(study, languages=("en", "de"))


@pytest.fixture
def faux_pas(study):
    return making.small_test(study, "faux-pas", kinds=("faux pas", "control"))


def sitting(label):
    return Sitting.objects.get(label=label)


def rate(study, *raters):
    for user in raters:
        rate_all(study, user, lambda text: 1)


def test_withdrawing_leaves_no_trace_of_the_person_and_updates_the_results(
    test, study, rater, partner, by
):
    making.run(test, "A model", {"1": list("wxyz")})
    portal = online_run(test, access="panel", demographics=["first language"])
    visitor = Visitor(portal.path + PANEL).agree().send("Secretese").finish("secret answer")
    own = visitor.participant.path
    deal(test, [rater, partner])
    rate(study, rater)
    rate_all(study, partner, lambda text: int("secret" not in text))
    decide_next(study, by, 1, reason="A secret reason.")
    assert set(totals(test)) == {"1", "P001"}

    visitor.open(f"{own}withdraw/")
    assert Participant.objects.exists()
    assert "Your answers are deleted" in visitor.send().text
    assert not [word for word in ("secret ", "Secretese", "5f3a9c") if word in whole_database()]
    assert totals(test) == {"1": (4, 4, True)}
    assert agreement_of(test)[0].matrix == [[0, 0], [0, 4]]
    assert visitor.open(own).status == 404
    assert "second time" in Visitor(portal.path + PANEL).text


def test_a_card_that_a_twin_links_to_stays_with_its_ratings(test, study, rater, partner, by):
    making.run(test, "People", {"ann": ["same", "own", "same", "own"], "bo": ["same"] * 4})
    deal(test, [rater, partner])
    rate(study, rater, partner)
    erase_sitting(sitting("ann"), by=by)
    assert list(Slot.objects.values_list("text", "weight")) == [("same", 1)] * 4
    assert totals(test) == {"bo": (4, 4, True)}
    assert agreement_of(test)[0].by_response == {(1, 1): 4}


def test_the_next_identical_card_counts_for_kappa_once_the_first_is_gone(
    test, study, rater, partner, by
):
    making.run(test, "People", dict.fromkeys(("ann", "bo", "cy"), ["same"] * 4))
    deal(test, [rater, partner], merge_identical=False)
    rate(study, rater, partner)
    for label in ("ann", "cy"):
        erase_sitting(sitting(label), by=by)
        assert agreement_of(test)[0].distinct == {(1, 1): 4}


def test_an_answer_shown_as_context_goes_too(faux_pas, study, rater, partner, by):
    run = making.run(
        faux_pas, "People", {"ann": ["secret", *["same"] * 15], "bo": ["other", *["same"] * 15]}
    )
    for questions in (["detection"], None):
        picks = [Pick(faux_pas, [run], questions=questions)]
        open_round(study=study, picks=picks, raters=[rater, partner], by=by)
    assert Slot.objects.filter(text="secret", is_rated=False).exists()
    erase_sitting(sitting("ann"), by=by)
    assert not Slot.objects.filter(text="secret").exists()
    assert Response.objects.filter(holding__slot__weight=1).count() == 16
    assert Card.objects.count() == 4


def test_cards_that_were_rated_afresh_go_or_stay_with_their_successors(
    faux_pas, study, rater, partner, by
):
    making.run(faux_pas, "People", {"ann": ["secret"] * 8 + ["same"] * 8, "bo": ["same"] * 16})
    deal(faux_pas, [rater, partner])
    for _ in range(2):
        rate(study, rater, partner)
        questions = [wording.question for wording in faux_pas.current_wordings()]
        rate_afresh(study, questions, raters=[rater, partner], by=by)
    erase_sitting(sitting("ann"), by=by)
    assert set(Slot.objects.values_list("text", "weight")) == {("same", 1)}
    assert Card.objects.count() == 6


def test_a_snapshot_loses_the_person_and_says_so(test, study, by):
    making.run(test, "People", {"ann": list("abcd"), "bo": list("efgh")})
    snapshot = Snapshot.objects.create(study=study, name="Submitted")
    frozen = FrozenTest.objects.create(
        snapshot=snapshot, test=test, original_test_id=test.pk, packed=b""
    )
    for one in Sitting.objects.all():
        frozen.sittings.create(sitting_id=one.pk, packed=b"")
    erase_sitting(sitting("ann"), by=by)
    assert FrozenSitting.objects.get().sitting_id == sitting("bo").pk
    assert FrozenTest.objects.get().erased == 1


def test_a_lead_erases_an_uploaded_person_from_their_page(test, study, lead, client_of):
    run = making.run(test, "People", {"ann": list("abcd")})
    page, client = f"{study.url}runs/{run.pk}/sittings/{sitting('ann').pk}/", client_of(lead)
    assert f"{page}erase/" in client.get(page).text
    assert client.post(f"{page}erase/").url == f"{study.url}runs/"
    assert not Response.objects.exists()
    assert study.audit.first().action == "erased a participant"


def test_a_models_sitting_is_not_erased(test, by):
    making.run(test, "A model", {"1": list("abcd")})
    Source.objects.update(kind="model")
    with pytest.raises(InputError, match="exclude it"):
        erase_sitting(sitting("1"), by=by)


def test_the_log_puts_a_withdrawal_down_to_the_participant(test, study, lead, client_of):
    visitor = Visitor(online_run(test).path).start()
    visitor.open(f"{visitor.participant.path}withdraw/").send()
    log = client_of(lead).get(reverse("audit-log", args=[study.slug])).text
    assert "<td>A participant</td> <td>Withdrew" in " ".join(log.split())
