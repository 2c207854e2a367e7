"""The probability of each option of a closed question, from the answer's first token."""

import math
import re
from typing import Any

from runs.llm.prompts import Item

_Alternatives = list[tuple[str, float]]


def option_probabilities(item: Item, logprobs: Any) -> dict[str, float | None]:
    """Sum the tokens that can begin one option only. Nothing is rescaled.

    An option is None if no such token is among those that the server listed.
    """
    try:
        alternatives = _first_word(logprobs)
    except (LookupError, TypeError, ValueError, AttributeError):
        return {}
    if not alternatives:
        return {}
    found: dict[str, float | None] = dict.fromkeys(item.closed_options)
    for token, logprob in alternatives:
        if logprob <= 1e-6 and (option := _option_begun_by(token, item)):
            found[option] = min(1.0, (found[option] or 0) + math.exp(logprob))
    return found


def _first_word(logprobs: Any) -> _Alternatives:
    """The candidates for the first token that is more than space or punctuation."""
    if logprobs.get("content"):
        for place in logprobs["content"]:
            if _bare(place["token"]):
                listed = place.get("top_logprobs") or [place]
                return [(_bare(other["token"]), float(other["logprob"])) for other in listed]
        return []
    for token, others in zip(logprobs["tokens"], logprobs["top_logprobs"], strict=True):
        if _bare(token):
            return [(_bare(other), float(logprob)) for other, logprob in others.items()]
    return []


def _bare(token: str) -> str:
    return re.sub(r"^[\W_Ġ]+|[\W_]+$", "", token)


def _option_begun_by(token: str, item: Item) -> str | None:
    if item.labels:  # capitals only: a small "a" is the article
        return dict(zip(item.labels, item.options, strict=True)).get(token)
    word = token.casefold()
    begun = [option for option in item.closed_options if _bare(option).casefold().startswith(word)]
    if len(begun) != 1:
        return None
    # A letter or two could begin any word, unless they are all of the option's first.
    first = _bare(begun[0]).casefold().partition(" ")[0]
    return begun[0] if word == first or len(word) >= 3 else None
