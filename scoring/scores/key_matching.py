"""Scoring answers by their keys. Verdicts are derived, so they follow the key and the mode."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property

from django.db import transaction
from django.utils.crypto import salted_hmac

from runs.models import Question, Response, Test
from runs.models.schemes import Criterion, Scheme
from runs.models.tests import manuals_in_force
from scoring.models import Card, Holding, Matching
from scoring.scores.keys import Key
from scoring.scores.rules import Scores
from scoring.scores.slots import SlotScores
from scoring.scores.versions import identity_of, rules_version, shared_wordings
from tomlab.core.cache import as_read, cached
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record

Mode = Matching.Mode


def matching_of(test: Test) -> Matching:
    return matchings_of([test])[test.pk]


def matchings_of(tests: Sequence[Test]) -> dict[int, Matching]:
    """By the test's id."""
    stored = {matching.test_id: matching for matching in Matching.objects.filter(test__in=tests)}
    return {test.pk: stored.get(test.pk) or Matching(test=test, seed=_seed(test)) for test in tests}


@transaction.atomic
def set_matching(*, test: Test, mode: str, by: Actor, audit_share: float | None = None) -> Matching:
    """`audit_share` of the cards with matched answers go to raters all the same. None keeps it."""
    if mode not in Mode.values:
        raise InputError(f'There is no matching mode "{mode}". Choose off, strict or tolerant.')
    if audit_share is not None and not 0 <= audit_share <= 1:
        raise InputError("The audit's share lies between none and all of the matched answers.")
    matching, _ = Matching.objects.select_for_update().get_or_create(
        test=test, defaults={"seed": _seed(test)}
    )
    wanted = mode, matching.audit_share if audit_share is None else audit_share
    if wanted != (matching.mode, matching.audit_share):
        matching.mode, matching.audit_share = wanted
        matching.save()
        details = {"test": test.pk, "mode": str(mode), "audit_share": matching.audit_share}
        record(by, "set key matching", test.study, **details)
    return matching


def is_uncertainty(criterion: Criterion) -> bool:
    return criterion.marker and criterion.name == "uncertainty"


def can_match(scheme: Scheme, question: Question) -> bool:
    """A key tells right from wrong. Finer levels and other criteria take a rater."""
    main, *others = question.criteria(scheme)
    return len(main.levels) == 2 and all(map(is_uncertainty, others))


class Matcher:
    """A test's keys as they are now. Each distinct answer is read once."""

    def __init__(self, test: Test, mode: str, rated: Mapping[int, Scores] | None = None) -> None:
        """Pass the test's scores by slot if you have them."""
        self.test, self.mode, self._rated = test, mode, rated
        self.manuals = as_read(("manuals", identity_of(test)), lambda: manuals_in_force(test))
        self.wordings = shared_wordings(test)
        self._keys: dict[int, Key | None] = {}
        keys = [
            (pk, w.text, w.options, w.story_text.text, w.story_text.language, m.key, m.alternatives)
            for pk, w in self.wordings.items()
            if (m := self.manuals.get(pk))
        ]
        described = repr([mode, rules_version(test, self.wordings), keys])
        self.version = hashlib.sha256(described.encode()).hexdigest()
        # It grows as answers are read; each reading holds for as long as the keys do.
        self._read: dict[tuple[int, str, str], int | None] = cached(
            ("readings", identity_of(test), mode), self.version, dict
        )

    def value(self, wording: int, text: str, status: str) -> int | None:
        """The score on the main criterion, or None where a rater has to give it."""
        value = self.reading(wording, text, status)
        return None if value is None or (wording, text.strip()) in self._overruled else value

    def reading(self, wording: int, text: str, status: str) -> int | None:
        """The same, whatever raters have said."""
        if (answer := (wording, text, status)) not in self._read:
            is_right = self._is_right(wording, text.strip(), status)
            levels = self.test.scheme.main_criterion.values
            self._read[answer] = None if is_right is None else levels[is_right]
        return self._read[answer]

    def _is_right(self, wording: int, text: str, status: str) -> bool | None:
        if not text or not (key := self._key(wording)):
            return None
        if self.mode == Mode.STRICT:
            return key.strict(text)
        return key.tolerant(text) if status == Response.Status.ANSWERED else None

    def _key(self, pk: int) -> Key | None:
        if pk not in self._keys:
            wording, scheme = self.wordings.get(pk), self.test.scheme
            self._keys[pk] = None
            if wording and pk in self.manuals and can_match(scheme, wording.question):
                self._keys[pk] = Key(
                    self.manuals[pk].key,
                    self.manuals[pk].alternatives,
                    type=wording.question.type,
                    question=wording.text,
                    options=wording.options,
                    story=wording.story_text.text,
                    language=wording.story_text.language,
                    marks_uncertainty=len(wording.question.criteria(scheme)) > 1,
                )
        return self._keys[pk]

    @cached_property
    def _overruled(self) -> set[tuple[int, str]]:
        """Answers whose card raters scored otherwise. A later twin is to share that score."""
        scheme = self.test.scheme
        if scheme.card != "answer":  # there, the same words on another card are no twin
            return set()
        held = Holding.objects.filter(slot__card__test=self.test, slot__card__response=None)
        held = held.exclude(slot__card__state=Card.State.OPEN)
        answers = held.values_list("slot", "response__wording", "response__text").distinct()
        read = {
            (slot, wording, text.strip()): value
            for slot, wording, text in answers
            if (value := self.reading(wording, text, Response.Status.ANSWERED)) is not None
        }
        rated = self._rated
        if read and rated is None:
            rated = SlotScores(self.test, self.wordings).by_slot
        return {
            (wording, text)
            for (slot, wording, text), value in read.items()
            if rated and (score := rated.get(slot, {}).get(scheme.main_criterion.name))
            if score.value != value  # or they have yet to settle it
        }


def matcher_of(test: Test, rated: Mapping[int, Scores] | None = None) -> Matcher | None:
    """None while matching is off."""
    mode = matching_of(test).mode
    return None if mode == Mode.OFF else Matcher(test, mode, rated)


def _seed(test: Test) -> str:
    """Known before matching is first set, so that a preview draws the audit that will be dealt."""
    return salted_hmac("audit", f"{test.pk} {test.created_at.timestamp()}").hexdigest()[:32]
