from scoring.results.editions import Live
from scoring.results.report.methods import methods_paragraphs
from tests import making
from tests.runs.portal.taking import Visitor, online_run


def test_the_methods_describe_online_participants_by_age_and_gender(study):
    test = making.small_test(study, kinds=[""], questions=1)
    portal = online_run(test, demographics=["age", "gender"])
    for age in ("20", "22", "24"):
        Visitor(portal.path).agree().send(age, 0).finish()
    text = " ".join(methods_paragraphs(Live(test)))
    assert "3 participants (age: M = 22.0, SD = 2.0, range 20–24; 3 female)" in text
