"""A job is stored, and its request succeeds, whatever is wrong with the queue."""

import signal

import pytest
import redis

from tomlab.celery import app
from tomlab.jobs import control
from tomlab.labs.audit import Actor


def stop(server):
    server.stop()


def freeze(server):
    server.process.send_signal(signal.SIGSTOP)


def fill(server):
    with redis.Redis.from_url(server.url) as client:
        client.config_set("maxmemory", 1)


@pytest.fixture
def queue(redis_server, monkeypatch):
    connect = app.connection_for_write
    monkeypatch.setattr(app, "connection_for_write", lambda **o: connect(redis_server.url, **o))
    monkeypatch.setattr(control, "_queue_rests_until", 0)
    monkeypatch.setattr(control, "_REST_SECONDS", 3600)
    return redis_server


def start_two(study, lead):
    return [control.start_job(study=study, kind="k", arguments={}, by=Actor(lead)) for _ in "ab"]


def test_a_sound_queue_gets_a_message_for_each_job(transactional_db, study, lead, queue):
    start_two(study, lead)
    with redis.Redis.from_url(queue.url) as client:
        assert client.llen("celery") == 2


@pytest.mark.parametrize("mishap", [stop, freeze, fill])
def test_a_broken_queue_is_tried_once(transactional_db, study, lead, queue, mishap, caplog):
    mishap(queue)
    jobs = start_two(study, lead)
    assert caplog.text.count("The queue is out of reach") == 1
    assert sorted(control.sweep()) == [job.pk for job in jobs]
