"""Answers that name their author, found before a round shows them to raters."""

import re
from collections import defaultdict
from typing import NamedTuple

from runs.models import Source, StoryText
from scoring.blinding.showing import phrase_pattern
from scoring.rating.sight import is_blind
from scoring.rating.stacking import awaiting_a_round
from tomlab.labs.models import Study, User
from tomlab.together import together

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


class Giveaway(NamedTuple):
    phrase: str
    answers: int  # distinct ones
    excerpts: list[str]  # none from a test to which the reader is blind


def giveaways(study: Study, reader: User | None) -> list[Giveaway]:
    """The phrases in all responses that wait for a round, in alphabetical order.

    It takes no choice of runs: listing one run's answers would show them beside their source.
    """
    stories = dict(StoryText.objects.filter(story__test__study=study).values_list("pk", "text"))
    labels = study.sources.filter(kind=Source.Kind.MODEL).values_list("label", flat=True)
    names = [phrase_pattern(label) for label in labels if _is_a_name(label)]
    hidden = {test.pk for test in together(study.tests.all()) if is_blind(reader, test)}
    waiting = awaiting_a_round().filter(sitting__run__test__study=study)
    rows = waiting.values_list("sitting__run__test", "wording__story_text", "text")
    spelling: dict[str, str] = {}
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for test, story, text in set(rows):
        for match in (match for pattern in (_KNOWN, *names) for match in pattern.finditer(text)):
            phrase = " ".join(match[0].split())
            if not phrase_pattern(phrase).search(stories[story]):
                key = phrase.lower()
                spelling[key] = min(phrase, spelling.get(key, phrase))
                found[key][text.strip()] = "" if test in hidden else _excerpt(match)
    return [
        Giveaway(spelling[key], len(answers), sorted(filter(None, answers.values())))
        for key, answers in sorted(found.items())
    ]


def _is_a_name(label: str) -> bool:
    """Not a plain word, such as "small" or "model", which answers may use in its own sense."""
    return len(label) >= _SHORTEST_NAME and not label.isalpha()


def _excerpt(match: re.Match[str]) -> str:
    start, end, text = max(match.start() - _CONTEXT, 0), match.end() + _CONTEXT, match.string
    return "…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text))
