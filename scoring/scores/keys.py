"""Reading an answer against its key: right, wrong, or None for a rater to judge. No database."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from scoring.scores.words import (
    NO,
    WHO,
    YES,
    Grammar,
    cased_words,
    folded,
    grammar_of,
    has_marker,
    is_known,
    tidied,
    wavers,
    words_of,
)

SHORT_KEY = 8  # words; strict matching calls no answer wrong for missing a longer open key
_LONGEST_ANSWER = 1000  # characters
_QUOTES = " \"'‘“”„«»"
_UNFINISHED = re.compile(r"~~|(?:\.\.\.|…)\W*$")  # struck out, or trailing off
# A smiley, an arrow or the like, which can turn the words around.
_SIGN = re.compile(r"""[^\w\s.,;:!?'"“”„«»()\[\]–—/#%$€£&-]|[:;]-?[()DP](?!\w)|^!|\s/s\b""")
_LEAD_IN = re.compile(
    r"^(?:(?:the|my|die)\s+)?(?:(?:correct|right|final|richtige)\s+)?(?:answer|antwort)"
    r"(?:\s+(?:is|ist|lautet):?|\s*:)\s*",
    re.IGNORECASE,
)
_NUMBERED_LINE = re.compile(r"^[ \t]*(\d+)[.):][ \t]+((?:[^:\n]{1,40}:)?(.+))$", re.MULTILINE)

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

_SENTENCE_END = re.compile(r"(?<=[.!?])[\"”“']?\s+(?=\w)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|en|et|te|[est])$")
_REPORTED = re.compile(r"(\w+) (?:said|says|sagte|sagt)[,:]? *[\"“„«»'](.+)[\"”“«»']\.?", re.DOTALL)


def plain(text: str) -> str:
    """What strict equality compares: no case, and no spaces, quotes or stops around it."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return " ".join(text.split()).lstrip(_QUOTES).rstrip(_QUOTES + ".!,;:。")


class _Reading(NamedTuple):
    choice: int  # the option's index; for yes and no, 1 and 0
    has_reason: bool = False  # it goes on in words of its own


class Key:
    def __init__(
        self,
        key: str,
        alternatives: Sequence[str] = (),
        *,
        type: str = "open",
        question: str = "",
        options: Sequence[str] = (),
        story: str = "",
        language: str = "en",
        marks_uncertainty: bool = False,
    ) -> None:
        """With `marks_uncertainty`, a verdict also vouches that the answer holds no marker."""
        self._marks_uncertainty = marks_uncertainty
        self._asked = _Question(question, grammar_of(language))
        # A dash in a file's column of keys means that there is none.
        accepted = [text for text in (key, *alternatives) if words_of(text) or text in options]
        accepted = accepted if key in accepted else []
        shortened = [self._asked.without_echo(text) for text in accepted if type == "open"]
        self._phrases = [_Phrase(text, self._asked) for text in accepted + shortened if text]
        self._reads_reasons = type != "open" and is_known(language) and not marks_uncertainty
        self._equals = dict.fromkeys(map(plain, accepted), True)
        self._options: _Choices | None = None
        self._right: set[int] = set()
        self._two_ways: set[str] = set()  # one option's text, and the letter of another
        if type == "yes-no" and all(plain(option) in YES | NO for option in options):
            options = ()
        if options:
            self._take_options(type, options, story, accepted)
        elif accepted and type in ("yes-no", "open"):
            self._take_yes_or_no(type, accepted)
        is_short = type != "open" or len(words_of(key)) <= SHORT_KEY
        # A key that is none of the options would make every answer wrong.
        self._is_decisive = bool(self._right if options else accepted and is_short)

    def _take_options(
        self, type: str, options: Sequence[str], story: str, accepted: list[str]
    ) -> None:
        lines = {n: texts for n, *texts in _NUMBERED_LINE.findall(story)} if type == "line" else {}
        labels = {"choice": ascii_uppercase[: len(options)], "line": options}.get(type, ())
        texts = [[option, *lines.get(option, ())] for option in options]
        self._options = _Choices(labels, texts, self._asked)
        spelt = [plain(option) for option in options]
        for text in accepted:
            if plain(text) in spelt:
                self._right.add(spelt.index(plain(text)))
            elif reading := self._options.read(tidied(text)):
                self._right.add(reading.choice)
        for index, option in enumerate(spelt if self._right else ()):
            self._equals[option] = index in self._right or self._equals.get(option, False)
        for index, letter in enumerate(labels if type == "choice" and self._right else ()):
            for shown in (letter, f"{letter}. {options[index]}"):
                is_right = index in self._right
                if self._equals.setdefault(plain(shown), is_right) != is_right and shown == letter:
                    self._two_ways |= {plain(letter)}.intersection(spelt)

    def _take_yes_or_no(self, type: str, accepted: list[str]) -> None:
        if type == "open":  # a key that gives a reason may be asking for one
            readings = [_yes_or_no(tidied(text), self._asked) for text in accepted]
            if readings[0] and not readings[0].has_reason:
                self._right = {reading.choice for reading in readings if reading}
            return
        firsts = (word for text in accepted for word in words_of(text)[:1])
        self._right = {word in YES for word in firsts if word in YES | NO}
        for word in ("yes", "no", "ja", "nein") if self._right else ():
            self._equals.setdefault(word, (word in YES) in self._right)

    def strict(self, answer: str) -> bool | None:
        """Right if it equals the key, and otherwise wrong."""
        verdict = self._equals.get(plain(answer))
        if self._marks_uncertainty:  # a rater has to read any other words for a marker
            return None if verdict is None or has_marker(answer) else verdict
        return False if verdict is None and self._is_decisive else verdict

    def tolerant(self, answer: str) -> bool | None:
        """Wrong only where it plainly gives another of a closed question's answers."""
        if len(answer) > _LONGEST_ANSWER or self._lacks_the_key(answer):
            return None
        verdict = self._read(_LEAD_IN.sub("", tidied(answer)))
        if verdict is None or _UNFINISHED.search(answer):
            return None
        return None if self._marks_uncertainty and has_marker(answer) else verdict

    def _read(self, answer: str) -> bool | None:
        if (bare := plain(answer)) in self._equals:
            return None if bare in self._two_ways else self._equals[bare]
        if _SIGN.search(answer):
            return None
        if reading := self._reading(answer):
            is_read = self._reads_reasons or not reading.has_reason
            return reading.choice in self._right if is_read else None
        if self._right and not self._options:
            return None
        said = (phrase for phrase in self._phrases if phrase.asks or "?" not in answer)
        if self._options:  # an alternative that is no option, said word for word
            return any(phrase.words == words_of(answer) for phrase in said if phrase.words) or None
        return any(phrase.is_said_by(answer) for phrase in said) or None

    def _lacks_the_key(self, answer: str) -> bool:
        """Of an open question. Most answers end here, at a small part of the cost of reading."""
        if self._options or self._right:
            return False
        text = folded(tidied(answer))
        return not any(phrase.anchor in text for phrase in self._phrases)

    def _reading(self, answer: str) -> _Reading | None:
        if not self._right:
            return None
        return self._options.read(answer) if self._options else _yes_or_no(answer, self._asked)


class _Question:
    """The sentence that asks, whose words an answer may repeat."""

    def __init__(self, question: str, grammar: Grammar) -> None:
        sentences = _SENTENCE_END.split(question.strip())
        asking = [s for s in sentences if "?" in s or "__" in s] or sentences
        self.grammar, self.words = grammar, words_of(asking[-1])
        self.stems = {_stem(word) for word in self.words}
        small = grammar.small_words | grammar.question_words | grammar.plain_places
        cased = zip(self.words, cased_words(asking[-1]), strict=True)
        content = [(_stem(word), seen[0].isupper()) for word, seen in cased if word not in small]
        self.head = [word for word, _ in content[:2]]  # mostly its subject and its verb
        self._names = [word for word, is_name in content if is_name]
        self._verb = next((word for word, is_name in content if not is_name), None)
        self.is_negative = not grammar.negations.isdisjoint(self.words)

    def without_echo(self, key: str) -> str:
        """A key that is a whole sentence, less the question's words that it opens with."""
        grammar, words = self.grammar, words_of(key)
        known = (word in grammar.small_words or _stem(word) in self.stems for word in words)
        cut = next((at for at, is_known in enumerate(known) if not is_known), 0)
        while cut and words[cut - 1] in grammar.openers:
            cut -= 1
        echo = [word for word in words[:cut] if word not in grammar.articles]
        # One word alone may be part of the answer, as an owner's name is.
        is_sentence = len(echo) > 1 and not grammar.small_words.issuperset(echo)
        is_plain = (grammar.negations | grammar.joiners).isdisjoint(self.words + echo)
        return " ".join(words[cut:]) if is_sentence and is_plain else ""

    def is_echoed_by(self, before: list[str], after: list[str]) -> bool:
        """Whether the words around a phrase only repeat the question."""
        grammar, around = self.grammar, before + after
        free = grammar.articles | grammar.pronouns | grammar.possessives
        echo = [_stem(w) for w in around if w not in grammar.small_words]
        if before and before[0] in grammar.copulas | grammar.auxiliaries:  # it asks back
            return False
        if not echo:  # "It is ...", but not "He did"
            return not after and all(word in free | grammar.copulas for word in before)
        if not (grammar.negations | grammar.joiners).isdisjoint(around) or self.is_negative:
            return False
        if not self.stems.issuperset(echo) or (self._verb and self._verb not in echo):
            return False
        # Where a thing is, is no answer to where someone will go for it.
        if grammar.copulas.isdisjoint(self.words) and not grammar.copulas.isdisjoint(around):
            return False
        if before and self._asks_for_subject:
            return False
        if not before and self._asks_for_object:
            return False
        names = iter(self._names)
        return all(word in names for word in echo if word in self._names)

    @property
    def _asks_for_object(self) -> bool:
        after_who = self.words[1:2] if WHO.intersection(self.words[:1]) else []
        return bool({"do", "does", "did"}.intersection(after_who))

    @property
    def _asks_for_subject(self) -> bool:
        return bool(WHO.intersection(self.words[:1])) and not self._asks_for_object


def _yes_or_no(answer: str, asked: _Question) -> _Reading | None:
    given, *reasons = _BECAUSE.split(answer, maxsplit=1)
    is_yes = _plain_yes_or_no(given.rstrip(" ,") if reasons else given, asked)
    if is_yes is None or (reasons and not _supports(reasons[0], is_yes, asked)):
        return None
    return _Reading(is_yes, has_reason=bool(reasons))


def _plain_yes_or_no(answer: str, asked: _Question) -> bool | None:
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
    own = {_stem(word) for word in words if word not in free}
    if not asked.stems.issuperset(own):
        return None
    own -= set(map(_stem, grammar.futures))
    # Under a "not" of the question's, or of an inner clause, it may answer something else.
    if own and (asked.is_negative or own.isdisjoint(asked.head)):
        return None
    return is_yes


def _supports(reason: str, is_yes: bool, asked: _Question) -> bool:
    words = words_of(reason)
    if asked.is_negative or not _is_plain_reason(reason) or not (YES | NO).isdisjoint(words):
        return False
    if not asked.grammar.negations.isdisjoint(words):
        return not is_yes
    verbs = (_stem(folded(word)) for word in cased_words(reason) if word.islower())
    return is_yes or set(asked.head).isdisjoint(verbs)  # "No, because he knows."


class _Choices:
    """Options with the letters or numbers that they were shown with, if any."""

    def __init__(
        self, labels: Sequence[str], texts: Sequence[Sequence[str]], asked: _Question
    ) -> None:
        self._labels = {label.lower(): index for index, label in enumerate(labels)}
        self._phrases = [[_Phrase(text, asked) for text in spellings] for spellings in texts]
        self._negations = asked.grammar.negations
        nones = (i for i, own in enumerate(texts) if own[0].lower() in ("none", "keine"))
        self._none = next(nones, None)

    def read(self, answer: str) -> _Reading | None:
        if (whole := self._named(answer)) is not None:
            return _Reading(whole)
        given, *reasons = _BECAUSE.split(answer, maxsplit=1)
        choice = self._named(given.rstrip(" ,.\n")) if reasons else None
        if choice is not None and self._stays_with(choice, reasons[0]):
            return _Reading(choice, has_reason=True)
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


def _stem(word: str) -> str:
    """Enough to know a question's verb again in its answer. A key's words are never cut."""
    for _ in range(2):
        word = _ENDING.sub("", word)
    return word


class _Phrase:
    """A key or an option: its core, and the preposition and possessive that it may open with."""

    def __init__(self, text: str, asked: _Question) -> None:
        self._asked, self._grammar = asked, asked.grammar
        self.words, self.asks = words_of(text), "?" in text
        opening = self._opening(self.words)
        self._place, self._owner = self._marks(self.words[:opening])
        self._core = self._without_articles(self.words[opening:])
        as_spelt = (word for word in self._core if word in folded(tidied(text)))
        self.anchor = max(as_spelt, key=len, default="")  # no answer says the phrase without it
        # An answer that repeats such a question holds the phrase whatever it goes on to say.
        self._is_in_question = asked.stems.issuperset(map(_stem, self._core))

    def is_said_by(self, answer: str) -> bool:
        if reported := _REPORTED.fullmatch(answer):
            is_denied = reported[1].lower() in self._grammar.negations
            return not is_denied and words_of(reported[2]) == self.words
        words = words_of(answer)
        if words == self.words or not self._core:
            return bool(words) and words == self.words
        words, size = self._without_articles(words), len(self._core)
        starts = [at for at in range(len(words)) if words[at : at + size] == self._core]
        if len(starts) != 1:
            return False
        start = opening = starts[0]
        while opening and words[opening - 1] in self._grammar.openers:
            opening -= 1
        place, owner = self._marks(words[opening:start])
        if place not in ("", self._place or "in") or (owner and self._owner not in ("", owner)):
            return False
        before, after = words[:opening], words[start + size :]
        if self._is_in_question and not self._grammar.small_words.issuperset(before + after):
            return False
        if self._place and before and not self._is_a_place(before, place):
            return False
        return self._asked.is_echoed_by(before, after)

    def _is_a_place(self, before: list[str], place: str) -> bool:
        """Not a thing that is sought, nor where it is when the question is where someone goes."""
        copulas = self._grammar.copulas
        if copulas.isdisjoint(before):
            return bool(place)
        return not copulas.isdisjoint(self._asked.words)

    def is_named_in(self, text: str) -> bool:
        words, size = self._without_articles(words_of(text)), len(self._core)
        return any(words[at : at + size] == self._core for at in range(len(words)))

    def _opening(self, words: list[str]) -> int:
        openers = self._grammar.openers
        return next((at for at, word in enumerate(words) if word not in openers), len(words))

    def _marks(self, opening: list[str]) -> tuple[str, str]:
        grammar = self._grammar
        place = "in" if grammar.plain_places.intersection(opening) else ""
        place = "on" if grammar.surfaces.intersection(opening) else place
        # Three letters tell the possessives apart, and drop their German endings.
        return place, next((word[:3] for word in opening if word in grammar.possessives), "")

    def _without_articles(self, words: list[str]) -> list[str]:
        # A last "a" is a name, as in "room A".
        return [word for word in words[:-1] if word not in self._grammar.articles] + words[-1:]
