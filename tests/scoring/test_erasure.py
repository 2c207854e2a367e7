import zlib

import pytest

from runs.erasure import erase_sitting
from runs.models import Manual, Sitting
from scoring.adjudication.decisions import add_example
from scoring.models import FrozenTest
from scoring.report.chapters import freeze
from scoring.results.snapshots import Scope
from tests import making
from tests.rating import deal, decide_next, rate_all


def test_an_erased_answer_leaves_the_manual_too_live_and_frozen(study, rater, partner, by):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "People", {"leaves": ["private words"], "stays": ["other words"]})
    deal(test, [rater, partner])
    rate_all(study, rater, lambda text: 0)
    rate_all(study, partner, lambda text: 1)
    for _ in range(2):
        add_example(decide_next(study, by, 1), 0, by=by)
    freeze(Scope(study), name="Submitted", by=by)

    def stored():
        frozen = zlib.decompress(FrozenTest.objects.get().packed).decode()
        return str(list(Manual.objects.values_list("examples"))), frozen

    assert all("private words" in place for place in stored())
    erase_sitting(Sitting.objects.get(label="leaves"), by=by)
    assert all("private" not in place and "other words" in place for place in stored())


@pytest.mark.parametrize("aunt", ["AUNT", "**aunt**"])
def test_a_masked_phrase_goes_with_the_last_person_who_wrote_it(study, rater, partner, by, aunt):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "People", {"leaves": [f"My {aunt}  says so, as ever"], "stays": ["As ever"]})
    round = deal(test, [rater, partner], masks=["as ever", "my aunt", "unused"])
    erase_sitting(Sitting.objects.get(label="leaves"), by=by)
    round.refresh_from_db()
    assert round.settings["masks"] == ["as ever", "(erased)", "unused"]
