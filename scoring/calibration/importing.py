"""Practice cards from a table with a row per answer."""

import io
from collections.abc import Iterator
from typing import NamedTuple

from runs.definitions.vocabulary import language_name
from runs.models import Test, Wording
from runs.uploads.cells import BadCell, find_language, read_score
from scoring.calibration.models import Calibration, PracticeCard
from scoring.calibration.preparing import MOST_CARDS, add_cards, check_card, practice_answer
from tomlab.errors import InputError
from tomlab.tables import Row, Table, header_key, read_table, write_table
from tomlab.tables.grid import as_shown, quoted

_NAMES = {
    "story": ("story_id", "story"),
    "question": ("question_id", "question"),
    "answer": ("response", "answer", "text"),
    "explanation": ("explanation", "reason"),
    "language": ("language",),
    "card": ("card",),
}
_OPTIONAL = ("language", "card")


class _Answer(NamedTuple):
    row: Row
    label: str  # of its card
    answer: PracticeCard


def import_cards(calibration: Calibration, data: bytes, filename: str) -> int:
    """Store all of a file's cards or none. Returns how many were new."""
    test = calibration.test
    known = {header_key(name) for names in _NAMES.values() for name in names}
    table = read_table(
        data, filename, known=lambda cell: header_key(cell) in known, keep_shown=True
    )
    problems: list[str] = []
    cards = _cards(test, list(_answers(test, table, problems)))
    if not (cards or problems):
        raise InputError(f"{table.place} has no answer. Write one in each row that you want.")
    if len(cards) > MOST_CARDS:
        raise InputError(f"{table.place} has {len(cards):,} cards. Keep {MOST_CARDS} at most.")
    for card in () if problems else cards:
        try:
            check_card([one.answer for one in card])
        except InputError as error:
            problems.append(f"{table.where(card[0].row)}: {error}")
    if problems:
        raise InputError(*problems)
    return add_cards(calibration, [[one.answer for one in card] for card in cards])


def blank_file(test: Test) -> bytes:
    """An Excel file to fill in, with a row for each question."""
    criteria = [criterion.name for criterion in test.scheme.criteria]
    columns = ["story_id", "question_id", "language", "question", "response", *criteria]
    rows = (
        (w.question.story.code, w.question.code, w.story_text.language, w.text, "")
        + ("",) * (len(criteria) + 1)
        for w in test.current_wordings()
    )
    write_table([*columns, "explanation"], rows, format="xlsx", out=(out := io.BytesIO()))
    return out.getvalue()


def _answers(test: Test, table: Table, problems: list[str]) -> Iterator[_Answer]:
    at = {k: (table.column if k in _OPTIONAL else table.require)(*n) for k, n in _NAMES.items()}
    main, languages = test.scheme.main_criterion, test.languages()
    scores = {c.name: table.column(c.name, c.label) for c in test.scheme.criteria}
    scores[main.name] = table.require(main.name, main.label, "score", "reference")
    wordings = {
        _key(w.question.story.code, w.question.code, w.story_text.language): w
        for w in test.current_wordings()
    }
    for row in table.rows:
        cells = {name: "" if c is None else row.cells[c].strip() for name, c in at.items()}
        given = {name: row.cells[c] for name, c in scores.items() if c is not None}
        if not (cells["answer"] or cells["explanation"] or "".join(given.values()).strip()):
            continue  # a row of the blank file that was not used
        try:
            wording = _wording(wordings, languages, cells)
            read = ((c.name, read_score(given.get(c.name, ""), c)) for c in test.scheme.criteria)
            answer = practice_answer(
                wording=wording,
                text=as_shown(row.cells[table.require(*_NAMES["answer"])]).strip(),
                reference={name: value for name, value in read if value is not None},
                explanation=cells["explanation"],
            )
        except (InputError, BadCell) as error:
            problems.append(f"{table.where(row)}: {error}")
        else:
            yield _Answer(row, cells["card"], answer)


def _key(*codes: str) -> tuple[str, ...]:
    return tuple(code.casefold() for code in codes)


def _wording(
    wordings: dict[tuple[str, ...], Wording], languages: list[str], cells: dict[str, str]
) -> Wording:
    named = cells["language"]
    language = find_language(named, languages) if named else next(iter(languages), "")
    if language is None:
        raise InputError(f"The test is not in {quoted(named)}. Use {' or '.join(languages)}.")
    if wording := wordings.get(_key(cells["story"], cells["question"], language)):
        return wording
    raise InputError(
        f"The test has no story {quoted(cells['story'])} with a question "
        f"{quoted(cells['question'])} in {language_name(language)}. The blank file has their ids."
    )


def _cards(test: Test, answers: list[_Answer]) -> list[list[_Answer]]:
    """Without a label, a story's next answer joins its last card unless that has the question."""
    if test.scheme.card != "story":
        return [[answer] for answer in answers]
    cards: list[list[_Answer]] = []
    last: dict[tuple[int, str], list[_Answer]] = {}
    for one in answers:
        wording = one.answer.wording
        card = last.get(key := (wording.story_text_id, one.label))
        if card is None or (not one.label and any(o.answer.wording == wording for o in card)):
            cards.append(card := [])
        card.append(one)
        last[key] = card
    return cards
