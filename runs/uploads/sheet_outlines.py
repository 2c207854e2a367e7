"""The stories and questions that a sheet's columns and rows make."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import compress, count, repeat
from operator import itemgetter
from typing import NamedTuple

from runs.definitions.outlines import QuestionOutline, StoryOutline, WordingOutline
from runs.definitions.tests import stand_in
from runs.models.vocabulary import language_code
from runs.uploads.columns import HEADER_NAMES, IGNORE, Use
from runs.uploads.questions import id_key, text_key, written_id
from runs.uploads.sheet_columns import OF_THE_ROW, SCORE, answer_rows, is_text, without_answer_word
from tomlab.tables.cells import is_missing_mark, row_named, tidy
from tomlab.tables.parts import FilePart

_STORY_AND_QUESTION = re.compile(r"(.*\d)[._ -]+(?:Q|question)?[._ ]?([1-9]\d{0,2})", re.IGNORECASE)
_LONGEST_ID = 100
_OF_AN_ANSWER = ("answer", "question-text", "key", "score", "final")


@dataclass
class _Asked:
    code: str
    texts: dict[str, str] = field(default_factory=dict)  # these two are by language
    keys: dict[str, str] = field(default_factory=dict)


@dataclass
class _Told:
    code: str
    texts: dict[str, str] = field(default_factory=dict)
    questions: dict[str, _Asked] = field(default_factory=dict)

    def ask(self, code: str, text: str) -> _Asked:
        new = _Asked(written_id(code) or str(len(self.questions) + 1))
        return self.questions.setdefault(id_key(code) or code or text_key(text), new)

    def word(self, asked: _Asked, language: str, story: str, text: str, key: str) -> None:
        for texts, cell in ((self.texts, story), (asked.texts, text), (asked.keys, key)):
            texts[language] = texts.get(language) or cell

    def outline(self) -> StoryOutline:
        questions, own = [], list(self.questions.values())
        if all(asked.code.isdecimal() for asked in own):
            own.sort(key=lambda asked: int(asked.code))
        for asked in own:
            name = self.code if len(own) == 1 else f"{self.code}.{asked.code}"
            wordings = {
                language: WordingOutline.model_construct(
                    text=asked.texts.get(language) or stand_in(name),
                    key=asked.keys.get(language, ""),
                )
                for language in self.texts
            }
            questions.append(QuestionOutline.model_construct(id=asked.code, wordings=wordings))
        return StoryOutline.model_construct(id=self.code, text=self.texts, questions=questions)


class _RowPlace(NamedTuple):
    story_id: str
    story: str
    name: str
    text: str
    key: str
    language: str


class SheetStories:
    """Where a sheet names no stories, each question is a story, so that it can be given a text."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._stories: dict[str, _Told] = {}
        self._codes: set[str] = set()

    def add(self, part: FilePart, uses: list[Use]) -> list[Use]:
        """Take up this part's questions. Returns its uses, with the names that they now have."""
        answers = [at for at, use in enumerate(uses) if use.kind == "answer"]
        if not answers:
            return [IGNORE if use.item else use for use in uses]
        if not any(use.kind in OF_THE_ROW for use in uses):
            pairs = zip(part.table.headers, uses, strict=True)
            uses = [Use("score", "", SCORE, h) if use.kind == "rating" else use for h, use in pairs]
            return _renamed(uses, self._add_columns(part, uses, answers))
        items = {at: uses[at].item for at in answers}
        if not all(item.startswith("#") for item in items.values()):
            items = {at: f"#{n}" if len(answers) > 1 else "" for n, at in enumerate(answers, 1)}
        uses = _renamed(uses, items)
        for noun in ("story", "question"):  # without an id, a text says which it is
            if Use(noun) not in uses:
                uses = [Use(noun) if use == Use(f"{noun}-text") else use for use in uses]
        self._add_rows(part, uses, items)
        return uses

    def outlines(self) -> list[StoryOutline]:
        return [story.outline() for story in self._stories.values()]

    def _add_columns(self, part: FilePart, uses: list[Use], answers: list[int]) -> dict[int, str]:
        whose = [at for at, use in enumerate(uses) if use.kind == "respondent"]
        keys = [r for r in part.table.rows for at in whose if row_named(r.cells[at]) == "key"]
        headed = {at: _id_and_text(part, part.table.headers[at]) for at in answers}
        places, names, turns = _places([name for name, _ in headed.values()]), {}, Counter[str]()
        for at, (name, text) in headed.items():
            turns[text_key(text)] += 1  # stories often share a question
            story = self._story(places[name][0], f"{text} {turns[text_key(text)]}")
            asked = story.ask(places[name][1], text)
            story.word(asked, self.language, "", text, keys[0].cells[at] if keys else "")
            names[at] = f"{story.code}.{asked.code}"
        return names

    def _add_rows(self, part: FilePart, uses: list[Use], items: dict[int, str]) -> None:
        for at, item in items.items():
            rows = _distinct(part, uses, item, at)
            if _are_texts([row.story_id for row in rows]):
                rows = [row._replace(story_id="", story=row.story or row.story_id) for row in rows]
            if item:
                _, text = _id_and_text(part, part.table.headers[at])
                rows = [row._replace(name=item[1:], text=row.text or text) for row in rows]
            elif _are_texts([row.name for row in rows]):
                rows = [row._replace(name="", text=row.text or row.name) for row in rows]
            places = _places([row.name for row in rows])
            for row in rows:
                story_id, name = (
                    (row.story_id, row.name) if Use("story") in uses else places[row.name]
                )
                story = self._story(story_id, row.story if Use("story") in uses else row.text)
                language = language_code(row.language) or self.language
                story.word(story.ask(name, row.text), language, row.story, row.text, row.key)

    def _story(self, code: str, text: str) -> _Told:
        key = id_key(code) or code or text_key(text)
        if key not in self._stories:
            free = (str(n) for n in count(len(self._stories) + 1) if str(n) not in self._codes)
            self._stories[key] = _Told(written_id(code) or next(free))
            self._codes.add(self._stories[key].code)
        return self._stories[key]


def has_unowned_repeats(part: FilePart, uses: list[Use]) -> bool:
    """Whether a question has several rows, and nothing says whose each is."""
    kinds = defaultdict(list)
    for at, use in enumerate(uses):
        kinds[use.kind if not use.item else ""].append(at)
    place = kinds["story"] + kinds["question"]
    if not place or kinds["respondent"] or kinds["repetition"] or kinds["rater"]:
        return False
    columns = place + kinds["source"] + kinds["language"]
    rows = [row for row in part.table.rows if any(row.cells[at].strip() for at in place)]
    return len({tuple(row.cells[at].strip() for at in columns) for row in rows}) < len(rows)


def _renamed(uses: list[Use], items: dict[int, str]) -> list[Use]:
    """Scores follow their answer to its new name, and go where it is no answer any more."""
    new = {uses[at].item: item for at, item in items.items()}
    if len(items) == 1:
        new[""] = items[min(items)]

    def renamed(at: int, use: Use) -> Use:
        if use.kind not in _OF_AN_ANSWER:
            return use
        item = items.get(at, new.get(use.item))
        return IGNORE if item is None else use._replace(item=item)

    return [renamed(at, use) for at, use in enumerate(uses)]


def _distinct(part: FilePart, uses: list[Use], item: str, answer: int) -> list[_RowPlace]:
    """What the rows say that they answer, once for all that say the same."""
    wanted = [Use("story"), Use("story-text"), Use("question")]
    wanted += [Use("question-text", item), Use("key", item), Use("language")]
    columns = [uses.index(use) if use in uses else None for use in wanted]
    rows = [row.cells for row in answer_rows(part, uses)]
    own = (repeat("", len(rows)) if at is None else map(itemgetter(at), rows) for at in columns)
    said = list(zip(*own, strict=True))
    answered = set(compress(said, map(str.strip, map(itemgetter(answer), rows))))
    places = []
    for cells in dict.fromkeys(said):
        place = _RowPlace(*map(str.strip, cells))
        name = place.name or place.story_id
        # A column that a shorter story does not need has neither an answer nor a question.
        if not is_missing_mark(name) and (cells in answered or place.text or not item):
            places.append(place)
    return places


def _id_and_text(part: FilePart, header: str) -> tuple[str, str]:
    """Of the question that has this column. Either may be empty."""
    label = tidy(part.labels.get(header, ""))
    code, colon, text = header.partition(": ")
    if colon and not is_text(code):
        return code, text
    if label and header.startswith(f"{label} ("):  # it repeats an earlier header
        header = label if is_text(label) else header
        label = ""
    if is_text(header):
        return "", label or header
    is_named = part.has_header and text_key(header) not in HEADER_NAMES["answer"]
    return without_answer_word(header) if is_named else "", label


def _places(names: list[str]) -> dict[str, tuple[str, str]]:
    """The ids of the story and the question: both from `S1.2`, if all are named like that."""
    split = {name: found for name in names if (found := _STORY_AND_QUESTION.fullmatch(name))}
    if len(split) == len(set(names)):
        return {name: (found[1], found[2]) for name, found in split.items()}
    return {name: (name, "1") for name in names}


def _are_texts(cells: list[str]) -> bool:
    return 2 * sum(map(is_text, cells)) > len(cells) or any(len(c) > _LONGEST_ID for c in cells)
