"""The answers here are model-written."""

import csv
import random
from dataclasses import replace
from itertools import product

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from runs.models import Response, Source, Test
from scoring.adjudication import rechecks
from scoring.agreement.kappa import agreement_of
from scoring.blinding.leads import is_blind
from scoring.blinding.locks import close_round
from scoring.machine_help import classifier
from scoring.machine_raters import raters
from scoring.machine_raters.comparison import comparison_of
from scoring.machine_raters.raters import MachineRaterSettings
from scoring.models import Card, Look, Proposal, Rating
from scoring.models.machines import finished_look
from scoring.rating.cards import Pick
from scoring.rating.rounds import RoundOptions, open_round
from scoring.report.chapters import account_of, freeze
from scoring.results.snapshots import Scope
from scoring.results.tables import TABLES
from scoring.scores.final import scored_responses
from scoring.scores.finals import Finals
from scoring.second_look import doubts
from scoring.second_look.looks import cancel_look, start_look
from scoring.second_look.ranking import doubts_of
from tests import making
from tests.rating import deal, one_question, rate_all, totals
from tests.scoring.machine_raters.files import (
    from_files,
    imported_slot,
    score_from_file,
)
from tomlab.backups.archive import archive_study
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.leases import work
from tomlab.labs.audit import Actor

OPENINGS = ("She looks", "She will search", "Surely she goes", "I think she checks")
ENDINGS = ("first", "at once", "as before", "again")
ANSWERS = [" ".join(p) for p in product(OPENINGS, ("in the basket", "in the drawer"), ENDINGS)]
SLIP = "She looks in the basket first"


def given(text):
    """Right for the basket, but for one slip."""
    return int("basket" in text and text != SLIP)


def from_file(test, score_of=given):
    return score_from_file(test, score_of)


def look(test, by):
    assert work(start_look(test, by=by).job_id)
    return test


def scores_of(test, text):
    return [tuple(r.scores["score"]) for r in scored_responses(test) if r.text == text]


def exported(tmp_path, study, table="second-look"):
    call_command("export", table, "--study", study, "-o", path := tmp_path / "out.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def agreed(transactional_db, study, rater, partner, by):
    test = one_question(study, ANSWERS)
    deal(test, [rater, partner])
    for person in (rater, partner):
        rate_all(study, person, given)
    return look(test, by)


@pytest.fixture
def imported(transactional_db, study, by):
    return look(from_file(one_question(study, [*ANSWERS, SLIP])), by)


def test_a_slip_that_both_raters_made_is_changed_blind_and_kappa_stays(agreed, study, lead, by):
    before = agreement_of(agreed)[0].matrix, Rating.objects.count()
    assert [(d.text, d.value, d.suggested) for d in doubts.doubtful_scores(agreed, lead).rows] == [
        (SLIP, 0, 1)
    ]
    assert not is_blind(lead, agreed)
    assert [doubts.send_most_doubtful(agreed, 1, by=by) for _ in range(2)] == [1, 0]
    assert is_blind(lead, agreed)
    assert Card.objects.exclude(locked_at=None).get().slots.get().text == SLIP

    sent = rechecks.next_recheck(study, lead)
    assert rechecks.recheck_case(study, sent, by=by).standing is None
    assert not rechecks.judge_again(study, sent, value=1, reason="", by=by)
    assert rechecks.recheck_case(study, sent, by=by).standing == 0
    assert scores_of(agreed, SLIP) == [(0, "agreed")]
    for _ in range(2):
        assert rechecks.judge_again(study, sent, value=1, reason="The key.", by=by)
    assert scores_of(agreed, SLIP) == [(1, "decided")]
    assert (agreement_of(agreed)[0].matrix, Rating.objects.count()) == before
    assert not is_blind(lead, agreed)
    said = " ".join(account_of(agreed).scoring_sentences)
    assert "judged 1 doubted score again, on a card without the source, and changed 1" in said
    assert "classifier" in said and "include changes that it prompted" in said


def test_an_imported_slip_is_changed_for_its_twins_too_and_can_be_changed_back(
    imported, study, lead, by
):
    doubts.send_most_doubtful(imported, 1, by=by)
    sent = rechecks.next_recheck(study, lead)
    rechecks.judge_again(study, sent, value=1, reason="The key.", by=by)
    assert scores_of(imported, SLIP) == [(1, "decided")] * 2
    assert totals(imported)["0"] == (1, 1, True)
    assert set(from_files().filter(slot__card__response__text=SLIP).values_list("value")) == {(0,)}
    assert [row[4:8] for row in TABLES["decisions"].rows(imported)] == [
        (SLIP, "score", 1, "The key.")
    ] * 2
    (frozen,) = Scope(study, snapshot=freeze(Scope(study), "Paper", by=by)).results(by=by)
    assert [row[4] for row in frozen.rows("decisions")] == [SLIP] * 2
    rival = Actor(making.member(study, "other-lead", lead=True))
    with pytest.raises(ConflictError):
        rechecks.judge_again(study, sent, value=0, reason="No.", by=rival)

    rechecks.send_back_again(study, sent, by=by)
    again = rechecks.next_recheck(study, lead)
    rechecks.judge_again(study, again, value=0, reason="It was right.", by=by)
    assert scores_of(imported, SLIP) == [(0, "decided")] * 2
    assert "1 doubted score again" in (said := " ".join(account_of(imported).scoring_sentences))
    assert "changed 0" in said


def test_the_pages_lead_from_sending_to_the_outcome(imported, study, lead, client_of):
    client, url = client_of(lead), f"{study.url}machine-help/tests/{imported.pk}/second-look/"
    assert SLIP in client.get(url).text.partition("<details><summary>Show the list")[2]
    assert "give a number" in client.post(url, {"action": "send", "count": 0}, follow=True).text
    client.post(url, {"action": "send", "count": 1})
    page = client.get(f"{study.url}adjudication/second-look/", follow=True)
    card = page.redirect_chain[-1][0]
    assert SLIP in page.text and "The score so far</span>" not in page.text
    assert "The score so far</span>" in client.post(card, {"value": 1}, follow=True).text
    assert "Give a reason" in client.post(card, {"value": 1}, follow=True).text
    assert "the last answer" in client.post(card, {"value": 0}, follow=True).text
    assert scores_of(imported, SLIP) == [(0, "imported")] * 2
    assert "confirmed" in client.get(url, {"show": "judged"}).text
    assert SLIP not in client.get(url).text


def test_the_api_does_the_same(transactional_db, study, lead, client_of):
    test = from_file(one_question(study, ANSWERS))
    client, api = client_of(lead), f"/api/v1/studies/{study.slug}/"
    own = f"{api}tests/{test.pk}/second-look/"
    assert client.get(own).json()["state"] == "off"
    assert [client.post(own).status_code for _ in range(2)] == [202, 202]
    work(Look.objects.get().job_id)
    assert client.get(f"{own}doubts/").json()["results"][0]["text"] == SLIP
    client.post(f"{own}sending/", {"count": 1}, "application/json")
    case = client.get(f"{api}adjudication/second-look/").json()["next"]
    values = f"{api}adjudication/second-look/{case['id']}/values/"
    assert client.post(values, {"value": 7}, "application/json").status_code == 400
    done = client.post(values, {"value": 1, "reason": "The key."}, "application/json").json()
    assert (done["standing"], done["value"]) == (0, 1)
    assert client.get(own).json()["is_stale"]


def test_a_lead_who_rates_sees_a_doubt_only_once_their_own_ratings_are_fixed(
    transactional_db, study, lead, partner, by, client_of
):
    test = one_question(study, ANSWERS)
    round = deal(test, [lead, partner])
    for person in (lead, partner):
        rate_all(study, person, given)
    look(test, by)
    client, url = client_of(lead), f"{study.url}machine-help/tests/{test.pk}/second-look/"
    assert SLIP not in (page := client.get(url).text) and "Lock my ratings so far" in page
    close_round(round, by=by)
    assert SLIP in client.get(url).text

    making.run(test, "later", {"1": ["She looks in the basket first!"]})
    deal(test, [lead, partner])
    assert SLIP not in client.get(url).text
    doubts.send_most_doubtful(test, 1, by=by)
    assert rechecks.next_recheck(study, lead) is None
    assert (
        client.get(
            f"{study.url}adjudication/second-look/{test.rechecks.get().public_id}/"
        ).status_code
        == 404
    )


def test_an_imported_score_that_goes_to_raters_no_longer_waits(imported, study, rater, lead, by):
    doubts.send_most_doubtful(imported, 1, by=by)
    deal(imported, [rater], overlap=0, with_scored=True)
    assert rechecks.next_recheck(study, lead) is None


@pytest.mark.django_db(transaction=True)
def test_with_too_few_scores_it_says_so(study, lead, by, client_of, tmp_path, capsys):
    test = from_file(one_question(study, ANSWERS[:19]))
    with pytest.raises(InputError, match="too few scores"):
        start_look(test, by=by)
    page = client_of(lead).get(f"{study.url}machine-help/tests/{test.pk}/second-look/").text
    assert "Too few scores" in page and "is 19 different scored answers" in page
    assert exported(tmp_path, study.slug) == []
    assert "too few scores" in capsys.readouterr().err
    assert not any("classifier" in said for said in account_of(test).scoring_sentences)


@pytest.mark.django_db(transaction=True)
def test_the_command_trains_once_and_ranks_all_tests_together(study, tmp_path):
    from_file(one_question(study, ANSWERS, "sct"), lambda text: int("basket" in text))
    from_file(one_question(study, ANSWERS))
    rows = exported(tmp_path, study.slug)
    assert len(rows) == 64
    first = rows[0]["response"], rows[0]["value"], rows[0]["origin"], rows[0]["suggested"]
    assert first == (SLIP, "0", "imported", "1")
    looks = list(Look.objects.values_list("pk"))
    assert exported(tmp_path, study.slug) == rows
    assert list(Look.objects.values_list("pk")) == looks


def test_a_cancelled_training_leaves_the_last_results(imported, by, monkeypatch):
    def cancelled(lessons, should_stop):
        cancel_look(imported, by=by)
        yield classifier.leanings(next(iter(lessons)))

    first = finished_look(imported)
    monkeypatch.setattr(classifier, "learn", cancelled)
    assert finished_look(look(imported, by)) == first
    assert next(iter(doubts_of(imported, Finals(imported)))).final.response.text == SLIP


def test_deleting_responses_takes_their_predictions_and_rechecks_along(imported, by):
    doubts.send_most_doubtful(imported, 3, by=by)
    imported.runs.get().delete()
    assert not Proposal.objects.exists() and not imported.rechecks.exists()


def test_the_pages_ask_no_more_of_the_database_for_more_answers(
    transactional_db, study, lead, by, client_of, uncached
):
    client, counts = client_of(lead), []
    for answers in (ANSWERS, [*ANSWERS, *(f"{text} now" for text in ANSWERS)]):
        test = making.small_test(study, kinds=[""], questions=1, name=str(len(answers)))
        making.run(test, "a", {str(n): [text] for n, text in enumerate(answers)})
        look(from_file(test), by)
        client.get(study.url)
        with CaptureQueriesContext(connection) as queries:
            for page in ("second-look", "raters"):
                client.get(f"{study.url}machine-help/tests/{test.pk}/{page}/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_on_children_s_answers_it_agrees_with_the_coders_and_finds_planted_slips(
    real_data, transactional_db, tmp_path, uncached
):
    """Uncached, because the slips are planted by changing ratings, which tomlab never does."""
    with (real_data / "mindreading/mind-ca.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    questions = tmp_path / "questions.csv"
    codes = sorted({row["Question"] for row in rows})
    lines = [f"{code},{code},A film.,Why?\n" for code in codes]
    questions.write_text("story_id,question_id,story,question\n" + "".join(lines))
    where = ["--study", "mind"]
    call_command("import_test", questions, *where, "--name", "t", "--scheme", "sct")
    options = ["--test", "t", "--source", "children", "--scores-by", "coders"]
    call_command("import_responses", real_data / "mindreading/mind-ca.csv", *where, *options)
    assert len(exported(tmp_path, "mind")) == from_files().count() > 6100
    (sheet,) = comparison_of(Test.objects.get()).sheets
    assert min(sheet.pooled.machines[0].value, sheet.by_response.machines[0].value) >= 0.85

    chance, planted = random.Random(0), set()
    scores = list(
        from_files().select_related(
            "slot__card__response__sitting", "slot__card__response__wording__question"
        )
    )
    for score in chance.sample(scores, round(0.03 * len(scores))):
        score.value = (score.value + chance.choice((1, 2))) % 3
        score.save()
        response = score.slot.card.response
        planted.add((response.sitting.label, response.wording.question.code))
    ranked = [(row["sitting"], row["question_id"]) for row in exported(tmp_path, "mind")]
    assert len(planted & set(ranked[: len(ranked) // 10])) >= 0.85 * len(planted)


def test_a_twin_that_went_to_raters_does_not_hold_up_the_other(
    transactional_db, study, rater, lead, by
):
    test = one_question(study, [SLIP])
    making.run(test, "b", {str(n): [text] for n, text in enumerate(ANSWERS)})
    doubts.send_most_doubtful(look(from_file(test), by), 1, by=by)
    picks = [Pick(test, [test.runs.get(source__label="a")])]
    open_round(
        study=study,
        picks=picks,
        raters=[rater],
        options=RoundOptions(overlap=0, with_scored=True),
        by=by,
    )
    sent = rechecks.next_recheck(study, lead)
    assert rechecks.judge_again(study, sent, value=1, reason="The key.", by=by)
    assert scores_of(test, SLIP) == [(0, "imported"), (1, "decided")]


def test_an_imported_answer_is_judged_again_without_its_giveaway(study, lead, by):
    test = from_file(one_question(study, ["As an AI, I say the basket. Ask ChatGPT."]))
    rechecks.send_back(
        test, [rechecks.Doubted("score", [imported_slot(Response.objects.get())])], by=by
    )
    case = rechecks.recheck_case(study, rechecks.next_recheck(study, lead), by=by)
    assert case.face.answers[0].text == "I say the basket. Ask […]."


def test_an_export_trains_nothing_in_an_archived_study(
    transactional_db, study, by, tmp_path, capsys
):
    from_file(one_question(study, ANSWERS))
    archive_study(study, by=by)
    assert exported(tmp_path, study.slug) == [] and not Look.objects.exists()
    assert "archived" in capsys.readouterr().err


@pytest.mark.parametrize("partners", [0, 1])
def test_the_machines_do_not_tell_a_lead_whether_her_partner_agrees(
    transactional_db, study, lead, partner, by, client_of, partners
):
    test = from_file(one_question(study, ANSWERS))
    late = making.run(test, "b", {"late": ["in the jar"]})
    open_round(study=study, picks=[Pick(test, [late])], raters=[lead, partner], by=by)
    rate_all(study, lead, lambda text: 1)
    rate_all(study, partner, lambda text: partners)
    look(test, by)
    page = client_of(lead).get(reverse("second-look", args=[study.slug, test.pk]))
    Source.objects.update(kind="model")
    to_ask, _ = raters.due_cards(test, None, MachineRaterSettings(model="any", only_scored=True))
    assert (page.context["is_stale"], len(to_ask)) == (True, len(ANSWERS) + 1)


def test_a_ranking_that_is_read_in_stretches_keeps_its_ties_in_order(imported, by, monkeypatch):
    look(imported, by)
    monkeypatch.setattr("scoring.second_look.ranking._AT_ONCE", 3)
    ranking = doubts_of(imported, Finals(imported))
    tied = replace(ranking, doubts=ranking.doubts.round(1))
    rows = [(-one.doubt, one.final.response.text, one.final.response.id) for one in tied]
    assert len(set(rows)) == len(rows) == len(ranking) > len(set(tied.doubts)) > 1
    assert rows == sorted(rows)
