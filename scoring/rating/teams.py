"""Who gets a card: raters who read its language, in pairs that come up equally often."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations

from django.db.models import Count, Exists, OuterRef, QuerySet

from runs.models import StoryText
from scoring.rating.models import Assignment, Rater, Round, Slot
from tomlab.errors import InputError
from tomlab.labs.models import Membership, Study, User


def rater_for(study: Study, user: User) -> Rater:
    def label() -> str:
        # An imported study may bring someone else's ratings under the same name.
        taken = set(study.raters.filter(kind=Rater.Kind.PERSON).values_list("label", flat=True))
        numbered = (f"{user.username[:140]} ({number})" for number in range(2, len(taken) + 2))
        return next(name for name in (user.username, *numbered) if name not in taken)

    defaults = {"kind": Rater.Kind.PERSON, "label": label}
    return Rater.objects.get_or_create(study=study, user=user, defaults=defaults)[0]


def rating_members() -> QuerySet[Membership]:
    """Of all studies: those who are raters now, and can sign in."""
    return Membership.objects.current().filter(is_rater=True, user__is_active=True)


def former_raters() -> QuerySet[Rater]:
    member = rating_members().filter(study=OuterRef("study"), user=OuterRef("user"))
    return Rater.objects.filter(~Exists(member))


def handed_over(round_ids: Collection[int]) -> set[tuple[int, int]]:
    """The ids of each round and rater whose cards in it were handed over."""
    # Rating afresh takes cards from raters too, but only those that give no score any more.
    in_force = Slot.objects.filter(card=OuterRef("card"), is_rated=True, successor=None)
    released = Assignment.objects.filter(
        Exists(in_force), card__round__in=round_ids, state=Assignment.State.RELEASED
    )
    return set(released.values_list("card__round", "rater").distinct())


def raters_of(study: Study) -> list[User]:
    members = rating_members().filter(study=study)
    return [member.user for member in members.select_related("user").order_by("is_lead", "pk")]


def raters_named(study: Study, usernames: Sequence[str], field: str = "raters") -> list[User]:
    team = {user.username: user for user in raters_of(study)}
    if unknown := [name for name in usernames if name not in team]:
        known = ", ".join(sorted(team)) or "none"
        raise InputError(f'{field}: this study has no "{unknown[0]}". It has: {known}.')
    return [team[name] for name in usernames]


def languages_of(study: Study) -> list[str]:
    texts = StoryText.objects.filter(story__test__study=study).order_by("language")
    return list(texts.values_list("language", flat=True).distinct())


def reads(languages: Collection[str], language: str) -> bool:
    return not languages or language in languages


class Team:
    """Deals one card at a time, always to whoever has had the fewest."""

    def __init__(self, study: Study, users: Sequence[User]) -> None:
        languages = dict(rating_members().filter(study=study).values_list("user", "languages"))
        if strangers := [user for user in users if user.pk not in languages]:
            raise InputError(*(f"{user} is not a rater in this study." for user in strangers))
        self.raters = [rater_for(study, user) for user in dict.fromkeys(users)]
        self._languages = {rater.pk: languages[rater.user_id or 0] for rater in self.raters}
        self._cards: Counter[int] = Counter()
        self._pairs: Counter[frozenset[int]] = Counter()

    def carry_on(self, round: Round) -> None:
        """Count what the raters hold of this round already."""
        held = Assignment.objects.filter(card__round=round).exclude(state=Assignment.State.RELEASED)
        self._cards.update(dict(held.values_list("rater").annotate(Count("pk"))))

    def readers(self, language: str) -> list[int]:
        return [pk for pk, languages in self._languages.items() if reads(languages, language)]

    def require_readers(self, language: str, needed: int) -> None:
        if (found := len(self.readers(language))) < needed:
            who = "Only one of the chosen raters reads" if found else "No chosen rater reads"
            raise InputError(
                f'{who} "{language}", and its cards need {needed}. Add a rater who does, correct '
                "the raters' languages on the Rating page, or leave those runs out."
            )

    def hand(self, language: str, size: int) -> tuple[int, ...]:
        """The ids of one rater or of a pair."""
        return self._noted(min(combinations(self.readers(language), size), key=self._burden))

    def another(self, language: str, *, beside: Collection[int], never: Collection[int]) -> int:
        """One more rater for a card that those `beside` hold; 0 if there is none."""
        free = [pk for pk in self.readers(language) if pk not in never]
        if not free:
            return 0
        chosen = min(free, key=lambda pk: (self._burden((*beside, pk))[0], self._cards[pk]))
        self._cards[chosen] += 1
        self._pairs[frozenset((*beside, chosen))] += bool(beside)
        return chosen

    def _burden(self, hand: tuple[int, ...]) -> tuple[int, int]:
        return self._pairs[frozenset(hand)], sum(self._cards[pk] for pk in hand)

    def _noted(self, hand: tuple[int, ...]) -> tuple[int, ...]:
        self._cards.update(hand)
        self._pairs[frozenset(hand)] += len(hand) > 1
        return hand
