import pytest
from django.urls import reverse

from scoring.blinding.locks import lock_own_ratings
from scoring.rating.desk import rated_cards
from scoring.rating.markers import compare_markers, marker_list, set_markers
from scoring.report.chapters import account_of
from tests import making
from tests.rating import deal, one_question, rate_all, totals
from tomlab.errors import InputError
from tomlab.labs.audit import Actor
from tomlab.labs.studies import set_roles


@pytest.fixture
def rated(study, rater, partner):
    """These raters mark "maybe" in small letters, even within a word, and nothing else."""
    test = making.small_test(study, "sct", kinds=[""], questions=1, languages=("en", "de"))
    english = ["maybe so", "<b>Perhaps</b> so", "maybeish", "plainly", "the mayor", "plainly"]
    making.run(test, "a", {str(n): [text] for n, text in enumerate(english)})
    making.run(test, "b", {"de": ["Sie KÖNNTEN es wissen"]}, language="de")
    deal(test, [rater, partner], levelled=False)
    for user in (rater, partner):
        rate_all(study, user, lambda text: 1)
    return test


def test_the_list_is_held_against_the_raters_and_changes_no_score(study, by, rated):
    before = totals(rated, "uncertainty")
    set_markers(study=study, is_on=True, by=by)
    found = compare_markers(rated)
    assert found.matrix == [[2, 1], [2, 1]]
    assert [answer.words for answer in found.list_only] == [["Perhaps"], ["KÖNNTEN"]]
    assert [answer.text for answer in found.raters_only] == ["maybeish"]
    set_markers(study=study, is_on=True, words={"en": [" maybe* ", "MAYBE*", ""], "de": []}, by=by)
    assert marker_list(study).words == {"en": ["maybe*"], "de": []}
    assert compare_markers(rated).matrix == [[4, 0], [0, 2]]
    assert totals(rated, "uncertainty") == before


def test_a_lead_who_rated_sees_a_difference_only_once_they_cannot_revise(
    study, by, rated, rater, client_of
):
    set_roles(study, rater, lead=True, rater=True, by=by)
    set_markers(study=study, is_on=True, by=by)
    page = reverse("marker-differences", args=[study.slug, rated.pk])
    assert client_of(rater).get(page).status_code == 403
    lock_own_ratings(study, by=Actor(rater))
    assert "Perhaps" in client_of(rater).get(page).text
    assert all(card.locked for card in rated_cards(study.memberships.get(user=rater), 10))


def test_the_pages_and_the_api_show_differences_only_once_it_is_on(study, lead, rated, client_of):
    client, where = client_of(lead), [study.slug, rated.pk]
    page, api = (reverse(n, args=where) for n in ("marker-differences", "api-marker-differences"))
    assert "The word list is off" in client.get(page).text
    assert client.get(api).status_code == 409
    sent = {"is_on": "on", "words-en": "perhaps, (so\r\nmaybe", "words-de": ""}
    client.post(reverse("marker-words", args=[study.slug]), sent)
    assert "&lt;b&gt;<mark>Perhaps</mark>&lt;/b&gt; so" in client.get(page).text
    assert "maybeish" in client.get(page, {"only": "raters"}).text
    assert client.get(api).json()["matrix"] == [[3, 1], [1, 1]]
    client.post(reverse("marker-words", args=[study.slug]), sent | {"reset": ""})
    assert (
        "vielleicht" in client.get(reverse("api-markers", args=[study.slug])).json()["words"]["de"]
    )


@pytest.mark.parametrize(
    "choices",
    [
        {"words": {"en": ["*"]}},
        {"words": {"en": ["may*be"]}},
        {"words": {"en": ["x" * 61]}},
        {"words": {"en": [str(number) for number in range(301)]}},
        {"words": {"fr": ["peut-être"]}},
        {"is_on": False, "highlights": True},
    ],
)
def test_a_bad_list_stores_nothing(study, by, choices):
    with pytest.raises(InputError):
        set_markers(study=study, **{"is_on": True, **choices}, by=by)
    assert marker_list(study).pk is None


def test_the_desk_gets_the_words_only_while_highlighting_and_the_methods_say_so(
    study, by, rater, client_of
):
    test, desk = one_question(study, ["one", "two"], "sct"), reverse("desk", args=[study.slug])
    for highlights, answer in ((False, "three"), (True, "four"), (False, "five")):
        set_markers(study=study, is_on=True, highlights=highlights, by=by)
        assert ("vielleicht" in client_of(rater).get(desk).text) == highlights
        making.run(test, "a", {"1": [answer]})
        deal(test, [rater], overlap=0)
        rate_all(study, rater, lambda text: 1)
    assert "While 1 card was rated, words from a list" in account_of(test).scoring_sentences[-1]
