import csv
import io
import random
from collections import Counter, defaultdict

import pytest
from django.template.loader import render_to_string
from scipy import stats

from runs.models.schemes import built_in_scheme
from scoring.agreement import breakdowns, drift
from scoring.agreement.breakdowns import KappaPart, habits
from scoring.agreement.drift import plots
from scoring.agreement.kappa import Agreement
from scoring.agreement.pairs import PairCount, QuestionLabel
from tests import making
from tests.rating import deal, decide_next, one_question, rate_by_digits
from tomlab.stats import cohen_kappa
from tomlab.stats.proportions import against_a_half, find_drop


def simulated(seed, *, drifts=False, slips=lambda story: 0.03):
    """20 stories of 30 answers. A drifting second rater asks for more from half way on."""
    chance, given = random.Random(seed), defaultdict(list)
    merit = {(story, n): chance.random() for story in range(20) for n in range(30)}
    for rater in (1, 2):
        stories = chance.sample(range(20), 20)
        for time, answer in enumerate(sorted(merit, key=lambda a: stories.index(a[0]))):
            bar = 0.65 if drifts and rater == 2 and time >= 300 else 0.4
            value = (merit[answer] > bar) ^ (chance.random() < slips(answer[0]))
            given[answer].append((int(value), time))
    found = Agreement(built_in_scheme("correct").main_criterion, ("A", "B"))
    for (story, _), ((a, first), (b, second)) in given.items():
        asked = QuestionLabel(story, "1", "", story, "S", "en", story)
        found.counts.append(
            PairCount(asked, "score", False, (1, 2), (a, b), 1, 1, ([first], [second]))
        )
        found.distinct[a, b] += 1
    courses = drift.courses(found, {1: "A", 2: "B"})
    return {n.kind: n.text for n in drift.notices(found, courses, 0.7)}, plots(courses, 0.7)


def test_the_notice_and_the_plot_find_a_rater_who_changes_half_way():
    runs = [simulated(seed, drifts=True) for seed in range(40)]
    named = ["B has rated lower" in notices.get("drift", "") for notices, _ in runs]
    assert sum(named) >= 36
    for _, (_, plot) in runs:
        early, late = plot.marks[:6], plot.marks[6:]
        assert sum(m.kappa.value for m in late) < sum(m.kappa.value for m in early) - 6 * 0.15


@pytest.mark.parametrize("slips", [lambda story: 0.03, lambda story: 0.4 if story == 7 else 0.03])
def test_steady_raters_get_no_notice_even_with_one_hard_story(slips):
    assert [seed for seed in range(40) if simulated(seed, slips=slips)[0]] == []


def test_steadily_poor_agreement_is_below_the_threshold_but_no_drift():
    assert list(simulated(0, slips=lambda story: 0.2)[0]) == ["below threshold"]


def test_the_exact_tests_equal_scipys():
    drop = find_drop([[[50, 1], [1, 48]], [[30, 15], [5, 40]]])
    assert drop.p == pytest.approx(stats.fisher_exact([[2, 98], [20, 70]], alternative="less")[1])
    share, expected = against_a_half(31, 40), stats.binomtest(31, 40)
    interval = expected.proportion_ci(method="wilson")
    assert (share.p, share.low, share.high) == pytest.approx((expected.pvalue, *interval))


def test_the_worst_question_comes_first_and_leads_to_its_disagreements(
    study, lead, rater, partner, client_of
):
    test = making.small_test(study, kinds=[""])
    making.run(test, "a", {"1": ["11", "10 odd"], "2": ["00", "00"], "3": ["01 mild", "10 too"]})
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    client = client_of(lead)
    detail = client.get(f"/api/v1/studies/{study.slug}/agreement/{test.pk}/").json()
    worst, other = detail["criteria"][0]["breakdowns"]["question"]
    assert (worst["name"], worst["differences"], other["differences"]) == ("S1, question 2", 2, 1)
    page = client.get(f"{study.url}agreement/{test.pk}/disagreements/?{worst['query']}").text
    assert "10 odd" in page and "01 mild" not in page
    # The totals are (2, 1), (0, 0) and (1, 1): mean squares of 7/6, 1/6 and 1/6.
    assert detail["icc_of_totals"]["value"] == pytest.approx(0.75)


def test_the_pages_of_disagreements_list_each_once_in_the_order_of_the_questions(
    study, rater, partner, by, monkeypatch
):
    monkeypatch.setattr(breakdowns, "_A_PAGE", 2)
    test = making.small_test(study, kinds=[""])
    answers = {"1": ["10 a", "01 d"], "2": ["01 b", "11"], "3": ["10 c", "10 e"]}
    making.run(test, "a", answers)
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    pages = [breakdowns.disagreements(test, breakdowns.Slice(), by.user, n)[1] for n in "123"]
    letters = [row.text[-1] for page in pages for row in page]
    assert [*map(len, pages)] == [2, 2, 1]
    assert (sorted(letters[:3]), sorted(letters[3:])) == (["a", "b", "c"], ["d", "e"])


def test_the_download_holds_the_counted_pairs_and_their_answers_only_in_sight(
    study, lead, rater, partner, by, client_of
):
    test = one_question(study, ["11", "11", "10"])
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)

    def rows():
        reply = client_of(lead).get(f"{study.url}agreement/{test.pk}/pairs.csv")
        table = csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig")))
        return [(r["response"], r["first"], r["second"], r["responses"]) for r in table]

    assert rows() == [("", "1", "0", "1"), ("", "1", "1", "2")]
    decide_next(study, by, 1)
    assert rows() == [("10", "1", "0", "1"), ("11", "1", "1", "2")]


def test_the_list_of_disagreements_is_as_long_as_its_link_says(
    study, lead, rater, partner, client_of
):
    test = one_question(study, ["10", "10", "01", "11"])
    deal(test, [rater, partner], merge_identical=False)
    rate_by_digits(study, rater, partner)
    client, page = client_of(lead), f"{study.url}agreement/{test.pk}/"
    assert "See 2 disagreements" in client.get(page).text
    assert "2 disagreements on" in client.get(f"{page}disagreements/").text


def test_nobody_is_stricter_on_a_scale_of_categories():
    graded = built_in_scheme("sct").main_criterion
    asked, names = QuestionLabel(1, "1", "", 1, "S1", "en", 1), {1: "A", 2: "B"}
    counts = [PairCount(asked, "score", False, (1, 2), (0, 2), 9, 9, ([], []))]
    assert habits(Agreement(graded, ("A", "B"), counts=counts), names)[0].leaning == "lower"
    categories = graded.model_copy(update={"ordered": False})
    assert habits(Agreement(categories, ("A", "B"), counts=counts), names) == []


def test_a_kappa_just_below_zero_is_not_written_with_a_minus():
    cells = Counter({(0, 0): 50, (0, 1): 50, (1, 0): 51, (1, 1): 50})
    found = Agreement(built_in_scheme("correct").main_criterion, ("A", "B"), distinct=cells)
    (notice,) = drift.notices(found, [], 0.7)
    assert notice.text.startswith("Kappa is 0.00, and")
    parts = [KappaPart("S1", found.kappa, 0, "")]
    context = {"parts": parts, "study": {"slug": "pilot"}, "test": {"pk": 1}}
    assert ">0.00<" in render_to_string("agreement/parts.html", context)


def test_on_story_cards_every_interval_counts_cards(study, lead, rater, partner, client_of):
    """Twelve cards, each with one pair of ratings throughout, say as much as twelve answers."""
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    pairs = ["11"] * 6 + ["00"] * 5 + ["10"]
    making.run(test, "a", {str(n): [f"{pair} {n}"] * 8 for n, pair in enumerate(pairs)})
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    client = client_of(lead)
    found = client.get(f"/api/v1/studies/{study.slug}/agreement/").json()["results"][0]
    score, table = found["criteria"][0], [[5, 0], [1, 6]]
    assert score["kappa"]["n"] == 72
    for name in ("kappa", "fleiss_kappa", "gwet_ac1", "pabak"):  # alike at such even shares
        assert score[name]["low"] == pytest.approx(cohen_kappa(table).low, abs=0.06)
        assert score[name]["high"] < 1
    assert f"95% CI {score['kappa']['low']:.3f} to" in client.get(f"{study.url}agreement/").text
