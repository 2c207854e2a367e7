"""A file's rows as sittings, each with a response to every question."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from runs.hooks import FINAL, FileScores
from runs.models import Response
from runs.models.schemes import SkipRule
from runs.uploads.columns import SCORE_KINDS, Layout, Use
from runs.uploads.parts import UploadChoices, option
from runs.uploads.questions import (
    BadCell,
    FileItem,
    OffScale,
    Questions,
    highest_total,
    holds_points,
    id_key,
    is_among,
    is_plain_no,
    read_score,
    read_total,
    says_finished,
    text_key,
)
from tomlab.core.memory import remembering
from tomlab.core.precedence import giving_way
from tomlab.core.text import UNSTORABLE, counted, listed
from tomlab.errors import InputError
from tomlab.tables import MAX_ANSWER_CHARACTERS, Row, header_key
from tomlab.tables.cells import canonical, is_worded, row_named
from tomlab.tables.grid import as_shown, quoted
from tomlab.tables.parts import FilePart, left_out

_SUMMARY = "a summary, not a respondent"
_GUARDED_FORMULA = re.compile(r"'([\t\r]|\s*[=+\-@])")
_STATUSES = frozenset(Response.Status.values)
_WHOSE = ("source", "language", "respondent", "repetition")
_PLACE = ("story", "story-text", "question", "question-text")
_LONGEST_NAME, _LONGEST_RATER = 180, 150
_MOST_PROBLEMS = 1000

ANSWERED, BLANK, SKIPPED, MISSING = (
    Response.Status(name).value for name in ("answered", "blank", "skipped", "missing")
)
_WITH_TEXT = (ANSWERED, "truncated", "refused")
_UNSCORED: FileScores = {}


@dataclass(slots=True)
class FileAnswer:
    text: str
    status: str  # empty where the file leaves it open
    scores: FileScores  # shared by the answers that are scored alike, so never changed
    row: int = field(compare=False)

    def with_scores_of(self, other: "FileAnswer") -> "FileAnswer | None":
        """None unless it is the same answer, and no rater has scored it in two ways."""
        scores = self.scores | other.scores
        if self.text.strip() != other.text.strip() or not scores.items() >= self.scores.items():
            return None
        return replace(self, scores=scores)


@dataclass
class FileSitting:
    source: str
    language: str
    respondent: str
    repetition: str
    answers: dict[FileItem, FileAnswer] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    finished: bool | None = None
    total: float | None = None


class SittingKey(NamedTuple):
    source: str
    language: str
    label: str


@dataclass
class Incoming:
    key: SittingKey
    place: str
    read: FileSitting
    stories: set[str]  # those that its files have a place for
    subset: set[str] | None = None  # the only stories that it was given
    given_id: str = ""
    origin: str = ""  # these four are for a sitting without an id
    fingerprint: str = ""
    twin: str = ""  # the label of a stored one with the same answers
    repeats_erased_row: bool = False
    responses: dict[FileItem, tuple[str, str]] = field(default_factory=dict)  # text and status
    scores: dict[FileItem, FileScores] = field(default_factory=dict)
    stored_as: int | None = None
    fills: dict[FileItem, int] = field(
        default_factory=dict
    )  # the stored responses that it may fill
    new_factors: dict[str, str] = field(default_factory=dict)

    @property
    def factors(self) -> dict[str, str]:
        factors = {name: value for name, value in self.read.attributes.items() if value}
        if self.read.finished is not None:
            factors["finished"] = "yes" if self.read.finished else "no"
        return factors

    def asked(self, questions: Questions) -> list[FileItem]:
        if self.subset is None:
            return questions.asked_in(self.key.language)
        own = (item for story in sorted(self.subset) for item in questions.stories[story])
        return [item for item in own if self.key.language in item.wordings]

    @property
    def amends(self) -> bool:
        return bool(self.scores or self.fills or self.new_factors)


class _Unknown(BadCell):
    """The test has no such story or question."""


class _Slot(NamedTuple):
    """The columns that belong to one answer in each row."""

    item: str
    answer: int
    text: int | None
    scores: list[tuple[str | None, str, int]]  # rater (None: the row's), criterion and column
    score_cells: Callable[[list[str]], object]


def _picker(positions: list[int]) -> Callable[[list[str]], object]:
    return itemgetter(*positions) if positions else lambda cells: None


class Gathering:
    """Reads one part's rows. It remembers what cells meant, since most rows repeat them."""

    def __init__(
        self,
        part: FilePart,
        uses: list[Use],
        layout: Layout,
        questions: Questions,
        choices: UploadChoices,
    ) -> None:
        self.part, self.table, self.layout = part, part.table, layout
        self.questions, self.choices = questions, choices
        self.sittings: dict[object, FileSitting] = {}
        self.shown: set[tuple[FileItem, str]] = set()  # the texts that the file gives for questions
        self.told: set[tuple[str, str]] = set()  # and for stories
        self._dropped: dict[str, list[int]] = defaultdict(list)
        self._uses = uses
        self._spellings: dict[str, str] = {}
        self._at = {use: position for position, use in enumerate(uses)}
        self._plain = {use.kind: at for use, at in self._at.items() if not use.item}
        self._whose = [self._plain[kind] for kind in _WHOSE if kind in self._plain]
        self._is_long = layout in (Layout.PER_ANSWER, Layout.PER_STORY)
        is_owned = {"respondent", "repetition"} & {*self._plain}
        self._is_row_alone = not is_owned and (choices.rows_alone or not self._is_long)
        self._attributes = [at for at, use in enumerate(uses) if use.kind == "attribute"]
        self._finished = [at for at, use in enumerate(uses) if use.kind == "finished"]
        self._slots = [self._slot(use.item) for use in uses if use.kind == "answer"]
        self._wants_total = bool(choices.scores_by) or layout == Layout.TOTALS
        self._highest = highest_total(questions.test) if "total" in self._plain else 0
        self._is_export = {"sitting", "run", "status"} <= set(self.table.headers)
        self._column = 0  # the one being read, for a message
        self._story, self._item = remembering(self._find_story), remembering(self._find_item)
        self._not_rated = set(map(canonical, choices.not_rated))
        self._score = remembering(self._read_score)
        places = [at for at, use in enumerate(uses) if use.kind in _PLACE]
        self._place_cells, self._whose_cells = _picker(places), _picker(self._whose)
        self._items_at: dict[object, list[tuple[_Slot, FileItem]]] = {}
        self._sitting_of: dict[object, FileSitting] = {}  # by the cells, before they are trimmed
        self._scores_of: dict[object, FileScores] = {}
        # People mark a marker where it is present, and leave the cell empty elsewhere.
        self._absent = {c.name: c.values[0] for c in questions.test.scheme.criteria if c.marker}

    def gather(self) -> list[FileSitting]:
        problems, codes = [], set()
        for row in giving_way(self.table.rows):
            try:
                self._take(row)
            except BadCell as fault:
                if isinstance(fault, _Unknown) and self.choices.ignore_unknown:
                    self._dropped["not a story or question of the test"].append(row.number)
                    continue
                problem = f"{self.table.where(row, self._column)}: {fault}"
                if isinstance(fault, _Unknown):
                    problem += f" Correct it, or use {option('ignore_unknown')}."
                elif isinstance(fault, OffScale):
                    if (code := canonical(row.cells[self._column])) in codes:
                        continue
                    codes.add(code)
                    problem += (
                        f" It is in {counted(self._marks[code], 'cell')}. If it is a code for "
                        f"no score, say so with {option('not_rated')}."
                    )
                problems.append(problem)
                if len(problems) == _MOST_PROBLEMS:
                    break
        if problems:
            raise InputError(*problems)
        return list(self.sittings.values())

    def notes(self) -> list[str]:
        codes = [
            f'Took {quoted(code)} in {counted(self._marks[code], "cell")} to mean "not rated".'
            for code in sorted(self._not_rated)
            if self._marks[code]
        ]
        return codes + [left_out(self.table, rows, why) for why, rows in self._dropped.items()]

    @cached_property
    def _marks(self) -> Counter[str]:
        """How often each value is in the columns of scores."""
        columns = [at for slot in self._slots for *_, at in slot.scores]
        marks = Counter[str]()
        for cell, count in Counter(r.cells[at] for r in self.table.rows for at in columns).items():
            marks[canonical(cell)] += count
        return marks

    def _slot(self, item: str) -> _Slot:
        main, scores = self.questions.test.scheme.main_criterion.name, []
        for at, use in enumerate(self._uses):
            if use.kind in SCORE_KINDS and use.item == item:
                named = {"final": FINAL, "rating": self.table.headers[at][:_LONGEST_RATER]}
                rater = named.get(use.kind, use.rater or None)
                if rater is not None or "rater" in self._plain:
                    scores.append((rater, use.criterion or main, at))
                elif self.choices.scores_by:
                    scores.append((self.choices.scores_by, use.criterion, at))
        text = self._at.get(Use("question-text", item))
        score_cells = _picker(
            [at for *_, at in scores] + [self._plain[k] for k in {"rater"} & {*self._plain}]
        )
        return _Slot(item, self._at[Use("answer", item)], text, scores, score_cells)

    def _cell(self, row: Row, kind: str) -> str:
        if kind not in self._plain:
            return ""
        self._column = self._plain[kind]
        return row.cells[self._column].strip()

    def _take(self, row: Row) -> None:
        if why := self._why_not_a_respondent(row):
            self._dropped[why].append(row.number)
            return
        items, sitting = self._items(row), self._sitting(row)
        for slot, item in items:
            self._add(sitting, item, self._answer(row, slot, item))
        for at in self._attributes:
            if value := self.table.name_in(row.cells[at]).strip():
                name = self.table.headers[at]
                sitting.attributes.setdefault(name, "" if value in self.part.blank_codes else value)
        if self._finished:
            sitting.finished = self._has_finished(row)
        if self._wants_total:
            self._add_total(sitting, self._total(row))

    def _total(self, row: Row) -> float | None:
        if not (cell := self._cell(row, "total")):
            return None
        main = self.questions.test.scheme.main_criterion
        as_points = holds_points(self.table.headers, self._column)
        return read_total(cell, self._highest, main, as_points=as_points)

    def _items(self, row: Row) -> list[tuple[_Slot, FileItem]]:
        """What the row's answers belong to. Most rows say that as an earlier one did."""
        place = self._place_cells(row.cells)
        if known := self._items_at.get(place):
            return known
        story = self._story(self._cell(row, "story")) if "story" in self._plain else None
        if story and (text := self._cell(row, "story-text")):
            self.told.add((story, text))
        items = [(slot, item) for slot in self._slots if (item := self._item_of(row, slot, story))]
        if len(items) == len(self._slots):  # else each row's surplus cells must be checked
            self._items_at[place] = items
        return items

    def _why_not_a_respondent(self, row: Row) -> str | None:
        name = self._cell(row, "respondent")
        if name and (why := self._why_by_name(name, row)):
            return why
        if self._is_long:
            if self._has_answers(row):
                return None
            place = self._cell(row, "story") or self._cell(row, "question")
            is_summary = not place or row_named(place) in ("key", "summary")
            return "no answer" if is_summary else None
        if self.layout == Layout.TOTALS:
            return "no total" if self._total(row) is None else None
        if not name and not self._has_answers(row) and not self._cell(row, "total"):
            return "no answer"
        if not name and "respondent" in self._plain and self._equals_key(row):
            return "the answer key"
        if self.part.tool and self._finished and not self._has_answers(row):
            if self._has_finished(row) and not self._cell(row, "total"):
                return "finished without an answer, as those do who refuse or are screened out"
            if self.part.tool == "REDCap" and not any(row.cells[at] for at in self._finished):
                return "an event without the test's form"
        return None

    def _has_finished(self, row: Row) -> bool:
        return all(says_finished(row.cells[at], self.part.tool) for at in self._finished)

    def _why_by_name(self, name: str, row: Row) -> str | None:
        kind = row_named(name)
        if kind == "summary" or (kind == "statistic" and _SUMMARY in self._dropped):
            is_person = any(is_worded(row.cells[slot.answer]) for slot in self._slots)
            return None if is_person else _SUMMARY
        return "the answer key" if kind == "key" else None

    def _has_answers(self, row: Row) -> bool:
        first = self._slots and row.cells[self._slots[0].answer].strip()  # it usually tells
        return bool(first) or any(row.cells[slot.answer].strip() for slot in self._slots)

    def _equals_key(self, row: Row) -> bool:
        return all(
            is_among(row.cells[slot.answer], self.questions.by_name[slot.item].keys.values())
            for slot in self._slots
        )

    def _sitting(self, row: Row) -> FileSitting:
        whose = row.number if self._is_row_alone else self._whose_cells(row.cells)
        if known := self._sitting_of.get(whose):
            return known
        key = whose if self._is_row_alone else tuple(row.cells[at].strip() for at in self._whose)
        if key not in self.sittings:
            source, language, respondent, repetition = (self._name(row, kind) for kind in _WHOSE)
            self.sittings[key] = FileSitting(source, language, respondent, repetition)
        return self._sitting_of.setdefault(whose, self.sittings[key])

    def _name(self, row: Row, kind: str) -> str:
        name = self._cell(row, kind)
        if name and kind in ("source", "language"):
            name = self.table.name_in(row.cells[self._column]).strip()
        if len(name) > _LONGEST_NAME or UNSTORABLE.search(name):
            raise BadCell(f"{quoted(name)} is too long or too odd for a name. Shorten it.")
        identifier = "respondent" if "respondent" in self._plain else "repetition"
        if not name and kind in ("source", identifier) and kind in self._plain:
            raise BadCell("this is empty, so tomlab cannot tell whose row it is. Fill it in.")
        return name

    def _find_story(self, name: str) -> str:
        if story := self.questions.story(name):
            return story
        known = listed(list(self.questions.stories))
        raise _Unknown(f"the test has no story {quoted(name)}. Its stories are {known}.")

    def _item_of(self, row: Row, slot: _Slot, story: str | None) -> FileItem | None:
        if self.layout == Layout.PER_RESPONDENT:
            return self.questions.by_name[slot.item]
        if self.layout == Layout.PER_ANSWER:
            item: FileItem | None = self._item(story, self._cell(row, "question"))
        else:
            story, self._column = story or self.questions.items[0].story, slot.answer
            item = self.questions.numbered(story, int(slot.item[1:]))
            if not item and row.cells[slot.answer].strip():
                raise BadCell(f"story {story} has no question {slot.item[1:]}. Empty this cell.")
        if item and slot.text is not None and row.cells[slot.text].strip():
            self.shown.add((item, row.cells[slot.text]))
        return item

    @cached_property
    def _names_stories(self) -> bool:
        """A column that holds only the id which all questions share does not tell them apart."""
        at, shared = self._plain.get("question"), self.questions.items[0].code
        return at is not None and any(r.cells[at].strip() != shared for r in self.table.rows)

    def _find_item(self, story: str | None, name: str) -> FileItem:
        if not story and self._names_stories and id_key(name) in self.questions.by_story_id:
            return self.questions.by_story_id[id_key(name)]
        own = self.questions.stories[story] if story else self.questions.items
        found = self.questions.in_story(story, name) if name else own
        if len(found) == 1:
            if len(text_key(name)) > len(found[0].name) + 10:
                self.shown.add((found[0], name))
            return found[0]
        names = listed([item.code if story else item.name for item in found or own])
        if found:
            column = "question_id" if story or not name else "story_id"
            raise BadCell(
                f'this row could answer any of {names}. Say which, in a column "{column}".'
            )
        owner = f"story {story}" if story else "the test"
        raise _Unknown(f"{owner} has no question {quoted(name)}. Its questions are {names}.")

    def _answer(self, row: Row, slot: _Slot, item: FileItem) -> FileAnswer:
        status = self._cell(row, "status").casefold() if "status" in self._plain else ""
        text, self._column = row.cells[slot.answer], slot.answer
        if len(text) > MAX_ANSWER_CHARACTERS:
            raise BadCell(f"an answer can have at most {MAX_ANSWER_CHARACTERS:,} characters.")
        if ("\0" in text or not text.isascii()) and UNSTORABLE.search(text):
            raise BadCell("a character in this answer is damaged. Delete it.")
        if text.strip() in self.part.blank_codes:
            text, status = "", "blank"
        elif item.is_closed and text in self.part.empty_marks and text not in item.options:
            text = ""
        elif self._is_export and _GUARDED_FORMULA.match(text):
            text = text[1:]
        text = as_shown(text)
        scores = self._scores(row, slot, item) if slot.scores else _UNSCORED
        self._column = slot.answer
        text = text if text.strip() else ""
        return FileAnswer(text, status if status in _STATUSES else "", scores, row.number)

    def _scores(self, row: Row, slot: _Slot, item: FileItem) -> FileScores:
        key = item, slot.answer, slot.score_cells(row.cells)
        if key not in self._scores_of:
            self._scores_of[key] = self._read_scores(row, slot, item)
        return self._scores_of[key]

    def _read_scores(self, row: Row, slot: _Slot, item: FileItem) -> FileScores:
        given, unmarked = [], []
        for rater, criterion, self._column in slot.scores:
            if criterion in item.criteria:
                value = self._score(row.cells[self._column], criterion, self._column)
                if value is not None:
                    given.append((rater, criterion, value))
                elif criterion in self._absent and rater != FINAL:
                    unmarked.append((rater, criterion, self._absent[criterion]))
        raters = {rater for rater, _, _ in given}
        names = {rater: self._rater(row) if rater is None else rater for rater in raters}
        return {
            (whose, criterion): value
            for rater, criterion, value in given + unmarked
            if (whose := names.get(rater)) is not None
        }

    def _rater(self, row: Row) -> str | None:
        """The row's, spelt as the first time. None if the lead has named only others."""
        name = self._cell(row, "rater")
        if not name or len(name) > _LONGEST_RATER or UNSTORABLE.search(name):
            raise BadCell("this should name who gave the row's scores. Fill in a short name.")
        key = header_key(name)
        if self.choices.final and key == header_key(self.choices.final):
            return FINAL
        if self.choices.raters and key not in map(header_key, self.choices.raters):
            return None
        return self._spellings.setdefault(key, name)

    def _read_score(self, cell: str, name: str, column: int) -> int | None:
        criterion = self.questions.test.scheme.criterion(name)
        assert criterion
        if canonical(cell) in self._not_rated:
            return None
        return read_score(cell, criterion, as_points=holds_points(self.table.headers, column))

    def _add(self, sitting: FileSitting, item: FileItem, answer: FileAnswer) -> None:
        earlier = sitting.answers.setdefault(item, answer)
        if earlier is answer or not (answer.text or answer.scores):
            return
        raters = [{rater for rater, _ in one.scores} for one in (earlier, answer)]
        if all(raters) and not raters[0] & raters[1] and (both := earlier.with_scores_of(answer)):
            sitting.answers[item] = both  # a row per rater
        elif not earlier.text and (answer.text or not earlier.scores):
            sitting.answers[item] = answer
        elif not answer.text and earlier.text and raters[1] <= raters[0]:
            return
        elif earlier != answer or not (sitting.respondent or sitting.repetition):
            whose = f" by {quoted(sitting.respondent)}" if sitting.respondent else ""
            raise BadCell(
                f"{self.table.unit} {earlier.row} already has an answer{whose} to {item.name}. "
                'Delete one, or tell them apart in a column "respondent" or "repetition".'
            )
        elif answer.row not in self._dropped["the same as an earlier one"][-1:]:
            self._dropped["the same as an earlier one"].append(answer.row)

    def _add_total(self, sitting: FileSitting, total: float | None) -> None:
        if None not in (sitting.total, total) and sitting.total != total:
            raise BadCell(
                f"an earlier row gives this respondent the total {sitting.total:g}. Keep one, or "
                "leave this column out if it is not the total of the whole test."
            )
        sitting.total = sitting.total if total is None else total


def complete(incoming: Incoming, questions: Questions, choices: UploadChoices) -> None:
    """Give the sitting a response to all that it was asked."""
    read = incoming.read
    if not incoming.stories:  # totals only
        return
    # Whoever broke off never saw the questions that they left empty.
    empty = BLANK if choices.empty_means_blank and read.finished is not False else MISSING
    for item in incoming.asked(questions):
        answer = read.answers.get(item)
        if answer is not None:
            is_graded = answer.scores and read.finished is not False  # so it was asked
            incoming.responses[item] = answer.text, _status(answer, BLANK if is_graded else empty)
        elif choices.rows_alone:  # nothing says what else they were asked
            continue
        elif item.story in incoming.stories or not choices.absent_not_asked:
            incoming.responses[item] = "", MISSING
    if rule := questions.test.scheme.skip:
        _skip_follow_ups(incoming, rule, questions)
    incoming.scores = {
        item: answer.scores
        for item, answer in read.answers.items()
        if answer.scores and incoming.responses.get(item, ("", ""))[1] in (*_WITH_TEXT, BLANK)
    }


def _status(answer: FileAnswer, empty: str) -> str:
    if answer.text:
        return answer.status if answer.status in _WITH_TEXT else ANSWERED
    return empty if answer.status in ("", ANSWERED) else answer.status


def _skip_follow_ups(incoming: Incoming, rule: SkipRule, questions: Questions) -> None:
    responses = incoming.responses
    for item, (text, _) in list(responses.items()):
        if item.role == rule.after and is_plain_no(text):
            for later in questions.stories[item.story]:
                is_empty = responses.get(later) in (("", MISSING), ("", BLANK))
                if later.role in rule.roles and is_empty:
                    responses[later] = "", SKIPPED
