"""What the methods paragraph and the bundle may say, and what they may not."""

import yaml

from runs.models import Manual, Response
from runs.people import join_by_id
from scoring.report.chapters import Chapter
from scoring.report.sharing import Sharing, Withheld
from scoring.results.groups import gaps
from scoring.results.snapshots import LiveResults
from scoring.scores.exclusions import exclude
from tests import making
from tests.runs.uploads.test_sheets import ASKED, LONG, TOLD, stored
from tests.scoring.results.scored import scored_run, split

NOTHING = [Response.Status.MISSING] * 4


def methods(test):
    return " ".join(Chapter(LiveResults(test)).methods)


def test_a_sheet_without_stories_is_not_said_to_have_had_any(study):
    assert "had 2 questions." in methods(stored(study, LONG).test)
    told = f"story,question,response\n{TOLD},{ASKED},a\nCem eats the last plum.,Why?,b\n"
    assert "had 2 stories with one question each." in methods(stored(study, told, "b.csv").test)


def test_no_reason_for_an_exclusion_names_a_participant(study, by):
    test = making.small_test(study)
    run = scored_run(test, "people", dict.fromkeys(["AB17", "CD18", "2"], "1100"), kind="people")
    exclude(test, run.sittings.get(label="AB17"), reason="ab17 sat beside CD18 for 2 h.", by=by)
    exclude(test, test.stories.first(), reason="CD18 found a typo.", by=by)
    text = methods(test)
    assert "Story S1 was excluded. Of people, 1 sitting was excluded." in text
    assert not any(typed in text for typed in ("ab17", "CD18", "typo"))


def test_what_one_person_typed_as_their_gender_is_counted_but_not_quoted(study):
    test = making.small_test(study)
    run = scored_run(test, "people", dict.fromkeys("123456", "1100"), kind="people")
    genders = ["weiblich"] * 3 + ["Male"] * 2 + ["I am Anna, and trans"]
    for sitting, gender in zip(run.sittings.all(), genders, strict=True):
        run.sittings.filter(pk=sitting.pk).update(factors={"gender": gender})
    assert "(3 weiblich, 2 Male, 1 with another answer)" in methods(test)


def test_withholding_peoples_words_covers_those_that_became_the_manuals_examples(study):
    test = making.small_test(study)
    scored_run(test, "people", {"P1": ["1 OWN-WORDS"] * 4}, kind="people")
    Manual.objects.update(examples={"1": ["1 own-words"]})

    def test_file(**sharing):
        return Withheld(LiveResults(test), Sharing(**sharing), {}, {}).materials.test_file

    assert "own-words" in test_file(answers=True)
    assert "own-words" not in test_file()
    Manual.objects.update(examples={})
    assert yaml.safe_load(test_file(answers=True)) == yaml.safe_load(test_file())


def test_sittings_without_any_answer_are_not_said_to_have_taken_place(study):
    test = making.small_test(study)
    scored_run(test, "people", {"1": "1100", "2": NOTHING}, kind="people")
    scored_run(test, "stopped", {"1": "1100", "2": NOTHING, "3": NOTHING})
    scored_run(test, "unreachable", {"1": NOTHING})
    test.runs.update(method="api")
    test.runs.filter(source__label="people").update(method="online")
    text = methods(test)
    assert "with 1 repetition in English" in text and "1 participant took the test" in text
    assert "unreachable was asked" not in text
    assert "Of stopped, 2 further sittings brought no answer." in text
    assert "Of unreachable, 1 sitting brought no answer." in text


def test_the_methods_say_when_equal_ids_were_taken_for_one_person(study, by):
    test = making.small_test(study)
    for wave in "ab":
        scored_run(test, "people", {"1": "1100", "2": "1000"}, kind="people", wave=wave)
    assert "were not joined, and count as different people." in methods(test)
    join_by_id(study, list(study.sources.all()), by=by)
    assert "They had 4 sittings; those with the same id count as one person." in methods(test)


def test_failing_every_control_question_is_not_called_a_missing_score(study):
    test = making.small_test(study, scheme="faux-pas", kinds=["faux pas"], questions=8)
    test.drop_failed_controls = True
    test.save()
    scored_run(test, "people", {"P1": "11111100", "P2": "11111111"}, kind="people")
    (notice,) = gaps(split(test))
    assert "1 with every story left out for a failed control question" in notice


def test_the_methods_say_where_an_exclusion_took_the_gate_away(study, by):
    test = making.small_test(study, scheme="faux-pas", kinds=["faux pas"], questions=8)
    scored_run(test, "people", {"P1": "01111111"}, kind="people")
    assert "did not apply" not in methods(test)
    exclude(test, test.stories.get().questions.get(role="detection"), reason="Garbled.", by=by)
    assert LiveResults(test).dataset.sittings[0].totals["total"].points == 5
    assert "This did not apply to 1 story in which that question was" in methods(test)
