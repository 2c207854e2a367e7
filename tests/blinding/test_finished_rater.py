from tests.blinding.areas.rating import finish_rating
from tests.blinding.world import ANSWER, ORIGINS, PARTNERS_NOTE, everything_in

PAGES = (
    *("guesses", "api-guesses", "overruled", "api-overruled", "own-question"),
    *("differences", "difference", "api-differences"),
)


def test_a_rater_who_has_finished_sees_answers_again_and_still_no_marker(world, client_of):
    finish_rating(world)
    client = client_of(world.rater)
    for name in PAGES:
        content = everything_in(client.get(world.url(name)))
        assert ANSWER in content, name
        assert not [marker for marker in (*ORIGINS, PARTNERS_NOTE) if marker in content], name
