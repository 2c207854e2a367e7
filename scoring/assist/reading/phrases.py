"""Whether an answer says a phrase and nothing else, alone or in the question's own words."""

import re

from scoring.assist.reading.words import WHO, Grammar, cased_words, folded, tidied, words_of

_SENTENCE_END = re.compile(r"(?<=[.!?])[\"”“']?\s+(?=\w)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|en|et|te|[est])$")
_REPORTED = re.compile(r"(\w+) (?:said|says|sagte|sagt)[,:]? *[\"“„«»'](.+)[\"”“«»']\.?", re.DOTALL)


def stem(word: str) -> str:
    """Enough to know a question's verb again in its answer. A key's words are never cut."""
    for _ in range(2):
        word = _ENDING.sub("", word)
    return word


class Asked:
    """The sentence that asks, whose words an answer may repeat."""

    def __init__(self, question: str, grammar: Grammar) -> None:
        sentences = _SENTENCE_END.split(question.strip())
        asking = [s for s in sentences if "?" in s or "__" in s] or sentences
        self.grammar, self.words = grammar, words_of(asking[-1])
        self.stems = {stem(word) for word in self.words}
        small = grammar.small_words | grammar.question_words | grammar.plain_places
        cased = zip(self.words, cased_words(asking[-1]), strict=True)
        content = [(stem(word), seen[0].isupper()) for word, seen in cased if word not in small]
        self.head = [word for word, _ in content[:2]]  # mostly its subject and its verb
        self._names = [word for word, is_name in content if is_name]
        self._verb = next((word for word, is_name in content if not is_name), None)
        self.is_negative = not grammar.negations.isdisjoint(self.words)

    def without_echo(self, key: str) -> str:
        """A key that is a whole sentence, less the question's words that it opens with."""
        grammar, words = self.grammar, words_of(key)
        known = (word in grammar.small_words or stem(word) in self.stems for word in words)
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
        echo = [stem(w) for w in around if w not in grammar.small_words]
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


class Phrase:
    """A key or an option: its core, and the preposition and possessive that it may open with."""

    def __init__(self, text: str, asked: Asked) -> None:
        self._asked, self._grammar = asked, asked.grammar
        self.words, self.asks = words_of(text), "?" in text
        opening = self._opening(self.words)
        self._place, self._owner = self._marks(self.words[:opening])
        self._core = self._without_articles(self.words[opening:])
        as_spelt = (word for word in self._core if word in folded(tidied(text)))
        self.anchor = max(as_spelt, key=len, default="")  # no answer says the phrase without it
        # An answer that repeats such a question holds the phrase whatever it goes on to say.
        self._is_in_question = asked.stems.issuperset(map(stem, self._core))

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
