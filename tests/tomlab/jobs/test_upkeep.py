import threading
from datetime import timedelta

from django.apps import apps
from django.contrib.sessions.models import Session
from django.utils import timezone

from tomlab.jobs import workers
from tomlab.labs.models import Receipt


def test_old_receipts_are_pruned_even_if_other_upkeep_fails(db, monkeypatch, caplog):
    monkeypatch.setattr(
        apps.get_app_config("auth"), "upkeep", ["a.missing.function"], raising=False
    )
    for days in (29, 31):
        made = Receipt.objects.create(digest=str(days))
        Receipt.objects.filter(pk=made.pk).update(at=timezone.now() - timedelta(days=days))
    workers.do_upkeep()
    assert Receipt.objects.get().digest == "29"
    assert "a.missing.function failed" in caplog.text


def test_expired_sessions_are_pruned(db):
    for days in (-1, 1):
        Session.objects.create(session_key=days, expire_date=timezone.now() + timedelta(days=days))
    workers.do_upkeep()
    assert Session.objects.get().session_key == "1"


def test_the_sweeper_does_the_upkeep_again_and_again(monkeypatch):
    stop, sweeps, done_at = threading.Event(), [], []

    def sweep(spare):
        sweeps.append(spare)
        if len(sweeps) == 30:
            stop.set()
        return []

    monkeypatch.setattr(workers, "shutting_down", stop)
    monkeypatch.setattr(workers, "_SWEEP_SECONDS", 0)
    monkeypatch.setattr(workers, "sweep", sweep)
    monkeypatch.setattr(workers, "do_upkeep", lambda: done_at.append(len(sweeps)))
    workers._keep_sweeping(workers.do_upkeep)
    assert done_at == [1, 21]
