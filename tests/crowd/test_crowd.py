"""A small crowd. `make bench ARGS=crowd` brings 50 raters and 200 participants."""

from tests.crowd.installation import Installation
from tests.crowd.playing import Play, Size

SIZE = Size(raters=10, participants=20, cards_per_act=3, repetitions=8, imported_per_act=4000)


def failures(site):
    with site:
        return [claim for claim, held in Play(site, SIZE).perform() if not held]


def test_on_sqlite_no_acknowledged_write_is_lost_or_doubled_despite_kill_9(tmp_path):
    assert failures(Installation(tmp_path)) == []


def test_on_postgresql_none_is_despite_kill_9_of_web_and_worker_and_a_restart_of_redis(
    tmp_path, postgres_url, redis_server
):
    assert failures(Installation(tmp_path, postgres_url, redis_server)) == []
