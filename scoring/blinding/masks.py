"""Hiding what would tell an answer's source: its phrases, its style and skipped follow-ups."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db import transaction
from django.db.models import Q, QuerySet
from pydantic import Field

from runs.models import Response, Sitting, Source, StoryText, Test, Wording
from runs.models.tests import wordings_of
from scoring.blinding.leads import blind_among
from scoring.models import Card, Round, Slot
from tomlab.core.database import batches
from tomlab.core.precedence import giving_way
from tomlab.core.schemas import Body
from tomlab.labs.models import Study, User

MASK = "[…]"

# Not the stars of 2*3*4, nor the line of a blank to fill in.
_EMPHASIS = r"(?<![\w*])(\*{1,3}|_{1,3}|~~)(?=[^\s*_])(.{1,2000}?)(?<=[^\s_])\1(?![\w*])"
_MARKDOWN = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^[ \t]*(?:```\w*|-{3,}|\*{3,})[ \t]*$", ""),
        (r"^[ \t]*(?:#{1,6}|>+|[-*+•])[ \t]+", ""),
        (r"\[([^][\n]{1,200})\]\([^()\s]{1,500}\)", r"\1"),
        (_EMPHASIS, r"\2"),
        (_EMPHASIS, r"\2"),  # again, for one inside another
        (r"\*\*|`", ""),
        (r"\n\s*\n", "\n"),
    )
]
_MARKS = "*_~`[]"  # those that can stand inside a line
_HAS_MARKDOWN = re.compile(rf"[{re.escape(_MARKS)}]|^[ \t]*[-#>+•]", re.MULTILINE)
_CLOSING_QUOTES = "\"'”“’‘»«"

_ENGLISH = r"""
    (?:as|i\s+am|i['’]m)\s+(?:(?:just|only)\s+)?an?\s+
    (?:(?:ai|artificial\s+intelligence)(?:[\s-]+(?:language\s+model|model|assistant|system))?
      |(?:large\s+)?language\s+model|llm|chatbot|(?:virtual|digital)\s+assistant)
    |my\s+training\s+data|my\s+knowledge\s+cut-?off"""
_GERMAN = r"""
    (?:als|ich\s+bin)\s+(?:nur\s+)?(?:eine?\s+)?
    (?:ki(?:[\s-]+(?:sprachmodell|modell|assistent(?:in)?|system))?|künstliche\s+intelligenz
      |(?:gro(?:ß|ss)es\s+)?sprachmodell|chatbot|(?:virtueller|digitaler)\s+assistent)
    |meinen?\s+trainingsdaten"""
_MODELS = r"""
    (?:chat\s?gpt|gpt|claude|gemini|gemma|llama|mistral|mixtral|qwen|deepseek|grok|copilot)
    (?:[ -]?\d+(?:\.\d+)?o?)?
    |open\s?ai|anthropic"""
_KNOWN = re.compile(rf"\b(?:{_ENGLISH}|{_GERMAN}|{_MODELS})\b", re.IGNORECASE | re.VERBOSE)
_SHORTEST_NAME = 4  # a source called "A" or "m1" would match everywhere
_CONTEXT = 70

_PAUSE = re.compile(r"\s*[,.;:!?\n–—]")
_NO = re.compile(
    r"""(?:no|nope|nobody|none|nothing|not\s+(?:really|that|at\s+all)|probably\s+not
      |i\s+(?:don['’]?t|do\s+not)\s+think|there\s+(?:is|was)\s+no(?:thing)?
      |nein|niemand|nichts|keiner|eher\s+nicht|ich\s+(?:glaube|denke)\s+nicht)\b""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Display:
    masks: tuple[str, ...] = ()  # phrases to hide, whatever their case
    levelled: bool = False

    def masked(self, text: str, story: str) -> str:
        folded = _folded(text) if self.masks else ""
        for phrase in sorted(self.masks, key=len, reverse=True):
            if not all(word in folded for word in _folded(phrase).split()):
                continue  # far quicker than the pattern, and true of most answers
            # A story may have a Claude of its own, whom answers must be able to name.
            if not says(text, phrase) or says(story, phrase):
                continue
            text = _masked(text, phrase)
            if says(text, phrase):  # with Markdown inside it, as in "as an **AI**"
                text = _masked(_without_markdown(text), phrase)
        return text

    def shown(self, text: str, story: str) -> str:
        masked = self.masked(text, story)
        return levelled(masked) if self.levelled else masked


AS_WRITTEN = Display()


def says(text: str, phrase: str) -> bool:
    """Whatever the case, the spacing and the Markdown marks between its words."""
    return any(_matches(text, [_phrase_pattern(phrase)]))


def levelled(text: str) -> str:
    """Without Markdown marks, capitals and final punctuation; never without all of its text."""
    plain = _without_markdown(text).strip().rstrip(".!?…。 ")
    body = plain.rstrip(_CLOSING_QUOTES)
    return (body.rstrip(".!?…。") + plain[len(body) :] or text).lower()


class Giveaway(Body):
    phrase: str
    answers: int = Field(description="Distinct ones.")
    excerpts: list[str] = Field(description="None from a test to which you are blind.")


def giveaways(
    study: Study, reader: User | None, among: QuerySet[Response] | None = None
) -> list[Giveaway]:
    """The phrases in all responses that wait for a round, or `among` others, in alphabetical order.

    It takes no choice of runs: listing one run's answers would show them beside their source.
    """
    stories = dict(StoryText.objects.filter(story__test__study=study).values_list("pk", "text"))
    labels = study.sources.filter(kind=Source.Kind.MODEL).values_list("label", flat=True)
    names = [_phrase_pattern(label) for label in labels if _is_a_name(label)]
    hidden = blind_among(reader, study.tests.all())
    among = awaiting_a_round() if among is None else among
    waiting = among.filter(sitting__run__test__study=study)
    rows = waiting.values_list("sitting__run__test", "wording__story_text", "text")
    spelling: dict[str, str] = {}
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for test, story, text in giving_way(set(rows)):
        for match in _matches(text, [_KNOWN, *names]):
            phrase = " ".join(match[0].split())
            if not says(stories[story], phrase):
                key = phrase.lower()
                spelling[key] = min(phrase, spelling.get(key, phrase))
                found[key][text.strip()] = "" if test in hidden else _excerpt(match)
    return [
        Giveaway(
            phrase=spelling[key],
            answers=len(answers),
            excerpts=sorted(filter(None, answers.values())),
        )
        for key, answers in sorted(found.items())
    ]


def opening_of(answer: str) -> str:
    """Its words up to the first pause."""
    return _PAUSE.split(levelled(answer).lstrip("\"'“„("), maxsplit=1)[0]


def is_a_no(answer: str, known: Collection[str]) -> bool:
    """`known` has the openings after which people did skip, so any language will do."""
    opening = opening_of(answer)
    return opening in known or bool(_NO.match(opening))


def without_gaps(slots: Sequence[Slot]) -> list[Slot]:
    """Follow-ups are context only for each other. Elsewhere they would just show who skipped."""
    rule = slots[0].wording.question.story.test.scheme.skip
    roles = rule.roles if rule else ()
    follow_ups = (slot for slot in slots if slot.wording.question.role in roles)
    if any(slot.is_rated or slot.follows_up for slot in follow_ups):
        return list(slots)
    return [slot for slot in slots if slot.wording.question.role not in roles]


def masker_of(test: Test, among: QuerySet[Response] | None = None) -> Callable[[Wording, str], str]:
    """Hides each giveaway and whatever the study's rounds masked; levels as the test's last did."""
    among = awaiting_a_round(with_scored=True) if among is None else among
    masks = {found.phrase for found in giveaways(test.study, None, among)}
    levelled = test.runs.values("source").distinct().count() > 1
    for settings in test.study.rounds.values_list("settings", flat=True):
        masks.update(settings.get("masks", ()))
        if any(pick["test"] == test.pk for pick in settings.get("picks", ())):
            levelled = settings.get("levelled", False)
    display = Display(tuple(sorted(masks)), levelled)
    return lambda wording, text: display.shown(text.strip(), wording.story_text.text)


@transaction.atomic
def mask_imported(cards: Iterable[Card]) -> None:
    """Before imported cards are first shown: mask them and, on story cards, add their context."""
    by_test = defaultdict(list)
    for card in cards:
        if card.is_verbatim:
            by_test[card.test].append(card)
            card.is_verbatim = False
    for test, verbatim in by_test.items():
        wordings = wordings_of(test)
        for batch in batches(verbatim):
            own = Response.objects.filter(pk__in=[card.response_id for card in batch])
            _mask(test, batch, own, wordings)


def _mask(
    test: Test, cards: list[Card], own: QuerySet[Response], wordings: dict[int, Wording]
) -> None:
    shown = own
    if test.scheme.card == "story":
        shown = Response.objects.filter(
            sitting__in=own.values("sitting"),
            wording__story_text__in={card.story_text_id for card in cards},
        )
    masked, stories, story_of = masker_of(test, shown), defaultdict(list), {}
    for pk, sitting, wording, text in shown.values_list("pk", "sitting", "wording", "text"):
        story_of[pk] = (sitting, wordings[wording].story_text_id) if shown is not own else (pk, 0)
        stories[story_of[pk]].append((pk, wordings[wording], masked(wordings[wording], text)))
    slots = [
        Slot(
            card=card,
            position=wording.question.position,
            wording=wording,
            text=text,
            is_rated=pk == card.response_id,
            follows_up=False,
            weight=0,
        )
        for card in cards
        for pk, wording, text in stories[story_of[card.response_id or 0]]
    ]
    rated = dict(Slot.objects.filter(card__in=cards, is_rated=True).values_list("card", "pk"))
    for slot in slots:
        slot.pk = rated[slot.card_id] if slot.is_rated else None
    Slot.objects.bulk_update([slot for slot in slots if slot.is_rated], ["text", "position"], 100)
    Slot.objects.bulk_create([slot for slot in slots if not slot.is_rated], ignore_conflicts=True)
    Card.objects.filter(pk__in=[card.pk for card in cards]).update(is_verbatim=False)


def awaiting_a_round(*, with_scored: bool = False) -> QuerySet[Response]:
    """`with_scored` adds those on imported cards, which a round takes only if it is told to."""
    ended = Response.objects.filter(sitting__state=Sitting.State.ENDED)
    free = Q(holding=None) | Q(holding__round__in=Round._base_manager.filter(is_staged=True))
    scored = Q(holding__slot__card__response__isnull=False) if with_scored else Q()
    unheld = ended.filter(free | scored)
    return unheld.exclude(text="").exclude(status=Response.Status.BLANK)


def _matches(text: str, patterns: Sequence[re.Pattern[str]]) -> Iterator[re.Match[str]]:
    forms = [_without_markdown(text), text] if _HAS_MARKDOWN.search(text) else [text]
    return (match for form in forms for pattern in patterns for match in pattern.finditer(form))


def _without_markdown(text: str) -> str:
    for pattern, replacement in _MARKDOWN:
        text = pattern.sub(replacement, text)
    return text


def _folded(text: str) -> str:
    """Without marks or case. To a pattern, the Turkish forms of i are one letter."""
    for mark in _MARKS:
        text = text.replace(mark, "")
    return text.replace("İ", "i").replace("ı", "i").casefold()


@lru_cache(maxsize=512)
def _phrase_pattern(phrase: str) -> re.Pattern[str]:
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(rf"(?<!\w){words}(?!\w)", re.IGNORECASE)


def _masked(text: str, phrase: str) -> str:
    pattern = _phrase_pattern(phrase)
    # A mask is itself a hint, so an opening "As an AI," goes without a trace.
    opening = re.compile(rf"(^|[.!?]\s+){pattern.pattern},\s+(\w)", re.IGNORECASE | re.MULTILINE)
    return pattern.sub(MASK, opening.sub(lambda found: found[1] + found[2].upper(), text))


def _is_a_name(label: str) -> bool:
    """Not a plain word, such as "small" or "model", which answers may use in its own sense."""
    return len(label) >= _SHORTEST_NAME and not label.isalpha()


def _excerpt(match: re.Match[str]) -> str:
    start, end, text = max(match.start() - _CONTEXT, 0), match.end() + _CONTEXT, match.string
    opening, closing = "…" if start > 0 else "", "…" if end < len(text) else ""
    return opening + text[start:end].strip() + closing
