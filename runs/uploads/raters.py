"""Whose scores a file's columns hold, and which of those scores are news."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from runs.hooks import FINAL, FileScores, scoring
from runs.uploads.columns import Layout, Use, criteria_by_name, layout_of
from runs.uploads.parts import PartChoices, UploadChoices, option
from runs.uploads.questions import Questions, text_key
from runs.uploads.sittings import Incoming
from tomlab.tables import header_key
from tomlab.tables.grid import quoted
from tomlab.tables.parts import FilePart

_NUMBERED = re.compile(r"(?:answer|response|q|a)?(\d{1,4})")


def with_named_raters(
    uses: list[Use], part: FilePart, questions: Questions, choices: UploadChoices
) -> list[Use]:
    """The guessed uses, with the columns that the lead has named as raters' or as final."""
    uses, layout = list(uses), layout_of(uses)
    named = [(name, Use("score", rater=name)) for name in choices.raters]
    named += [(choices.final, Use("final"))] if choices.final else []
    main = questions.test.scheme.main_criterion.name
    for name, use in named:
        for at, header in enumerate(part.table.headers):
            if header_key(header) == header_key(name):
                uses[at] = Use("rating") if use.rater else use._replace(criterion=main)
            elif found := _scored_in(_beside(name, header), layout, questions):
                uses[at] = use._replace(item=found[0], criterion=found[1])
    return uses


def with_rater_in_name(own: PartChoices, part: FilePart, choices: UploadChoices) -> PartChoices:
    """With a file or sheet for each rater, its name says whose it is."""
    for place in (part.table.sheet, PurePath(part.table.filename).stem):
        found = [name for name in choices.raters if is_named_after(name, place)]
        has_column = any(is_named_after(n, header) for n in found for header in part.table.headers)
        if len(found) == 1 and not has_column and not own.scores_by:
            # So that rows without an id are the same sittings in every rater's file.
            repetition = own.repetition or choices.repetition or 1
            return own.model_copy(update={"scores_by": found[0], "repetition": repetition})
    return own


def is_named(header: str, choices: UploadChoices) -> bool:
    """Whether the lead has named this column as a rater's or as final."""
    return any(is_named_after(name, header) for name in [*choices.raters, choices.final] if name)


def is_named_after(name: str, text: str) -> bool:
    return header_key(name) == header_key(text) or bool(_beside(name, text))


def faults_in_names(sittings: Sequence[Incoming], choices: UploadChoices) -> Iterator[str]:
    given = {key for s in sittings for answer in s.read.answers.values() for key in answer.scores}
    found = {header_key(rater) for rater, _ in given}
    for name in choices.raters:
        if header_key(name) not in found:
            yield (
                f"The files have no scores by {quoted(name)}. In {option('raters')}, give the "
                "headers of the raters' columns, or the names of their files."
            )


def keep_news(
    sitting: Incoming, stored: dict[int, FileScores], ids: dict[int, int], names: dict[str, str]
) -> int:
    """Leave a stored sitting the scores that are new or changed. Returns how many are changed.

    `ids` are its responses' by question, and `names` the stored raters' by their `header_key`.
    """
    changed, news = 0, {}
    for item, said in sitting.scores.items():
        before = stored.get(ids[item.pk], {})
        said = {(names.get(header_key(who), who), name): v for (who, name), v in said.items()}
        said = _without_idle_finals(said, before)
        differing = [key for key, value in said.items() if before.get(key) != value]
        changed += sum(key in before for key in differing)
        # A rater's new submission takes the place of the earlier one, so it has all criteria.
        raters = {who for who, _ in differing} - {FINAL}
        if differing:
            scores = (before | said).items()
            news[item] = {key: v for key, v in scores if key[0] in raters or key in differing}
    sitting.scores = news
    return changed


def settle_finals(
    new: Sequence[Incoming], known: Sequence[Incoming], questions: Questions, choices: UploadChoices
) -> None:
    """A final score decides only where raters differ from it. Without raters, it is a rating."""
    everyone = [*new, *known]
    whose = {who for s in everyone for scores in s.scores.values() for who, _ in scores}
    if FINAL not in whose:
        return
    is_alone = whose == {FINAL} and not scoring().has_imported_ratings(questions.test)
    for sitting in everyone if is_alone else new:
        for item, scores in sitting.scores.items():
            if is_alone:
                rater = choices.final or "Final"
                sitting.scores[item] = {(rater, name): v for (_, name), v in scores.items()}
            else:
                sitting.scores[item] = _without_idle_finals(scores, {})


def _without_idle_finals(said: FileScores, before: FileScores) -> FileScores:
    def is_idle(criterion: str, value: int) -> bool:
        others = (before | said).items()
        values = {v for (who, name), v in others if name == criterion and who != FINAL}
        return values == {value} and (FINAL, criterion) not in before

    return {key: v for key, v in said.items() if key[0] != FINAL or not is_idle(key[1], v)}


def _beside(name: str, header: str) -> str:
    """What a header says before or after this name, as in "S1.2 Anna"."""
    word = re.escape(name)
    found = re.fullmatch(rf"{word}[\W_]+(.+)|(.+?)[\W_]+{word}\W*", header, re.IGNORECASE)
    return (found[1] or found[2]) if found else ""


def _scored_in(rest: str, layout: Layout | None, questions: Questions) -> tuple[str, str] | None:
    """The item and criterion that the rest of a header names, such as "score S1.2"."""
    criteria = criteria_by_name(questions)
    main = questions.test.scheme.main_criterion.name
    if not rest or layout == Layout.PER_ANSWER:
        return ("", criteria[text_key(rest)]) if text_key(rest) in criteria else None
    readings = [(rest, main), *((_beside(word, rest), name) for word, name in criteria.items())]
    for item, criterion in readings:
        if layout == Layout.PER_STORY and (number := _NUMBERED.fullmatch(text_key(item))):
            return f"#{int(number[1])}", criterion
        if item and layout == Layout.PER_RESPONDENT and len(found := questions.with_id(item)) == 1:
            return found[0].name, criterion
    return None
