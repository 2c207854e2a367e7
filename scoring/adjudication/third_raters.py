"""Who could settle disputed cards as their third rater."""

from django.db.models import Count, QuerySet

from scoring.rating.models import Assignment, Card
from scoring.rating.teams import raters_of, reads
from tomlab.labs.models import Study, User


def third_raters(study: Study, cards: QuerySet[Card]) -> list[User]:
    """Those who can read at least one of these cards that they have not rated."""
    chosen = Card.objects.filter(pk__in=cards.values("pk"))
    by_language = list(chosen.values_list("story_text__language").annotate(Count("pk")))
    rated = Assignment.objects.filter(card__in=chosen, state=Assignment.State.RATED)
    rows = rated.values_list("rater__user", "card__story_text__language")
    own = {row[:2]: row[2] for row in rows.annotate(Count("card", distinct=True))}
    languages = dict(study.memberships.filter(left_at=None).values_list("user", "languages"))
    return [
        user
        for user in raters_of(study)
        if any(
            reads(languages[user.pk], language) and own.get((user.pk, language), 0) < count
            for language, count in by_language
        )
    ]
