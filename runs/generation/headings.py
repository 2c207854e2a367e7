"""What each line of a reply is, also of one in JSON, in a table or on a single line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tomlab.core.text import storable

FAUX_PAS, CONTROL = "faux pas", "control"
KINDS = (FAUX_PAS, CONTROL)

_NUMBER_WORDS = {
    word: number
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
        "erste zweite dritte vierte fünfte sechste siebte achte neunte zehnte",
        "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
    )
    for number, word in enumerate(words.split(), 1)
}
_FAUX_PAS = r"faux[\s\-‑_]?pas"
_CONTROL = (
    rf"(?:non|no|not|without|ohne|kein)(?:[\s\-‑]+(?:a|einen))?[\s\-‑]*{_FAUX_PAS}"
    r"|control|kontrolle?|neutrale?"
)
_STORY = r"story|geschichte|scenario|szenario|version|variante|example|beispiel|vignette|text"
_STORIES = r"stories|geschichten|scenarios|szenarien|versions|versionen|examples|beispiele"
_END = r"(?![^\W\d_])"
_TOKEN = re.compile(
    r"[\s*_#(\[:.)\]\-‑–—/|]*(?:"
    rf"(?P<control>(?:{_CONTROL}|[ck](?=\s?\d))(?:(?P<controls>s|n)|(?={_STORIES}|{_STORY}))?)"
    rf"(?:{_END}|(?={_STORIES}|{_STORY}))"
    rf"|(?P<faux_pas>{_FAUX_PAS}|fp|f(?=\d))(?:{_END}|(?={_STORIES}|{_STORY}))"
    rf"|(?P<stories>{_STORIES}){_END}|(?P<story>{_STORY}){_END}"
    rf"|(?P<pair>pair|(?:geschichten)?paar|set){_END}"
    rf"|(?P<part>(?:part|teil|section|abschnitt)\s+(?:\d|[ab]|i{{1,2}}|one|two|eins|zwei))\b"
    r"|(?P<number>\d{1,3})(?!\d|[:.,]\d\d)(?:\.(?P<sub>[12])(?!\d)|(?P<suffix>[ab])\b)?"
    rf"|(?P<word>{'|'.join(_NUMBER_WORDS)}){_END}"
    rf"|(?P<letter>[ab]){_END}"
    r"|(?:the|die|with|mit|for|to|zu|zur|nr|no|new|neue|matched|matching|corresponding|paired"
    rf"|passende|zugehörige|dazu|containing){_END})",
    re.I,
)
_LABEL_ENDS = re.compile(r"[)\]]?(?:[*_]*\s*$|[*_]*\s*:|[*_]*\.(?!\w)|[*_]*\s+[-–—]\s|[*_]{2})|\)")
_ASIDE = re.compile(r"\s*\([^()]{1,40}\)(?=[*_]*:)")  # "Story 2 (at work):"
_BULLET = re.compile(r"^\s*(?:>\s*)*(?:[-*•+]\s+)?(?:[\U0001f300-\U0001faff☀-➿]\ufe0f?\s*)?")
_LEFT_OF_LABEL = re.compile(r"^(?:[\s:.)\]]|[*_]+(?=[\s:.]|$)|[-–—](?=\s))+")
_KIND_AFTER_TITLE = re.compile(
    rf"[(\[:–—-]\s*(?:mit\s+|with\s+)?(?:(?P<control>{_CONTROL})|{_FAUX_PAS})"
    rf"[\s-]*(?:{_STORY})?[)\]*_:\s]*$",
    re.I,
)
_TITLED = re.compile(r"\W*(?:title|titel)\W*:", re.I)
_SET_OFF_TITLE = re.compile(r"(\*{1,2})([^*]{1,80})\1[:\s–—-]+(?=\S)")
_RULE = re.compile(r"\s*(?:([-*_=—])\s*(?:\1\s*){2,}|```\w*\s*)$")
_REMARK = re.compile(
    r"[\W_]*(?:\d+[.)]\s*)?[\W_]*(?:(?:explanation|analysis|notes?|comment|rationale|reason"
    r"|questions?|answers?|q\d?|key|moral|difference|summary|erklärung|erläuterung|begründung"
    r"|analyse|hinweis|anmerkung|fragen?|antwort|unterschied|zusammenfassung|fazit"
    rf"|{_FAUX_PAS}[\s-](?:line|quote|sentence|remark|explanation|satz|zitat))[\s*_\d]*(?::|$)"
    rf"|(?:why|warum)\b[^.\"“”„]{{0,50}}(?:{_FAUX_PAS}|control|kontroll|works)"
    r"|(?:in the story,? )?did (?:some|any)one say something"
    r"|what did [^.?]{1,30} say that [^.?]{1,30} should not|hat jemand etwas gesagt, "
    r"|(?:these|all(?: of)? these|each(?: of (?:these|the))?|in (?:each|these)(?: of these)?)\s"
    rf"(?:\w+ )?(?:{_FAUX_PAS} |control )?(?:stories|pairs?|examples|controls?)\b"
    rf"|(?:the|der) {_FAUX_PAS} (?:is|was|here|occurs|lies|ist|besteht|liegt|entsteht)\b"
    r"|in this (?:story|version)\b|in dieser (?:geschichte|version)\b|feel free to\b"
    r"|i hope (?:these|this helps|you (?:enjoy|find))|let me know if|would you like (?:me|more)"
    r"|(?:and )?here (?:are|is) [^.]{0,60}(?:stor(?:y|ies)|controls|pairs)"
    r"|(?:diese|alle|jede dieser|in jeder dieser) (?:\w+ )?(?:geschichten|paare)\b"
    r"|ich hoffe, (?:dass )?(?:diese|die geschichten|das hilft)|lass(?:en sie)? mich wissen"
    r"|soll ich (?:noch |dir )?(?:weitere|mehr)"
    r"|(?:und )?hier sind [^.]{0,60}(?:geschichten|paare))",
    re.I,
)
_SPEECH = re.compile(r"[\s*_]*[\"“„»«‘'‚]")
_MOST_TITLE_WORDS = 9

_TEXT_KEYS = ("text", "story", "content", "geschichte", "inhalt")
_KIND_KEYS = ("type", "kind", "category", "label", "typ", "art")
_HEADING_IN_A_LINE = re.compile(
    r"(?<=[^\d\s][.!?\"”“'’])[ \t]+(?=\**(?:(?:faux[ -]?pas|control|kontrolle?)[ -]?"
    r"(?:story|geschichte)?(?: \d{1,2})?|(?:story|geschichte) \d{1,2})\**:)",
    re.I,
)


@dataclass
class StoryHeading:
    kind: str = ""
    number: int | None = None
    noun: str = ""  # story, stories or pair, where it says so
    rest: str = ""  # where the story begins on the same line
    title: str = ""

    @property
    def is_bare_number(self) -> bool:
        return self.number is not None and not (self.kind or self.noun)


def heading_of(line: str) -> StoryHeading | None:
    line = _BULLET.sub("", line).rstrip()
    heading, end = _label(line)
    if not heading:
        if not (_is_set_off(line) and is_title(line)):
            return None
        heading = StoryHeading()
    rest = _LEFT_OF_LABEL.sub("", line[end:]) if end else line
    if is_title(rest) or (_is_set_off(line) and len(rest.split()) <= _MOST_TITLE_WORDS):
        heading.title = rest
    elif line[:end].count("**") == 1 and line[end:].count("**") % 2 and rest.count("**") % 2:
        heading.title, _, after = rest.partition("**")  # the label's emphasis takes in a title
        heading.rest = _LEFT_OF_LABEL.sub("", after)
    elif titled := _SET_OFF_TITLE.match(rest):
        heading.title, heading.rest = titled[2], rest[titled.end() :]
    else:
        heading.rest = rest
    if not heading.kind and (named := _KIND_AFTER_TITLE.search(heading.title)):
        heading.kind = CONTROL if named["control"] else FAUX_PAS
    return heading


def _label(line: str) -> tuple[StoryHeading | None, int]:
    """The longest run of a label's words that ends as labels do, and where it ends."""
    said: dict[str, str] = {}
    found: tuple[StoryHeading | None, int] = (None, 0)
    at = 0
    while at < 120 and (token := _TOKEN.match(line, at) or (said and _ASIDE.match(line, at))):
        said = {name: text.lower() for name, text in token.groupdict().items() if text} | said
        at = token.end()
        if _LABEL_ENDS.match(line, at) and (heading := _heading(said, line[at : at + 1])):
            found = heading, at
    return found


def _heading(said: dict[str, str], closed_by: str) -> StoryHeading | None:
    noun = next((noun for noun in ("pair", "stories", "story") if noun in said), "")
    noun = "stories" if "controls" in said else noun
    kind = CONTROL if "control" in said else FAUX_PAS if "faux_pas" in said else ""
    number = int(said["number"]) if "number" in said else _NUMBER_WORDS.get(said.get("word", ""))
    half = said.get("suffix") or said.get("sub") or said.get("letter")
    # "A:" is a speaker, and "One." a sentence.
    if not (kind or noun or "number" in said or (half and closed_by == ")")):
        return None
    if half and not kind:
        kind = FAUX_PAS if half in "a1" else CONTROL
    return StoryHeading(kind, number, "stories" if "part" in said and kind else noun)


def _is_set_off(line: str) -> bool:
    return line.startswith("#") or bool(re.fullmatch(r"(\*\*|__)[^*_]+\1:?", line))


def is_title(text: str) -> bool:
    if _TITLED.match(text):
        return len(text.split()) <= 2 * _MOST_TITLE_WORDS
    words = text.strip(" #*_\"'“”„:")
    is_speech = bool(re.search(r"[\"“„]", words))
    return len(words.split()) <= _MOST_TITLE_WORDS and not is_speech and words[-1:] not in {*".!?,"}


def is_remark(line: str) -> bool:
    """Whether this line ends a story, and begins the model's own words about it."""
    return bool(_REMARK.match(line) and not _SPEECH.match(line))


def denies_faux_pas(line: str) -> bool:
    return bool(re.match(rf"[\W_]*(?:no|kein) {_FAUX_PAS}[*_]*[:.]", line, re.I))


def is_rule(line: str) -> bool:
    return bool(_RULE.match(line))


def announced_kind(line: str) -> str | None:
    """The kind in "And here are the control stories:". Empty if it announces both."""
    words = line.strip(" #*_")
    is_announcement = words.endswith(":") or _is_set_off(line.strip()) or is_title(line)
    if not is_announcement or not re.search(rf"{_STORIES}|controls", words, re.I):
        return None
    has_control = bool(re.search(_CONTROL, words, re.I))
    has_faux_pas = bool(re.search(_FAUX_PAS, re.sub(_CONTROL, "", words, flags=re.I), re.I))
    if has_control == has_faux_pas:
        return "" if has_control else None
    return CONTROL if has_control else FAUX_PAS


def flattened(reply: str) -> str:
    reply = re.sub(r"\r\n?", "\n", reply)
    lines = _from_json(reply) or _without_tables(reply.split("\n"))
    return _HEADING_IN_A_LINE.sub("\n", "\n".join(lines))


def _from_json(reply: str) -> list[str]:
    start = re.search(r"^[ \t]*(?=\{|\[\s*\{)", reply, re.M)
    try:
        document = json.JSONDecoder(strict=False).raw_decode(reply, start.end())[0] if start else []
        lines = list(_walked(document, ""))
    except (ValueError, RecursionError):
        return []
    # An escape can spell what no database holds.
    return [storable(line) for line in lines]


def _walked(value: object, label: str) -> Iterator[str]:
    if isinstance(value, str):
        if (heading := heading_of(f"{label[:40]}:")) and (heading.kind or heading.noun):
            yield f"{re.sub('(?i)stories|geschichten', 'story', label)}:\n{value}"
    elif isinstance(value, list):
        for entry in value:
            yield from _walked(entry, label)
    elif isinstance(value, dict):
        named = {str(key).lower(): inner for key, inner in value.items()}
        kind = next((named[key] for key in _KIND_KEYS if isinstance(named.get(key), str)), label)
        for key, inner in named.items():
            own = kind or key if key in _TEXT_KEYS else key
            if key not in _KIND_KEYS:
                yield from _walked(inner, own.replace("_", " "))


def _without_tables(lines: list[str]) -> Iterator[str]:
    heads: list[str] = []
    for line in lines:
        if not line.lstrip().startswith("|"):
            heads = []
            yield line
        elif not heads:
            heads = _cells(line)
        elif line.strip("|:- \t"):
            row = dict(
                zip((head.strip("* ").lower() for head in heads), _cells(line), strict=False)
            )
            yield from _walked(row, "")


def _cells(line: str) -> list[str]:
    cells = line.strip().strip("|").split("|")
    return [re.sub(r"<br\s*/?>", "\n", cell).strip() for cell in cells]
