from tests import making
from tests.rating import deal, send, totals, waiting


def test_after_a_round_is_closed_no_rater_changes_its_results(
    study, lead, rater, partner, client_of
):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "a", {"1": ["answer"]})
    deal(test, [rater, partner])
    client, api = client_of(lead), f"/api/v1/studies/{study.slug}/rounds/1/closing/"
    cards = {user: waiting(study, user)[0] for user in (rater, partner)}
    assert client.post(api).status_code == 400
    assert [send(study, user, card, 1) for user, card in cards.items()] == ["saved", "saved"]
    assert ">closed<" in client.post(f"{study.url}rounds/1/close/", follow=True).text
    assert send(study, rater, cards[rater], 0) == "locked"
    assert totals(test) == {"1": (1, 1, True)}
    assert client.post(api).status_code == 204
    assert study.audit.filter(action="closed a round").count() == 1
