import pytest

from scoring.blinding.locks import close_round
from tests.rating import deal, dealt_test, one_question, rate_by_digits
from tomlab.labs.audit import COMMAND
from tomlab.labs.navigation import tasks_by_study
from tomlab.labs.studies import create_study, set_roles


def test_the_overview_reminds_of_a_finished_round_until_it_is_closed(
    study, lead, rater, partner, by, client_of
):
    def reminds():
        return "until you close the round" in client_of(lead).get(study.url).text

    deal(one_question(study, ["11"]), [rater, partner])
    assert not reminds()
    rate_by_digits(study, rater, partner)
    assert reminds()
    close_round(study.rounds.get(), by=by)
    assert not reminds()


def test_each_study_has_its_own_tasks(study, rater, partner):
    others = [create_study(name=name, by=COMMAND) for name in ("Second", "Third")]
    for other in others:
        for user in (rater, partner):
            set_roles(other, user, lead=False, rater=True, by=COMMAND)
    dealt_test(study, "Two", "xy", [rater, partner])
    dealt_test(others[1], "Three", "xyz", [rater, partner])
    tasks = tasks_by_study(list(rater.memberships.all()))
    assert [[task.summary for task in tasks[one.pk]] for one in (study, *others)] == [
        ["2 cards waiting for you."],
        [],
        ["3 cards waiting for you."],
    ]


def test_different_users_are_never_read_together(study, rater, partner):
    with pytest.raises(ValueError, match="too many values"):
        tasks_by_study(list(study.memberships.all()))
