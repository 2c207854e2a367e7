"""A generation on the pages that it shares with other tests."""

from django.urls import reverse

from runs.generation.prompt import brief_with
from runs.models import Response, Test
from scoring.report.chapters import Chapter, chapters_of
from scoring.report.contents import compose
from scoring.results.descriptives import story_table
from scoring.results.generation.generations import create_generation
from scoring.results.groups import split_of
from scoring.results.snapshots import LiveResults, Scope
from tests import making
from tests.rating import deal, one_question
from tests.scoring.results.generation.stories import PAIRS
from tests.scoring.results.generation.test_generations import rate
from tomlab.labs.audit import COMMAND


def counts_in_report(study, test):
    scope = Scope(study, test)
    tables = (
        b.content
        for b in compose(scope, chapters_of(scope, by=COMMAND)).blocks
        if b.kind == "table"
    )
    return [table for table in tables if table.title.startswith("Generated stories")]


def test_the_report_has_the_table_of_counts(study, by, rater, partner):
    test = create_generation(study=study, name="G", brief=brief_with(pairs=2), by=by).test
    making.run(test, "m", {"1": [*PAIRS[0], Response.Status.BLANK, Response.Status.FAILED]})
    deal(test, [rater, partner])
    rate(study, [rater, partner])
    (table,) = counts_in_report(study, test)
    assert [cell[:2] for cell in table.rows[0]] == [
        ("m", ""),
        ("2 of 4", "1 unscored"),
        ("1 of 2", ""),
        ("0 of 2", ""),
        ("1 of 2", "1 unscored"),
    ]
    assert "incomplete" in table.note
    assert counts_in_report(study, one_question(study, ["an answer"])) == []


def test_its_scheme_is_called_the_lab_s_own_only_once_changed(study, by, lead, client_of):
    test = create_generation(study=study, name="G", brief=brief_with(pairs=1), by=by).test
    page = reverse("test", args=[study.slug, test.pk])
    assert "own scheme" not in client_of(lead).get(page).text
    changed = test.full_scheme.model_dump(mode="json") | {"title": "Ours"}
    Test.objects.update(scheme_definition=changed)
    assert "own scheme" in client_of(lead).get(page).text


def test_the_methods_count_pairs_and_quote_a_criterion_s_label(study, by, rater, partner):
    test = create_generation(study=study, name="G", brief=brief_with(pairs=2), by=by).test
    making.run(test, "m", {"1": [*PAIRS[0], *PAIRS[1]]})
    deal(test, [rater, partner])
    rate(study, [rater, partner])
    text = " ".join(Chapter(LiveResults(test)).methods)
    assert "had 2 pairs of stories" in text
    assert "scored 2 cards, each holding one pair of stories" in text
    assert "For the criterion “Coherent”, Cohen" in text
    assert story_table(split_of(LiveResults(test).dataset)).title == "Full faux pas by pair"
