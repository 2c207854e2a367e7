"""The general words of English and German that the reading rests on. None is of any story."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _list(entries: str) -> list[str]:
    return entries.split(", ")


@dataclass(frozen=True)
class Grammar:
    articles: frozenset[str] = frozenset()
    possessives: frozenset[str] = frozenset()
    pronouns: frozenset[str] = frozenset()
    copulas: frozenset[str] = frozenset()
    auxiliaries: frozenset[str] = frozenset()  # not "can" or "could", which may hedge
    futures: frozenset[str] = frozenset()  # of those
    plain_places: frozenset[str] = frozenset()  # these say no more than "there"
    surfaces: frozenset[str] = frozenset()  # these may be left out, but not exchanged
    question_words: frozenset[str] = frozenset()
    negations: frozenset[str] = frozenset()
    joiners: frozenset[str] = frozenset()  # these bring in a second answer

    @cached_property
    def openers(self) -> frozenset[str]:
        return self.articles | self.possessives | self.plain_places | self.surfaces

    @cached_property
    def small_words(self) -> frozenset[str]:
        return self.articles | self.possessives | self.pronouns | self.copulas | self.auxiliaries


_GRAMMARS = {
    "en": Grammar(
        articles=_set("the a an some"),
        possessives=_set("his her their its"),
        pronouns=_set("he she it they him them there that"),
        copulas=_set("is are was were be"),
        auxiliaries=_set("do does did will would has have had"),
        futures=_set("will would"),
        plain_places=_set("in inside into at to"),
        surfaces=_set("on onto"),
        question_words=_set("who whom whose what where when why how which"),
        negations=_set("not no never nobody none nothing neither nor without"),
        joiners=_set("and or"),
    ),
    "de": Grammar(
        articles=_set("der die das den dem des ein eine einen einem einer eines"),
        possessives=frozenset(
            stem + end for stem in ("sein", "ihr") for end in ("", "e", "en", "em", "er", "es")
        ),
        pronouns=_set("er sie es ihn ihm dass"),
        copulas=_set("ist sind war waren sei"),
        auxiliaries=_set("hat haben hatte hatten wird werden würde tut tat"),
        futures=_set("wird werden würde"),
        plain_places=_set("in im ins zu zum zur bei beim"),
        surfaces=_set("auf aufs"),
        question_words=_set(
            "wer wen wem wessen was wo wohin wann warum wie welche welcher welches"
        ),
        negations=_set("nicht nein nie niemand nichts kein keine keinen keinem keiner weder ohne"),
        joiners=_set("und oder"),
    ),
}
_UNKNOWN = Grammar()

YES, NO = _set("yes yeah yep ja"), _set("no nope nein")
WHO = _set("who wer")

# A word ending in * stands for all that begin so.
MARKERS = {
    "en": _list(
        "maybe, perhaps, probably, possibly, presumably, likely, unlikely, might, may, could be, "
        "could have, apparently, seems, seem, seemed, it appears, appears to, I think, I guess, "
        "I suppose, I assume, not sure, unsure, uncertain, unclear, it is possible, it's possible"
    ),
    "de": _list(
        "vielleicht, wahrscheinlich, möglicherweise, vermutlich, eventuell, womöglich, wohl, "
        "anscheinend, offenbar, könnte*, dürfte*, scheint, ich glaube, ich denke, ich vermute, "
        "ich nehme an, nicht sicher, unsicher, unklar, kann sein, es ist möglich"
    ),
}
_DOUBTS = _list(
    "possible, probable, potentially, arguably, somewhat, partly, partially, depend*, unknown, "
    "ambiguous, necessarily, not clear, not really, not exactly, not quite, kind of, sort of, "
    "no idea, I, impossible, cannot be, can't be, hard to, information, specif*, mention*, "
    "stated, explicit*, determin*, evidence, indicat*, not say, doesn't say, assum*, evtl, vllt, "
    "möglich, teilweise, teils, jein, eher, unbedingt, kommt darauf an, kommt drauf an, "
    "unbekannt, nicht klar, nicht eindeutig, keine Ahnung, ich, erwähnt, Angabe*, Hinweis*, "
    "schwer zu, we, guess*, doubt*, can't tell, cannot tell, story, text, wir, geraten, Geschichte"
)
_TURNS = _list(
    "but, however, although, though, unless, if, except, yet, actually, wait, rather, or, either, "
    "both, correction, aber, jedoch, allerdings, obwohl, doch, falls, wenn, außer, oder, beide*, "
    "eigentlich, Moment"
)

_WORD = re.compile(r"(?:(?<!\w)[-.](?=\d))?[^\W_]+(?:['.,:/](?<=\d.)\d+|'[^\W_]+)*|[%$€£+<>=✓✗❌]")
_CONTRACTIONS = [
    (re.compile(pattern, re.IGNORECASE), full)
    for pattern, full in (
        (r"\bwon'?t\b", "will not"),
        (r"\bcan(?:'?t|not)\b", "can not"),
        (r"\b(do|does|did|is|are|was|were|has|have|had|would|could|should)n'?t\b", r"\1 not"),
        (r"\b(it|he|she|that|there)'s\b", r"\1 is"),
        (r"'ll\b", " will"),
        (r"'re\b", " are"),
    )
]
_CONTRACTED = re.compile(r"'|nt\b|cannot", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(r"\W(?:\W+|(?<! ))")  # but for a single space, which can stay
_APOSTROPHES = str.maketrans("’‘´", "'''")


def grammar_of(language: str) -> Grammar:
    return _GRAMMARS.get(language.partition("-")[0], _UNKNOWN)


def is_known(language: str) -> bool:
    return grammar_of(language) is not _UNKNOWN


def tidied(text: str) -> str:
    """With one kind of apostrophe, and without Markdown's emphasis."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES))
    return text.replace("`", "").replace("*", "").strip()


def cased_words(text: str) -> list[str]:
    text = tidied(text)
    for pattern, full in _CONTRACTIONS if _CONTRACTED.search(text) else ():
        text = pattern.sub(full, text)
    return _WORD.findall(text)


def words_of(text: str) -> list[str]:
    return [folded(word) for word in cased_words(text)]


def folded(text: str) -> str:
    return text.lower().replace("ß", "ss")


def list_pattern(entries: list[str]) -> re.Pattern[str]:
    """Finds a list's words and phrases, as whole words and whatever their case."""
    parts = [
        r"\s+".join(map(re.escape, entry.rstrip("*").split())).replace("'", "['’]")
        + (r"\w*" if entry.endswith("*") else "")
        for entry in sorted(entries, key=len, reverse=True)
    ]
    return re.compile(rf"(?<!\w)(?:{'|'.join(parts) or '(?!)'})(?!\w)", re.IGNORECASE)


_MARKED = list_pattern([*MARKERS["en"], *MARKERS["de"]])
_WAVERING = list_pattern([*MARKERS["en"], *MARKERS["de"], *_DOUBTS, *_TURNS])


def has_marker(text: str) -> bool:
    return bool(_MARKED.search(text))


def wavers(text: str) -> bool:
    """Whether it doubts, asks back or turns against what it began with."""
    return "?" in text or bool(_WAVERING.search(text))


def gist(text: str) -> str:
    """Equal for answers that differ only in case, spacing and punctuation."""
    return _BETWEEN_WORDS.sub(" ", text[:5000].casefold()).strip() or text.strip()[:100]
