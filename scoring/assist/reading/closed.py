"""Which of a closed question's answers a reply gives, where that is beyond doubt."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scoring.assist.reading.phrases import Asked, Phrase, stem
from scoring.assist.reading.words import NO, YES, wavers, words_of

_LONGEST_REASON = 60  # words
_OPENING = re.compile(r"[\"“„'(]?(\w+)[\"”“')]?(?:\s*[,.;:!\n–—]+|\s+-\s|$|(?=\s))(.*)", re.DOTALL)
_PAUSE = re.compile(r"[\"“„'(]?\w+[\"”“')]?\s*(?:[,.;:!\n–—]|-\s)")
_CLAUSE_END = re.compile(r"[,.;:!\n]|\b(?:because|since|as|weil|denn|da)\b", re.IGNORECASE)
_REASON = re.compile(r"[.!]\s+|\n|,?\s+(?=(?:because|since|weil|denn)\b)", re.IGNORECASE)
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
    opening = _OPENING.fullmatch(answer)
    if not opening or (first := opening[1].lower()) not in YES | NO:
        return None
    is_yes, rest, grammar = first in YES, opening[2], asked.grammar
    words = words_of(rest)
    if "?" in rest:
        return None
    if not words:
        return Reading(is_yes) if not rest.strip(" \n.!\"”“')") else None
    clause = words_of(_CLAUSE_END.split(rest)[0])
    denials = sum(word in grammar.negations for word in clause)
    own = [w for w in clause if w not in grammar.small_words | grammar.negations]
    is_echo = len(clause) > 1 and asked.stems.issuperset(map(stem, own))
    if is_echo and denials != (not is_yes):  # "No, he does."
        return None
    if asked.is_negative and (own or clause != words):  # whose "not" would it be repeating?
        return None
    if is_echo and clause == words and grammar.joiners.isdisjoint(words):
        is_whole = _PAUSE.match(answer) or clause[0] in grammar.pronouns
        return Reading(is_yes) if is_whole else None
    if not _PAUSE.match(answer) or not _is_plain_reason(rest) or (is_yes and denials):
        return None
    if not (YES | NO).isdisjoint(words) or (len(clause) == 1 and not is_echo):
        return None
    repeated = set(asked.content).intersection(map(stem, own))
    if not is_yes and not denials and 2 * len(repeated) > len(set(asked.content)):
        return None  # a no that goes on to affirm most of what was asked
    return Reading(is_yes, has_reason=True)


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
        for pause in list(_REASON.finditer(answer))[2::-1]:
            choice, reason = self._named(answer[: pause.start()]), answer[pause.end() :]
            if choice is not None:
                return Reading(choice, True) if self._stays_with(choice, reason) else None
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
            and len(words) > 2
            and labels <= {choice, None}
            and (choice == self._none or self._negations.isdisjoint(words))
            and not any(phrase.is_named_in(reason) for phrase in others)
        )


def _is_plain_reason(text: str) -> bool:
    return not wavers(text) and len(text.split()) <= _LONGEST_REASON
