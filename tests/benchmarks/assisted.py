"""What assisted rounds save and cost, with simulated raters; and the second look's time.

    python -m tests.benchmarks.assisted [mindreading] [three-graders] [usual] [--seeds N] [--bulk]

The first two need TOMLAB_REAL_DATA. `--bulk` writes ratings directly, not through the API.
The seed chooses the raters' slips and their order of work, but tomlab's own draws are secret, so no
run repeats: with machine scores, runs differ by about 7 points, as the audit passes early or late.
"""

import argparse
import csv
import itertools
import math
import os
import random
import resource
import statistics
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from pathlib import Path
from unittest.mock import patch

from tests.benchmarks._desk import prepare
from tests.benchmarks._studies import answered_tests

SLIPS = 0.05
WAYS = {
    "double rating": {},
    "assisted": {"assisted": True},
    "with machine scores": {"assisted": True, "machine_scores": True},
}
_numbers = itertools.count()


def new_study():
    from tests import making
    from tomlab.labs.audit import COMMAND
    from tomlab.labs.studies import create_study

    study = create_study(name=f"s{next(_numbers)}", by=COMMAND)
    lead = making.member(study, f"{study.slug}-lead", lead=True)
    return study, lead, [making.member(study, f"{study.slug}-{number}") for number in (1, 2)]


def from_rows(study, scheme, rows):
    """Each row is a person, a question, an answer and more. Returns that more, by response."""
    from runs.models import Manual, Response
    from tests import making

    questions = sorted({row[1] for row in rows})
    test = making.small_test(study, scheme, kinds=[""] * len(questions), questions=1)
    Manual.objects.filter(wording__question__story__test=test).update(key="")
    said = {(str(row[0]), questions.index(row[1])): row[2:] for row in rows}
    places = {wording.pk: place for place, wording in enumerate(test.current_wordings())}
    sittings = {
        person: [said.get((person, at), [Response.Status.MISSING])[0] for at in places.values()]
        for person, _ in said
    }
    responses = Response.objects.filter(sitting__run=making.run(test, "people", sittings))
    return {
        pk: said[person, places[wording]][1:]
        for pk, person, wording in responses.values_list("pk", "sitting__label", "wording")
        if (person, places[wording]) in said
    }


def mindreading(study, seed):
    """The truth is the score that the corpus gives an answer most often."""
    from tests.assisting import slipping

    with Path(os.environ["TOMLAB_REAL_DATA"], "mindreading/mind-ca.csv").open() as file:
        rows, given = list(csv.reader(file))[1:], defaultdict(list)
    for _, question, answer, score in rows:
        given[question, answer.strip()].append(int(score))
    rows = [(*row[:3], statistics.mode(given[row[1], row[2].strip()])) for row in rows]
    truth = {pk: score for pk, (score,) in from_rows(study, "sct", rows).items()}
    return truth, slipping(lambda response: truth[response.pk], SLIPS, seed)


def three_graders(study, seed):
    """Two graders rate and the third decides, in turn by seed. The truth is their majority."""
    import openpyxl

    (path,) = Path(os.environ["TOMLAB_REAL_DATA"], "three-graders").glob("*.xlsx")
    rows = list(openpyxl.load_workbook(path).active.values)[1:]
    graded = [(*row[:2], str(row[2] or ""), *row[3:]) for row in rows if row[3] != -1]
    grades, seats = from_rows(study, "correct", graded), {0: 0, 1: 1, "lead": 2}
    truth = {pk: statistics.mode(three) for pk, three in grades.items()}
    return truth, lambda who, response, levels: grades[response.pk][(seats[who] + seed) % 3]


def usual(study, seed):
    """With a machine rater that is wrong on one answer in ten. Raters differ on 8%."""
    from runs.models import Response
    from tests.assisting import have_a_model_rate, slipping

    chance, truth = random.Random(seed), {}
    for test in answered_tests(study, "usual", chance):
        *lower, best = test.scheme.main_criterion.values
        for pk in Response.objects.filter(sitting__run__test=test).values_list("pk", flat=True):
            truth[pk] = best if chance.random() < 0.7 else chance.choice(lower)
        have_a_model_rate(test, slipping(lambda response: truth[response.pk], 0.1, f"m{seed}"))
    return truth, slipping(lambda response: truth[response.pk], 0.04, seed)


def lab_at_the_api(study, raters, opinion, lead):
    from scoring.models import Assignment, Card
    from tests.assisting import Lab

    api, clients = f"/api/v1/studies/{study.slug}/", list(map(signed_in, raters))

    class ApiLab(Lab):
        def rate(self, who, most=None):
            """As the desk does, it holds cards ahead; but it fetches them a handful at a time."""
            client, left = clients[who], most or math.inf
            while left and (
                cards := client.get(f"{api}desk/?count={min(left, 50)}").json()["cards"]
            ):
                held = Assignment.objects.filter(public_id__in=[card["id"] for card in cards])
                for public_id, card in held.order_by("position").values_list("public_id", "card"):
                    ratings = [
                        {"answer": slot.position, "criterion": name, "value": value}
                        for slot, name, value in self.values(who, card)
                    ]
                    sent = {"id": uuid.uuid4(), "card": public_id, "ratings": ratings, "want": 0}
                    post(client, f"{api}desk/submissions/", sent)
                self.judgements, left = self.judgements + len(cards), left - len(cards)

        def settle(self):
            client = signed_in(lead)
            while case := post(client, f"{api}adjudication/next/", {}):
                values = self.decision(Card.objects.get(public_id=case["id"]).pk, case["scores"])
                sent = {"values": list(map(dict, values)), "based_on": case["revision"]}
                post(client, f"{api}adjudication/{case['id']}/decisions/", sent | {"reason": "R."})

    return ApiLab(study, raters, opinion)


def signed_in(user):
    from django.test import Client

    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    return client


def post(client, url, body):
    reply = client.post(url, body, "application/json")
    assert reply.status_code < 300, reply.content
    return reply.content and reply.json()


def play(fill, options, seed, *, bulk):
    """The study, the number of judgements, and the share of scores that are wrong."""
    from scoring.scores.final import scored_responses
    from tests.assisting import Lab

    study, lead, raters = new_study()
    truth, opinion = fill(study, seed)
    sent = {"raters": [rater.username for rater in raters], **options}
    post(signed_in(lead), f"/api/v1/studies/{study.slug}/rounds/", sent)
    lab = Lab(study, raters, opinion) if bulk else lab_at_the_api(study, raters, opinion, lead)
    (lab.play, lab.play_one_first, lab.play_by_turns)[seed % 3]()
    assert not study.jobs.exclude(state="done").exists()
    wrong = [
        scored.scores[test.scheme.main_criterion.name].value != truth[scored.id]
        for test in study.tests.all()
        for scored in scored_responses(test)
        if scored.text.strip()
    ]
    return study, lab.judgements, statistics.fmean(wrong)


def time_second_look(study):
    from scoring.second_look.looks import bring_up_to_date

    def used():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = used()
    bring_up_to_date(study.tests.all(), lambda said: None)
    print(f"usual: second look, from nothing: {used() - start:.1f} s of processor time", flush=True)


def measure(name, fill, seeds, *, bulk):
    from scoring.models import Assistance

    double = 0
    for way, options in WAYS.items():
        played = [play(fill, options, seed, bulk=bulk) for seed in range(seeds if options else 1)]
        studies, judgements, wrong = zip(*played, strict=True)
        double = double or judgements[0]
        stages = Assistance.objects.filter(round__study__in=studies).values_list("stage", flat=True)
        print(
            f"{name}: {way}: {statistics.fmean(judgements) / double:.1%} of the judgements "
            f"{judgements}, {statistics.fmean(wrong):.2%} wrong",
            *(f"[{count} {stage}]" for stage, count in Counter(stages).items()),
            flush=True,
        )
        if fill is usual and not options:
            time_second_look(studies[0])


def main():
    fills = {"mindreading": mindreading, "three-graders": three_graders, "usual": usual}
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--bulk", action="store_true")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        prepare(folder)
        for name in chosen.names or (fills if os.environ.get("TOMLAB_REAL_DATA") else ["usual"]):
            with patch("tomlab.jobs.control.wake"):
                measure(name, fills[name], chosen.seeds, bulk=chosen.bulk)


if __name__ == "__main__":
    main()
