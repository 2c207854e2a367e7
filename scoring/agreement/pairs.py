"""The two independent ratings of each answer, paired and counted. Every kappa starts here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, product
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Sum, When

from runs.models import Test, Upload, Wording
from runs.models.schemes import Criterion
from scoring.blinding.leads import story_codes_among
from scoring.blinding.locks import hidden_cards
from scoring.models import Assignment, Card, Rater, Rating, Slot, Submission
from scoring.models.ratings import UNUSUAL_SLOT
from scoring.scores.versions import identity_of
from tomlab.core.cache import as_read, cached_parts
from tomlab.core.database import Joined
from tomlab.core.queries import written_once
from tomlab.labs.models import User
from tomlab.stats.agreement import Kappa, cohen_kappa

# Raters are paired once for each card, not for each rating: that is twice as fast.
_CARD = "submission__counted_for__card"
_TEXT = f"{_CARD}__story_text"
_PARTNER = f"{_CARD}__assignments"
_OTHER = f"{_PARTNER}__counted__ratings"
FIRST, SECOND = "submission__counted_for__rater", f"{_PARTNER}__rater"
VALUES = ("value", f"{_OTHER}__value")

Cells = Counter[tuple[int, int]]  # (first rater's value, second rater's value) -> how often

_Story = tuple[int, int]  # the ids of a test and of a story's text
_Row = tuple[int, tuple[Any, ...]]  # a wording's id, and the rest of a `PairCount`


class QuestionLabel(NamedTuple):
    """What a wording's answers are grouped and named by."""

    question: int
    question_code: str
    role: str
    story: int
    story_code: str
    language: str
    wording: int


class PairCount(NamedTuple):
    """The pairs that are alike in the first five of these."""

    asked: QuestionLabel
    criterion: str
    is_repeat: bool
    raters: tuple[int, int]
    cell: tuple[int, int]
    answers: int
    responses: int
    # An array of each rater's submission ids, which give their order and tell cards apart.
    submissions: tuple[Any, Any]


def paired(
    tests: Sequence[Test | int],
    where: Q | None = None,
    *,
    routes: Sequence[str] = (Card.Route.USUAL,),
) -> QuerySet[Rating]:
    """The first rater's rating of each complete pair; `SECOND` and `VALUES` reach the other's.

    By default, without the answers that were later rated afresh, the cards that an assisted round
    picked for a second rater, and fillers. Never with answers that are still being uploaded.
    """
    # Conditions in one filter() call share their join, and values() reuses it.
    return Rating.objects.filter(
        Q(slot__successor=None) if where is None else where,
        ~Q(submission__upload__in=_unstored(tests=tests)),
        **{
            f"{_CARD}__test__in": tests,
            f"{_CARD}__route__in": routes,
            f"{SECOND}__gt": F(FIRST),
            f"{_OTHER}__slot": F("slot"),
            f"{_OTHER}__criterion": F("criterion"),
        },
    )


class PairCounts(list[PairCount]):
    version: object  # equal for equal counts
    whose: int | None  # the reader, if some cards are hidden from them


def pair_counts(tests: Sequence[Test], reader: User | None = None) -> dict[int, PairCounts]:
    """By test, without the cards that are hidden from the reader.

    A story's counts are cached under its version, so that a new rating costs one story's count.
    """
    if not tests:
        return {}
    hidden = _hidden_from(reader, tests[0].study_id)
    whose = reader.pk if reader and hidden.exists() else None
    identities = {test.pk: identity_of(test) for test in tests}
    found = _versions(ids := tuple(identities), hidden if whose else None)
    versions = {key: (identities[key[0]], own) for key, own in found.items()}

    def count(due: list[_Story]) -> dict[_Story, list[_Row]]:
        texts = [text for _, text in due]
        if whose:
            counted = _grouped(_of_stories(*texts, tests=ids, hidden=hidden))
        else:
            counted = _grouped(_all_of_stories(*texts, tests=ids))
        return {story: counted[story] for story in due}

    stories = cached_parts(("pairs", tests[0].study_id, whose), versions, count, is_whole=False)
    labels = question_labels(tests, reader)
    counts = {}
    for test in identities:
        own = {story: version for story, version in versions.items() if story[0] == test}
        counts[test] = PairCounts(_counts(map(stories.__getitem__, own), labels))
        counts[test].version, counts[test].whose = (own, labels), whose
    return counts


def pair_counts_where(test: Test, where: Q, reader: User | None) -> list[PairCount]:
    """Of any of a test's pairs, even those that were rated afresh."""
    pairs = paired([test], where).exclude(slot__card__in=_hidden_from(reader, test.study_id))
    return _counts(_grouped(_alike(pairs)).values(), question_labels([test], reader))


def main_cells(test: Test) -> tuple[Criterion, dict[tuple[int, int], Cells]]:
    """By pair of raters, those of the test's first kappa. Quicker for a process that asks once."""
    scheme = test.scheme
    controls = Wording.objects.filter(
        question__story__test=test, question__role__in=scheme.control_roles
    )
    is_control = Q(slot__wording__in=controls)
    for asked, criterion in product((~is_control, is_control), scheme.criteria):
        where = asked & Q(slot__successor=None, criterion=criterion.name)
        pairs = paired([test], where & Q(**{f"{_CARD}__is_repeat": False}))
        found: dict[tuple[int, int], Cells] = defaultdict(Counter)
        rows = pairs.values_list(FIRST, SECOND, *VALUES).annotate(Count("pk"))
        for first, second, x, y, n in rows:
            found[first, second][x, y] = n
        if found:
            return criterion, found
    return scheme.main_criterion, {}


def question_labels(tests: Sequence[Test], reader: User | None = None) -> dict[int, QuestionLabel]:
    """By wording. To a blind reader, the versions of an experiment's scenario are one story."""
    if reader and any(test.experiment_definition is not None for test in tests):
        return _labels(tests, reader)
    return as_read(("labels", *map(identity_of, tests)), lambda: _labels(tests, None))


def _labels(tests: Sequence[Test], reader: User | None) -> dict[int, QuestionLabel]:
    codes = story_codes_among(tests, reader)
    wordings = Wording.objects.filter(question__story__test__in=tests).order_by("pk")
    rows = wordings.values_list(
        "pk",
        "question",
        "question__code",
        "question__role",
        "question__story",
        "question__story__test",
        "story_text__language",
    )
    stories: dict[tuple[int, str], int] = {}
    questions: dict[tuple[int, str], int] = {}
    labels = {}
    for pk, own_question, code, role, own_story, test, language in rows:
        story = stories.setdefault((test, codes[own_story]), own_story)
        question = questions.setdefault((story, code), own_question)
        labels[pk] = QuestionLabel(question, code, role, story, codes[own_story], language, pk)
    return labels


def rater_names(study_id: int, *, in_tomlab: bool = False) -> dict[int, str]:
    raters = Rater.objects.filter(study=study_id).select_related("user")
    return {r.pk: str(r) for r in raters if r.kind == Rater.Kind.PERSON or not in_tomlab}


def distinct_cells(counts: Iterable[PairCount]) -> Cells:
    cells: Cells = Counter()
    for count in counts:
        cells[count.cell] += 0 if count.is_repeat else count.answers
    return cells


def table_of(cells: Cells, criterion: Criterion) -> list[list[int]]:
    values = criterion.values
    return [[cells[first, second] for second in values] for first in values]


def kappa_of(cells: Cells, criterion: Criterion) -> Kappa:
    """For pages with hundreds: each interval takes a millisecond, and a new rating changes few."""
    return _kappa(tuple(map(tuple, table_of(cells, criterion))))


_kappa = lru_cache(5_000)(cohen_kappa)


def _hidden_from(reader: User | None, study_id: int) -> QuerySet[Card]:
    return hidden_cards(study_id, reader.pk) if reader else Card.objects.none()


def _versions(tests: tuple[int, ...], hidden: QuerySet[Card] | None) -> dict[_Story, tuple]:
    """All that a story's counts depend on. A submission's id stands for its ratings.

    Revisions only grow. Without them, a withdrawal would bring an earlier version back.
    """
    submissions = _all_given(tests=tests) if hidden is None else _given(tests=tests, hidden=hidden)
    of_slots = {text: rest for text, *rest in _unusual_slots(tests=tests)}
    unstored = _all_unstored(tests=tests)
    return {
        (test, text): (given, of_slots.get(text), [pk for own, pk in unstored if own == test])
        for test, text, *given in submissions
    }


def _unstored(*, tests: Sequence[Test | int]) -> QuerySet[Upload]:
    return Upload.objects.filter(test__in=tests).exclude(state=Upload.State.STORED)


@written_once
def _all_unstored(*, tests: tuple[int, ...]) -> QuerySet:
    has_rated = Exists(Submission.objects.filter(upload=OuterRef("pk")))
    return _unstored(tests=tests).filter(has_rated).order_by("pk").values_list("test", "pk")


def _given(*, tests: tuple[int, ...], hidden: Iterable[Card] = ()) -> QuerySet:
    dealt = Assignment.objects.filter(card__test__in=tests).exclude(card__in=hidden)
    submissions: QuerySet = dealt.values_list("card__test", "card__story_text").annotate(
        given=Joined("counted"),
        revisions=Sum("revision"),
        repeats=Joined(Case(When(card__is_repeat=True, then="card"))),
    )
    return submissions


_all_given = written_once(_given)


@written_once
def _unusual_slots(*, tests: tuple[int, ...]) -> QuerySet:
    slots = Slot.objects.filter(UNUSUAL_SLOT, card__test__in=tests)
    rows: QuerySet = slots.values_list("card__story_text").annotate(
        ids=Joined("pk"), weights=Joined("weight"), successors=Joined("successor")
    )
    return rows


def _of_stories(*texts: int, tests: tuple[int, ...], hidden: Iterable[Card] = ()) -> QuerySet:
    pairs = paired(tests, Q(slot__successor=None, **{f"{_TEXT}__in": texts}))
    return _alike(pairs.exclude(**{f"{_CARD}__in": hidden}))


_all_of_stories = written_once(_of_stories)


def _alike(pairs: QuerySet[Rating]) -> QuerySet:
    alike = "slot__wording", "criterion", f"{_CARD}__is_repeat", FIRST, SECOND, *VALUES
    rows: QuerySet = pairs.values_list(f"{_CARD}__test", _TEXT, *alike).annotate(
        responses=Sum("slot__weight"),
        first_ids=Joined("submission"),
        second_ids=Joined(f"{_PARTNER}__counted"),
    )
    return rows


def _grouped(rows: Iterable[tuple[Any, ...]]) -> defaultdict[_Story, list[_Row]]:
    import numpy as np

    stories = defaultdict(list)
    for test, text, wording, name, is_repeat, first, second, x, y, responses, *sent in sorted(rows):
        ids = tuple(np.fromstring(joined, dtype=np.int64, sep=",") for joined in sent)
        rest = name, bool(is_repeat), (first, second), (x, y), len(ids[0]), responses, ids
        stories[test, text].append((wording, rest))
    return stories


def _counts(stories: Iterable[list[_Row]], labels: dict[int, QuestionLabel]) -> list[PairCount]:
    rows = sorted(chain.from_iterable(stories), key=itemgetter(0))
    return [PairCount(labels[wording], *rest) for wording, rest in rows]
