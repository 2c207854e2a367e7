"""What a round could take from a test, read once however many rounds are tried on it."""

from functools import cached_property
from typing import NamedTuple

from runs.models import Response, Sitting, Test, Wording
from scoring.assist.matching import Matcher, Mode, matching_of
from scoring.rating.models import Card, ImportedRating


class Answer(NamedTuple):
    id: int
    sitting_id: int
    run_id: int
    wording_id: int
    text: str  # without outer spaces
    status: str
    is_held: bool
    is_waiting: bool  # it has text, and no round holds it


class Pool:
    def __init__(self, test: Test) -> None:
        self.test, self.matching = test, matching_of(test)
        self._matchers: dict[str, Matcher] = {}

    @cached_property
    def wordings(self) -> dict[int, Wording]:
        wordings = Wording.objects.filter(question__story__test=self.test)
        return wordings.select_related("question__story", "story_text").in_bulk()

    @cached_property
    def answers(self) -> list[Answer]:
        """Of the sittings that have ended, oldest first."""
        ended = Sitting.objects.filter(run__test=self.test, state=Sitting.State.ENDED)
        runs = dict(ended.values_list("pk", "run"))
        responses = Response.objects.filter(sitting__in=ended)
        if self.test.scheme.card == "answer":  # otherwise held ones are context
            responses = responses.filter(holding=None)
        rows = responses.values_list("pk", "sitting", "wording", "text", "status", "holding")
        return sorted(
            Answer(pk, sitting, runs[sitting], wording, text, status, held, bool(text) and not held)
            for pk, sitting, wording, whole, status, holding in rows.order_by()
            if sitting in runs  # one may have ended between the two queries
            for text, held in [(whole.strip(), holding is not None)]
        )

    @cached_property
    def earlier(self) -> dict[str, int]:
        """The cards that there are, by fingerprint."""
        # The oldest wins: a card that is rated afresh shares its fingerprint with the copy.
        cards = Card.objects.filter(test=self.test, is_repeat=False).order_by("-pk")
        return dict(cards.values_list("fingerprint", "pk"))

    @cached_property
    def imported(self) -> dict[int, set[int]]:
        """The scores that files gave on the main criterion, by response."""
        scores = ImportedRating.objects.filter(
            response__sitting__run__test=self.test, criterion=self.test.scheme.main_criterion.name
        )
        values: dict[int, set[int]] = {}
        for response, value in scores.values_list("response", "value"):
            values.setdefault(response, set()).add(value)
        return values

    def matcher(self, mode: str) -> Matcher | None:
        if mode != Mode.OFF and mode not in self._matchers:
            self._matchers[mode] = Matcher(self.test, mode)
        return self._matchers.get(mode)
