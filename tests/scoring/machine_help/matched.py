"""Turning key matching on in tests, and reading what it did."""

from runs.models import Manual
from scoring.report.chapters import account_of
from scoring.scores.final import scored_responses
from scoring.scores.key_matching import set_matching
from tests.rating import waiting
from tomlab.labs.audit import COMMAND

MATCHED, KEY = "matched to the key", "Key 1.1"


def match(test, mode="tolerant", share=0):
    set_matching(test=test, mode=mode, audit_share=share, by=COMMAND)


def scores(test, criterion="score"):
    return [tuple(r.scores[criterion]) for r in scored_responses(test)]


def rekey(test, key, question="1"):
    for wording in test.current_wordings().filter(question__code=question):
        Manual.objects.create(wording=wording, revision=wording.manuals.count() + 1, key=key)


def methods(test):
    return " ".join(account_of(test).scoring_sentences)


def to_rate(study, user):
    return sorted([a.text for a in c.face.answers if a.criteria] for c in waiting(study, user))
