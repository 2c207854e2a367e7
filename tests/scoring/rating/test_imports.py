"""An imported round among the rest: second raters, later rounds, the report and erasure."""

import pytest
from django.urls import reverse

from runs.erasure import erase_sitting
from runs.models import Response, Sitting, Upload
from runs.uploads.undo import undo_upload
from runs.uploads.uploads import confirm_upload
from scoring.adjudication.decisions import find_card
from scoring.agreement.kappa import agreement_of, imported_agreement
from scoring.hooks import agreement_in_words
from scoring.models import Card, Decision, Slot
from scoring.rating import imports
from scoring.rating.assignment import raise_overlap
from scoring.rating.fingerprints import DraftSlot, fingerprint_of, fingerprint_of_answer
from scoring.report.methods.ratings import rating_sentences
from scoring.scores.final import raters_values
from tests import making
from tests.cutting import killed_at, restart
from tests.rating import deal, decide_next, rate_all, waiting
from tests.runs.uploads.test_raters import ANN, BEN, TABLE, long, scores
from tests.runs.uploads.uploading import as_csv, draft, upload
from tests.scoring.machine_raters.files import score_from_file
from tests.tomlab.backups.filling import exports, study_file
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.leases import Lease, work
from tomlab.jobs.models import Job
from tomlab.labs.audit import COMMAND


@pytest.fixture
def test(study, monkeypatch):
    monkeypatch.setattr("tomlab.jobs.leases._WATCH_SECONDS", 600)
    return making.small_test(study)


def test_the_methods_say_that_it_was_rated_elsewhere_and_claim_no_blinding(test, by):
    upload(test, as_csv(long(A=ANN, B=BEN, C=[*"1111000", ""])), raters="A,B", final="C")
    decide_next(test.study, by, 1)
    first, _, kappa, settled = rating_sentences(test)
    assert first == (
        "The scores of 8 responses were given outside tomlab, by two raters, and imported from "
        "files; tomlab has no record of whether they were given blind or independently."
    )
    assert "κ = .50" in kappa and "8 pairs of ratings" in kappa
    assert "by a study lead on 1 card and outside tomlab on 1 card" in settled


def test_three_raters_have_a_kappa_for_each_pair_and_fleiss_kappa(test):
    upload(test, as_csv(long(A=ANN, B=BEN, C=ANN)), raters="A,B,C")
    (pooled,) = agreement_of(test)
    pairs = {pair.raters: pair.kappa.value for pair in pooled.pairs}
    assert pairs == {("A", "B"): 0.5, ("A", "C"): 1, ("B", "C"): 0.5}
    # Six rows agree in all pairs and two in one of three, so P is 5/6; chance is a half.
    assert pooled.fleiss_kappa.value == pytest.approx(2 / 3)
    assert sum(pooled._cards.values()) == 8  # its interval rests on 8 rows, not on 24 pairs


def test_the_matrix_names_the_one_rater_who_stands_apart(test, lead, client_of):
    contrary = [str(1 - int(score)) for score in ANN]
    upload(test, as_csv(long(A=ANN, B=ANN, C=contrary, D=ANN)), raters="A,B,C,D")
    rows = agreement_of(test)[0].rater_rows
    assert [kappa and kappa.value for kappa in rows[0].kappas] == [None, 1, -1, 1]
    assert [row.mean for row in rows] == pytest.approx([1 / 3, 1 / 3, -1, 1 / 3])
    page = client_of(lead).get(reverse("agreement", args=[test.study.slug])).text
    assert "C stands apart" in page and page.count("stands apart") == 1


def test_nobody_stands_apart_by_what_may_be_chance(test):
    upload(test, as_csv(long(A=ANN, B=BEN, C=ANN)), raters="A,B,C")
    assert [row.stands_apart for row in agreement_of(test)[0].rater_rows] == [False] * 3


def test_raters_from_a_file_are_not_offered_a_discussion(test, lead, client_of):
    upload(test, as_csv(long(A=ANN, B=BEN)), raters="A,B")
    client, slug = client_of(lead), test.study.slug
    queue = client.get(reverse("adjudication", args=[slug])).text
    case = client.post(reverse("next-case", args=[slug]), follow=True).text
    assert "Start deciding" in queue and 'id="case"' in case
    assert 'value="discussion"' not in queue + case


@pytest.mark.parametrize("text", ["plain", 'Sie sagt "nö"\n\U0001f600', ""])
def test_an_imported_card_has_the_fingerprint_of_a_dealt_one(text):
    assert fingerprint_of_answer(7, text) == fingerprint_of([DraftSlot(7, text, True)])


def test_any_imported_card_is_found_by_its_id(test, study, by):
    upload(test, as_csv(long(A=ANN, B=BEN)), raters="A,B")
    decide_next(study, by, 1)
    cards = list(Card.objects.all())
    assert len({(card.state, card.is_verbatim) for card in cards}) == 3
    assert [find_card(study, card.public_id, by=by) for card in cards] == cards


def test_a_second_rater_in_the_browser_rates_a_share_masked(test, study, rater):
    upload(test, as_csv(long(A="1" * 8)).replace("same", '"As an AI, no"'), raters="A")
    assert raise_overlap(study.rounds.get(), overlap=0.5, raters=[rater], by=COMMAND) == 4
    assert {card.face.answers[0].text for card in waiting(study, rater)} == {"No"}
    rate_all(study, rater, lambda text: 1)
    assert agreement_of(test)[0].matrix == [[0, 0], [0, 4]]
    assert sorted(scores(test)) == [(1, "agreed")] * 4 + [(1, "imported")] * 4
    assert "A further rater scored 4 of them in tomlab." in rating_sentences(test)


def test_on_story_cards_the_second_rater_sees_the_other_answers_as_context(study, rater):
    test = making.small_test(study, "faux-pas-child", kinds=["faux pas"])
    said = [f"yes {number}" for number, _ in enumerate(test.current_wordings())]
    making.run(test, "a", {"1": said})
    score_from_file(test, lambda text: 1)
    raise_overlap(study.rounds.get(), overlap=1, raters=[rater], by=COMMAND)
    faces = [card.face for card in waiting(study, rater)]
    assert sorted(a.text for face in faces for a in face.answers if a.criteria) == said
    assert all(len(face.answers) > 1 for face in faces)


def test_a_new_round_leaves_scored_answers_out_unless_told(test, study, lead, rater, client_of):
    upload(test, as_csv(long(A=ANN)), raters="A")
    page = client_of(lead).get(f"{study.url}rounds/new/").text
    assert "Left out: 8 responses" in page and 'name="runs-' not in page
    assert 'name="runs-' in client_of(lead).get(f"{study.url}rounds/new/?scored").text
    with pytest.raises(InputError, match="nothing to rate"):
        deal(test, [rater], overlap=0)
    deal(test, [rater], overlap=0, with_scored=True)
    assert scores(test) == [(int(value), "imported") for value in ANN]
    rate_all(study, rater, lambda text: 1)
    assert scores(test) == [(1, "single rating")] * 8
    assert imported_agreement(test)[0].matrix == [[0, 4], [0, 4]]


def test_scores_for_answers_that_a_round_holds_stay_on_record_beside_it(test, study, rater):
    upload(test, as_csv(long(note=ANN)))
    deal(test, [rater], overlap=0)
    rate_all(study, rater, lambda text: 1)
    upload(test, as_csv(long(A=ANN, B=BEN)), raters="A,B")
    assert scores(test) == [(1, "single rating")] * 8
    assert not Card.objects.exclude(state="settled").exists()
    erase_sitting(Sitting.objects.get(label="P1"), by=COMMAND)
    assert Slot.objects.exclude(successor=None).count() == 4
    assert imported_agreement(test)[0].matrix == [[0, 4], [0, 0]]


def test_the_ratings_of_an_upload_count_nowhere_until_it_is_stored(test):
    def seen():
        words = [*rating_sentences(test), *agreement_in_words(test)]
        values = raters_values(test, test.scheme.main_criterion)[1]
        return exports(test.study), words, values, agreement_of(test)[0].matrix

    upload(test, as_csv(long(A=ANN, B=BEN)), raters="A,B")
    sheet = as_csv(long(A=ANN, B="00001111", C=["1", *[""] * 7]))
    before, later = seen(), draft(test, sheet, "Others", raters="A,B", final="C")
    with pytest.MonkeyPatch.context() as patch:
        show = imports.count_ratings

        def look_first(*arguments, **named):
            assert Card.objects.count() == 16
            imports.finish_counting(Lease(Job.objects.get(state="running")))  # as after a crash
            looks.append(seen())
            show(*arguments, **named)

        looks = []
        patch.setattr("scoring.hooks.count_ratings", look_first)
        work(confirm_upload(later, by=COMMAND).pk)
    assert looks == [before]
    assert agreement_of(test)[0].matrix == [[3, 5], [5, 3]]
    assert Card.objects.filter(state="disputed").count() == 2 + 7


def test_a_files_final_scores_neither_count_nor_hinder_a_lead_until_it_is_stored(
    test, by, monkeypatch
):
    upload(test, as_csv(long(A=ANN, B=BEN)), raters="A,B")
    monkeypatch.setattr("scoring.hooks.count_ratings", lambda *staged, **how: None)
    later = draft(test, as_csv(long(A=ANN, B=BEN, C="00000000")), raters="A,B", final="C")
    work(confirm_upload(later, by=COMMAND).pk)
    assert Decision._base_manager.count() == 5
    assert [origin for _, origin in scores(test)].count("imported") == 6
    decide_next(test.study, by, 1)
    assert scores(test).count((1, "decided")) == 1


def test_an_upload_stores_nothing_for_a_story_that_went_after_it_was_checked(test, monkeypatch):
    def hold(*arguments):
        test.stories.filter(code="S2").delete()

    monkeypatch.setattr("runs.uploads.uploads._hold", hold)
    monkeypatch.setattr("runs.uploads.uploads._ATTEMPTS", 1)
    job = confirm_upload(draft(test, as_csv(long(A=ANN, B=BEN)), raters="A,B"), by=COMMAND)
    work(job.pk)
    job.refresh_from_db()
    assert job.state == "failed" and "Try again" in job.message and not Response.objects.exists()


def test_results_wait_for_scores_whose_counting_was_cut_off_and_the_next_upload_ends_it(test):
    sheet = as_csv(long(A=ANN, B=BEN))
    with killed_at(3):  # staged, shown, and backed by a job
        upload(test, sheet, raters="A,B")
    assert Upload.objects.get().status == "storing" and not Card.objects.filter(state="disputed")
    for read in (exports, study_file):
        with pytest.raises(ConflictError, match="scores imported"):
            read(test.study)
    assert upload(test, sheet, raters="A,B").report["scores"] == 0
    assert [one.status for one in Upload.objects.all()] == ["stored", "stored"]
    assert agreement_of(test)[0].matrix == TABLE and exports(test.study)
    assert Card.objects.filter(state="disputed").count() == 2


def test_an_undoing_that_was_cut_off_still_brings_the_earlier_scores_back(test):
    upload(test, as_csv(long(A=ANN)), raters="A")
    later = upload(test, as_csv(long(A=BEN)), raters="A")
    with killed_at(1):
        undo_upload(later, by=COMMAND)
    restart()
    assert scores(test) == [(int(value), "imported") for value in ANN]
