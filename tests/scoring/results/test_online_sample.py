from runs.definitions.library import library_test
from runs.definitions.tests import create_test
from runs.portal.portals import end_open_sittings
from scoring.report.chapters import Chapter
from scoring.results.snapshots import LiveResults
from tests import making
from tests.runs.portal.taking import Visitor, online_run


def test_the_methods_describe_online_participants_by_age_and_gender(study):
    test = making.small_test(study, kinds=[""], questions=1)
    portal = online_run(test, demographics=["age", "gender"])
    for age in ("20", "22", "24"):
        Visitor(portal.path).agree().send(age, 0).finish()
    text = " ".join(Chapter(LiveResults(test)).methods)
    assert "3 participants (age: M = 22.0, SD = 2.0, range 20–24; 3 female)" in text


def test_the_methods_count_each_languages_participants_and_the_dropouts(study, by):
    test = create_test(study=study, outline=library_test("sct"), by=by)
    portal = online_run(test, languages=["en", "de"])
    for language in ("en", "de"):
        Visitor(f"{portal.path}?lang={language}").start().finish()
    Visitor(f"{portal.path}?lang=en").start().send("Irony.")
    end_open_sittings(portal, by=by)
    text = Chapter(LiveResults(test)).methods[0]
    assert "3 participants took the test in English (n = 2) or German (n = 1)" in text
    assert "Of these, 1 did not finish." in text
