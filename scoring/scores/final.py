"""Each response's final scores. They are derived afresh, and never stored.

On each criterion, the first of these that applies gives the score:

1. its card, once that is fully rated (`rules` says what ratings and decisions add up to);
2. a file, unless a lead has judged that score again and changed it; files that differ give none;
3. the scheme's value for a follow-up that was skipped, or the lowest for a blank answer;
4. the key, if matching is on and no round holds the response.

Otherwise it is unrated, which is never counted as zero.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple

from runs.models import Response, Sitting, Test, Wording
from runs.models.schemes import Criterion
from runs.models.tests import wordings_of
from scoring.models import Card, Holding, ImportedRating
from scoring.scores.key_matching import matcher_of
from scoring.scores.rules import UNRATED, Origin, Rules, Score, corrections, slot_scores

FROM_RATERS = (Origin.DECIDED, Origin.AGREED, Origin.SINGLE)
_BY_PEOPLE = (*FROM_RATERS, Origin.IMPORTED)


class ScoredResponse(NamedTuple):
    id: int
    sitting_id: int
    wording: Wording
    text: str
    status: str
    scores: dict[str, Score]  # by criterion; empty for a question that was not asked


def scored_responses(
    test: Test,
    *,
    sitting: Sitting | None = None,
    with_imported: bool = True,
    hidden: Collection[int] = (),
) -> list[ScoredResponse]:
    """Sitting by sitting, in the test's order.

    Without `with_imported`, no score comes from a file or from the key: agreement takes neither.
    Wherever a blind lead may look, pass the cards that are `hidden` from them, to count as unrated.
    """
    wordings = wordings_of(test)
    rules = {pk: Rules(test.scheme, wording.question) for pk, wording in wordings.items()}
    rated = slot_scores(test, rules, hidden=hidden)
    matcher = matcher_of(test, rated) if with_imported else None
    imported = _from_files(test, sitting) if with_imported else {}
    corrected = _corrected(test) if imported else {}
    responses = Response.objects.visible().filter(sitting__run__test=test)
    if sitting:
        responses = responses.filter(sitting=sitting)
    rows = responses.values_list("pk", "sitting", "wording", "text", "status", "holding__slot")
    scored = []
    for pk, sitting_id, wording, text, status, slot in rows:
        rule, scores = rules[wording], {}
        if status != Response.Status.SKIPPED or rule.can_be_skipped:
            for criterion in rule.criteria:
                score = rated.get((slot, criterion.name), UNRATED)
                if score is UNRATED:
                    given = imported.get((pk, criterion.name), set())
                    score = _without_raters(rule, criterion, text, status, given)
                    if given and (pk, criterion.name) in corrected:
                        score = Score(corrected[pk, criterion.name], Origin.DECIDED)
                if score is UNRATED and matcher and slot is None:  # a dealt one is its raters'
                    score = _matched(rule, criterion, matcher.value(wording, text, status))
                scores[criterion.name] = score
        scored.append(ScoredResponse(pk, sitting_id, wordings[wording], text, status, scores))
    places = {pk: place for place, pk in enumerate(wordings)}
    return sorted(scored, key=lambda response: (response.sitting_id, places[response.wording.pk]))


def raters_values(
    test: Test, criterion: Criterion, hidden: Collection[int] = ()
) -> tuple[dict[int, Wording], dict[int, int]]:
    """The test's wordings by id, and the settled values by slot. A skipped answer has none."""
    wordings = wordings_of(test)
    rules = {pk: Rules(test.scheme, wording.question) for pk, wording in wordings.items()}
    return wordings, {
        slot: score.value
        for (slot, name), score in slot_scores(test, rules, hidden=hidden).items()
        if name == criterion.name and score.origin in FROM_RATERS and score.value is not None
    }


class Final(NamedTuple):
    response: ScoredResponse
    criterion: str
    value: int
    origin: Origin
    slot: int | None  # None for a score from a file

    @property
    def act(self) -> Hashable:
        """Equal for the responses that were scored at one stroke, on one card."""
        return self.slot, None if self.slot else self.response.id, self.criterion

    @property
    def answer(self) -> Hashable:
        """Equal for one distinct answer, which is what a kappa counts."""
        from_file = self.response.wording.pk, self.response.text.strip(), self.value
        return self.slot or from_file, self.criterion


Finals = Mapping[tuple[int, str], Final]  # by response and criterion


def finals_of(test: Test, hidden: Collection[int] = ()) -> dict[tuple[int, str], Final]:
    """The scores that people gave to answers, by response and criterion."""
    held = Holding.objects.filter(slot__card__test=test).exclude(slot__card__state=Card.State.OPEN)
    slots = dict(held.values_list("response", "slot"))
    return {
        (scored.id, name): Final(
            scored,
            name,
            score.value,
            score.origin,
            None if score.origin == Origin.IMPORTED else slots.get(scored.id),
        )
        for scored in scored_responses(test, hidden=hidden)
        if scored.text.strip()
        for name, score in scored.scores.items()
        if score.value is not None and score.origin in _BY_PEOPLE
    }


def _corrected(test: Test) -> dict[tuple[int, str], int]:
    """By response and criterion: the decided value that stands in place of the file's."""
    rows = corrections(test).values_list("response", "criterion", "value")
    return {(response, name): value for response, name, value in rows if value is not None}


def _from_files(test: Test, sitting: Sitting | None) -> dict[tuple[int, str], set[int]]:
    """The values that files gave, by response and criterion."""
    given = ImportedRating.objects.filter(response__sitting__run__test=test)
    given = given.exclude(response__sitting__state=Sitting.State.STAGED)
    if sitting:
        given = given.filter(response__sitting=sitting)
    values = defaultdict(set)
    for response, criterion, value in given.values_list("response", "criterion", "value"):
        values[response, criterion].add(value)
    return values


def _matched(rules: Rules, criterion: Criterion, value: int | None) -> Score:
    if value is None:
        return UNRATED
    # The only other criterion that matching allows is the marker, which such an answer lacks.
    return Score(value if criterion is rules.criteria[0] else criterion.values[0], Origin.MATCHED)


def _without_raters(
    rules: Rules, criterion: Criterion, text: str, status: str, imported: set[int]
) -> Score:
    if len(imported) == 1:
        return Score(min(imported), Origin.IMPORTED)
    if imported:  # two files differ; a round settles that
        return Score(None, Origin.DISPUTED)
    if status == Response.Status.SKIPPED:
        return rules.skipped(criterion)
    if status in (Response.Status.BLANK, Response.Status.ANSWERED) and not text.strip():
        return Score(criterion.values[0], Origin.BLANK)
    return UNRATED
