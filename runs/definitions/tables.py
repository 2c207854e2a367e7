"""Stories from a table with one row per question, or one row per story."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from runs.definitions.columns import (
    ALTERNATIVE_SEPARATORS,
    MEANINGS,
    OPTION_SEPARATORS,
    TAGS,
    Column,
    split_cell,
    tag_name,
)
from runs.definitions.outlines import Findings, Place, QuestionOutline, StoryOutline, WordingOutline
from runs.models.vocabulary import language_code
from tomlab.core.text import listed
from tomlab.errors import InputError
from tomlab.tables import Row, Table, header_key
from tomlab.tables.grid import quoted

_OF_STORY = ("story_id", "story", "kind", "language", "story_tag")
_OF_WORDING = ("question", "answer", "options", "option", "alternatives", "guidance")


@dataclass
class _Entry:
    """The cells of one row that concern one question in one language."""

    row: Row
    number: int | None
    language: str
    positions: dict[str, list[int]]

    def cell(self, meaning: str) -> str:
        cells = self.cells(meaning)
        return cells[0] if cells else ""

    def cells(self, meaning: str) -> list[str]:
        return [self.row.cells[at].strip() for at in self.positions.get(meaning, ())]


@dataclass
class _Story:
    entries: list[_Entry] = field(default_factory=list)
    questions: list[dict[str, _Entry]] = field(default_factory=list)  # each by language
    question_ids: list[str] = field(default_factory=list)


class TableReader:
    """Builds unchecked stories, and remembers the row and column that each part came from."""

    def __init__(self, table: Table, columns: list[Column], language: str) -> None:
        self._table, self._columns, self._language = table, columns, language
        self._stories: list[_Story] = []
        self.findings = Findings(self._locate)

    def stories(self) -> list[StoryOutline]:
        self._check_columns()
        grouped = self._grouped(self._entries())
        self._stories = list(grouped.values())
        for story in self._stories:
            self._group_questions(story)
        story_tags = self._story_tag_columns()
        return [self._story(code, story, story_tags) for code, story in grouped.items()]

    def _check_columns(self) -> None:
        table, meanings = self._table, {column.meaning for column in self._columns}
        headers = listed((quoted(header) for header in table.headers if header), 20)
        problems = [
            f'{table.place} has no column "{meaning}". Its columns are {headers}. Rename the one '
            f"that holds each {meaning}, or say what it means."
            for meaning in ("story", "question")
            if meaning not in meanings
        ]
        for column, count in Counter(self._columns).items():
            if count > 1 and column.meaning not in ("ignore", "option", *TAGS):
                twins = [
                    quoted(table.headers[i]) for i, c in enumerate(self._columns) if c == column
                ]
                problems.append(
                    f"{table.place}: the columns {' and '.join(twins)} mean the same "
                    f"({MEANINGS.get(column.meaning, column.meaning).lower()}). Keep one."
                )
        numbers = self._numbers()
        problems += [
            f"{table.place}, column {quoted(header)}: there is no question column with the same "
            'number. Number both ("Question 1", "Answer 1") or neither.'
            for header, column in zip(table.headers, self._columns, strict=True)
            if numbers and column.meaning in _OF_WORDING and column.number not in numbers
        ]
        sides = {column.language for column in self._columns if column.meaning == "question"}
        problems += [
            f"{table.place}, column {quoted(header)}: there is no question column in the same "
            'language. Mark both ("story_de", "question_de") or neither, or leave this one out.'
            for header, column in zip(table.headers, self._columns, strict=True)
            if sides and column.meaning != "ignore" and column.language not in {"", *sides}
        ]
        if None in numbers and len(numbers) > 1:
            problems.append(f"{table.place}: number all the question columns, or keep just one.")
        if problems:
            raise InputError(*problems)

    def _numbers(self) -> list[int | None]:
        numbers = {column.number for column in self._columns if column.meaning == "question"}
        return sorted(numbers, key=lambda number: number or 0)

    def _positions(self, number: int | None, language: str, first: bool) -> dict[str, list[int]]:
        own, shared = defaultdict(list), defaultdict(list)
        for at, column in enumerate(self._columns):
            if column.number in (None, number) or column.meaning in _OF_STORY:
                if column.language == language:
                    own[column.meaning].append(at)
                elif not column.language and (first or column.meaning not in ("story", "question")):
                    shared[column.meaning].append(at)
        return {**shared, **own}

    def _entries(self) -> list[_Entry]:
        sides = list(dict.fromkeys(c.language for c in self._columns if c.meaning == "question"))
        views = [
            (number, side, self._positions(number, side, side == sides[0]))
            for side in sides
            for number in self._numbers()
        ]
        entries = []
        for row in self._table.rows:
            found = [_Entry(row, number, side, positions) for number, side, positions in views]
            # A story may have fewer questions than the table has columns, or lack a translation.
            filled = [entry for entry in found if self._is_filled(entry)]
            entries += filled or found[:1]
        for entry in entries:
            word = entry.language or entry.cell("language") or self._language
            entry.language = language_code(word) or word
        return entries

    def _is_filled(self, entry: _Entry) -> bool:
        return any(
            entry.row.cells[at].strip()
            for meaning in _OF_WORDING
            for at in entry.positions.get(meaning, ())
            if meaning == "question" or self._columns[at].language == entry.language
        )

    def _grouped(self, entries: list[_Entry]) -> dict[str, _Story]:
        stories: dict[str, _Story] = defaultdict(_Story)
        numbers: dict[str, dict[str, str]] = defaultdict(dict)
        last_code, last_text, last_row = "", "", None
        for entry in entries:
            code, text = entry.cell("story_id"), _squeezed(entry.cell("story"))
            # Merged cells, and labs that write the story once, leave the rows below it empty.
            goes_on = entry.number is None and text in ("", last_text)
            if not code and last_code and (goes_on or entry.row is last_row):
                code = last_code
            elif "story_id" not in entry.positions:
                known = numbers[entry.language]
                code = known.setdefault(text, str(len(known) + 1))
            # A row without an id is a story apart, under a blank id that validation refuses.
            stories[code or " " * (len(stories) + 1)].entries.append(entry)
            last_code, last_text, last_row = code, text or last_text, entry.row
        if Column("language") in self._columns:
            self._check_pairing({language: len(known) for language, known in numbers.items()})
        return stories

    def _check_pairing(self, counts: dict[str, int]) -> None:
        """Without ids, stories and their translations can be paired only by their order."""
        if len(set(counts.values())) > 1:
            found = ", ".join(f"{count} in {language}" for language, count in counts.items())
            raise InputError(
                f"{self._table.place}: the languages differ in their number of stories ({found}). "
                'Add a column "story_id", so that each translation finds its story.'
            )

    def _group_questions(self, story: _Story) -> None:
        counts: Counter[str] = Counter()
        latest: dict[str, dict[str, _Entry]] = {}
        for entry in story.entries:
            counts[entry.language] += 1
            if entry.number is not None:
                code = str(entry.number)
            elif "question_id" in entry.positions:
                code = entry.cell("question_id")
            else:
                code = str(counts[entry.language])
            if earlier := latest.get(code, {}).get(entry.language):
                self._report_repeat(entry, earlier, code)
            elif code and code in latest:
                latest[code][entry.language] = entry
            else:
                story.question_ids.append(code)
                story.questions.append({entry.language: entry})
                if code:
                    latest[code] = story.questions[-1]

    def _report_repeat(self, entry: _Entry, earlier: _Entry, code: str) -> None:
        is_wide = entry.number is not None
        what = "this story" if is_wide else f"question {quoted(code)} of this story"
        self.findings.problems.append(
            f"{self._where(entry, 'story_id' if is_wide else 'question_id')}: {what} is in "
            f"{self._table.unit} {earlier.row.number} already. Give each its own id, or delete one."
        )

    def _story_tag_columns(self) -> set[int]:
        """A tag belongs to the story if it never differs within one."""
        return {
            at
            for at, column in enumerate(self._columns)
            if column.meaning == "story_tag"
            or (column == Column("tag") and all(_is_even(s.entries, at) for s in self._stories))
        }

    def _story(self, code: str, story: _Story, story_tags: set[int]) -> StoryOutline:
        languages = dict.fromkeys(entry.language for entry in story.entries)
        tag_columns = {at for at, column in enumerate(self._columns) if column.meaning in TAGS}
        return StoryOutline.model_construct(
            id=code,
            kind=self._agreed(story.entries, "kind"),
            tags=self._tags(story.entries, story_tags),
            text={
                language: self._agreed(
                    [e for e in story.entries if e.language == language], "story"
                )
                for language in languages
            },
            questions=[
                self._question(question_id, entries, tag_columns - story_tags)
                for question_id, entries in zip(story.question_ids, story.questions, strict=True)
            ],
        )

    def _question(self, code: str, entries: dict[str, _Entry], tags: set[int]) -> QuestionOutline:
        rows = list(entries.values())
        return QuestionOutline.model_construct(
            id=code,
            role=self._agreed(rows, "role"),
            type=self._agreed(rows, "type"),
            tags=self._tags(
                rows, {at for at in tags if self._columns[at].number in (None, rows[0].number)}
            ),
            wordings={language: self._wording(entry) for language, entry in entries.items()},
        )

    def _wording(self, entry: _Entry) -> WordingOutline:
        single = entry.cells("option")
        if any(single[len(list(filter(None, single))) :]):
            self.findings.problems.append(
                f"{self._table.where(entry.row, entry.positions['option'][single.index('')])}: "
                "this option is empty, but a later one is not, which would shift their letters. "
                "Close the gap."
            )
        return WordingOutline.model_construct(
            text=entry.cell("question"),
            options=[*split_cell(entry.cell("options"), OPTION_SEPARATORS), *filter(None, single)],
            key=entry.cell("answer"),
            alternatives=split_cell(entry.cell("alternatives"), ALTERNATIVE_SEPARATORS),
            guidance=entry.cell("guidance"),
            examples={
                int(meaning.split()[1]): split_cell(entry.cell(meaning))
                for meaning in entry.positions
                if meaning.startswith("examples ")
            },
        )

    def _tags(self, entries: list[_Entry], positions: set[int]) -> dict[str, str]:
        tags = {}
        for at in sorted(positions):
            name = tag_name(self._table.headers[at])
            if self._columns[at].number is not None:
                name = " ".join(name.replace(str(self._columns[at].number), "").split())
            if value := self._agreed(entries, "tag", at):
                tags[name] = value
        return tags

    def _agreed(self, entries: list[_Entry], meaning: str, position: int | None = None) -> str:
        """What these rows say in a column where they must not differ; they may be empty."""
        same = _squeezed if meaning == "story" else header_key
        first: tuple[str, Row] | None = None
        for entry in entries:
            at = position if position is not None else entry.positions.get(meaning, [None])[0]
            if at is None or not (cell := entry.row.cells[at].strip()):
                continue
            first = first or (cell, entry.row)
            if cell != first[0] and same(cell) != same(first[0]):
                self.findings.problems.append(
                    f"{self._table.where(entry.row, at)}: this differs from {self._table.unit} "
                    f"{first[1].number}, which has the same id. Make them the same, or give each "
                    "its own id."
                )
        return first[0] if first else ""

    def _locate(self, place: Place) -> str:
        if place.story is None:
            return ", ".join(filter(None, [self._table.place, place.field]))
        story = self._stories[place.story]
        is_story = place.question is None
        entries = (
            story.entries
            if place.question is None
            else list(story.questions[place.question].values())
        )
        entry = next((entry for entry in entries if entry.language == place.language), entries[0])
        meaning = {
            "id": "story_id" if is_story else "question_id",
            "text": "story" if is_story else "question",
            "key": "answer",
            "options": "options" if "options" in entry.positions else "option",
        }.get(place.field, place.field)
        return self._where(entry, meaning)

    def _where(self, entry: _Entry, meaning: str) -> str:
        if positions := entry.positions.get(meaning):
            return self._table.where(entry.row, positions[0])
        lacking = f' (there is no column "{meaning}")' if meaning in MEANINGS else ""
        return self._table.where(entry.row) + lacking


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_even(entries: list[_Entry], at: int) -> bool:
    """Whether all rows say the same, or leave it out along with the story."""
    cells = [(entry.row.cells[at].strip(), entry.cell("story")) for entry in entries]
    return len({cell for cell, story in cells if cell or story}) <= 1
