from scoring.blinding.locks import close_round
from tests.rating import deal, one_question, rate_by_digits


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
