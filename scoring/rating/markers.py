"""A study's list of uncertainty markers, held against what its raters marked. It gives no score."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from runs.models import Test, Wording
from runs.models.vocabulary import language_name
from scoring.models import Highlighting, MarkerList, Slot
from scoring.rating.assignment import languages_of
from scoring.scores.final import raters_values
from scoring.scores.key_matching import is_uncertainty
from scoring.scores.words import MARKERS, list_pattern
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study
from tomlab.stats.agreement import Kappa, cohen_kappa

MOST_WORDS, LONGEST_WORD = 300, 60


def marker_list(study: Study) -> MarkerList:
    return MarkerList.objects.filter(study=study).first() or MarkerList(study=study, words=MARKERS)


def list_languages(study: Study) -> list[str]:
    """English and German, and the study's others. One list serves de and de-CH."""
    return list(dict.fromkeys([*MARKERS, *map(_base, languages_of(study))]))


def _base(language: str) -> str:
    return language.partition("-")[0]


def highlighted(study: Study) -> dict[str, list[str]]:
    """The words that the desk highlights, by language."""
    listed = marker_list(study)
    return listed.words if listed.highlights else {}


def has_markers(test: Test) -> bool:
    return any(map(is_uncertainty, test.scheme.criteria))


@transaction.atomic
def set_markers(
    *,
    study: Study,
    is_on: bool,
    highlights: bool = False,
    words: Mapping[str, Sequence[str]] | None = None,
    by: Actor,
) -> MarkerList:
    """`words` replaces the lists of the languages that it names."""
    if highlights and not is_on:
        raise InputError("To highlight its words at the desk, turn the word list on.")
    known = list_languages(study)
    if unknown := sorted(set(words or ()) - set(known)):
        raise InputError(f'There is no list for "{unknown[0]}". There are: {", ".join(known)}.')
    given = {language: _checked(language, entries) for language, entries in (words or {}).items()}
    lists = MarkerList.objects.select_for_update()
    listed, _ = lists.get_or_create(study=study, defaults={"words": MARKERS})
    wanted = is_on, highlights, listed.words | given
    if wanted == (listed.is_on, listed.highlights, listed.words):
        return listed
    if highlights and not listed.highlights:
        Highlighting.objects.create(study=study)
    elif not highlights:
        Highlighting.objects.filter(study=study, ended_at=None).update(ended_at=timezone.now())
    edited = [code for code, entries in given.items() if entries != listed.words.get(code, [])]
    listed.is_on, listed.highlights, listed.words = wanted
    listed.save()
    details = {"on": is_on, "highlighting": highlights} | ({"edited": edited} if edited else {})
    record(by, "set the uncertainty markers", study, **details)
    return listed


def _checked(language: str, entries: Sequence[str]) -> list[str]:
    tidy = (" ".join(entry.replace("\0", "").replace("’", "'").split()) for entry in entries)
    distinct: dict[str, str] = {}
    for entry in filter(None, tidy):
        distinct.setdefault(entry.lower(), entry)
    name = language_name(language)
    if len(distinct) > MOST_WORDS:
        raise InputError(f"The {name} list can hold {MOST_WORDS} entries, not {len(distinct):,}.")
    for entry in distinct.values():
        if len(entry) > LONGEST_WORD:
            raise InputError(
                f'In the {name} list, "{entry[:20]}…" is over {LONGEST_WORD} characters long. '
                "Put each word or phrase on a line of its own."
            )
        if "*" in entry.removesuffix("*") or not entry.removesuffix("*").strip():
            raise InputError(f'In the {name} list, "{entry}": a * can only end a word.')
    return list(distinct.values())


class MarkerDifference(NamedTuple):
    card: UUID
    wording: Wording
    text: str  # as the raters saw it
    spans: list[tuple[int, int]]  # of the listed words; none where only the raters found a marker

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        """The text, cut where a listed word begins or ends, with whether each piece is one."""
        cuts = [0, *(cut for span in self.spans for cut in span), len(self.text)]
        return [(self.text[cuts[i] : cuts[i + 1]], i % 2 == 1) for i in range(len(cuts) - 1)]


class WordUse(NamedTuple):
    word: str
    answers: int
    marked: int  # of those, by the raters


@dataclass
class MarkerComparison:
    """Of the answers on settled cards."""

    cells: Counter[tuple[bool, bool]] = field(default_factory=Counter)  # by the list, by raters
    list_only: list[MarkerDifference] = field(default_factory=list)
    raters_only: list[MarkerDifference] = field(default_factory=list)
    uses: list[WordUse] = field(default_factory=list)

    @property
    def matrix(self) -> list[list[int]]:
        return [[self.cells[row, column] for column in (False, True)] for row in (False, True)]

    @property
    def kappa(self) -> Kappa:
        return cohen_kappa(self.matrix)

    @property
    def differences(self) -> int:
        return self.cells[True, False] + self.cells[False, True]


def compare_markers(test: Test) -> MarkerComparison:
    """Not for a blind lead: the caller checks that."""
    found, listed = MarkerComparison(), marker_list(test.study)
    criterion = next(filter(is_uncertainty, test.scheme.criteria), None)
    if criterion is None:
        return found
    patterns = {language: list_pattern(words) for language, words in listed.words.items()}
    wordings, values = raters_values(test, criterion)
    slots = Slot.objects.filter(card__test=test, card__is_repeat=False, is_rated=True)
    used: Counter[str] = Counter()
    marked: Counter[str] = Counter()
    for pk, card, wording, text in slots.values_list("pk", "card__public_id", "wording", "text"):
        if pk not in values:
            continue
        pattern = patterns.get(_base(wordings[wording].story_text.language))
        spans = [match.span() for match in pattern.finditer(text)] if pattern else []
        answer = MarkerDifference(card, wordings[wording], text, spans)
        by_raters = values[pk] == criterion.values[-1]
        found.cells[bool(spans), by_raters] += 1
        words = {" ".join(word.lower().split()) for word in answer.words}
        used.update(words)
        marked.update(words if by_raters else ())
        if bool(spans) != by_raters:
            (found.list_only if spans else found.raters_only).append(answer)
    for differences in (found.list_only, found.raters_only):
        differences.sort(key=lambda answer: (*_place(answer.wording), answer.text))
    found.uses = [WordUse(word, count, marked[word]) for word, count in used.items()]
    found.uses.sort(key=lambda use: (use.marked - use.answers, -use.answers, use.word))
    return found


def _place(wording: Wording) -> tuple[int, int]:
    return wording.question.story.position, wording.question.position
