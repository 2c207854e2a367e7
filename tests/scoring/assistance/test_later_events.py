"""What an assisted round reports, and what later events make of it."""

import io
import json
from functools import partial

import pytest
from django.core.management import call_command

from scoring.assistance import procedure
from scoring.machine_raters.verdicts import verdicts
from scoring.models import Assistance, Card, Draw
from scoring.rating.assignment import add_raters, hand_over, raise_overlap
from scoring.rating.rounds import rate_afresh
from scoring.report.chapters import account_of
from scoring.results.tables import TABLES
from tests import making
from tests.assisting import Lab, have_a_model_rate
from tests.rating import deal, decide_next, send, waiting
from tests.scoring.assistance.test_procedure import answered, number_of, origins, truly
from tomlab.jobs.leases import LeaseLost
from tomlab.tables import write_table

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def team(rater, partner):
    return [rater, partner]


@pytest.fixture
def proposed(study):
    have_a_model_rate(test := answered(study), truly)
    return test


def said(test):
    return " ".join(account_of(test).scoring_sentences)


def test_the_command_s_kappa_on_the_export_rests_on_the_start(proposed, study, team, tmp_path):
    deal(proposed, team, assisted=True, tolerance=0.1)
    Lab(study, team, lambda who, r, levels: truly(who, r, levels) ^ (number_of(r) % 9 == 0)).play()
    assert Card.objects.filter(ratings_due=2).count() > 60
    table, out = TABLES["ratings"], io.StringIO()
    with (file := tmp_path / "ratings.csv").open("wb") as stream:
        write_table(table.columns, table.rows(proposed), format="csv", out=stream)
    call_command("agreement", str(file), "--json", stdout=out)
    assert [found["items"] for found in json.loads(out.getvalue())["results"]] == [30]


def test_cards_that_lost_a_rater_get_another_before_the_audit_is_judged(proposed, study, team, by):
    third = making.member(study, "third")
    round = deal(proposed, [*team, third], assisted=True, tolerance=0.1)
    hand_over(round, leaver=round.raters.get(user=third), successors=[], by=by)
    assert Card.objects.filter(route="usual", ratings_due=1).count() == 20
    Lab(study, [*team, third], truly).play()
    assert Assistance.objects.get().stage == "passed"
    assert not Card.objects.filter(ratings_due=1).exclude(route="vouched").exists()


def test_scores_that_nobody_is_left_to_check_count_against_the_bound(proposed, study, team, by):
    """A third of the first ratings are wrong, and the partner leaves having checked none."""
    round = deal(proposed, team, assisted=True, tolerance=0.1)
    lab = Lab(study, team, lambda who, r, levels: truly(who, r, levels) ^ (number_of(r) % 3 == 0))
    lab.turn()
    held = round.raters.get(user=team[1]).assignments
    held.filter(card__route="vouched", state="waiting").update(state="later")
    hand_over(round, leaver=round.raters.get(user=team[1]), successors=[], by=by)
    held.filter(state="later").update(state="waiting")
    lone = Card.objects.filter(route="assisted", ratings_due=1).count()
    lab.play()
    assert lone > 20  # all that a tolerance of 10% allows
    assert "Too few of this round" in Assistance.objects.get().problem


def test_the_methods_follow_what_became_of_the_machine_s_scores(proposed, study, team, by):
    deal(proposed, team, assisted=True, machine_scores=True, tolerance=0.1)
    Lab(study, team, truly).play()
    assert "took the proposal" in (first := said(proposed)) and "Every card was" not in first

    questions = list(proposed.stories.get().questions.all())
    rated = Card.objects.filter(route="usual").first().slots.get(is_rated=True).wording.question
    rate_afresh(study, [rated], raters=team, by=by)
    assert "200 scores that this bound is for, 20 have since been" in said(proposed)
    rate_afresh(study, [one for one in questions if one != rated], raters=team, by=by)
    assert "audit" not in said(proposed)


def test_a_round_that_was_stopped_claims_no_machine_scores(proposed, study, team, by):
    round = deal(proposed, team, assisted=True, machine_scores=True, tolerance=0.1)
    raise_overlap(round, overlap=1, raters=team, by=by)
    Lab(study, team, truly).play()
    assert "took the proposal" not in (text := said(proposed)) and "no bound is given" in text


def test_a_lead_who_rates_sees_no_verdict_while_more_cards_may_come(proposed, study, rater):
    team = [making.member(study, "rating-lead", lead=True), rater]
    deal(proposed, team, assisted=True, tolerance=0.1)
    lab = Lab(study, team, truly)
    lab.rate(0)
    assert not verdicts(proposed.judges.get(), team[0]).rows
    lab.play()
    assert len(verdicts(proposed.judges.get(), team[0]).rows) == 200


@pytest.mark.parametrize("cut_off", ["route", "audit", "is_pending"])
def test_a_step_that_is_cut_off_half_way_is_taken_up_again(
    proposed, study, team, monkeypatch, cut_off
):
    """While cards are vouched for, while the audit is dealt, and while they get their scores."""
    cuts = []

    def half(cards, write):
        if cuts or not cards:
            return write(cards)
        cuts.append(write(cards[: len(cards) // 2]))
        raise LeaseLost

    def update(assistance, lease, cards, **values):
        write = partial(real_update, assistance, lease, **values)
        return half(list(cards), write) if cut_off in values else write(cards)

    def add(round, cards, up_to, *more):
        def write(cards):
            return add_raters(round, cards, up_to, *more)

        return half(cards, write) if (cut_off, up_to) == ("audit", 2) else write(cards)

    real_update = procedure._update
    monkeypatch.setattr(procedure, "_update", update)
    monkeypatch.setattr(procedure, "add_raters", add)
    deal(proposed, team, assisted=True, tolerance=0.1)
    Lab(study, team, truly).play()

    assert cuts and Assistance.objects.get().stage == "passed"
    audited = Draw.objects.filter(sample__purpose="audit").count()
    assert origins(proposed) == {"agreed": 30 + audited, "single rating": 170 - audited}
    assert 0 < audited < 85


@pytest.mark.parametrize("order", [Lab.play_one_first, Lab.play_by_turns])
def test_the_round_ends_alike_in_whatever_order_people_work(proposed, study, team, order):
    deal(proposed, team, assisted=True, machine_scores=True, tolerance=0.1)
    order(Lab(study, team, truly))
    found = origins(proposed)
    assert found["machine"] > 85 and found["machine"] + found["agreed"] == 200


def test_a_later_twin_takes_no_score_that_only_the_audit_spoke_for(proposed, study, team):
    deal(proposed, team, assisted=True, machine_scores=True, tolerance=0.1)
    Lab(study, team, truly).play()
    before, questions = origins(proposed), list(proposed.stories.get().questions.all())
    for due in (0, 2):
        slot = Card.objects.filter(ratings_due=due).first().slots.get(is_rated=True)
        twin = [slot.text if one == slot.wording.question else "" for one in questions]
        making.run(proposed, f"late {due}", {"twin": twin})
    assert deal(proposed, team, fillers=False).cards.get().ratings_due == 2
    Lab(study, team, truly).play()
    assert origins(proposed) - before == {"agreed": 2, "blank": 18}


def test_a_lead_who_only_decides_reads_no_verdict_on_a_card_that_may_come_to_them(
    proposed, study, team, lead
):
    deal(proposed, team, assisted=True, tolerance=0.1)
    judge, lab = proposed.judges.get(), Lab(study, team, truly)
    assert verdicts(judge, lead).withheld == 200
    lab.turn()
    assert Assistance.objects.get().stage == "audit" and verdicts(judge, lead).withheld == 170
    lab.play()
    assert len(verdicts(judge, lead).rows) == 200


@pytest.mark.parametrize("has_read", [True, False])
def test_the_methods_say_if_the_audit_s_judge_had_read_verdicts_beforehand(
    proposed, study, team, lead, by, has_read
):
    verdicts(proposed.judges.get(), lead, "all" if has_read else "unrated")
    deal(proposed, team, assisted=True, tolerance=0.1)
    (lab := Lab(study, team, truly)).turn()
    card = waiting(study, team[0])[0]
    send(study, team[0], card, 1 - (right := int(card.face.answers[0].text[0])))
    lab.rate(0), lab.rate(1), decide_next(study, by, right), lab.play()
    assert ("On 1 card of the audit, the difference was settled" in said(proposed)) == has_read
