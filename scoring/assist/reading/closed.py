"""Which of a closed question's answers a reply gives, where that is beyond doubt."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scoring.assist.reading.phrases import Asked, Phrase, stem
from scoring.assist.reading.words import NO, YES, cased_words, folded, wavers, words_of

_LONGEST_REASON = 60  # words
_OPENING = re.compile(r"[\"“„'(]?(\w+)[\"”“')]?(?:\s*[,.;:!\n–—]+|\s+-\s|$|(?=\s))(.*)", re.DOTALL)
_PAUSE = re.compile(r"[\"“„'(]?\w+[\"”“')]?\s*(?:[,.;:!\n–—]|-\s)")
# Only these say that what follows supports the answer. Any other sequel may take it back.
_BECAUSE = re.compile(r"\b(?:because|since|weil|denn)\b", re.IGNORECASE)
_SEQUEL = re.compile(r"[.;:!\n–—]\W*\w")
_LABELLED = re.compile(
    r"(?:(?:yes|ja)[,.:]?\s+)?(?:(?:in\s+)?(?:option|line|zeile|number|nummer|nr\.?)\s*)?"
    r"[(\[]*([a-z]|\d{1,3})(?:\s*[)\].:,–—-]+(?!\w)|[)\]]+|\s*$|\s*\n|\s+(?=[(\"“„]))\s*(.*)",
    re.IGNORECASE | re.DOTALL,
)
_LABEL = re.compile(r"\b(?:[B-H]|\d+)\b|\bA(?=[).:,]|\s+(?:is|ist)\b|$)|\b[a-h]\)")
_NONE = re.compile(
    r"(?:no|nein|none(?: of (?:them|these|the lines))?|no line|keine(?: davon| zeile| der zeilen)?)"
)


class Reading(NamedTuple):
    choice: int  # the option's index; for yes and no, 1 and 0
    has_reason: bool = False  # it goes on in words of its own


def yes_or_no(answer: str, asked: Asked) -> Reading | None:
    given, *reasons = _BECAUSE.split(answer, maxsplit=1)
    is_yes = _plain_yes_or_no(given.rstrip(" ,") if reasons else given, asked)
    if is_yes is None or (reasons and not _supports(reasons[0], is_yes, asked)):
        return None
    return Reading(is_yes, has_reason=bool(reasons))


def _plain_yes_or_no(answer: str, asked: Asked) -> bool | None:
    """The word alone, or with one clause in the question's words that says the same."""
    opening = _OPENING.fullmatch(answer)
    if not opening or (first := opening[1].lower()) not in YES | NO or "?" in answer:
        return None
    is_yes, rest, grammar = first in YES, opening[2], asked.grammar
    words = words_of(rest)
    if not words:
        return None if rest.strip(" \n.!\"”“')") else is_yes
    if len(words) == 1 or _SEQUEL.search(rest.strip()) or not grammar.joiners.isdisjoint(words):
        return None
    if not (_PAUSE.match(answer) or words[0] in grammar.pronouns):  # "No one knows"
        return None
    if words[1] in grammar.negations:  # "No, don't know" is about the speaker
        return None
    if sum(word in grammar.negations for word in words) != (not is_yes):  # "No, he does."
        return None
    free = grammar.small_words - grammar.futures | grammar.negations
    own = {stem(word) for word in words if word not in free}
    if not asked.stems.issuperset(own):
        return None
    own -= set(map(stem, grammar.futures))
    # Under a "not" of the question's, or of an inner clause, it may answer something else.
    if own and (asked.is_negative or own.isdisjoint(asked.head)):
        return None
    return is_yes


def _supports(reason: str, is_yes: bool, asked: Asked) -> bool:
    words = words_of(reason)
    if asked.is_negative or not _is_plain_reason(reason) or not (YES | NO).isdisjoint(words):
        return False
    if not asked.grammar.negations.isdisjoint(words):
        return not is_yes
    verbs = (stem(folded(word)) for word in cased_words(reason) if word.islower())
    return is_yes or set(asked.head).isdisjoint(verbs)  # "No, because he knows."


class Options:
    """Options with the letters or numbers that they were shown with, if any."""

    def __init__(self, labels: Sequence[str], texts: Sequence[Sequence[str]], asked: Asked) -> None:
        self._labels = {label.lower(): index for index, label in enumerate(labels)}
        self._phrases = [[Phrase(text, asked) for text in spellings] for spellings in texts]
        self._negations = asked.grammar.negations
        nones = (i for i, own in enumerate(texts) if own[0].lower() in ("none", "keine"))
        self._none = next(nones, None)

    def read(self, answer: str) -> Reading | None:
        if (whole := self._named(answer)) is not None:
            return Reading(whole)
        given, *reasons = _BECAUSE.split(answer, maxsplit=1)
        choice = self._named(given.rstrip(" ,.\n")) if reasons else None
        if choice is not None and self._stays_with(choice, reasons[0]):
            return Reading(choice, has_reason=True)
        return None

    def _named(self, answer: str) -> int | None:
        by_text = self._said(answer)
        labelled = _LABELLED.fullmatch(answer)
        by_label = self._labels.get(labelled[1].lower()) if labelled else None
        if labelled and by_label is not None:
            if words_of(labelled[2]) and self._said(labelled[2]) != {by_label}:
                return None
            by_text.add(by_label)
        if self._none is not None and _NONE.fullmatch(" ".join(words_of(answer))):
            by_text.add(self._none)
        is_asking = "?" in answer and not any(
            phrase.words and words_of(answer)[-len(phrase.words) :] == phrase.words and phrase.asks
            for index in by_text
            for phrase in self._phrases[index]
        )
        return by_text.pop() if len(by_text) == 1 and not is_asking else None

    def _said(self, answer: str) -> set[int]:
        words, options = words_of(answer), list(enumerate(self._phrases))
        exact = {i for i, own in options if words and any(p.words == words for p in own)}
        return exact or {i for i, own in options if any(p.is_said_by(answer) for p in own)}

    def _stays_with(self, choice: int, reason: str) -> bool:
        labels = {self._labels.get(label.lower().rstrip(")")) for label in _LABEL.findall(reason)}
        others = (p for i, own in enumerate(self._phrases) if i != choice for p in own)
        words = words_of(reason)
        return (
            _is_plain_reason(reason)
            and labels <= {choice, None}
            and (choice == self._none or self._negations.isdisjoint(words))
            and not any(phrase.is_named_in(reason) for phrase in others)
        )


def _is_plain_reason(text: str) -> bool:
    is_one_sentence = 1 < len(text.split()) <= _LONGEST_REASON and not _SEQUEL.search(text)
    return is_one_sentence and not wavers(text)
