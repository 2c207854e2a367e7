"""Nothing in an answer's form tells a rater or a blind lead who gave it, on any route."""

from collections import defaultdict

import lxml.html
from django.urls import reverse

from runs.models import Question, Response, Source
from scoring.adjudication.cases import disputes
from scoring.adjudication.referrals import refer
from scoring.blinding import masks
from scoring.models import Assignment
from scoring.rating import cards
from scoring.rating.desk import own_card
from scoring.rating.rounds import rate_afresh
from tests import making
from tests.blinding.test_routes import visits
from tests.blinding.visiting import client_for, undone
from tests.experiments import PLAIN, answered, small_experiment
from tests.rating import deal, rate_all, send, waiting

SKIPPED = [Response.Status.SKIPPED] * 5
FOLLOW_UP, SELF_NAMING, MARKDOWN = "MARKER-FOLLOW-UP", "AS AN AI LANGUAGE MODEL", "**MARKER-BOLD**"
CONTROL = "MARKER-CONTROL"


def faux_pas(study):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"], name="Gaps")
    making.run(test, "Adults", {"P1": ["No", *SKIPPED, f"{CONTROL} 1", "soup"]})
    styled = [f"{SELF_NAMING}, {CONTROL} 2.", f"{MARKDOWN} soup."]
    making.run(test, "Helper", {"1": ["**No**, all were kind.", *[FOLLOW_UP] * 5, *styled]})
    Source.objects.filter(label="Adults").update(kind="people")
    Source.objects.filter(label="Helper").update(kind="model")
    return test


def open_by_api(test, client, raters):
    body = {"raters": [user.username for user in raters], "runs": [r.pk for r in test.runs.all()]}
    address = reverse("api-rounds", args=[test.study.slug])
    assert client.post(address, body, "application/json").status_code == 201


def open_by_form(test, client, raters, untick=()):
    """As a browser would send it, with only the raters chosen."""
    address, fields = reverse("new-round", args=[test.study.slug]), defaultdict(list)
    page = lxml.html.fromstring(client.get(address, {"test": test.pk}).text)
    for name, value in page.xpath("//main//form")[0].form_values():
        if (name, value) not in untick:
            fields[name].append(value)
    fields["raters"] = [user.pk for user in raters]
    assert client.post(address, fields).status_code == 302


def texts_for(study, user):
    return sorted([answer.text for answer in card.face.answers] for card in waiting(study, user))


def test_rounds_from_the_form_and_from_the_api_give_the_same_cards(
    study, lead, rater, partner, client_of
):
    test = faux_pas(study)
    for open_by in (open_by_form, open_by_api):
        with undone():
            open_by(test, client_of(lead), [rater, partner])
            assert texts_for(study, rater) == [
                ["no", *[""] * 5, "marker-control 1", "soup"],
                ["no, all were kind", *[""] * 5, "marker-control 2", "marker-bold soup"],
            ]


def test_a_phrase_that_the_lead_unticks_is_shown(study, lead, rater, partner, client_of):
    open_by_form(faux_pas(study), client_of(lead), [rater, partner], [("masks", SELF_NAMING)])
    assert texts_for(study, rater)[1][6] == "as an ai language model, marker-control 2"


def test_a_blind_lead_has_a_story_rated_afresh_by_the_id_that_she_sees(
    study, lead, rater, partner, client_of
):
    test = small_experiment(study, 2, [PLAIN], swap=[], rotate_options=False)
    answered(test, "A model", lambda wording, n: f"nuts {wording.pk}")
    deal(test, [rater, partner])
    rate_all(study, rater, lambda text: 0)
    story_id = waiting(study, partner)[0].face.story_id
    body = {"test": test.pk, "story_id": story_id, "question_id": "1", "raters": [rater.username]}
    address = f"/api/v1/studies/{study.slug}/rounds/afresh/"
    reply = client_of(lead).post(address, body | {"overlap": 0}, "application/json")
    assert reply.status_code == 201, reply.text
    assert [card.face.story_id for card in waiting(study, rater)] == [story_id] * 2


def test_an_answer_is_levelled_once_however_many_rounds_masked_otherwise(study, rater, monkeypatch):
    test = making.small_test(study, kinds=[""], questions=1)
    for number in range(4):
        making.run(test, "a", {"1": [f"Early {number}."]})
        deal(test, [rater], overlap=0, masks=[f"phrase {number}"], levelled=True)
    making.run(test, "a", {"1": ["Late."]})
    seen, level = [], masks.levelled
    for module in (masks, cards):
        spy = lambda text: seen.append(text) or level(text)  # noqa: E731
        monkeypatch.setattr(module, "levelled", spy, raising=False)
    deal(test, [rater], overlap=0, levelled=True)
    assert seen == ["Late."]


def test_no_route_shows_a_gap_markdown_or_a_self_naming_phrase(shared_world):
    world, study = shared_world, shared_world.study
    test = faux_pas(study)
    first, second = making.member(study, "third", lead=True), making.member(study, "fourth")
    open_by_api(test, client_for(world.lead), [first, second])
    model_s = test.cards.get(slots__text__contains="kind")
    own = Assignment.objects.get(card=model_s, rater__user=second)
    control = Question.objects.get(story__test=test, position=6)
    world.arguments.update(test=test.pk, card=model_s.public_id)
    world.arguments["wording"] = control.wordings.get().pk
    world.special["api-desk-card"] = {"card": own.public_id}

    def routes_with_answers():
        found = set()
        for user in (first, second):
            for seen, _, content in visits(world, user, methods=["get"]):
                assert not [m for m in (FOLLOW_UP, SELF_NAMING, MARKDOWN) if m in content], seen
                if f"{CONTROL} 2" in content:
                    found.add(seen.split()[1])
        return found

    assert "api-desk" in routes_with_answers()
    # They agree on the "no", differ on a control question, and one flags the card.
    rate_all(study, first, lambda text: 0)
    rate_all(study, second, lambda text: int("control" in text))
    send(
        study,
        second,
        own_card(study.memberships.get(user=second), own.public_id),
        action="note",
        flagged=True,
    )
    refer(study, disputes(study, None).filter(test=test), third_rater=None, by=world.by)
    assert {"case", "api-case", "difference", "flags", "api-desk-rated"} <= routes_with_answers()
    rate_afresh(study, [control], raters=[first, second], by=world.by)
    assert [len(texts) for texts in texts_for(study, second)] == [3, 3]
    assert "api-desk" in routes_with_answers()


def test_a_blind_lead_finds_no_modification_named_beside_ratings(shared_world):
    world, study = shared_world, shared_world.study
    study.tests.filter(name="Jars").update(name="Earlier jars")
    test = small_experiment(study, 2, [PLAIN | {"name": "telltale"}], swap=[], rotate_options=False)
    answered(test, "A model", lambda wording, n: f"nuts {wording.pk}")
    first, second = making.member(study, "third"), making.member(study, "fourth")
    deal(test, [first, second])
    rate_all(study, first, lambda text: 0)
    rate_all(study, second, lambda text: 1)
    questions = list(Question.objects.filter(story__test=test, story__position__lt=2))
    rate_afresh(study, questions, raters=[first, second], by=world.by)
    rate_all(study, first, lambda text: 0)
    rate_all(study, second, lambda text: 1)
    world.arguments["test"] = test.pk
    routes = """
        rounds api-rounds rate-afresh agreement test-agreement further-agreement disagreements
        counted-pairs api-agreement api-test-agreement api-counted-pairs adjudication
        machine-raters api-machine-agreement
    """.split()  # noqa: SIM905

    def naming():
        replies = list(visits(world, world.lead, routes, ["get"]))
        assert {reply.status_code for _, reply, _ in replies} == {200}
        return {seen.split()[1] for seen, _, content in replies if "TELLTALE" in content}

    assert naming() == set()
    client = client_for(world.lead)
    rows = client.get(world.url("api-test-agreement")).json()["criteria"][0]["breakdowns"]
    assert [(row["name"], row["differences"]) for row in rows["question"]] == [
        *(("S1, question 1", 2), ("S2, question 1", 2))
    ]
    listed = client.get(f"{world.url('disagreements')}?{rows['question'][0]['query']}")
    assert "2 disagreements" in listed.text
    client.post(world.url("lift-blinding"))
    assert {"rate-afresh", "test-agreement", "api-test-agreement"} <= naming()
