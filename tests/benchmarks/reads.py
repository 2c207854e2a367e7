"""Every page, API read, export and command that reads, on the usual and the tenfold study.

The work is done by a real `tomlab serve`. Before each piece of it, a score changes in every test.
Routes and commands come from Django's own tables, so a new one is timed, or stops the benchmark.
"""

import argparse
import csv
import html
import io
import json
import math
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from tests.benchmarks import _gauge as gauge
from tests.benchmarks._desk import Desk, prepare, signed_in
from tests.benchmarks._gauge import Reading, gauged
from tests.benchmarks._studies import SIZES, STUDY, WAITING
from tests.benchmarks.yardstick import fetch, send, yardstick
from tests.machine import TOMLAB, environment, serving

# Routes whose budget is not a page's. Any other that answers with a file is a download.
_KINDS = {
    "agreement": gauge.AGREEMENT,
    "api-report": gauge.REPORT,
    "api-bundle": gauge.BUNDLE,
    "api-export": gauge.CSV,
    "export-table": gauge.CSV,
    "export-test-table": gauge.CSV,
}
# These do the work of a job or a command that is timed too. At tenfold, only `--only` brings them.
_TWINS = "api-bundle api-report api-export api-study-file export-study export-table"
# These are timed later, once for each thing that they can be asked for.
_ASKED_LATER = "api-analysis api-table-rows api-backup download-backup"
_ANALYSIS_OPTIONS = {"equivalence": {"margin": 10}}
_SMALL = " (small study)"
_PAGES = ("text/html", "application/json", "text/plain")

_IN_STUDY = f"--study {STUDY}"
COMMANDS = {
    "export": f"scores {_IN_STUDY} --test {{test}} -o exported.csv",
    "compare": "scores.csv --value value --by source",
    "mixed-model": "scores.csv --outcome value --condition source --group story_id",
    "reliability": "scores.csv --respondent respondent --item story_id --value value",
    "agreement": "pairs.csv --raters first,second",
    "report": f"{_IN_STUDY} --test {{test}} -o report",
    "match": f"{_IN_STUDY} --test {{test}}",
    "export-test": f"{_IN_STUDY} --test {{test}} -o test.yaml",
    "export-log": f"{_IN_STUDY} -o log.csv",
    "export-study": _IN_STUDY,
    "backup": "{backup}",
    "health": "--port {port}",
}
# These write, or run until they are stopped. Other benchmarks time the long ones.
NO_READS = """
    archive-study collect delete-study first-link import-responses import-sheet import-study
    import-test machine-rate reset-link restore scheduler serve trails worker
"""


def untimed_commands():
    from django.core.management import get_commands

    own = {n for n, app in get_commands().items() if re.match("tomlab|runs|scoring", app)}
    return {name.replace("_", "-") for name in own} - {*COMMANDS, *NO_READS.split()}


def worlds():
    """The large study, and the tour's small one for the routes that need what the large lacks."""
    from django.db import transaction

    from runs.models import Call
    from scoring.models import Decision
    from tests import making
    from tests.blinding.conftest import furnished
    from tests.blinding.world import World
    from tomlab.jobs.models import ACTIVE, Job
    from tomlab.labs.audit import Actor
    from tomlab.labs.models import Study, User
    from tomlab.labs.studies import create_study

    study = Study.objects.get(slug=STUDY)
    lead, *raters = (User.objects.get(username=name) for name in ("lead", "first", "second"))
    test = study.tests.earliest("pk")
    call = Call.objects.filter(sitting__run__test=test).first()
    large = World(study, test, call.sitting.run, lead, None, *raters, Actor(lead))
    large.arguments.update(
        study=study.slug,
        test=test.pk,
        story=test.stories.first().pk,
        run=call.sitting.run_id,
        grid=call.sitting.run.collection.grid_id,
        sitting=call.sitting_id,
        call=call.pk,
        wording=call.wording_id,
        card=Decision.objects.first().slot.card.public_id,
        person=study.people.first().pk,
        round=1,
        table="ratings",
        format="csv",
        figure="dots",
    )
    large.special = {
        "result-figure": {"format": "svg"},
        "study-figure": {"figure": "battery", "format": "svg"},
        "api-study-figure": {"figure": "battery"},
        "api-story-history": {"story_id": test.stories.first().code},
    }
    with transaction.atomic():
        owner = making.user("owner", is_admin=True)
        other = create_study(name="Tour", by=Actor(owner))
        small = furnished(other, owner, *(making.member(other, name) for name in ("one", "two")))
        Job.objects.filter(state__in=ACTIVE).update(state=Job.State.CANCELLED)
    _finish_experiments(small)
    return large, small


def _finish_experiments(small):
    """The tour's have no results."""
    from scoring.scores.key_matching import set_matching
    from tests.experiments import answered
    from tomlab.jobs.leases import work
    from tomlab.trails.simulations import start_experiment

    test = small.study.tests.get(pk=small.special["scenario"]["test"])
    answered(test, "model", lambda wording, turn: wording.options[turn % 2], repetitions=10)
    set_matching(test=test, mode="strict", audit_share=0, by=small.by)
    short = {"runs": 2, "games_per_run": 5, "self_play_games": 20}
    games, _ = start_experiment(study=small.study, preset="quick", changes=short, by=small.by)
    work(games.job_id)
    own = {"test": test.pk, "table": "accuracy", "figure": "accuracy"}
    for prefix in ("", "api-"):
        small.special[f"{prefix}experiment-results"] = own
        small.special[f"{prefix}experiment-table"] = own | {"format": "csv"}
        small.special[f"{prefix}experiment-figure"] = own | {"format": "svg"}
        small.special[f"{prefix}trails-file"] = {"experiment": games.pk}
        replay = {"condition": "max", "run": 1, "game": 1}
        small.special[f"{prefix}trails-replay"] = {"experiment": games.pk, "query": replay}


class Bench:
    def __init__(self, size, only, end, server, stick, large, small):
        from django.db.models import Min

        from scoring.models import Slot

        self.size, self.only, self.stick, self.large, self.small = size, only, stick, large, small
        self.pid, self.port = server.process.pid, int(server.url.rsplit(":", 1)[1])
        self.headers = {u: signed_in(u) for w in (large, small) for u in (w.lead, w.rater)}
        self.readings, self.failures, self.end = [], [], end
        self.desk = Desk(self.port, large.study, large.partner)
        slots = Slot.objects.filter(card__test__study=large.study, decisions__isnull=False)
        self.decided = dict(slots.order_by().values_list("card__test").annotate(Min("pk")))

    def wants(self, name):
        if (is_wanted := re.search(self.only, name)) and time.time() > self.end:
            print(f"Not timed at {self.size}, since the minutes are up: {name}", flush=True)
            return False
        return is_wanted

    @contextmanager
    def failing(self, name):
        """One failure does not cost the figures of a long run."""
        try:
            yield
        except AssertionError as error:
            self.failures.append(f"FAILED at {self.size}: {name}: {error}")

    def change(self):
        """The lead changes a decision in each test."""
        from scoring.adjudication.cases import case_of
        from scoring.adjudication.decisions import decide
        from scoring.models import Decision
        from scoring.rating.desk import Judgement

        for test in self.large.study.tests.all():
            last = Decision.objects.filter(slot=self.decided[test.pk]).last()
            value = int(not last.value)
            values = [Judgement(answer=last.slot.position, criterion=last.criterion, value=value)]
            card, reason = last.slot.card, f"Change {last.pk}"
            revision = case_of(card).revision
            decide(card, values=values, reason=reason, based_on=revision, by=self.large.by)

    def time(self, kind, name, work):
        if kind != gauge.FIRST_PAGE and not name.endswith(_SMALL):
            self.change()
        if kind == gauge.AGREEMENT:  # decisions do not move kappa
            self.desk.rate()
        with gauged(Reading(kind, name, self.size), self.pid) as reading:
            result = work()
        self.keep(reading)
        return result

    def steady(self, work):
        """For a download's growth, the middle one of three: one alone is off by up to a quarter."""
        first = self.readings[-1]
        if 0.1 <= first.processor < 8:
            for _ in range(2):
                self.time(first.kind, first.name, work)
            three = first, self.readings.pop(), self.readings.pop()
            first.processor = statistics.median(one.processor for one in three)
            first.megabytes = max(one.megabytes for one in three)

    def keep(self, reading):
        reading.unit = self.stick.median(9)
        self.readings.append(reading)

    def get(self, url, user=None):
        return send(self.port, url, headers=self.headers[user or self.large.lead])

    def must_get(self, url):
        return fetch(self.port, url, headers=self.headers[self.large.lead])[1]

    def routes(self):
        from tests.blinding.world import served_routes

        names = sorted(served_routes(), key=lambda name: name != "results")
        twins = "" if self.size == "usual" or self.only else _TWINS
        others = f"agreement {twins} {_ASKED_LATER}".split()
        for name in filter(self.wants, (name for name in names if name not in others)):
            with self.failing(name):
                self.route(name)

    def route(self, name):
        from tests.blinding.world import RATER, ROUTES

        redirects = []
        for world, label in ((self.large, name), (self.small, name + _SMALL)):
            try:
                url = world.url(name)
            except KeyError:
                assert world is self.large, f"No study has the arguments of {name}."
                continue
            user, kind = world.rater if ROUTES[name] == RATER else world.lead, _KINDS.get(name)
            reply = self.time(kind or gauge.FIRST_PAGE, label, lambda: self.get(url, user))  # noqa: B023
            if reply.status != 200:
                reading = self.readings.pop()
                redirects += [reading] if reply.status == 302 else []
                if reply.status >= 500:
                    break
                if reply.status == 405:  # it only writes
                    return
                continue
            is_page = reply.type.startswith(_PAGES) and not reply.is_attachment
            if kind == gauge.AGREEMENT or (is_page and not kind):
                self.readings[-1].kind = gauge.FIRST_AGREEMENT if kind else gauge.FIRST_PAGE
                self.time(kind or gauge.PAGE, label, lambda: self.get(url, user))  # noqa: B023
            elif kind in (None, gauge.CSV):
                self.readings[-1].kind = kind or gauge.FILE
                self.steady(partial(self.get, url, user))
            return
        if reply.status >= 500:
            raise AssertionError(f"status {reply.status}")
        if redirects:  # that is all it does
            self.readings.append(redirects[0])
        else:
            print(f"Not timed, since neither study has what it needs: {name}", flush=True)

    def pages(self, urls):
        for name in filter(self.wants, urls):
            with self.failing(name):
                for kind in (gauge.FIRST_PAGE, gauge.PAGE):
                    self.time(kind, name, partial(self.must_get, urls[name]))

    def analyses(self):
        from scoring.results.analyses.catalogue import ANALYSES

        url = partial(self.large.url, "api-analysis")
        queries = dict.fromkeys(ANALYSES) | _ANALYSIS_OPTIONS
        self.pages({f"api-analysis {a}": url(analysis=a, query=q) for a, q in queries.items()})

    def later_pages(self):
        """Of what the jobs have made."""
        from scoring.results.tables import TABLES

        url, snapshot = self.large.url, self.large.study.snapshots.first()
        urls = {f"api-table-rows {table}": url("api-table-rows", table=table) for table in TABLES}
        if self.large.test.looks.exists():
            trained = "second-look api-second-look api-doubts machine-raters api-machine-agreement"
            urls |= {f"{name}, trained": url(name) for name in trained.split()}
        for name in ("results", "item-results", "publish", "api-table-rows") if snapshot else ():
            urls[f"{name}, frozen"] = url(name, query={"frozen": snapshot.pk})
        self.pages(urls)

    def exports(self, *formats):
        """The other formats write the same rows as CSV, so the largest table stands for all."""
        from scoring.results.exports import descriptions

        for format in formats:
            for table in descriptions() if format == "csv" else ["ratings"]:
                if self.wants(name := f"{table}.{format}"):
                    url = self.large.url("export-table", table=table, format=format)
                    kind = gauge.CSV if format == "csv" else gauge.OTHER_EXPORT
                    with self.failing(name):
                        self.time(kind, name, partial(self.export, url))
                        if kind == gauge.CSV:
                            self.steady(partial(self.export, url))

    def export(self, url):
        if (status := self.get(url).status) == 302:
            self.await_job()
        else:
            assert status == 200, url

    def await_job(self):
        from tomlab.jobs.models import Job

        job = Job.objects.latest("pk")
        while job.is_active:
            time.sleep(0.1)
            job.refresh_from_db()
        assert job.state == Job.State.DONE, job.message

    def figures(self):
        page = self.must_get(self.large.url("result-figures")).decode()
        images = re.findall(r'<img[^>]* src="(/studies/[^"]+)"', page)
        assert len(images) > 3
        with ThreadPoolExecutor(6) as browser:
            list(browser.map(self.must_get, map(html.unescape, images)))

    def post(self, url, **body):
        reply = send(self.port, url, body=json.dumps(body), headers=self.headers[self.large.lead])
        assert reply.status < 300, reply

    def submit(self, route, **fields):
        """A form that starts a job."""
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        headers = self.headers[self.large.lead] | form
        reply = send(self.port, self.large.url(route), body=urlencode(fields), headers=headers)
        assert reply.status == 302, reply.status
        self.await_job()

    def second_look(self):
        for test in self.large.study.tests.all():
            self.post(self.large.url("api-second-look", test=test.pk))
            self.await_job()

    def saves(self):
        """The median, each beside a yardstick. These are second ratings, which settle a card."""
        with gauged(Reading(gauge.SAVE, "save", self.size), self.pid) as reading:
            turns = [(self.desk.rate(), self.stick.once()) for _ in range(WAITING - 2)]
        reading.seconds, reading.unit = map(statistics.median, zip(*turns, strict=True))
        reading.processor /= len(turns)
        self.readings.append(reading)

    def commands(self, folder):
        from tomlab.backups import backups

        assert not untimed_commands(), f"Add to COMMANDS or NO_READS: {untimed_commands()}"
        test = self.large.study.tests.latest("pk")
        pairs = self.must_get(self.large.url("counted-pairs", test=test.pk))
        Path(folder, "pairs.csv").write_bytes(pairs)
        scores = self.must_get(self.large.url("export-test-table", test=test.pk, table="scores"))
        with Path(folder, "scores.csv").open("w", encoding="utf-8", newline="") as file:
            out = csv.writer(file)
            out.writerow(["respondent", "source", "story_id", "value"])
            for row in csv.DictReader(io.StringIO(scores.decode("utf-8-sig"), newline="")):
                who = "{run} {sitting} {language}".format(**row)
                out.writerow([who, row["source"], row["story_id"], row["value"]])
        backup = backups.new_path("requested", "1")
        known = {"test": test.name, "port": self.port, "backup": backup}
        for name, line in COMMANDS.items():
            if self.wants(f"tomlab {name}"):
                words = [word.format(**known) for word in line.split()]
                where = {"env": environment(folder), "cwd": folder, "stdout": subprocess.DEVNULL}
                with subprocess.Popen([*TOMLAB, name, *words], **where) as process:
                    reading = Reading(gauge.COMMAND, f"tomlab {name}", self.size)
                    with gauged(reading, process.pid), self.failing(reading.name):
                        assert process.wait() == 0, "it did not succeed"
                self.keep(reading)
        for name in filter(
            self.wants, ("api-backup", "download-backup") if backup.exists() else ()
        ):
            url = self.large.url(name, backup=backup.name)
            self.time(gauge.FILE, name, partial(self.must_get, url))

    def run(self, folder):
        """What has a budget of time comes first, for when the minutes run out."""
        from tomlab.tables import FORMATS

        def once(kind, name, work):
            return name, lambda: self.wants(name) and self.time(kind, name, work)

        fetch(self.port, "/sign-in/")
        start = time.monotonic()
        for name, step in (
            ("agreement", lambda: self.wants("agreement") and self.route("agreement")),
            ("saves", self.saves),  # always: they complete the last test's results
            ("routes", self.routes),
            ("analyses", self.analyses),
            once(gauge.FIGURES, "figures", self.figures),
            once(gauge.REPORT, "report", partial(self.submit, "start-printout", report="")),
            once(gauge.BUNDLE, "bundle", partial(self.submit, "start-printout", bundle="")),
            once(gauge.SECOND_LOOK, "second look", self.second_look),
            once(gauge.FREEZE, "freeze", partial(self.submit, "publish", name="Frozen")),
            ("later pages", self.later_pages),
            ("CSV", partial(self.exports, "csv")),
            ("commands", partial(self.commands, folder)),
            ("other formats", partial(self.exports, *sorted(FORMATS.keys() - {"csv"}))),
        ):
            with self.failing(name):
                step()
            print(f"{time.monotonic() - start:4.0f} s  {self.size}: {name}", flush=True)


def measure(size, kept, only, end):
    """Works on a copy, so that the kept study stays as it was built."""
    with tempfile.TemporaryDirectory() as folder, yardstick() as stick:
        shutil.copytree(kept, folder, dirs_exist_ok=True)
        prepare(folder)
        large, small = worlds()
        with serving(folder) as server:
            bench = Bench(size, only, end, server, stick, large, small)
            bench.run(folder)
    return bench.readings, bench.failures


def main():
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, help="default: both")
    parser.add_argument("--only", default="", metavar="PATTERN", help="of the names to time")
    parser.add_argument("--folder", type=Path, help="keeps the studies for the next time")
    parser.add_argument("--most", type=int, default=25, help="lines of the worst; default 25")
    parser.add_argument("--minutes", type=float, default=math.inf, help="begins nothing after them")
    options, readings, failures = parser.parse_args(), [], []
    end = time.time() + 60 * options.minutes
    with tempfile.TemporaryDirectory() as scratch:
        for size in [options.size] if options.size else SIZES:
            kept = (options.folder or Path(scratch)) / size
            builder = [sys.executable, "-m", "tests.benchmarks._studies", size, kept]
            subprocess.run(builder, check=True)
            # Django can be set up for one data folder only.
            with ProcessPoolExecutor(1, get_context("spawn")) as apart:
                timed, failed = apart.submit(measure, size, kept, options.only, end).result()
            readings += timed
            failures += failed
    if not readings:
        sys.exit(f"No name matches {options.only}.")
    gauge.print_worst(readings, options.most)
    gauge.print_table(readings)
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
