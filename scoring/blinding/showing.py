"""How an answer is shown to raters. The response itself never changes."""

import re
from dataclasses import dataclass
from functools import lru_cache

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
_CLOSING_QUOTES = "\"'”“’‘»«"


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
            if (pattern := phrase_pattern(phrase)).search(text) and not pattern.search(story):
                text = _masked(text, pattern)
        return text

    def shown(self, text: str, story: str) -> str:
        masked = self.masked(text, story)
        return levelled(masked) if self.levelled else masked


AS_WRITTEN = Display()


def _folded(text: str) -> str:
    """As patterns ignore case: to them, the Turkish forms of i are one letter."""
    return text.replace("İ", "i").replace("ı", "i").casefold()


@lru_cache(maxsize=512)
def phrase_pattern(phrase: str) -> re.Pattern[str]:
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(rf"(?<!\w){words}(?!\w)", re.IGNORECASE)


def _masked(text: str, phrase: re.Pattern[str]) -> str:
    # A mask is itself a hint, so an opening "As an AI," goes without a trace.
    opening = re.compile(rf"(^|[.!?]\s+){phrase.pattern},\s+(\w)", re.IGNORECASE | re.MULTILINE)
    return phrase.sub(MASK, opening.sub(lambda found: found[1] + found[2].upper(), text))


def levelled(text: str) -> str:
    """Without Markdown marks, capitals and final punctuation; never without all of its text."""
    plain = text
    for pattern, replacement in _MARKDOWN:
        plain = pattern.sub(replacement, plain)
    plain = plain.strip().rstrip(".!?…。 ")
    body = plain.rstrip(_CLOSING_QUOTES)
    return (body.rstrip(".!?…。") + plain[len(body) :] or text).lower()
