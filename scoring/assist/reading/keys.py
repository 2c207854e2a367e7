"""One question's key, and its verdict on an answer: right, wrong, or None for a rater to say."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_uppercase

from scoring.assist.reading.closed import Options, Reading, yes_or_no
from scoring.assist.reading.phrases import Asked, Phrase
from scoring.assist.reading.words import (
    NO,
    YES,
    folded,
    grammar_of,
    has_marker,
    is_known,
    tidied,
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


def plain(text: str) -> str:
    """What strict equality compares: no case, and no spaces, quotes or stops around it."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return " ".join(text.split()).lstrip(_QUOTES).rstrip(_QUOTES + ".!,;:。")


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
        self._asked = Asked(question, grammar_of(language))
        # A dash in a file's column of keys means that there is none.
        accepted = [text for text in (key, *alternatives) if words_of(text) or text in options]
        accepted = accepted if key in accepted else []
        shortened = [self._asked.without_echo(text) for text in accepted if type == "open"]
        self._phrases = [Phrase(text, self._asked) for text in accepted + shortened if text]
        self._reads_reasons = type != "open" and is_known(language) and not marks_uncertainty
        self._equals = dict.fromkeys(map(plain, accepted), True)
        self._options: Options | None = None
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
        self._options = Options(labels, texts, self._asked)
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
            readings = [yes_or_no(tidied(text), self._asked) for text in accepted]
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
            return None if has_marker(answer) else verdict
        return False if verdict is None and self._is_decisive else verdict

    def tolerant(self, answer: str) -> bool | None:
        """Wrong only where it plainly gives another of a closed question's answers."""
        if len(answer) > _LONGEST_ANSWER or self._lacks_the_key(answer):
            return None
        if _UNFINISHED.search(answer) or (self._marks_uncertainty and has_marker(answer)):
            return None
        answer = _LEAD_IN.sub("", tidied(answer))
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

    def _reading(self, answer: str) -> Reading | None:
        if not self._right:
            return None
        return self._options.read(answer) if self._options else yes_or_no(answer, self._asked)
