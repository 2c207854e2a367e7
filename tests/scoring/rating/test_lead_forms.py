"""The forms by which a lead steers a study's rating, posted as a browser posts them."""

from runs.models import Question
from scoring.adjudication.cases import disputes
from scoring.agreement.drift import threshold_of
from scoring.rating.assignment import rater_for
from scoring.report.methods.ratings import rating_sentences
from tests import making
from tests.rating import deal, one_question, rate_all, rate_by_digits, totals, waiting


def test_a_calibration_is_written_opened_passed_and_reported(study, lead, rater, client_of):
    test = one_question(study, ["real"])
    leading, rating = client_of(lead), client_of(rater)
    url = leading.post(f"{study.url}rounds/calibration/", {"test": test.pk}).url
    card = {"wording": test.current_wordings().get().pk, "text": "Box", "explanation": "It is."}
    leading.post(url, {"add": "", "value-score": 1, **card})
    leading.post(url, {"open": "", "raters": rater.pk, "pass_mark": 100})
    deal(test, [rater], overlap=0)
    api = f"/api/v1/studies/{study.slug}/desk/practice/"
    (practice,) = rating.get(api).json()["results"]
    assert waiting(study, rater) == [] and "It is." not in str(practice)
    ratings = [{"answer": 0, "criterion": "score", "value": 1}]
    body = {"card": practice["next_id"], "ratings": ratings}
    rating.post(f"{api}{practice['calibration']}/ratings/", body, "application/json")
    rate_all(study, rater, lambda text: 0)
    assert totals(test) == {"0": (0, 1, True)}
    assert "reached a pass mark of 100%" in " ".join(rating_sentences(test))


def test_the_team_forms_set_languages_hand_over_and_rate_afresh(
    study, lead, rater, partner, client_of
):
    test = making.small_test(study, kinds=[""], questions=1, languages=("en", "de"))
    run = making.run(test, "a", {str(n): [f"As an AI, No. {n}."] for n in range(6)})
    client, url = client_of(lead), f"{study.url}rounds/"
    member = study.memberships.get(user=rater)
    client.post(f"{url}languages/", {"shown": member.pk, f"reads-{member.pk}": "en"})
    assert study.memberships.get(user=rater).languages == ["en"]
    team = {"raters": [lead.pk, rater.pk, partner.pk], "percent_twice": 0}
    display = {"masks": "As an AI", "levelled": "on"}
    client.post(f"{url}new/", {f"runs-{test.pk}": run.pk, **team, **display})
    assert waiting(study, rater)[0].face.answers[0].text[:-1] == "no. "
    client.post(f"{url}1/hand-over/{rater_for(study, lead).pk}/", {"successor": "others"})
    assert [len(waiting(study, user)) for user in (lead, rater, partner)] == [0, 3, 3]
    both = {"raters": [rater.pk, partner.pk], "percent_twice": 100}
    client.post(f"{url}1/share/", both)
    assert [len(waiting(study, user)) for user in (rater, partner)] == [6, 6]
    rate_all(study, rater, lambda text: 1)
    page = client.post(
        f"{url}afresh/", {"questions": Question.objects.get().pk, **both}, follow=True
    )
    assert "Round 2 is open" in page.text
    assert [len(waiting(study, user)) for user in (rater, partner)] == [6, 6]
    for kappa in ("0.8", "2", "nan"):
        client.post(f"{study.url}agreement/threshold/", {"kappa": kappa})
    assert threshold_of(study) == 0.8


def test_a_third_rater_decides_on_the_page_and_a_lead_reopens(
    study, lead, rater, partner, client_of
):
    test = one_question(study, ["10"])
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    card, third = disputes(study, None).get().public_id, making.member(study, "third")
    client, theirs = client_of(lead), f"{study.url}desk/differences/{card}/"
    client.post(f"{study.url}adjudication/refer/", {"to": third.pk})
    assert "Decide a card" in client_of(third).get(theirs).text
    decision = {"value:0:score": 1, "reason": "It fits.", "based_on": 0}
    client_of(rater).post(theirs, decision)
    assert totals(test) == {"0": (0, 1, False)}
    client_of(third).post(theirs, decision)
    assert totals(test) == {"0": (1, 1, True)}
    url = f"{study.url}adjudication/{card}/"
    assert "is an example" in client.post(url, {"example": 0}, follow=True).text
    page = client.post(url, {"reopen": "", "reason": "Unsure.", "based_on": 1}, follow=True)
    assert "reopened this" in page.text and totals(test) == {"0": (0, 1, False)}
