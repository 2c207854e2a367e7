"""What a lead should look at before storing an upload. No warning quotes an answer."""

from collections.abc import Iterator

from runs.uploads.choices import Choices, option
from runs.uploads.comparing import Differences
from runs.uploads.parts import listed
from runs.uploads.questions import is_among
from runs.uploads.sittings import MISSING, Incoming
from tomlab.tables.grid import quoted
from tomlab.web.tags import counted

_FEWEST_ANSWERS_TO_SUSPECT = 4


def about_differences(found: Differences) -> Iterator[str]:
    if found.answers:
        places = listed([f"{change.key.label} ({change.question})" for change in found.answers], 5)
        yield (
            f"{counted(len(found.answers), 'answer differs,answers differ')} from what is stored, "
            f"and the stored ones are kept: {places}. To replace them, undo the earlier upload. If "
            "these are other sittings, give them another repetition, source or factor."
        )
    if found.unfilled:
        yield (
            f"The files have responses that are stored as missing for {listed(found.unfilled)}. "
            f"To add them, use {option('fill_gaps')}."
        )
    if found.held:
        yield f"The gaps of {listed(found.held)} stay: a round holds the rest of those stories."
    for noun in ("scores", "totals", "attributes"):
        if labels := getattr(found, noun):
            yield f"The {noun} of {listed(labels)} differ from the stored ones, which are kept."


def about_new_sittings(new: list[Incoming]) -> Iterator[str]:
    if missing := sum(status == MISSING for s in new for _, status in s.responses.values()):
        yield (
            f"{counted(missing, 'response is,responses are')} missing, which leaves totals "
            f"incomplete.{_ways_out(new)}"
        )
    is_all_key = all(map(_repeats_key, new))
    if keyed := [s.key.label for s in new if is_all_key or (s.origin and _repeats_key(s))]:
        yield (
            f"Every answer of sitting {listed(keyed)} equals the key. Check that this is not the "
            "test's own file."
        )
    if twins := [f"{s.key.label} (as {s.twin})" for s in new if s.twin]:
        yield (
            f"Sitting {listed(twins)} has exactly the answers of a stored one. Check that its file "
            "is another repetition, and not a copy."
        )


def about_repetitions(sources: list[str], choices: Choices) -> Iterator[str]:
    if sources and choices.identical_repetitions != "each":
        yield (
            f"{listed(list(map(quoted, sources)))} gave the same answers in every sitting, as a "
            "model does at temperature 0. Comparisons count such sittings as one observation. If "
            f"they are independent, count each with {option('identical_repetitions')}."
        )


def about_erased(count: int) -> Iterator[str]:
    """It names nobody, since the upload's report is kept."""
    if count:
        yield (
            f"Left out {counted(count, 'participant who was,participants who were')} erased from "
            "this test. If somebody else has been given an erased person's id, change it in the "
            "file."
        )


def about_copies(elsewhere: dict[str, list[str]]) -> Iterator[str]:
    for source, labels in elsewhere.items():
        yield (
            f"Respondents such as {listed(labels)} are already stored with the same answers, under "
            f"{quoted(source)}. So that nobody counts twice, use the source, factors and language "
            "of that run."
        )


def about_scores(sittings: list[Incoming], choices: Choices) -> Iterator[str]:
    if not choices.scores_by or not sittings:
        return
    scored = [a for sitting in sittings for a in sitting.read.answers.values() if a.scores]
    if unanswered := sum(not answer.text for answer in scored):
        yield f"Left out the scores of {counted(unanswered, 'empty answer')}."
    if not scored and all(sitting.read.total is None for sitting in sittings):
        yield f"There are no scores in the files for {quoted(choices.scores_by)}."


def _ways_out(new: list[Incoming]) -> str:
    """The options that would apply to these gaps."""
    gaps = [
        (item in sitting.read.answers, item.story in sitting.stories)
        for sitting in new
        for item, (_, status) in sitting.responses.items()
        if status == MISSING and sitting.read.finished is not False
    ]
    ways = ""
    if any(has_cell for has_cell, _ in gaps):
        ways += f" If they were asked and left empty, use {option('empty_means_blank')}."
    if not all(has_story for _, has_story in gaps):
        ways += f" If only some stories were given, use {option('absent_not_asked')}."
    return ways


def _repeats_key(sitting: Incoming) -> bool:
    answers = sitting.read.answers
    return len(answers) >= _FEWEST_ANSWERS_TO_SUSPECT and all(
        answer.text and is_among(answer.text, item.keys.values())
        for item, answer in answers.items()
    )
