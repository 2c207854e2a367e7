"""Saving a rating, the agreement page and the export, against a real `tomlab serve`."""

import json
import os
import random
import statistics
import tempfile
import time
import tracemalloc
import uuid

from tests.benchmarks.yardstick import fetch, report, yardstick
from tests.machine import environment, serving

STORIES, QUESTIONS = 20, 5


def make_study(name, responses):
    """Distinct answers, all dealt to two raters. Returns the study and its three members."""
    from runs.models import Response
    from scoring.rating.dealing import open_round
    from scoring.rating.stacking import Pick
    from tests import making
    from tomlab.labs.audit import COMMAND
    from tomlab.labs.studies import create_study

    study = create_study(name=name, by=COMMAND)
    lead = making.member(study, f"{name}-lead", lead=True)
    raters = [making.member(study, f"{name}-{number}") for number in (1, 2)]
    test = making.small_test(study, kinds=[""] * STORIES, questions=QUESTIONS)
    test.stories.first().texts.update(text="A sentence of a story of usual length. " * 25)
    answer = "Answer {}.{}: she will look where she left it, since she did not see it moved."
    sittings = {
        str(sitting): [answer.format(sitting, number) for number in range(STORIES * QUESTIONS)]
        for sitting in range(responses // (STORIES * QUESTIONS))
    }
    run = making.run(test, "source", sittings)
    assert Response.objects.filter(sitting__run=run).count() == responses
    open_round(study=study, picks=[Pick(test, [run])], raters=raters, by=COMMAND)
    return study, lead, raters


def rate_in_bulk(study, cards):
    """Both raters' ratings of some cards, written directly: at the desk it would take minutes."""
    from django.db import transaction
    from django.db.models import OuterRef, Subquery

    from scoring.models import Assignment, Card, Rating, Submission
    from tomlab.bulk import insert_rows

    last = Card.objects.filter(test__study=study).order_by("pk")[cards - 1].pk
    assignments = Assignment.objects.filter(rater__study=study, card__lte=last)
    chance = random.Random(1)
    with transaction.atomic():
        Submission.objects.bulk_create(
            Submission(client_id=uuid.uuid4(), assignment_id=pk, action="rate", independent=True)
            for pk in assignments.values_list("pk", flat=True)
        )
        own = Subquery(Submission.objects.filter(assignment=OuterRef("pk")).values("pk"))
        assignments.update(state="rated", revision=1, counted=own, latest=own)
        rows = assignments.values_list("counted", "card__slots", "card__slots__wording__manuals")
        fields = ["submission", "slot", "manual", "criterion", "value"]
        insert_rows(Rating, fields, [(*row, "score", int(chance.random() < 0.8)) for row in rows])
        Card.objects.filter(test__study=study, pk__lte=last).update(state="settled")


def signed_in(user):
    """The headers of a browser that is signed in."""
    from django.test import Client

    client = Client()
    client.force_login(user)
    token = "x" * 32
    (session,) = client.cookies.values()
    cookies = f"{session.key}={session.value}; tomlab_csrf={token}"
    return {"Cookie": cookies, "X-CSRFToken": token, "Content-Type": "application/json"}


def rate(port, stick, study, rater, count):
    """As the desk does: 25 cards in hand, and one request to save one and draw another."""
    api, headers = f"/api/v1/studies/{study.slug}/desk/", signed_in(rater)
    hand = [
        c["id"] for c in json.loads(fetch(port, api + "?count=25", headers=headers)[1])["cards"]
    ]
    work, units = [], []
    for _ in range(count):
        ratings = [{"answer": 0, "criterion": "score", "value": 1}]
        body = {"id": uuid.uuid4().hex, "card": hand.pop(0), "ratings": ratings, "have": hand}
        seconds, content = fetch(port, api + "submissions/", body=json.dumps(body), headers=headers)
        hand += [card["id"] for card in json.loads(content)["cards"]]
        work.append(seconds)
        units.append(stick.once())
    return work, statistics.median(units)


def time_page(port, stick, path, user, times=9):
    headers = signed_in(user)
    samples = [(fetch(port, path, headers=headers)[0], stick.median(10)) for _ in range(times)]
    return map(statistics.median, zip(*samples, strict=True))


def export_cost(study, table):
    """The processor's seconds and the peak of Python's memory in MB, for one table as CSV."""
    from scoring.results.editions import Scope
    from scoring.results.exporting import export
    from tomlab.labs.audit import COMMAND

    def once():
        start = time.process_time()
        with tempfile.TemporaryFile() as out:
            export(Scope(study), table, format="csv", out=out, by=COMMAND)
        return time.process_time() - start

    seconds = min(once() for _ in range(5))  # other work on the machine only ever adds to it
    tracemalloc.start()  # apart, since tracing slows it down
    once()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def report_growth(table, small, large):
    for what, unit, before, after in zip(
        ("time", "memory"), ("s", "MB"), small, large, strict=True
    ):
        work, verdict = f"export {table}: {what} at ten times the size", after / before <= 10
        print(
            f"{work:<62}{after / before:>8.1f}x  target    10x {'met' if verdict else 'MISSED':<7}"
            f"({before:.2f} to {after:.2f} {unit})",
            flush=True,
        )


def prepare(folder):
    import django

    os.environ.update(environment(folder))
    django.setup()
    from django.contrib.auth.hashers import get_hasher

    from tomlab.labs.commands import prepare_database

    prepare_database()
    get_hasher().iterations = 1  # these accounts never sign in by password


def main():
    with tempfile.TemporaryDirectory() as folder, yardstick() as stick:
        prepare(folder)
        with serving(folder) as server:
            port = int(server.url.rsplit(":", 1)[1])
            costs = {"ratings": [], "scores-wide": []}
            for size, agreement_target in ((5_000, 30), (50_000, 150)):
                study, lead, raters = make_study(f"size-{size}", size)
                pairs = size * 96 // 100
                rate_in_bulk(study, pairs)
                page = time_page(port, stick, f"{study.url}agreement/", lead)
                report(f"agreement page, {pairs:,} pairs", *page, agreement_target)
                # The second rater's saves also settle their cards, which costs more.
                rate(port, stick, study, raters[0], 170)
                work, unit = rate(port, stick, study, raters[1], 170)
                label = f"save a rating and get the next card, {size:,} responses"
                report(label, statistics.median(work), unit, 8)
                unblind(study, lead)
                export = time_page(port, stick, f"{study.url}results/ratings.csv", lead, times=3)
                label = f"export {2 * (pairs + 170):,} ratings with their text"
                report(label, *export, 150 * size // 5_000)
                for table, found in costs.items():
                    found.append(export_cost(study, table))
            for table, found in costs.items():
                report_growth(table, *found)


def unblind(study, lead):
    from scoring.rating.sight import lift_blinding
    from tomlab.labs.audit import Actor

    lift_blinding(study.tests.get(), by=Actor(lead))


if __name__ == "__main__":
    main()
