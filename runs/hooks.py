"""What this package needs from scoring, which it may not import."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from django.db.models import QuerySet

from runs.models import Response, Sitting, Test, Upload
from tomlab.core.hooks import loaded
from tomlab.labs.audit import Actor
from tomlab.labs.models import User

FileScores = dict[tuple[str, str], int]  # of one answer, by rater and criterion
FINAL = ""  # in place of a rater: the score that was settled on
COUNTING = "count scores"  # the kind of the job behind `count_ratings`
ScoredAnswer = tuple[int, int, str, FileScores]  # after its response's and its wording's id


class Scoring(Protocol):
    def is_blind(self, user: User | None, test: Test) -> bool:
        """Whether this lead must not yet see the test's answers beside their source."""

    def require_unblinded(self, *tests: Test, by: Actor) -> None:
        """Raise PermissionDenied if they must not; pages then offer to lift the blinding."""

    def show_answers(self, *tests: Test, sittings: QuerySet[Sitting], by: Actor) -> None:
        """Refuse a blind lead, and note for the methods who saw these answers with their source."""

    def stored_scores(self, sittings: Collection[int]) -> dict[int, FileScores]:
        """What files have said of these sittings' responses, by response."""

    def scored_by_others(self, upload: Upload) -> dict[int, int]:
        """In its sittings, the responses that another upload has scored, with that upload's id."""

    def has_imported_ratings(self, test: Test) -> bool:
        """Whether a file has scored any of its responses."""

    def stage_ratings(
        self, upload: Upload, answers: Sequence[ScoredAnswer], *, are_new: bool
    ) -> list[int]:
        """Write a batch of its scores, for new sittings or for stored ones. Nobody sees them yet.

        Returns the cards that `count_ratings` needs.
        """

    def count_ratings(
        self,
        upload: Upload,
        change: Callable[[], object],
        cards: Iterable[int] | None = None,
        *,
        are_new: bool = False,
        by: Actor,
    ) -> None:
        """Store or undo it by `change`, in one transaction, and have its ratings count or not."""

    def refuse_losing_work(self, upload: Upload) -> None:
        """Raise ConflictError if work in tomlab rests on its scores alone. Needs a transaction."""

    def clear_ratings(self, upload: Upload) -> None:
        """Delete its ratings, unless it is stored."""

    def remove_empty_round(self, test: Test) -> None:
        """The imported round exists for its cards' sake."""

    def pin_imported_totals(self, test: Test) -> None:
        """Note what the totals from files are out of, since the test is about to change."""

    def following_renames(self, tests: QuerySet[Test]) -> AbstractContextManager[None]:
        """Around an edit: what was saved about these tests' results takes up any new name."""

    def agreement_in_words(self, test: Test) -> list[str]:
        """A sentence on each pair of raters, and one on the differences to decide."""

    def asking_page(self, test: Test) -> str:
        """Where models are asked to write this test's stories. Empty if it has its own."""

    def with_own_stories(self, tests: QuerySet[Test]) -> QuerySet[Test]:
        """Those of these that have no `asking_page`."""

    def decided_answers(self, test: Test) -> set[str]:
        """As raters saw them. Any of these may have been made an example in the manual."""

    def is_in_a_round(self, responses: QuerySet[Response]) -> bool:
        """Whether any of these was dealt to a rater, or decided, in tomlab."""

    def forget_sittings(
        self, test: Test, sittings: QuerySet[Sitting], emptied_runs: Collection[int]
    ) -> None:
        """Take their answers out of all rounds and snapshots, so that they can be deleted."""


def scoring() -> Scoring:
    implementation: Scoring = loaded("scoring_for_runs")[0]
    return implementation
