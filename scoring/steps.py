"""Where a study's last three steps stand, and what waits for each member."""

from django.urls import reverse

from runs.models import Response
from scoring.rating.models import Card, ImportedRating
from scoring.rating.progress import card_counts
from scoring.rating.queueing import progress_of
from scoring.rating.stacking import awaiting_a_round
from tomlab.labs.models import Membership, Study
from tomlab.labs.sections import Standing, Task
from tomlab.web.tags import counted


def waiting_cards(member: Membership) -> list[Task]:
    progress = progress_of(member)
    if not (member.is_rater and progress.waiting):
        return []
    action = "Continue rating" if progress.rated else "Start rating"
    desk = reverse("desk", args=[member.study.slug])
    return [Task(f"{counted(progress.waiting, 'card')} waiting for you.", action, desk)]


def _unscored(study: Study) -> int:
    """Responses that have neither a round nor a score from a file."""
    waiting = awaiting_a_round().filter(sitting__run__test__study=study)
    imported = ImportedRating.objects.filter(rater__study=study).values("response")
    return waiting.exclude(pk__in=imported).count()


def rating(member: Membership) -> Standing:
    study = member.study
    cards = card_counts(study)
    total, still_open = cards.total(), cards[Card.State.OPEN]
    done = f"{total - still_open:,} of {counted(total, 'card')} fully rated."
    if tasks := waiting_cards(member):
        return Standing("to do", f"{done} {tasks[0].summary}", tasks[0].action, tasks[0].url)
    if unscored := _unscored(study):
        summary = f"{counted(unscored, 'response')} waiting for a round."
        return Standing("to do", summary, "Open a round", reverse("new-round", args=[study.slug]))
    if total:
        return Standing("under way" if still_open else "done", done)
    return Standing("waiting", "Two raters score each answer without knowing who gave it.")


def agreement(member: Membership) -> Standing:
    cards = card_counts(member.study)
    if disputed := cards[Card.State.DISPUTED]:
        queue = reverse("adjudication", args=[member.study.slug])
        summary = f"The raters differ on {counted(disputed, 'card')}."
        return Standing("to do", summary, "Settle differences", queue)
    if cards[Card.State.OPEN]:
        return Standing("under way", "Kappa follows the rating as it goes.", "Watch agreement")
    if cards:
        return Standing("done", "No difference is left to settle.", "See kappa")
    return Standing("waiting", "Cohen’s kappa while they rate, then a decision where they differ.")


def results(member: Membership) -> Standing:
    study = member.study
    cards = card_counts(study)
    if not Response.objects.visible().filter(sitting__run__test__study=study).exists():
        return Standing("waiting", "Totals for each source, and tables to export.")
    if cards.total() > cards[Card.State.SETTLED] or _unscored(study):
        return Standing("under way", "Totals are incomplete until every answer has its score.")
    return Standing("to do", "Every answer that was given has its score.", "See results")
