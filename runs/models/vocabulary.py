"""The words that labs use for kinds, roles, question types and languages."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal, get_args

from django.conf.locale import LANG_INFO

from tomlab.tables import header_key

DEFAULT_LANGUAGE = "en"
QuestionType = Literal["open", "yes-no", "choice", "blank", "line"]
QUESTION_TYPES: tuple[str, ...] = get_args(QuestionType)

_SYNONYMS = {
    "faux pas": "fp, f, faux pas story, target, experimental",
    "control": "c, ctrl, control story, control question, no faux pas, non faux pas, not faux pas, "
    "neutral, comprehension, memory, kontrolle, kontrollfrage, kontrollgeschichte",
    "none": "no, neutral, control, no faux pas",
    "blatant": "obvious, overt",
    "detection": "detect, faux pas detection, recognition, erkennung",
    "identification": "identify, person identification, who, identifikation",
    "inappropriateness": "inappropriate, understanding inappropriateness, explanation",
    "intention": "intentions, intent, motivation, motive, absicht",
    "belief": "beliefs, false belief, knowledge, überzeugung",
    "empathy": "emotion, feeling, feelings, affect, empathie",
    "comprehension": "comprehensive, control, control question, memory, verständnis",
    "open": "open ended, open question, free text, free response, text, offen",
    "yes-no": "yes/no, y/n, yes or no, boolean, binary, ja/nein",
    "choice": "multiple choice, single choice, forced choice, mc, mcq",
    "blank": "fill in the blank, fill in, cloze, completion, gap, lückentext",
    "line": "pick a line, pick line",
}
_YES_OR_NO = re.compile(
    r"\W*(?:(yes|ja|oui|s[ií]|true)|no|nein|nee|non|false|nobody|niemand)\b", re.IGNORECASE
)
_LANGUAGE_CODE = re.compile(r"([a-z]{2,3})((?:[-_][a-z0-9]{2,8}){0,2})", re.IGNORECASE)
_OTHER_LANGUAGE_NAMES = {"englisch": "en", "eng": "en", "ger": "de", "deu": "de", "chinese": "zh"}


def term_for(word: str, terms: Iterable[str]) -> str | None:
    """The one of `terms` that `word` means, whatever its case and spacing: FauxPas, Control 2."""
    terms = list(terms)
    if word in terms:
        return word
    keys = (header_key(word), header_key(word).rstrip("0123456789"))
    for key in keys:
        for term in terms:
            if key == header_key(term):
                return term
    return next((term for key in keys for term in terms if key in _synonym_keys(term)), None)


@cache
def _synonym_keys(term: str) -> frozenset[str]:
    return frozenset(header_key(word) for word in _SYNONYMS.get(term, "").split(", ") if word)


def says_yes(key: str) -> bool | None:
    """Whether a key begins with yes or with no; None if with neither."""
    match = _YES_OR_NO.match(key)
    return bool(match[1]) if match else None


def language_code(word: str) -> str | None:
    """The code for "de", "DE", "German" or "Deutsch"; None if `word` cannot be a language."""
    word = word.strip()
    if named := _codes_by_name().get(word.casefold()):
        return named
    match = _LANGUAGE_CODE.fullmatch(word)
    if not match or len(word) > 20:
        return None
    parts = re.split("[-_]", match[2])[1:]
    return "-".join([match[1].lower(), *(p.upper() if len(p) == 2 else p.lower() for p in parts)])


def is_known_language(word: str) -> bool:
    code = (language_code(word) or "").partition("-")[0]
    return code in LANG_INFO or code == "zh"


def language_name(code: str) -> str:
    return "Chinese" if code == "zh" else str(LANG_INFO.get(code.lower(), {}).get("name", code))


@cache
def _codes_by_name() -> dict[str, str]:
    names = {
        str(info.get(field, "")).casefold(): code
        for code, info in LANG_INFO.items()
        for field in ("name", "name_local")
        if "-" not in code and field in info
    }
    return names | _OTHER_LANGUAGE_NAMES
