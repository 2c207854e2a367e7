"""Splitting one reply into the answers to several numbered questions."""

import re
from collections.abc import Sequence

_WORD = r"(?:q|a|question|answer|frage|antwort|vraag|antwoord|réponse|pregunta|respuesta)"
_NUMBER = re.compile(
    rf"^[ \t]*(?:#+[ \t]*)?(?P<bold>\*\*|__)?(?:{_WORD}[ \t]*)?\(?(?P<number>\d{{1,3}})"
    r"(?P<closed>\*\*|__)?(?:[.:)](?!\d)|[、．：]|[ \t]*$)(?P<shut>\*\*|__)?",
    re.I | re.M,
)
# Any other opening, such as "Yes, for two reasons:", may answer the first question with a list.
_ANNOUNCES_ANSWERS = re.compile(
    r"\b(answers|responses|questions|antworten|fragen|antwoorden|vragen|réponses|respuestas"
    rf"|preguntas)\b|^\W*{_WORD}\W*$",
    re.I,
)
_LONGEST_GREETING = 120


def split_reply(text: str, questions: Sequence[str]) -> list[str] | None:
    """One answer per question, or None if there is any doubt which words belong to which."""
    marks = list(_NUMBER.finditer(text))
    if [int(mark["number"]) for mark in marks] != list(range(1, len(questions) + 1)):
        return None
    if not _is_greeting(text[: marks[0].start()].strip()):
        return None
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    answers = [
        _answer(mark, text[mark.end() : end].strip(), question)
        for mark, end, question in zip(marks, ends, questions, strict=True)
    ]
    return answers if all(answers) else None


def _is_greeting(opening: str) -> bool:
    """Words before the first number are dropped, so they must be no more than a lead-in."""
    is_lead_in = opening.rstrip("*_").endswith(":") or opening.startswith("#")
    is_short = "\n" not in opening and len(opening) <= _LONGEST_GREETING
    return not opening or (is_lead_in and is_short and bool(_ANNOUNCES_ANSWERS.search(opening)))


def _answer(mark: re.Match[str], part: str, question: str) -> str:
    if mark["bold"] and not (mark["closed"] or mark["shut"]):
        part = mark["bold"] + part  # the emphasis runs on past the number
    repeated = re.match(rf"(\*\*|__)?{re.escape(question.strip())}(?(1)\1)", part)
    return part[repeated.end() :].strip() if repeated else part
