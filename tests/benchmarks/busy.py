"""10 raters and 50 participants save while a lead does each kind of long work on a large study.

Exits non-zero if anybody gets an error. `--study` takes usual, tenfold or the file of one of them.

    python -m tests.benchmarks.busy [--study usual] [--database sqlite|postgresql]

It starts its own PostgreSQL and Redis. Memory is that of tomlab's processes together.
"""

import argparse
import itertools
import json
import multiprocessing
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from tests.benchmarks import _studies
from tests.benchmarks._gauge import Reading, gauged
from tests.benchmarks.collecting import AT_ONCE, SECONDS_PER_CALL
from tests.benchmarks.participants import Person
from tests.benchmarks.yardstick import report, yardstick
from tests.crowd.clients import Lead, Member, Stage
from tests.crowd.installation import Installation, wait_until
from tests.machine import tomlab
from tests.mock_model import mock_model
from tests.servers import RedisServer, postgres_server

TARGET, RATERS, PARTICIPANTS = 500, 10, 50
SECONDS_PER_CARD, SECONDS_PER_PAGE = 1, 4
LARGE = "/api/v1/studies/large/"
_WORDS = "she he knew did not know that the said it was because thought story would friend"
_CROWD = """
from runs.models import Connection
from tests.crowd.preparing import prepare
prepare(raters={}, cards_each=1000, participants=10_000, stories=10, model_url={!r})
Connection.objects.update(concurrency={})
"""
_JOIN_LARGE = """
import json
from runs.models import Person, Response
from scoring.blinding.leads import lift_blinding
from tests import making
from tomlab.labs.audit import Actor
from tomlab.labs.models import Study, User
study = Study.objects.get(slug="large")
for name in ("one", "two", "heir"):
    making.member(study, name)
for test in study.tests.all():
    lift_blinding(test, by=Actor(User.objects.get(username="lead")))
test = study.tests.earliest("pk")
asked = [wording.question for wording in test.current_wordings("en")]
print(json.dumps(dict(
    test=test.pk,
    questions=[[question.story.code, question.code] for question in asked],
    responses=Response.objects.filter(sitting__run__test__study=study).count(),
    person=Person.objects.filter(study=study).earliest("pk").pk,
)))
"""


def answer_calls(line):
    """Sends its address, a word at the first call, and after the last how many came at once."""

    def reply(messages):
        time.sleep(SECONDS_PER_CALL)
        return "An answer of the usual length. " * 8

    with mock_model(reply) as model:
        line.send(model.url)
        for calls in (1, 2000):
            while len(model.requests) < calls:
                time.sleep(0.05)
            line.send(model.most_in_flight)
        line.recv()


class Crowd:
    """Raters and participants of another study, each at a person's pace."""

    def __init__(self, stage, ways_in):
        self.stage, self.ways_in, self.numbers = stage, ways_in, itertools.count()
        self.saves, self.left = [], threading.Event()  # when each began, and when it ended
        self.arrived = set()

    def timed(self, pause, save, *arguments):
        time.sleep(random.uniform(0, 2 * pause))
        start = time.perf_counter()
        reply = save(*arguments)
        self.saves.append((start, time.perf_counter()))
        self.arrived.add(threading.get_ident())
        return reply

    def rate(self, headers):
        rater, ratings = (
            Member(self.stage, headers),
            [{"answer": 0, "criterion": "score", "value": 1}],
        )
        hand = [card["id"] for card in rater.api("desk/?count=25")["cards"]]
        while not self.left.is_set():
            sent = {"id": uuid.uuid4().hex, "card": hand.pop(0), "ratings": ratings, "have": hand}
            receipt = self.timed(SECONDS_PER_CARD, rater.api, "desk/submissions/", sent)
            hand += [card["id"] for card in receipt["cards"]]

    def take_part(self):
        (gun := threading.Event()).set()
        while not self.left.is_set():
            person = Person(self.stage.site.port, next(self.numbers))
            person.errors = self.stage.errors
            person.send = partial(self.send, person)
            person.take_part(self.ways_in["link"], gun)

    def send(self, person, path, fields):
        if self.left.is_set():
            return path, ""
        return self.timed(SECONDS_PER_PAGE, person.request, path, fields)

    @contextmanager
    def at_work(self):
        with ThreadPoolExecutor(RATERS + PARTICIPANTS) as pool:
            people = [pool.submit(self.rate, headers) for headers in self.ways_in["raters"]]
            people += [pool.submit(self.take_part) for _ in range(PARTICIPANTS)]
            try:
                wait_until(lambda: len(self.arrived) == len(people), "all were at work")
                yield
            finally:
                self.left.set()
        self.stage.errors += [repr(one.exception()) for one in people if one.exception()]


def long_work(lead, file, model):
    """Yields each piece of work by name, as a function, and prepares for the next in between."""
    site = lead.stage.site

    def post(path, sent, **headers):
        return json.loads(
            lead.request(path, sent if headers else json.dumps(sent), **headers) or "0"
        )

    def sending_file(path, field, content, **fields):
        parts = [f'name="{name}"\r\n\r\n{value}'.encode() for name, value in fields.items()]
        parts.append(f'name="{field}"; filename="a.csv"\r\n\r\n'.encode() + content)
        body = b"".join(b"--a-part\r\nContent-Disposition: form-data; %b\r\n" % p for p in parts)
        kind = {"Content-Type": "multipart/form-data; boundary=a-part"}
        return partial(awaited, path, body + b"--a-part--\r\n", **kind)

    def awaited(path, sent, **headers):
        post(path, sent, **headers)
        wait_until(
            lambda: not site.count("jobs_job WHERE state IN ('pending', 'running')"), path, 0.3
        )
        assert not site.count("jobs_job WHERE state = 'failed'"), site.log.read_text()

    def answers(responses, raters):
        asked, words = [".".join(ids) for ids in large["questions"]], _WORDS.split()
        lines = [",".join(["respondent", *asked, *(f"{q} {r}" for r in raters for q in asked)])]
        for number in range(responses // len(asked)):
            texts = (" ".join(random.choices(words, k=20)) for _ in asked)
            scores = random.choices("01", [1, 20], k=len(asked) * len(raters))
            lines.append(",".join([f"N{number}", *texts, *scores]))
        return "\n".join(lines).encode()

    def upload(source, responses, raters=()):
        fields = {"test": large["test"], "source": source, "language": "en", "confirm": "true"}
        fields |= {"raters": ",".join(raters)} if raters else {}
        return sending_file(f"{LARGE}uploads/", "files", answers(responses, raters), **fields)

    def deleting(path):
        return partial(lead.request, LARGE + path, method="DELETE")

    def collect():
        lead.start_run(100)
        model.recv()
        print(f"The run made up to {model.recv()} calls at once.")

    imports = "/api/v1/study-imports/"
    yield "importing a study", sending_file(imports, "file", file.read_bytes(), name="large")
    large = json.loads(site.command("shell", "-v", "0", "-c", _JOIN_LARGE))
    yield "freezing results", partial(post, f"{LARGE}snapshots/", {"name": "Frozen"})
    yield "a report", partial(lead.request, f"{LARGE}report/?format=docx")
    yield "a second look", partial(awaited, f"{LARGE}tests/{large['test']}/second-look/", {})
    yield "erasing a person", deleting(f"people/{large['person']}/")
    sent = {
        "test": large["test"],
        "question_id": large["questions"][0][1],
        "raters": ["one", "two"],
    }
    yield "rating afresh", partial(post, f"{LARGE}rounds/afresh/", sent)
    yield "a small upload", upload("mistaken", large["responses"] // 10)
    yield "deleting a run", deleting(f"runs/{site.rows('SELECT max(id) FROM runs_run')[0][0]}/")
    yield "an upload as large as the study", upload("later", large["responses"])
    sent = {"raters": ["one", "two"], "overlap": 0.5, "fillers": False}
    yield "opening a round", partial(post, f"{LARGE}rounds/", sent)
    sent = {"raters": ["one", "two"]}
    yield "raising the share rated twice", partial(post, f"{LARGE}rounds/3/overlap/", sent)
    sent = {"leaver": "one", "successors": ["heir"]}
    yield "a hand-over", partial(post, f"{LARGE}rounds/3/hand-over/", sent)
    yield "an upload with scores", upload("scored", large["responses"] // 10, ["Ann", "Ben"])
    last = site.rows("SELECT max(id) FROM runs_upload")[0][0]
    yield "undoing it", deleting(f"uploads/{last}/")
    yield "deleting a study", partial(post, f"{LARGE}deletion/", {"confirmation": "large"})
    yield "a run", collect


def errors_on(database, file, stick):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        as_installed = postgres_server(autovacuum="on")
        servers = [as_installed, RedisServer()] if database == "postgresql" else []
        site = stack.enter_context(Installation(folder, *map(stack.enter_context, servers)))
        # In a process of its own, or its threads would hold up the people whom we time.
        context = multiprocessing.get_context("spawn")
        line, other_end = context.Pipe()
        (model := context.Process(target=answer_calls, args=[other_end], daemon=True)).start()
        stack.callback(model.kill)
        script = _CROWD.format(RATERS, line.recv(), AT_ONCE)
        ways_in = json.loads(site.command("shell", "-v", "0", "-c", script))
        for name in reversed(site.commands):
            site.start(name)
        stage, unit, spans = Stage(site, 1), stick.median(), {}
        servers = [process.pid for process in site.processes.values()]
        with (crowd := Crowd(stage, ways_in)).at_work():
            for name, work in long_work(Lead(stage, ways_in["lead"], ways_in["test"]), file, line):
                with gauged(Reading("", name, ""), *servers) as reading:
                    start = time.perf_counter()
                    work()
                    spans[name] = start, time.perf_counter(), reading
                print(f"{name}: {reading.seconds:.0f} s", file=sys.stderr, flush=True)
        unit = (unit + stick.median()) / 2
    for name, (start, end, used) in spans.items():
        during = [done - began for began, done in crowd.saves if began < end and done > start]
        cost = f"{end - start:.0f} s, {used.processor:.0f} of processor, {used.megabytes:.0f} MB"
        middle = 1000 * statistics.median(during or [0])
        work = f"{database}: {name} ({cost}), {len(during)} saves, median {middle:.0f} ms"
        report(work, max(during, default=0), unit, TARGET)
    print(f"{database}: {len(stage.errors)} errors", *stage.errors[:5], sep="\n  ", flush=True)
    return stage.errors


def study_file(study, folder):
    if study not in _studies.SIZES:
        return Path(study)
    subprocess.run([sys.executable, "-m", _studies.__name__, study, folder / "data"], check=True)
    tomlab(folder / "data", "export-study", "--study", _studies.STUDY, "-o", folder / "file")
    return folder / "file"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--study", default="usual")
    parser.add_argument("--database", choices=["sqlite", "postgresql"])
    options = parser.parse_args()
    databases = [options.database] if options.database else ["sqlite", "postgresql"]
    with tempfile.TemporaryDirectory() as folder, yardstick() as stick:
        file = study_file(options.study, Path(folder))
        print("The longest save during each piece of work:", flush=True)
        sys.exit(any([errors_on(database, file, stick) for database in databases]))  # noqa: C419


if __name__ == "__main__":
    main()
