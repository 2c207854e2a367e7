"""The answers here are model-written. Each begins with its true score."""

import io
import re
from collections import Counter

import pytest
from django.urls import reverse

from runs.models import Sitting
from scoring.agreement.kappa import agreement_of
from scoring.assistance.findings import findings_of
from scoring.blinding.leads import is_blind
from scoring.erasure import forget_sittings
from scoring.models import Assignment, Assistance, Card, Draw
from scoring.rating import assistance
from scoring.rating.assignment import hand_over, raise_overlap
from scoring.rating.rounds import rate_afresh
from scoring.report.chapters import account_of
from scoring.results.tables import TABLES
from scoring.scores.final import scored_responses
from tests import making
from tests.assisting import Lab, have_a_model_rate
from tests.rating import deal, rate_all, send, waiting
from tests.tomlab.backups.filling import study_file
from tomlab.backups.archive import delete_study
from tomlab.backups.study_files import import_study
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import COMMAND

pytestmark = pytest.mark.django_db(transaction=True)
QUESTIONS = 10


def truly(who, response, levels):
    return int(response.text[0])


def number_of(response):
    return int(response.text.split()[-1])


def answered(study, questions=QUESTIONS, **sources):
    """So many answers from each source, every other one right."""
    test = making.small_test(study, kinds=[""], questions=questions)
    numbers = iter(range(10_000))
    for source, count in (sources or {"people": 200}).items():
        words = ("0 drawer", "1 basket")
        sittings = {
            f"{source} {sitting}": [
                f"{words[(sitting + at) % 2]} {source} {next(numbers)}" for at in range(questions)
            ]
            for sitting in range(count // questions)
        }
        making.run(test, source, sittings)
    return test


def origins(test):
    return Counter(scored.scores["score"].origin.value for scored in scored_responses(test))


def wrong_scores(test):
    return [r.text for r in scored_responses(test) if r.scores["score"].value != int(r.text[0])]


@pytest.fixture
def team(rater, partner):
    return [rater, partner]


@pytest.fixture
def proposed(study):
    have_a_model_rate(test := answered(study), truly)
    return test


def test_a_first_rating_that_differs_from_the_proposal_gets_a_second(proposed, study, team, lead):
    slipped = set()

    def opinion(who, response, levels):
        """Whoever rates one of every 20 answers first gets it wrong."""
        is_slip = number_of(response) % 20 == 0 and response.pk not in slipped
        slipped.add(response.pk)
        return truly(who, response, levels) ^ is_slip

    deal(proposed, team, assisted=True, tolerance=0.1)
    lab = Lab(study, team, opinion)
    lab.rate(0), lab.rate(1), lab.settle()
    assert is_blind(lead, proposed) and origins(proposed)["unrated"] == 170
    lab.play()

    assert (Assistance.objects.get().stage, wrong_scores(proposed)) == ("passed", [])
    assert study.audit.get(action="drew an audit").via == "automatic"
    found, audited = origins(proposed), Draw.objects.filter(sample__purpose="audit").count()
    assert (found["decided"], found["machine"]) == (10, 0)
    assert found["single rating"] == 200 - found["decided"] - found["agreed"] > 60
    assert lab.judgements == 200 + 2 * 10 + found["agreed"] and found["agreed"] <= 30 + audited
    assert agreement_of(proposed)[0].kappa.n == 30 and not is_blind(lead, proposed)
    exported = TABLES["ratings"]
    routes = Counter(row[exported.columns.index("route")] for row in exported.rows(proposed))
    assert routes["usual"] == 3 * 30  # the start, by both raters and the model
    said = " ".join(account_of(proposed).scoring_sentences)
    once = found["single rating"]
    assert f"200 scores, {200 - once} came from two people, {once} from one and 0 from none" in said
    assert "an estimated 0 scores (0.0%)" in said and "came from a language model" in said


def test_the_classifier_scores_sure_cards_but_only_once_the_audit_has_passed(
    study, team, lead, client_of
):
    test = answered(study, questions=1)
    client, api = client_of(lead), f"/api/v1/studies/{study.slug}/"
    sent = {"raters": [user.username for user in team], "assisted": True, "machine_scores": True}
    client.post(f"{api}rounds/", sent | {"tolerance": 0.1}, "application/json")
    lab = Lab(study, team, truly)
    while Assistance.objects.get().stage == "first ratings":
        assert lab.turn()
    assert origins(test)["machine"] == 0
    assert client.get(f"{api}tests/{test.pk}/assisted-rounds/").status_code == 403
    lab.play()

    by_machine = origins(test)["machine"]
    assert by_machine > 50 and not wrong_scores(test)
    (round,) = client.get(f"{api}rounds/").json()["results"]
    assert not round["is_under_way"] and 0 < round["assistances"][0]["bound"] <= 0.1
    (found,) = client.get(f"{api}tests/{test.pk}/assisted-rounds/").json()["rounds"]
    assert (found["by_none"], found["producers"]) == (by_machine, ["classifier"])
    assert (found["machine"]["with_raters"]["value"], found["machine"]["loss"]) == (1, 0)
    assert "The audit passed" in client.get(reverse("rounds", args=[study.slug])).text
    page = client.get(reverse("assisted-audit", args=[study.slug, test.pk])).text
    assert f"<dt>From none</dt><dd>{by_machine}</dd>" in page

    forget_sittings(test, Sitting.objects.filter(label__endswith="7"))
    assert (
        sum(found.by_two + found.by_one + found.by_none for found in findings_of(test).rounds)
        == 180
    )


def test_the_key_proposes_without_matching_being_on(study, team):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "a", {str(n): ["Key 1.1" if n % 9 else f"no {n}"] for n in range(150)})
    deal(test, team, assisted=True, tolerance=0.2, merge_identical=False)
    Lab(study, team, lambda who, response, levels: int("Key" in response.text)).play()
    assert "tolerant" in findings_of(test).rounds[0].producers
    assert origins(test)["single rating"] > 50


def test_with_a_useless_proposer_the_round_grows_to_double_rating(study, team):
    """It proposes 1 for all, and so does the first rater for half of the wrong answers."""
    have_a_model_rate(test := answered(study, people=120), lambda who, response, levels: 1)
    seen = set()

    def opinion(who, response, levels):
        is_lenient = number_of(response) % 4 < 2 and response.pk not in seen
        seen.add(response.pk)
        return truly(who, response, levels) | is_lenient

    deal(test, team, assisted=True, tolerance=0.1)
    Lab(study, team, opinion).play()
    assert (Assistance.objects.get().stage, wrong_scores(test)) == ("all twice", [])
    assert set(Card.objects.values_list("ratings_due", "is_pending")) == {(2, False)}
    assert "No audit could show" in " ".join(account_of(test).scoring_sentences)


def biased_round(study, team, monkeypatch, tolerance):
    """The proposer fails all right answers of the few people, who are missing from the start."""
    test = answered(study, model=200, people=60)
    have_a_model_rate(test, lambda who, r, levels: truly(who, r, levels) * ("model" in r.text))
    monkeypatch.setattr(assistance, "evenly", lambda ordered, count, chance: ordered[:count])
    deal(test, team, assisted=True, machine_scores=True, tolerance=tolerance)
    Lab(study, team, truly).play()
    return test


def test_a_proposer_that_is_biased_against_one_source_fails_the_audit(study, team, monkeypatch):
    """Over all scores it errs on 30 of 260, which is well within this tolerance."""
    test = biased_round(study, team, monkeypatch, 0.2)
    assert Assistance.objects.get().stage == "all twice" and not wrong_scores(test)


def test_the_corrected_mean_makes_up_for_a_bias_that_was_let_pass(study, team, monkeypatch):
    monkeypatch.setattr("tomlab.stats.sampling.passes", lambda *audit: True)
    findings = findings_of(biased_round(study, team, monkeypatch, 0.2))
    (model, people), (_, changes) = findings.means, findings.rounds[0].sources
    assert (model.plain, model.corrected.value, changes.audited) == (0.5, 0.5, 30)
    # Half of the people's answers were audited, so the right ones among them count twice.
    assert people.corrected.value == pytest.approx(2 * people.plain)
    assert changes.changed.value == pytest.approx(people.corrected.value)
    assert people.corrected.high - people.corrected.low == pytest.approx(0.28, abs=0.04)


def test_a_rater_who_runs_out_gets_more_while_the_partner_is_away(study, team, client_of):
    have_a_model_rate(test := answered(study), lambda who, r, levels: number_of(r) // 3 % 2)
    deal(test, team, assisted=True, machine_scores=True, tolerance=0.1)
    rate_all(study, team[0], lambda text: int(text[0]))
    desk = client_of(team[0]).get(f"/api/v1/studies/{study.slug}/desk/").json()
    assert desk["more_may_come"] and study.jobs.filter(state="pending").exists()
    Lab(study, team, truly).work()
    assert [len(waiting(study, user)) for user in team] == [50, 30]


def test_nothing_that_a_rater_gets_holds_a_proposal_or_says_why_a_card_came(study, team, client_of):
    test = answered(study, questions=1)
    deal(test, team, assisted=True, tolerance=0.1)
    client, api = client_of(team[0]), f"/api/v1/studies/{study.slug}/desk/"

    def kinds(url):
        """Of the cards, all but what a card asks and what the rater gave."""
        reply = client.get(url, {"count": 100})
        assert not re.search("propos|audit|vouch|assisted|chance|route", reply.text, re.IGNORECASE)
        cards = reply.json()["cards"]
        routes = Assignment.objects.filter(public_id__in=[card.pop("id") for card in cards])
        for card in cards:
            (answer,) = card["face"]["answers"]
            del card["ratings"], answer["text"]
        return set(routes.values_list("card__route", flat=True)), {repr(card) for card in cards}

    routes, first = kinds(api)
    assert (routes, len(first)) == ({"usual", "assisted"}, 1)
    Lab(study, team, lambda who, r, levels: truly(who, r, levels) ^ (number_of(r) % 5 == 0)).turn()
    assert kinds(api) == ({"assisted", "vouched"}, first)
    routes, rated = kinds(f"{api}rated/")
    assert (len(routes), len(rated)) == (3, 1)
    for route in ("own-ratings", "overruled", "desk", "guesses"):
        page = client.get(reverse(route, args=[study.slug])).text
        assert not re.search("propos|audit|vouch|assisted", page, re.IGNORECASE)


def test_a_rating_that_a_step_rests_on_can_no_longer_change(proposed, study, team):
    deal(proposed, team, assisted=True, tolerance=0.1)
    card = waiting(study, team[0])[0]
    Lab(study, team, truly).turn()
    assert send(study, team[0], card, 1 - int(card.face.answers[0].text[0])) == "locked"


def test_a_team_that_shrank_is_told_so_and_can_finish(proposed, study, team, lead, by, client_of):
    round = deal(proposed, team, assisted=True, tolerance=0.1)
    lab = Lab(study, team, truly)
    hand_over(round, leaver=round.raters.get(user=team[1]), successors=[], by=by)
    lab.play()
    assert "Too few of this round" in client_of(lead).get(study.url).text
    with pytest.raises(ConflictError, match="under way"):
        rate_afresh(study, proposed.stories.get().questions.all(), raters=team, by=by)
    with pytest.raises(InputError, match="only have all"):
        raise_overlap(round, overlap=0.5, raters=team, by=by)
    raise_overlap(round, overlap=1, raters=team[:1], by=by)
    lab.play()
    assert Assistance.objects.get().stage == "stopped" and not wrong_scores(proposed)


def test_the_form_says_what_to_expect_and_without_proposals_all_is_rated_twice(
    study, team, lead, client_of
):
    test = answered(study)
    client, url = client_of(lead), reverse("new-round", args=[study.slug])
    sent = {
        "raters": [user.pk for user in team],
        f"runs-{test.pk}": test.runs.get().pk,
        f"questions-{test.pk}": list(range(1, QUESTIONS + 1)),
        "percent_twice": 100,
        "assisted": "on",
        "percent_tolerance": 10,
    }

    def preview():
        return client.post(url, sent, headers={"HX-Request": "true"}).text

    assert "<strong>nothing</strong>" in preview() and "proposed for 0 of 200 cards" in preview()
    have_a_model_rate(test, truly)
    # 85% of the 170 cards after the start agree, and 57 of those 144 are audited: 87 of 400.
    assert "roughly 22% of the ratings" in preview()
    test.proposals.all().delete()
    client.post(url, sent)
    assert (Assistance.objects.get().stage, Assignment.objects.count()) == ("all twice", 400)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"machine_scores": True}, "Only an assisted round"),
        ({"assisted": True, "overlap": 0.3}, "decides for itself"),
        ({"assisted": True, "tolerance": 2}, "0.02 is 2%"),
    ],
)
def test_options_that_do_not_fit_are_refused(study, team, options, message):
    with pytest.raises(InputError, match=message):
        deal(answered(study, people=10), team, **options)


def test_a_study_with_an_audit_and_fillers_can_be_moved_and_deleted(study, team, by):
    test = answered(study, questions=1, people=8)
    deal(test, team)
    Lab(study, team, truly).play()
    making.run(test, "model", {str(n): [f"{n % 2} {'ab'[n % 2] * 5} {n}"] for n in range(120)})
    deal(test, team, assisted=True, machine_scores=True, tolerance=0.2)
    Lab(study, team, lambda who, r, levels: truly(who, r, levels) if r else 1).play()
    said = account_of(test).scoring_sentences
    assert "As an audit" in " ".join(said) and "fillers (7 in all)" in " ".join(said)

    moved, _ = import_study(io.BytesIO(study_file(study)), "file", name="Moved", by=COMMAND)
    delete_study(study, confirmation=study.slug, by=by)
    assert account_of(moved.tests.get()).scoring_sentences == said
