import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from runs.erasure import erase_sitting
from runs.models import Sitting, Wording
from scoring.rating.calibration import calibrations
from scoring.rating.calibration.calibrations import blank_file, import_cards
from tests import making
from tests.rating import deal, decide_next, rate_by_digits
from tomlab.errors import InputError

HEADER = "story_id,question_id,response,score,explanation\n"


@pytest.fixture
def draft(study, by):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    return calibrations.start_calibration(test, by=by)


def file(draft, *rows, header=HEADER):
    """A row starts with its question's place."""
    codes = [f"{w.question.story.code},{w.question.code}" for w in draft.test.current_wordings()]
    return (header + "".join(f"{codes[at]},{rest}\n" for at, rest in rows)).encode()


def texts(draft):
    return [[answer.text for answer in card] for card in calibrations.cards_of(draft)]


def test_a_file_makes_a_card_of_each_answer_and_again_only_updates_them(study, by):
    draft = calibrations.start_calibration(making.small_test(study), by=by)
    assert import_cards(draft, file(draft, (0, "NA,0,Wrong."), (1, "007,1,Right.")), "a.csv") == 2
    assert import_cards(draft, file(draft, (0, "NA,1,Right after all.")), "a.csv") == 0
    assert {c.text: c.reference["score"] for c in draft.cards.all()} == {"NA": 1, "007": 1}


def test_a_storys_rows_make_a_card_until_a_question_comes_again_or_as_labelled(draft):
    rows = (1, "Ann,1,Why."), (0, "yes,1,"), (0, "no,0,Why."), (1, "Bob,0,")
    import_cards(draft, file(draft, *rows), "a.csv")
    assert texts(draft) == [["yes", "Ann"], ["no", "Bob"]]
    calibrations.remove_card(draft.cards.get(text="Bob"))
    rows = (0, "a,1,Why.,A"), (0, "b,1,Why.,B"), (1, "c,1,,A")
    import_cards(draft, file(draft, *rows, header=HEADER.replace("\n", ",card\n")), "a.csv")
    assert texts(draft) == [["yes", "Ann"], ["a", "c"], ["b"]]


def test_a_bad_file_names_each_row_and_stores_nothing(draft):
    data = file(draft, (0, "fine,1,Why."), (1, "x,7,Why.")) + b"S9,1,x,1,Why.\n"
    with pytest.raises(InputError, match=r'(?s)row 3: "7" is not on the scale.*row 4: .*"S9"'):
        import_cards(draft, data, "a.csv")
    with pytest.raises(InputError, match="row 2: Explain"):
        import_cards(draft, file(draft, (0, "x,1,")), "a.csv")
    with pytest.raises(InputError, match="has no answer"):
        import_cards(draft, blank_file(draft.test), "a.xlsx")
    assert not draft.cards.exists()


def test_a_rater_practises_an_uploaded_story_card_whole(draft, study, lead, rater, client_of, by):
    data = file(draft, (0, "yes,1,FIRST-WHY"), (1, "CONTEXT,,"), (2, "rude,0,THIRD-WHY"))
    sent = {"upload": "", "file": SimpleUploadedFile("a.csv", data)}
    page = client_of(lead).post(f"{study.url}rounds/calibration/{draft.pk}/", sent, follow=True)
    assert "brought 1 new card" in page.text
    wording = Wording.objects.get(question__position=3)
    joining = {"text": "more", "reference": {"score": 1}, "explanation": "", "joins": True}
    calibrations.add_card(draft, wording=wording, **joining)
    calibrations.open_calibration(draft, raters=[rater], pass_mark=60, by=by)
    client, url = client_of(rater), f"{study.url}desk/practice/{draft.pk}/"
    page = client.get(url)
    assert "CONTEXT" in page.text and "0 of 3 answers" in page.text and "WHY" not in page.text
    sent = {"card": page.context["practice"].next_id, "value-0-score": 1, "value-2-score": 1}
    assert "WHY" not in client.post(url, sent, follow=True).text  # one is missing
    page = client.post(url, sent | {"value-3-score": 1}, follow=True).text
    assert "THIRD-WHY" in page and page.count("The reference differs") == 1
    assert "You have passed" in client.get(url).text  # 2 of 3


def test_a_decided_story_card_comes_with_its_context_and_goes_with_its_author(
    draft, study, rater, partner, by
):
    answers = ["11", "10 disputed", *["11"] * 6]
    making.run(draft.test, "a", {"1": answers})
    deal(draft.test, [rater, partner])
    rate_by_digits(study, rater, partner)
    decide_next(study, by, 1)
    assert [calibrations.add_decided(draft) for _ in range(2)] == [1, 0]
    assert texts(draft) == [answers]
    assert [c.text for c in draft.cards.all() if c.reference] == ["10 disputed"]
    erase_sitting(Sitting.objects.get(), by=by)
    assert not draft.cards.exists()
