"""Simulated raters and a lead, who see a round through to its end."""

import random
import uuid
from collections import defaultdict

from django.db import transaction
from django.db.models import OuterRef, Subquery

from runs.models import Response
from runs.models.tests import manuals_in_force, wordings_of
from scoring.adjudication.cases import case_of, disputes
from scoring.adjudication.decisions import decide, open_card
from scoring.machine_raters.verdicts import answer_digests, scales_of
from scoring.models import Assignment, Card, Holding, Proposal, Rating, Slot, Submission
from scoring.rating.assistance import JOB_KIND, wake_assistance
from scoring.rating.desk import Judgement
from scoring.scores.rules import Rules, restate
from tomlab.core.database import insert_rows
from tomlab.jobs.leases import work
from tomlab.labs.audit import COMMAND


def slipping(truth, share, seed):
    """An opinion that is another level than `truth(response)` on this share of answers."""
    chance = random.Random(seed)

    def opinion(who, response, levels):
        right = truth(response)
        wrong = chance.random() < share
        return chance.choice([level for level in levels if level != right]) if wrong else right

    return opinion


def have_a_model_rate(test, opinion):
    """Verdicts as a machine rater stores them, without the calls."""
    job = test.study.jobs.create(kind="machine rater", state="done")
    judge = test.judges.create(job=job, label="mock", settings={"model": "mock"})
    digests, scales, wordings = answer_digests(test), scales_of(test), wordings_of(test)
    Proposal.objects.bulk_create(
        Proposal(
            test=test,
            producer="model",
            judge=judge,
            response=response,
            card=str(response.pk),
            answer_digest=digests[response.pk],
            scale=scales[criterion.name],
            criterion=criterion.name,
            value=0 if criterion.marker else opinion("model", response, criterion.values),
            manual_revision=1,
        )
        for response in Response.objects.filter(sitting__run__test=test).select_related("sitting")
        for criterion in wordings[response.wording_id].question.criteria(test.scheme)
    )


class Lab:
    """`opinion(who, response, levels)` gives the main score; `who` is 0, 1, ... or "lead".

    It writes ratings in bulk, since thousands of them at the desk would take minutes.
    """

    def __init__(self, study, raters, opinion):
        self.study, self.raters, self.opinion = study, raters, opinion
        self.judgements = 0  # one for each card that is rated or decided
        self._slots = defaultdict(list)
        tests = list(study.tests.all())
        self._manuals = {pk: m.pk for test in tests for pk, m in manuals_in_force(test).items()}
        rules = {
            pk: Rules(test.scheme, wording.question)
            for test in tests
            for pk, wording in wordings_of(test).items()
        }
        held = Holding.objects.filter(round__study=study).select_related("response__sitting")
        responses = {holding.slot_id: holding.response for holding in held}
        for slot in Slot.objects.filter(card__round__study=study, is_rated=True):
            self._slots[slot.card_id].append((slot, rules[slot.wording_id], responses.get(slot.pk)))

    def play(self):
        while self.turn():
            pass
        return self

    def play_one_first(self):
        """Each rater goes on until no more comes, and the lead decides only when nothing moves."""
        while True:
            before = self.judgements
            for who in range(len(self.raters)):
                self.rate(who)
                while self.work():
                    self.rate(who)
            if self.judgements == before and not self.turn():
                return

    def play_by_turns(self):
        """Raters of unequal speed rate a few cards each, and the lead and the job keep up."""
        while self.turn(most=70):
            pass

    def turn(self, most=None):
        """Everyone does what waits for them, and then the job does. Say whether anyone did."""
        before = self.judgements
        for who in range(len(self.raters)):
            self.rate(who, most and most * (who + 1))
        self.settle()
        return self.work() or self.judgements > before

    def work(self):
        wake_assistance(self.study.pk)
        waiting = self.study.jobs.filter(kind=JOB_KIND, state="pending")
        return sum(work(job.pk) for job in waiting)

    def values(self, who, card):
        """A slot, a criterion's name and a value, for all that is to be rated on the card."""
        said_no = False
        for slot, rules, response in self._slots[card]:
            if slot.is_withheld or (slot.follows_up and said_no):
                continue
            main, *markers = rules.criteria
            value = self.opinion(who, response, main.values)
            said_no |= rules.is_gate and value == rules.value_of_no
            yield slot, main.name, value
            yield from ((slot, marker.name, 0) for marker in markers)

    @transaction.atomic
    def rate(self, who, most=None):
        own = Assignment.objects.filter(rater__study=self.study, rater__user=self.raters[who])
        waiting = own.filter(state="waiting")
        if most and (later := waiting.order_by("position")[most:].first()):
            waiting = waiting.filter(position__lt=later.position)
        cards = dict(waiting.values_list("pk", "card"))
        sent = Submission.objects.bulk_create(
            Submission(client_id=uuid.uuid4(), assignment_id=pk, action="rate", independent=True)
            for pk in cards
        )
        rows = (
            (submission.pk, slot.pk, self._manuals[slot.wording_id], name, value)
            for submission in sent
            for slot, name, value in self.values(who, cards[submission.assignment_id])
        )
        insert_rows(Rating, ["submission", "slot", "manual", "criterion", "value"], rows)
        last = Subquery(Submission.objects.filter(assignment=OuterRef("pk")).values("pk"))
        waiting.update(state="rated", revision=1, counted=last, latest=last)
        unfinished = Assignment.objects.filter(state="waiting").values("card")
        rated = Card.objects.filter(round__study=self.study, state="open", is_pending=False)
        for card in rated.exclude(pk__in=unfinished).prefetch_related("test"):
            restate(card)
        self.judgements += len(cards)

    def decision(self, card, scores):
        """For the disputed ones among a case's scores."""
        slots = {slot.position: rest for slot, *rest in self._slots[card]}
        self.judgements += 1
        return [
            Judgement(
                answer=score["answer"],
                criterion=score["criterion"],
                value=self.opinion("lead", response, rules.criteria[0].values),
            )
            for score in scores
            if score["origin"] == "disputed"
            for rules, response in [slots[score["answer"]]]
        ]

    def settle(self):
        while cards := list(disputes(self.study, None)):
            for card in cards:
                case = case_of(card := open_card(card, by=COMMAND))
                values = self.decision(card.pk, [dict(score) for score in case.scores])
                decide(card, values=values, reason="Manual.", based_on=case.revision, by=COMMAND)
