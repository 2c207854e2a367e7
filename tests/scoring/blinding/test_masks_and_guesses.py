import pytest

from runs.models import Response
from scoring.agreement import blinding_check
from scoring.agreement.kappa import agreement_of
from scoring.blinding.masks import giveaways, levelled
from scoring.rating import guesses
from scoring.report.methods.ratings import rating_sentences
from tests import making
from tests.rating import deal, one_question, rate_all, waiting


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**In the *red* Box.**", "in the red box"),
        ("# Answer\n\n- `Straße`!", "answer\nstraße"),
        ("2*3*4 in a_b_c ___", "2*3*4 in a_b_c ___"),
        ("?", "?"),
    ],
)
def test_levelling_hides_style_and_keeps_the_words(text, shown):
    assert levelled(text) == shown


def test_phrases_are_listed_and_masked_and_the_response_stays(study, lead, rater, partner):
    answers = ["As an AI, the box.", "Ich als KI-Sprachmodell rate", "GPT-4 here", "as an aid"]
    test = one_question(study, answers)
    phrases = [found.phrase for found in giveaways(study, lead)]
    assert phrases == ["als KI-Sprachmodell", "As an AI", "GPT-4"]
    deal(test, [rater, partner], masks=phrases)
    shown = {card.face.answers[0].text for card in waiting(study, rater)}
    assert shown == {"The box.", "Ich […] rate", "[…] here", "as an aid"}
    assert list(Response.objects.order_by("pk").values_list("text", flat=True)) == answers
    making.run(test, "later", {"1": ["As an AI, no."]})
    assert [(g.phrase, g.answers, g.excerpts) for g in giveaways(study, lead)] == [
        ("As an AI", 1, [])  # the lead is blind now
    ]


@pytest.mark.parametrize("is_levelled", [False, True])
def test_a_phrase_is_masked_although_markdown_splits_it(study, rater, is_levelled):
    expected = {
        "As an **AI**, the box": "The box",
        "Well, *as an* `AI` I say the bag": "Well, […] I say the bag",
        "__As an AI__, the jar": "The jar",
        "Chat**GPT** says the tin": "[…] says the tin",
        "I am a [language model](here) and say the pot": "[…] and say the pot",
        "As an **aid**, the cup": "As an aid, the cup" if is_levelled else "As an **aid**, the cup",
    }
    deal(one_question(study, expected), [rater], overlap=0, levelled=is_levelled)
    shown = {card.face.answers[0].text for card in waiting(study, rater)}
    assert shown == {text.lower() if is_levelled else text for text in expected.values()}


def test_raters_guess_after_their_round_and_the_report_says_how_well(study, rater, partner):
    test = making.small_test(study, kinds=[""], questions=1)
    for kind in ("model", "people"):
        making.run(test, kind, {str(n): [f"{kind} {n}"] for n in range(10)})
        study.sources.filter(label=kind).update(kind=kind)
    deal(test, [rater, partner], guesses=8)
    member = study.memberships.get(user=rater)
    assert guesses.next_to_guess(member) is None
    for user in (rater, partner):
        rate_all(study, user, lambda text: int(text[-1]) % 2)
    while asked := guesses.next_to_guess(member):
        author = "model" if "model" in asked.face.answers[0].text else "person"
        guesses.guess(member, guesses.NewGuess(card=asked.id, author=author))
    methods = " ".join(rating_sentences(test))
    assert "8 of 8 guesses" in methods and "p = .008" in methods and "revealed" in methods
    by_source = {source: found.matrix for source, found in blinding_check.agreement_by_source(test)}
    assert by_source == {"model": [[5, 0], [0, 5]], "people": [[5, 0], [0, 5]]}


def test_answers_that_raters_cannot_tell_apart_are_one_card_and_one_unit_of_kappa(
    study, rater, partner
):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "people", {"1": ["yes"], "2": ["no"]})
    making.run(test, "model", {"3": ["Yes."], "4": ["**Yes**"]})
    deal(test, [rater, partner])
    assert sorted(card.face.answers[0].text for card in waiting(study, rater)) == ["no", "yes"]
    for user in (rater, partner):
        rate_all(study, user, lambda text: int(text == "yes"))
    making.run(test, "late", {"5": ["YES!"]})
    deal(test, [rater, partner])
    assert agreement_of(test)[0].distinct == {(0, 0): 1, (1, 1): 1}
    assert agreement_of(test)[0].by_response == {(0, 0): 1, (1, 1): 4}


def test_a_round_of_one_source_shows_the_answers_as_written(study, rater):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "model", {"1": ["**Yes**."]})
    deal(test, [rater], overlap=0)
    assert waiting(study, rater)[0].face.answers[0].text == "**Yes**."
