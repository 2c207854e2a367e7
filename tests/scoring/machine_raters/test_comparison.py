"""How a machine rater's verdicts are compared with the raters'."""

import json
import re

import pytest

from runs.definitions.outlines import outline_of
from runs.definitions.revisions import change_scheme, settings_version
from runs.models import Response
from runs.models.schemes import built_in_scheme
from scoring.agreement.kappa import agreement_of
from scoring.machine_raters import raters, verdicts
from scoring.machine_raters.comparison import comparison_of
from scoring.machine_raters.verdicts import machine_ratings
from scoring.models import Judge
from scoring.report.chapters import account_of
from scoring.results.tables import TABLES
from tests import making
from tests.rating import deal, one_question, rate_by_digits, totals
from tests.scoring.machine_raters.files import score_from_file
from tests.scoring.machine_raters.mock_rater import answers_in
from tomlab.jobs.leases import work


def test_the_page_reports_the_kappa_that_follows_from_the_judges_error_rate(
    ask, study, rater, partner, lead, by, server, client_of
):
    # Half are right. The judge errs on 2 in 20 of each half of question 1 and 5 in 20 of question
    # 2, and with equal halves kappa is 1 - 2 x the error rate: .8, .5 and, pooled, .65.
    test = making.small_test(study, kinds=[""], questions=2)
    sittings = {
        f"SITTING-{right}-{n}": [f"{right}{right}{right ^ (n < errors)} {n}" for errors in (2, 5)]
        for right in (0, 1)
        for n in range(20)
    }
    run = making.run(test, "SOURCE", sittings)
    run.factors = {"version": "FACTOR"}
    run.save()
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    before = totals(test), agreement_of(test)[0].matrix
    ask(test)

    page = client_of(lead).get(f"{study.url}machine-help/tests/{test.pk}/raters/").text
    shown = re.findall(r'class="value">(.*?)<', page)
    assert shown == ["1.000", "0.650", "1.000", "0.800", "1.000", "0.500"]
    assert len(server.requests) == 80
    assert not re.search("SOURCE|SITTING|FACTOR|first-rater", json.dumps(server.requests))
    assert all("Key 1." in request["messages"][1]["content"] for request in server.requests)
    assert (totals(test), agreement_of(test)[0].matrix) == before
    at = TABLES["ratings"].columns.index
    machine = [row for row in TABLES["ratings"].rows(test) if row[at("rater_kind")] == "machine"]
    assert len(machine) == 80
    assert all(row[at("value")] == int(row[at("response")][2]) for row in machine)
    said = " ".join(account_of(test).scoring_sentences)
    assert "Two raters scored 80 cards" in said and "was given 80 cards" in said
    assert "final human scores: κ = .65" in said
    api = f"/api/v1/studies/{study.slug}/tests/{test.pk}/machine-agreement/"
    pooled = client_of(lead).get(api).json()["results"][0]
    assert pooled["machine_raters"]["judge"]["value"] == pytest.approx(0.65)


def test_a_storys_card_is_one_call_and_control_questions_stand_apart(
    ask, study, rater, partner, server
):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    roles = test.scheme.roles
    making.run(test, "a", {str(v): [f"{v}{v}{v} {role}" for role in roles] for v in (0, 1)})
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    server.reply = lambda messages: json.dumps(
        {n: {"reason": "So.", "score": int(a[2])} for n, a in enumerate(answers_in(messages), 1)}
    )
    ask(test)
    sheets = [s for s in comparison_of(test).sheets if s.criterion.name == "score"]
    assert [(s.controls, s.pooled.machines[0].n, s.pooled.machines[0].value) for s in sheets] == [
        (False, 12, 1),  # two cards of six questions, and of two control questions
        (True, 4, 1),
    ]
    assert len(server.requests) == 2


def pooled(test):
    return comparison_of(test).sheets[0].pooled


def test_identical_cards_that_raters_got_one_by_one_count_once(ask, study, rater, partner):
    test = one_question(study, ["111 a"] * 5 + ["000 b", "110 c"])
    deal(test, [rater, partner], merge_identical=False)
    rate_by_digits(study, rater, partner)
    ask(test)
    assert [kappa.n for kappa in pooled(test).kappas] == [3, 3]
    assert comparison_of(test).sheets[0].by_response.machines[0].n == 7


def test_a_later_twin_does_not_count_its_answer_again(ask, study, rater, partner, server, by):
    test = one_question(study, ["111 a", "000 b"])
    judge = ask(test)
    making.run(test, "b", {"1": ["111 a"]})
    server.reply = lambda messages: '{"reason": "Another mood.", "score": 0}'
    raters.steer_machine_rater(judge, "resume", by=by)
    work(judge.job_id)
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    assert (pooled(test).machines[0].n, pooled(test).machines[0].value) == (2, 1)


def test_story_cards_count_alike_whether_raters_or_a_file_scored_them(ask, study, server):
    test = making.small_test(study, "faux-pas-child", kinds=["faux pas"])
    making.run(test, "a", {str(n): ["111 yes", "111 he", f"000 {n // 2}", "111"] for n in range(6)})
    score_from_file(test, lambda text: int(text[0]))
    server.reply = lambda messages: json.dumps(
        {n: {"reason": "So.", "score": int(a[2])} for n, a in enumerate(answers_in(messages), 1)}
    )
    ask(test)
    lines = [line for sheet in comparison_of(test).sheets for line in sheet.questions]
    assert [line.machines[0].n for line in lines] == [3] * 4  # three different cards


def test_a_verdict_lapses_when_its_answer_changes(ask, study, rater, partner, by):
    """A generated story can be cut anew, and an upload that filled a gap can be replaced."""
    test = one_question(study, ["000 before", "111 same"])
    judge = ask(test)
    Response.objects.filter(text="000 before").update(text="111 after")
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    assert pooled(test).machines[0].n == len(machine_ratings(test)) == 1
    assert [row.text for row in verdicts.verdicts(judge, None).rows] == ["111 same"]
    assert raters.calls_left(judge) == 1
    raters.steer_machine_rater(judge, "resume", by=by)
    work(judge.job_id)
    assert (pooled(test).machines[0].n, pooled(test).machines[0].agreement) == (2, 1)


def test_a_verdict_lapses_when_its_scale_changes(ask, study, by):
    """A 1 was "right", and is now "partly right"."""
    judge = ask(test := one_question(study, ["111 a"]))
    change_scheme(test, built_in_scheme("sct"), version=settings_version(outline_of(test)), by=by)
    judge = Judge.objects.get(pk=judge.pk)
    assert (machine_ratings(judge.test), raters.calls_left(judge)) == ({}, 1)
