"""A crowd at work during a run and imports, in acts. The first is calm; each other has a mishap."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tests.crowd.auditing import verdicts
from tests.crowd.clients import Lead, Participant, Rater, Stage
from tests.crowd.installation import wait_until
from tests.mock_model import mock_model


@dataclass(frozen=True)
class Size:
    raters: int = 50
    participants: int = 200
    cards_per_act: int = 4
    repetitions: int = 50
    imported_per_act: int = 10_000


class Play:
    def __init__(self, site, size):
        self.site, self.size = site, size
        mishaps = ["kill web", "kill worker", "restart Redis"] if site.redis else ["kill web"]
        self.acts = ["calm", *mishaps]
        self.stage = Stage(site, len(self.acts))
        self.questions = [f"S{s + 1}.{q}" for s in range(len(self.acts)) for q in (1, 2)]
        self.notes = []  # what each mishap really met with
        self._model_may_finish = threading.Event()

    def perform(self):
        """Returns each claim, and whether it held."""
        with mock_model() as self.model:
            self.model.reply = self._reply
            clients = self._cast()
            with ThreadPoolExecutor(len(clients)) as pool:
                try:
                    self._playing = [pool.submit(client) for client in clients]
                    self.lead.start_run(self.size.repetitions)
                    for act, name in enumerate(self.acts):
                        self._act(act, name)
                    self._wait(lambda: all(one.done() for one in self._playing), "all had left")
                    self._model_may_finish.set()
                    self._wait(lambda: not self._jobs("state <> 'done'"), "every job was done")
                finally:
                    self.stage.end()
                    self._model_may_finish.set()
        return list(verdicts(self))

    def _cast(self):
        site, size, stage = self.site, self.size, self.stage
        study = {
            "raters": size.raters,
            "cards_each": size.cards_per_act * len(self.acts),
            "participants": size.participants,
            "stories": len(self.acts),
            "model_url": self.model.url,
        }
        script = f"from tests.crowd.preparing import prepare; prepare(**{study})"
        ways_in = json.loads(site.command("shell", "-v", "0", "-c", script))
        for name in reversed(site.commands):
            site.start(name)
        self.lead = Lead(stage, ways_in["lead"], ways_in["test"])
        self.raters = [Rater(stage, headers, n) for n, headers in enumerate(ways_in["raters"])]
        self.people = [Participant(stage, number) for number in range(size.participants)]
        people = [lambda one=one: one.play(ways_in["link"]) for one in self.people]
        return [self.lead.play, *(rater.play for rater in self.raters), *people]

    def _reply(self, messages):
        """Each act has its share of the calls, and the last call outlasts them all."""
        seed = self.model.current.request["seed"]
        question = re.search(r"Question (\S+)\?", messages[-1]["content"])[1]
        self.stage.curtains[(seed - 1) * len(self.acts) // self.size.repetitions].wait()
        if (seed, f"S{question}") == (self.size.repetitions, self.questions[-1]):
            self._model_may_finish.wait()
        return f"model {seed} S{question}"

    def _act(self, act, name):
        site, stage = self.site, self.stage
        upload = self._import(f"file{act}", self.size.imported_per_act)
        its_job = f"id = (SELECT job_id FROM runs_upload WHERE id = {upload})"
        self._wait(lambda: self._jobs(f"{its_job} AND done > 0"), "the import was under way")
        writes, cut_off = len(stage.writes), len(stage.cut_off)
        stage.curtains[act].set()
        if name != "calm":
            nearly_stored = f"{its_job} AND done * 2 > total"
            self._wait(lambda: len(stage.writes) > writes or self._jobs(nearly_stored), "a write")
        if name == "restart Redis":
            site.redis.stop()
            unfinished = self._jobs("state <> 'done'")
            self._import("while Redis is away", 100)
            site.redis.start()
        elif name != "calm":
            site.kill(name.split()[1])
            unfinished = self._jobs("state <> 'done'")
            site.revive(name.split()[1])
        self._wait(lambda: not self._jobs("kind = 'upload' AND state <> 'done'"), "it was stored")
        self._wait(lambda: all(one.pages > act for one in self.people), "all had answered")
        if name != "calm":
            cut_off = len(stage.cut_off) - cut_off
            self.notes.append(f"{name}: {unfinished} jobs under way, {cut_off} requests cut off")

    def _import(self, source, responses):
        return self.lead.start_import(source, responses // len(self.questions), self.questions)

    def _jobs(self, condition):
        return self.site.count(f"jobs_job WHERE {condition}")

    def _wait(self, condition, what):
        def is_met():
            met = condition()
            for client in self._playing:
                if client.done():
                    client.result()  # raises what went wrong for it
            halted = "SELECT kind, message FROM jobs_job WHERE state IN ('failed', 'paused')"
            assert not (problems := self.site.rows(halted)), problems
            return met

        wait_until(is_met, what)
