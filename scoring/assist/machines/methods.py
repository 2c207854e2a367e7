"""The sentences of a methods paragraph on what machines did. Each says what the records show."""

from collections.abc import Iterator

from django.db.models import F

from runs.models import Sitting, Test
from runs.removing import people_among
from scoring.adjudication.corrections import waiting_rechecks
from scoring.adjudication.rechecking import count_of
from scoring.agreement.methods import criterion_phrase
from scoring.assist.machines.comparing import Comparison, comparison_of
from scoring.assist.machines.judging import JudgeSettings
from scoring.assist.machines.learning import FOLDS
from scoring.assist.machines.models import Judge
from scoring.assist.machines.progress import calls_of, with_calls
from tomlab.stats.apa import listed
from tomlab.stats.sentences import kappa_text
from tomlab.web.tags import counted


def machine_sentences(test: Test) -> list[str]:
    comparison, sentences = comparison_of(test), []
    judges = with_calls(test.judges.select_related("connection")).in_bulk()
    has_people = bool(judges) and people_among(Sitting.objects.filter(run__test=test)).exists()
    for place, machine in enumerate(comparison.machines):
        if machine.judge is None:
            sentences.append(
                "For a second look, scores were ranked by how much a classifier doubted them "
                "(word and character TF-IDF with logistic regression in scikit-learn, trained on "
                f"each question's own scores in {FOLDS} folds, with identical answers in one fold)."
            )
            sentences += _against_people(comparison, place, "Its cross-validated predictions")
            if test.rechecks.exclude(value=None).exclude(value=F("before")).exists():
                sentences.append("Those scores include changes that it prompted.")
        elif said := list(_judge(judges[machine.judge], has_people)):
            sentences += [*said, *_against_people(comparison, place, "Its ratings")]
    sentences += _rechecks(test)
    if sentences:
        sentences.append("No model's rating or prediction was a score or entered the raters' κ.")
    return sentences


def _judge(judge: Judge, has_people: bool) -> Iterator[str]:
    calls, settings = calls_of(judge), JudgeSettings(**judge.settings)
    if not calls.made:
        return
    details = [settings.model]
    if judge.served_as not in ([], details):
        details.append(f"served as {listed(judge.served_as)}")
    if settings.temperature is not None:
        details.append(f"temperature {settings.temperature:g}")
    yield (
        f"A language model ({', '.join(details)}) was given {counted(calls.made, 'card')} as an "
        "extra rater, with the manual and without the source or any rating."
    )
    if calls.unrated:
        yield f"It gave no valid rating, or not all, on {calls.unrated:,} of them."
    if has_people and judge.connection and not settings.quotes_people(judge.connection):
        yield "Answers that only people gave were not sent to it, nor quoted in its manual."


def _against_people(comparison: Comparison, place: int, subject: str) -> Iterator[str]:
    found = [
        f"{kappa_text(kappa)} for the {criterion_phrase(sheet.criterion, sheet.controls)} "
        f"({counted(kappa.n, 'distinct answer')})"
        for sheet in comparison.sheets
        if (kappa := sheet.pooled.machines[place]).n
    ]
    if found:
        yield f"{subject} were compared with the final human scores: {'; '.join(found)}."


def _rechecks(test: Test) -> Iterator[str]:
    done = test.rechecks.exclude(value=None).values_list(
        "public_id", "slot", "response", "criterion", "before", "value"
    )
    # A score that was looked at twice counts once, from where it began to where it ended.
    first: dict[object, tuple[object, int | None]] = {}
    ends = {}
    for public_id, slot, response, name, before, value in done:
        began = first.setdefault((slot, response, name), (public_id, before))
        ends[began] = value
    if ends:
        changed = sum(before != value for (_, before), value in ends.items())
        yield (
            f"A study lead judged {counted(len(ends), 'doubted score')} again, on a card without "
            f"the source, and changed {changed:,}; ratings stayed as they were."
        )
    if waiting := count_of(waiting_rechecks().filter(test=test)):
        yield f"A second look is still due for {counted(waiting, 'score')}."
