import threading
import time
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from tomlab.core import cache
from tomlab.labs.models import Membership, Study, User


def test_callers_share_a_result_only_if_it_was_begun_after_they_asked(monkeypatch):
    data, reads, asking = ["old"], [], []
    begun, go_on = threading.Event(), threading.Event()
    turn_of = cache._turn
    monkeypatch.setattr(cache, "_turn", lambda name: asking.append(turn_of(name)) or asking[-1])

    def read():
        reads.append(seen := data[0])
        begun.set()
        assert go_on.wait(30)
        return seen

    with ThreadPoolExecutor(4) as threads:
        first = threads.submit(cache.at_once, "name", read)
        assert begun.wait(30)
        data[0] = "new"
        later = [threads.submit(cache.at_once, "name", read) for _ in range(3)]
        while len(asking) < 4:
            time.sleep(0.01)
        go_on.set()
    assert [one.result() for one in (first, *later)] == ["old", "new", "new", "new"]
    assert reads == ["old", "new"]


def test_parts_that_were_not_asked_for_stay_unless_the_whole_was():
    computed = []

    def parts(keys, **options):
        def compute(due):
            computed.extend(due)
            return {key: [key] for key in due}

        return cache.cached_parts("name", dict.fromkeys(keys, 1), compute, **options)

    parts("ab")
    assert parts("a", is_whole=False) == {"a": ["a"]}
    parts("ab")
    assert computed == ["a", "b"]
    parts("a")
    parts("ab")
    assert computed == ["a", "b", "b"]


def test_what_was_read_is_kept_until_any_of_its_queries_gives_other_rows(study, lead):
    reads = []

    def read():
        reads.append(None)
        return Study.objects.get().name, [user.name for user in User.objects.iterator()]

    first = cache.as_read("name", read)
    Membership.objects.update(is_rater=True)
    assert cache.as_read("name", read) is first and len(reads) == 1
    User.objects.update(name="Renamed")
    assert cache.as_read("name", read) == (study.name, ["Renamed"])


def test_what_changes_while_it_is_being_read_is_read_again(study):
    def read():
        name = Study.objects.get().name
        with connection.cursor() as cursor:
            cursor.cursor.execute("UPDATE labs_study SET name = 'Later'")  # as by another process
        return name

    assert [cache.as_read("name", read) for _ in range(2)] == [study.name, "Later"]
