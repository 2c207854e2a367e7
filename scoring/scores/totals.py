"""The one engine that turns scores into totals, and the totals of a test's sittings."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import compress
from typing import NamedTuple

from runs.models import ImportedTotal, Sitting, Test, Wording
from runs.models.schemes import MAIN_SCALE, Scale, Scheme
from scoring.models import Exclusion
from scoring.scores.exclusions import left_out_sittings, standing_exclusions, uncounted_wordings
from scoring.scores.final import Reply, ScoredTest
from scoring.scores.rules import UNRATED
from scoring.scores.versions import shared_wordings
from tomlab.core.database import batches

_Values = tuple[int | None, ...]  # None while there is no score


class Asked(NamedTuple):
    """A question, as far as totals depend on it."""

    story: object  # equal for the questions that belong together
    kind: str
    role: str
    type: str
    tags: Mapping[str, str]


class Part(NamedTuple):
    points: int
    maximum: int
    complete: bool


class Total(NamedTuple):
    scale: str
    label: str
    points: float  # of what is scored so far
    maximum: int
    complete: bool
    imported: bool = False  # the total itself came from a file


class SittingTotals(NamedTuple):
    sitting: Sitting
    totals: dict[str, Total]  # by scale


class _StoryRule(NamedTuple):
    story: object
    span: slice  # of a paper's questions
    # From the story's values on the scale's criterion, and on the main one.
    part: Callable[[_Values, _Values], Part | None]


class Totaller:
    """Adds up sittings' replies. What a scale takes of a set of questions is worked out once."""

    def __init__(
        self, scheme: Scheme, asked: Mapping[int, Asked], *, drop_failed_controls: bool = False
    ) -> None:
        self.scheme, self.asked, self._drop = scheme, asked, drop_failed_controls
        self._papers: dict[tuple[int, ...], _Paper] = {}
        self._rules: dict[object, Callable[[_Values, _Values], Part | None]] = {}

    def totals(self, replies: Sequence[Reply]) -> list[Total]:
        """For each scale that the sitting was asked anything of, and always the main one."""
        scales = self._paper(replies).scales
        return [
            Total(scale.name, scale.label, *added(parts.values()))
            for scale, parts in zip(scales, self.parts(replies, scales), strict=True)
            if parts or scale.name == MAIN_SCALE
        ]

    def parts(self, replies: Sequence[Reply], scales: Iterable[Scale]) -> list[dict[object, Part]]:
        """What each story adds to each of these scales, for the stories that it takes in."""
        paper = self._paper(replies)
        values = cache(partial(paper.values, replies))
        return [paper.parts(scale, values) for scale in scales]

    def story_rule(
        self, scale: Scale, roles: tuple[str, ...], chosen: tuple[bool, ...]
    ) -> Callable[[_Values, _Values], Part | None]:
        key = scale.model_dump_json(), roles, chosen
        if key not in self._rules:
            rule = partial(_story_part, self.scheme, scale, self._drop, roles, chosen)
            self._rules[key] = cache(rule)
        return self._rules[key]

    def _paper(self, replies: Sequence[Reply]) -> "_Paper":
        items = tuple([reply.item for reply in replies])
        if items not in self._papers:
            self._papers[items] = _Paper(self, replies)
        return self._papers[items]


class _Paper:
    """The questions that some sittings were all asked."""

    def __init__(self, totaller: Totaller, replies: Sequence[Reply]) -> None:
        self._totaller, self._replies = totaller, replies
        self._asked = [totaller.asked[reply.item] for reply in replies]
        self._stories: dict[object, list[int]] = defaultdict(list)
        for place, asked in enumerate(self._asked):
            self._stories[asked.story].append(place)
        self._order = [place for places in self._stories.values() for place in places]
        self._main = totaller.scheme.main_criterion.name
        # By the scale's id, which it keeps for as long as it is here.
        self._rules: dict[int, tuple[Scale, list[_StoryRule]]] = {}

    @cached_property
    def scales(self) -> list[Scale]:
        return list(scales_of(self._totaller.scheme, (asked.tags for asked in self._asked)))

    def values(self, replies: Sequence[Reply], criterion: str) -> _Values:
        """Story by story."""
        return tuple([replies[at].scores.get(criterion, UNRATED).value for at in self._order])

    def parts(self, scale: Scale, values: Callable[[str], _Values]) -> dict[object, Part]:
        if id(scale) not in self._rules:
            self._rules[id(scale)] = scale, list(self._story_rules(scale))
        own = values(scale.criterion)
        main = own if scale.criterion == self._main else values(self._main)
        return {
            story: part
            for story, span, part_of in self._rules[id(scale)][1]
            if (part := part_of(own[span], main[span]))
        }

    def _story_rules(self, scale: Scale) -> Iterator[_StoryRule]:
        taken = [
            scale.criterion in reply.scores
            and scale.select.includes(role=a.role, kind=a.kind, type=a.type, tags=a.tags)
            for reply, a in zip(self._replies, self._asked, strict=True)
        ]
        end = 0
        for story, places in self._stories.items():
            start, end = end, end + len(places)
            if any(chosen := tuple(taken[place] for place in places)):
                roles = tuple(self._asked[place].role for place in places)
                rule = self._totaller.story_rule(scale, roles, chosen)
                yield _StoryRule(story, slice(start, end), rule)


def added(parts: Collection[Part]) -> Part:
    if not parts:
        return Part(0, 0, complete=False)
    points, maxima, complete = zip(*parts, strict=True)
    return Part(sum(points), sum(maxima), all(complete))


def scales_of(scheme: Scheme, tags: Iterable[Mapping[str, str]]) -> Iterator[Scale]:
    """The scheme's scales, with one for each value of each tag where it asks for that."""
    pairs = sorted({pair for of_one in tags for pair in of_one.items()})
    names = {scale.name for scale in scheme.scales}
    is_one_of_several = sum(scale.per_tag for scale in scheme.scales) > 1
    for scale in scheme.scales:
        if not scale.per_tag:
            yield scale
            continue
        for tag, value in pairs:
            if scale.select.tags.get(tag, value) == value:
                part = narrowed(scale, tag, value)
                name = part.name
                label = f"{scale.label}, {name}" if is_one_of_several else part.label
                while name in names:  # the first keeps the short name, as norms and comparisons do
                    name = f"{scale.name}, {name}"
                names.add(name)
                yield part.model_copy(update={"name": name, "label": label})


def narrowed(scale: Scale, tag: str, value: str) -> Scale:
    select = scale.select.model_copy(update={"tags": {**scale.select.tags, tag: value}})
    name = f"{tag}: {value}"
    return scale.model_copy(
        update={"name": name, "label": name[0].upper() + name[1:], "select": select}
    )


def sittings_of(test: Test) -> list[Sitting]:
    """With their runs, sources and conditions."""
    sittings = list(Sitting.objects.visible().filter(run__test=test).order_by("run", "pk"))
    runs = test.runs.select_related("source", "condition").in_bulk()
    for sitting in sittings:
        sitting.run = runs[sitting.run_id]
    return sittings


def totaller_of(
    test: Test, wordings: Mapping[int, Wording], *, drop_failed_controls: bool = False
) -> Totaller:
    asked = {
        q.pk: Asked(q.story_id, q.story.kind, q.role, q.type, q.all_tags)
        for q in (wording.question for wording in wordings.values())
    }
    return Totaller(test.scheme, asked, drop_failed_controls=drop_failed_controls)


def sitting_totals(test: Test, scored: ScoredTest | None = None) -> list[SittingTotals]:
    """For each sitting that is not excluded. Pass the test's scores if you have them."""
    scored, exclusions = scored or ScoredTest(test), standing_exclusions(test)
    left_out = left_out_sittings(test, exclusions, scored)
    counted = [sitting for sitting in sittings_of(test) if sitting.pk not in left_out]
    return totals_of(test, counted, scored, exclusions)


def totals_of(
    test: Test, sittings: Iterable[Sitting], scored: ScoredTest, exclusions: Sequence[Exclusion]
) -> list[SittingTotals]:
    """Without those that have arrived since the scores were read."""
    uncounted = uncounted_wordings(test, exclusions, scored.wordings)
    drop = test.drop_failed_controls
    totaller = totaller_of(test, scored.wordings, drop_failed_controls=drop)
    # A file's total cannot follow a change in what counts, so it is not used after one.
    is_whole = not drop and all(exclusion.sitting_id for exclusion in exclusions)
    rules = ("", _rule(test.scheme))
    from_files = ImportedTotal.objects.filter(sitting__run__test=test, rule__in=rules)
    imported = {total.sitting_id: total for total in from_files} if is_whole else {}
    full_marks = _full_marks(test) if imported else {}
    found = []
    for sitting in (one for one in sittings if one.pk in scored.sittings):
        own = scored.sittings[sitting.pk].counted(uncounted)
        totals = own.derived(("totals", drop), partial(totaller.totals, own.replies))
        by_scale = {total.scale: total for total in totals}
        if (given := imported.get(sitting.pk)) and not (main := by_scale[MAIN_SCALE]).complete:
            maximum = given.maximum or main.maximum or full_marks.get(sitting.language, 0)
            if given.points <= maximum and (main.maximum == maximum or not own.replies):
                points = int(given.points) if given.points.is_integer() else given.points
                by_scale[MAIN_SCALE] = main._replace(
                    points=points, maximum=maximum, complete=True, imported=True
                )
        found.append(SittingTotals(sitting, by_scale))
    return found


def pin_imported_totals(test: Test) -> None:
    """Note what each is out of, and under which rule, before the test changes."""
    loose = ImportedTotal.objects.filter(sitting__run__test=test, rule="")
    if not (sittings := list(loose.values_list("sitting", "sitting__language"))):
        return
    scored, full_marks = ScoredTest(test), _full_marks(test)
    totaller, by_maximum = totaller_of(test, scored.wordings), defaultdict(list)
    for pk, language in sittings:
        replies = scored.sittings[pk].counted().replies if pk in scored.sittings else []
        by_maximum[_maximum(totaller, replies) or full_marks.get(language, 0)].append(pk)
    for maximum, ids in by_maximum.items():
        for batch in batches(ids):
            loose.filter(sitting__in=batch).update(maximum=maximum, rule=_rule(test.scheme))


def _story_part(
    scheme: Scheme,
    scale: Scale,
    drop_failed_controls: bool,
    roles: tuple[str, ...],
    chosen: tuple[bool, ...],
    values: _Values,
    main_values: _Values,
) -> Part | None:
    """What a story's chosen questions add to a scale, after its control questions and its gate."""
    chosen_roles, wrong = list(compress(roles, chosen)), scheme.main_criterion.values[0]
    part = _reduce(scheme, scale, chosen_roles, list(compress(values, chosen)))
    story, controls = list(zip(roles, main_values, strict=True)), []
    if drop_failed_controls and any(role not in scheme.control_roles for role in chosen_roles):
        controls = [value for role, value in story if role in scheme.control_roles]
    if wrong in controls:
        return None
    gates = [value for role, value in story if role == scale.gate] if scale.gate else []
    if wrong in gates:
        part = Part(0, part.maximum, complete=True)
    elif None in gates:
        part = Part(0, part.maximum, complete=False)
    return part._replace(complete=False) if None in controls else part


def _first_right(chances: list[tuple[int, int | None]], best: int) -> Part:
    """Each chance is its points and its score. Those after a right answer no longer matter."""
    maximum = max(points for points, _ in chances)
    for points, value in sorted(chances, key=lambda chance: -chance[0]):
        if value is None:
            return Part(0, maximum, complete=False)
        if value == best:
            return Part(points, maximum, complete=True)
    return Part(0, maximum, complete=True)


def _reduce(scheme: Scheme, scale: Scale, roles: list[str], values: list[int | None]) -> Part:
    criterion = scheme.criterion(scale.criterion)
    assert criterion
    best, complete = criterion.values[-1], None not in values
    if scale.reduce == "first right":
        chances = [scheme.chances_left(scale, role) for role in roles]
        return _first_right(list(zip(chances, values, strict=True)), best)
    if scale.reduce == "all right":
        return Part(int(all(value == best for value in values)), 1, complete)
    if scale.reduce == "count":
        return Part(values.count(scale.value), len(values), complete)
    return Part(sum(filter(None, values)), best * len(values), complete)


def _rule(scheme: Scheme) -> str:
    """Changes when the main scale adds up otherwise. Stored, so it names its fields itself."""
    scale = next(scale for scale in scheme.scales if scale.name == MAIN_SCALE)
    values = next(c.values for c in scheme.criteria if c.name == scale.criterion)
    select = scale.select
    chosen = [sorted(x) for x in (select.roles, select.kinds, select.types, select.tags.items())]
    rule = [scale.criterion, values, chosen, scale.reduce, scale.value, scale.gate]
    return hashlib.sha256(json.dumps(rule).encode()).hexdigest()


def _maximum(totaller: Totaller, replies: list[Reply]) -> int:
    return next(total.maximum for total in totaller.totals(replies) if total.scale == MAIN_SCALE)


def _full_marks(test: Test) -> dict[str, int]:
    """The main scale's maximum in each language, for a sitting that was asked everything."""
    wordings, asked = shared_wordings(test), defaultdict(list)
    for wording in (one for one in wordings.values() if one.is_current):
        unscored = {one.name: UNRATED for one in wording.question.criteria(test.scheme)}
        reply = Reply(wording.question_id, wording.pk, "", "", unscored)
        asked[wording.story_text.language].append(reply)
    totaller = totaller_of(test, wordings)
    return {language: _maximum(totaller, replies) for language, replies in asked.items()}
