"""Who gets which card: when a round opens, at a hand-over, and when more are rated twice."""

import heapq
import random
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Exists, Min, OuterRef, QuerySet
from filelock import BaseFileLock, FileLock

from runs.models import StoryText
from scoring.blinding.masks import mask_imported
from scoring.models import (
    Assignment,
    Assistance,
    Calibration,
    Card,
    Holding,
    Rater,
    Round,
    Slot,
    Trainee,
)
from scoring.rating.cards import DraftCard
from scoring.rating.desk import end_of_queue
from scoring.rating.guesses import draw_samples
from scoring.scores.rules import restate
from tomlab.core.database import insert_rows
from tomlab.core.memory import remembering
from tomlab.errors import InputError
from tomlab.jobs.leases import Lease
from tomlab.jobs.steps import backed_by_job, write_in_steps
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Membership, Study, User

JOB_KIND = "deal again"
_chance = random.SystemRandom()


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


def current_raters(round: Round) -> list[User]:
    """Those of the round's raters who have neither left the study nor handed their cards over."""
    leavers = [rater for _, rater in handed_over([round.pk])]
    dealt = set(round.raters.exclude(pk__in=leavers).values_list("user", flat=True))
    return [user for user in raters_of(round.study) if user.pk in dealt]


def raters_named(study: Study, usernames: Sequence[str], field: str = "raters") -> list[User]:
    team = {user.username: user for user in raters_of(study)}
    require_known(field, usernames, team)
    return [team[name] for name in usernames]


def require_known(field: str, given: Iterable[Any], known: Collection[Any]) -> None:
    if unknown := [name for name in given if name not in known]:
        choices = ", ".join(map(str, sorted(known))) or "none"
        raise InputError(f'{field}: this study has no "{unknown[0]}". It has: {choices}.')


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
        self._pairs: dict[int, Counter[int]] = defaultdict(Counter)  # cards that two share
        self.readers = remembering(self._readers)

    def carry_on(self, round: Round) -> None:
        """Count what the raters hold of this round already."""
        held = Assignment.objects.filter(card__round=round).exclude(state=Assignment.State.RELEASED)
        self._cards.update(dict(held.values_list("rater").annotate(Count("pk"))))

    def _readers(self, language: str) -> list[int]:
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
        hand: tuple[int, ...] = ()
        for _ in range(size):
            hand += (self.another(language, beside=hand, never=hand),)
        return hand

    def another(self, language: str, *, beside: Collection[int], never: Collection[int]) -> int:
        """One more rater for a card that those `beside` hold; 0 if there is none."""
        free = [pk for pk in self.readers(language) if pk not in never]
        if not free:
            return 0
        shared = self._pairs[next(iter(beside))] if len(beside) == 1 else Counter()
        chosen = min(free, key=lambda pk: (shared.get(pk, 0), self._cards.get(pk, 0)))
        self._cards[chosen] += 1
        for partner in beside:
            self._pairs[partner][chosen] += 1
            self._pairs[chosen][partner] += 1
        return chosen


def check_team(raters: Sequence[User], overlap: float) -> None:
    _check_share(overlap)
    if not raters:
        raise InputError("Choose at least one rater.")
    if overlap > 0 and len(set(raters)) < 2:
        raise InputError("Rating cards twice takes two raters. Add one, or set that share to 0.")


def choose_raters(
    drafts: list[DraftCard], team: Team, overlap: float, languages: dict[int, str]
) -> list[tuple[int, ...]]:
    """Each card's raters. Every nth of the shuffled cards of a source and story is rated twice."""
    count = len(drafts)
    spoken = [languages[draft.story_text_id] for draft in drafts]
    for language in sorted(set(spoken)):
        team.require_readers(language, 2 if overlap else 1)
    twice = max(round(count * overlap), 1) if overlap else 0
    strata = sorted(
        range(count),
        key=lambda i: (drafts[i].test_id, drafts[i].source_id, drafts[i].story_text_id),
    )
    offset = _chance.randrange(count or 1)
    sizes = {i: 1 + ((place * twice + offset) % count < twice) for place, i in enumerate(strata)}
    sizes |= {
        i: draft.ratings_due for i, draft in enumerate(drafts) if draft.ratings_due is not None
    }
    readers = {language: len(team.readers(language)) for language in set(spoken)}
    hands: list[tuple[int, ...]] = [()] * count
    # The cards with the least choice go first, so that the others can even out the load.
    for index in sorted(strata, key=lambda i: (readers[spoken[i]], -sizes[i])):
        hands[index] = team.hand(spoken[index], sizes[index])
    return hands


class Queues:
    """The places of new cards in raters' queues: test by test, story by story, in own orders."""

    def __init__(
        self,
        team: Team,
        cards: Mapping[int, Card | DraftCard],
        hands: Mapping[int, Iterable[int]],  # by card, the raters who get it
    ) -> None:
        self.places: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._trainees: list[Trainee] = []
        stories: dict[int, dict[tuple[int, int], list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for pk, hand in hands.items():
            for rater_id in hand:
                stories[rater_id][cards[pk].test_id, cards[pk].story_text_id].append(pk)
        for rater in team.raters:
            own, ordered = stories[rater.pk], []
            for story in sorted(own, key=lambda story: (story[0], _chance.random())):
                ordered += _chance.sample(own[story], len(own[story]))
            for position, pk in enumerate(ordered, end_of_queue(rater.pk)):
                self.places[pk].append((rater.pk, position))
            self._trainees += _as_newcomer(rater, {test for test, _ in own})

    def enrol_newcomers(self) -> None:
        Trainee.objects.bulk_create(self._trainees, ignore_conflicts=True)

    def add(self, cards: Sequence[int]) -> None:
        # Whoever takes over a card whose twin was opened rates it once, as its first rater would.
        unrated = Assignment.objects.filter(card__in=cards, state=Assignment.State.RELEASED)
        locked = set(unrated.filter(is_locked=True).values_list("card", flat=True))
        insert_rows(
            Assignment,
            ["public_id", "card", "rater", "position", "is_locked"],
            ((uuid.uuid4().hex, pk, *at, pk in locked) for pk in cards for at in self.places[pk]),
            same={"state": Assignment.State.WAITING.value, "revision": 0},
        )


def hand_over(round: Round, *, leaver: Rater, successors: Sequence[User], by: Actor) -> int:
    """Spread a rater's waiting cards over successors. With none, the partner's rating stands alone.

    A card stays where it is if no successor may have it, or if nobody else would rate it.
    Returns how many cards left the rater's queue.
    """
    return _deal_again(round, successors, by, rater=leaver.pk)


def raise_overlap(round: Round, *, overlap: float, raters: Sequence[User], by: Actor) -> int:
    """Have more of a round's cards rated twice, evenly over sources and stories.

    A locked card is passed over: no rating of it could be independent. Returns how many cards
    got a second rater.
    """
    _check_share(overlap)
    return _deal_again(round, raters, by, overlap=overlap)


def _deal_again(round: Round, users: Sequence[User], by: Actor, **wish: float) -> int:
    """Cards that are in use change a few at a time, each of them whole."""
    given = {"round": round.number, "users": [user.pk for user in users], "via": by.via, **wish}
    with backed_by_job(JOB_KIND, lambda: round.study, by=by, **given) as lease:
        _carry_out(lease)
    round.refresh_from_db()
    return lease.job.done


def finish_dealing_again(lease: Lease) -> None:
    """The job behind a hand-over or a raised share that was cut off."""
    with suppress(InputError):  # a rater has left since, say; the cards that have moved are sound
        _carry_out(lease)


def _carry_out(lease: Lease) -> None:
    given, by = lease.job.arguments, Actor(lease.job.created_by, lease.job.arguments["via"])
    round = Round.objects.get(study=lease.job.study, number=given["round"])
    users = [User.objects.get(pk=pk) for pk in given["users"]]
    with _one_at_a_time():
        if "rater" in given:
            _hand_over(round, round.study.raters.get(pk=given["rater"]), users, lease, by)
        elif round.assistances.exists():
            _end_assistance(round, given["overlap"], users, lease, by)
        else:
            _raise_overlap(round, given["overlap"], users, lease, by)


def _hand_over(round: Round, leaver: Rater, heirs: list[User], lease: Lease, by: Actor) -> None:
    waiting = Assignment.objects.filter(rater=leaver, state=Assignment.State.WAITING)
    dealer = _Dealer(round, heirs, leaver)
    for card in round.cards.filter(pk__in=waiting.values("card")).order_by("pk"):
        if heirs:
            dealer.give(card)
        else:
            dealer.cards[card.pk] = card

    def release(cards: list[Card]) -> list[Card]:
        # By card alone, or SQLite would walk the leaver's whole queue in each step.
        own = Assignment.objects.filter(card__in=cards).values_list("card", "rater", "state", "pk")
        due = {card: pk for card, *whose, pk in own if whose == [leaver.pk, "waiting"]}
        cards = [card for card in cards if card.pk in due and (heirs or card.ratings_due > 1)]
        released = Assignment.objects.filter(pk__in=[due[card.pk] for card in cards])
        released.update(state=Assignment.State.RELEASED)
        for card in () if heirs else cards:
            restate(card)
        return cards

    dealer.store(release, lease)
    if count := lease.job.done:
        details = {"round": round.number, "from_user": leaver.user_id, "cards": count}
        record(by, "handed cards over", round.study, **details, to_users=[u.pk for u in heirs])


def _raise_overlap(
    round: Round, overlap: float, raters: list[User], lease: Lease, by: Actor
) -> None:
    cards = list(_scoring_cards(round))
    missing = max(int(len(cards) * overlap + 0.5), overlap > 0)
    missing -= sum(card.ratings_due > 1 for card in cards)
    dealer = _Dealer(round, raters)
    added = _spread(_strata(round, cards), missing, dealer)
    if missing > 0 and not added:
        raise InputError(
            "No card could get a second rater. It takes one who reads the card's language and has "
            "not had the card; choose more raters."
        )
    dealer.store(dealer.raise_due, lease)
    if count := lease.job.done:
        round.settings["raised_to"] = overlap
        with transaction.atomic():
            round.save(update_fields=["settings"])
            record(by, "raised the share rated twice", round.study, round=round.number, cards=count)


def _scoring_cards(round: Round) -> QuerySet[Card]:
    in_force = Slot.objects.filter(card=OuterRef("pk"), is_rated=True, successor=None)
    return round.cards.filter(Exists(in_force)).exclude(route=Card.Route.FILLER)


def add_raters(
    round: Round, cards: Sequence[Card], up_to: int, raters: Sequence[User], lease: Lease
) -> list[Card]:
    """Deal these cards until each has so many raters. Returns those that are left with fewer."""
    if not cards:
        return []
    with _one_at_a_time():
        dealer = _Dealer(round, raters)
        short = dealer.fill_up(list(cards), up_to)
        dealer.store(dealer.raise_due, lease)
    return short


def _one_at_a_time() -> BaseFileLock:
    """Whatever deals cards that are in use plans outside any transaction."""
    return FileLock(settings.DATA_DIR / "dealing.lock")


def _end_assistance(
    round: Round, overlap: float, raters: Sequence[User], lease: Lease, by: Actor
) -> None:
    """A card that can get only one rater keeps that one, so that a shrunken team can finish."""
    if overlap < 1:
        raise InputError(
            f"{round} is assisted, so its audit decides how many cards are rated twice. You can "
            "only have all of them rated twice."
        )
    cards, dealer = _scoring_cards(round), _Dealer(round, raters)
    wanting = list(cards.filter(ratings_due__lt=2, locked_at=None))
    if any(not dealer.holders(card) for card in dealer.fill_up(wanting, 2)):
        raise InputError("Some cards would get no rater. Choose one who reads their language.")
    with transaction.atomic():
        Study.objects.select_for_update(no_key=True).get(pk=round.study_id)
        ended = round.assistances.exclude(stage=Assistance.Stage.ALL_TWICE)
        if ended.exclude(stage=Assistance.Stage.STOPPED).update(stage=Assistance.Stage.STOPPED):
            record(by, "ended a round's assistance", round.study, round=round.number)

    def settle(ids: list[int]) -> None:
        for card in _locked_cards(Card.objects.filter(pk__in=ids)):
            card.is_pending = False
            card.save(update_fields=["is_pending"])
            restate(card)

    dealer.store(dealer.raise_due, lease)
    write_in_steps(
        lease, sorted(cards.filter(is_pending=True).values_list("pk", flat=True)), settle
    )


def _check_share(overlap: float) -> None:
    if not 0 <= overlap <= 1:
        raise InputError("The share rated twice lies between none and all of the cards.")


class _Dealer:
    """Finds further raters for cards: never one who has, or has had, that card."""

    def __init__(self, round: Round, users: Sequence[User], leaver: Rater | None = None) -> None:
        self._round, self._team = round, Team(round.study, users)
        self._team.carry_on(round)
        self._language = dict(round.cards.values_list("pk", "story_text__language"))
        self._had, self._holding = defaultdict(set), defaultdict(set)
        dealt = Assignment.objects.filter(card__round=round).values_list("card", "rater", "state")
        for card, rater, state in dealt:
            self._had[card].add(rater)
            if state != Assignment.State.RELEASED and not (leaver and rater == leaver.pk):
                self._holding[card].add(rater)
        self.cards: dict[int, Card] = {}  # those to change, as they were read
        self._given: dict[int, list[int]] = defaultdict(list)

    def holders(self, card: Card) -> int:
        return len(self._holding[card.pk])

    def give(self, card: Card) -> bool:
        beside, never = self._holding[card.pk], self._had[card.pk]
        if rater := self._team.another(self._language[card.pk], beside=beside, never=never):
            self.cards[card.pk] = card
            self._given[card.pk].append(rater)
            beside.add(rater)
            never.add(rater)
        return bool(rater)

    def fill_up(self, cards: list[Card], up_to: int) -> list[Card]:
        """Returns those that are left with fewer raters."""
        for card in _chance.sample(cards, len(cards)):
            while self.holders(card) < up_to and self.give(card):
                pass
        return [card for card in cards if self.holders(card) < up_to]

    def raise_due(self, cards: list[Card]) -> list[Card]:
        """A `change` that passes over a card which was opened, or dealt otherwise, meanwhile."""
        by_due = defaultdict(list)
        for card in cards:
            read = self.cards[card.pk]
            if (card.ratings_due, card.locked_at) == (read.ratings_due, read.locked_at):
                by_due[self.holders(card)].append(card)
        for due, own in by_due.items():
            changes = {"ratings_due": due, "is_pending": due < 2, "state": Card.State.OPEN}
            Card.objects.filter(pk__in=[card.pk for card in own]).update(**changes)
        return [card for own in by_due.values() for card in own]

    def store(self, change: Callable[[list[Card]], list[Card]], lease: Lease) -> None:
        """`change` gets some cards under their locks, and returns those that get their new raters.

        The lease's job counts those cards.
        """
        queues = Queues(self._team, self.cards, self._given)
        ids = {rater for raters in self._given.values() for rater in raters}
        heirs = [rater for rater in self._team.raters if rater.pk in ids]

        def write(batch: list[int]) -> None:
            locked = _locked_cards(Card.objects.filter(pk__in=batch))
            had = Assignment.objects.filter(card__in=batch).values_list("card", "rater")
            taken = {card for card, rater in had if rater in self._given.get(card, ())}
            changed = change([card for card in locked if card.pk not in taken])
            mask_imported(card for card in changed if card.pk in self._given)
            queues.add([card.pk for card in changed])
            lease.report(lease.job.done + len(changed))

        self._round.raters.add(*heirs)
        queues.enrol_newcomers()
        write_in_steps(lease, sorted(self.cards), write)
        draw_samples(self._round, heirs)


def _locked_cards(cards: QuerySet[Card]) -> list[Card]:
    return list(cards.select_for_update(of=["self"]).prefetch_related("test").order_by("pk"))


def _strata(round: Round, cards: list[Card]) -> list[list[Card]]:
    held = Holding.objects.filter(slot__card__round=round).values_list("slot__card")
    sources = dict(held.annotate(Min("response__sitting__run__source")))
    strata = defaultdict(list)
    for card in _chance.sample(cards, len(cards)):
        strata[sources.get(card.pk), card.story_text_id].append(card)
    return list(strata.values())


def _spread(strata: list[list[Card]], count: int, dealer: _Dealer) -> list[Card]:
    """Each next card comes from the stratum with the lowest share rated twice."""
    heap = []
    for place, stratum in enumerate(strata):
        twice = sum(card.ratings_due > 1 for card in stratum)
        free = (card for card in stratum if card.ratings_due == 1 and card.locked_at is None)
        heap.append(((twice + 0.5) / len(stratum), _chance.random(), place, free))
    heapq.heapify(heap)
    added: list[Card] = []
    while heap and len(added) < count:
        share, tie, place, free = heapq.heappop(heap)
        if card := next(filter(dealer.give, free), None):
            added.append(card)
            heapq.heappush(heap, (share + 1 / len(strata[place]), tie, place, free))
    return added


def _as_newcomer(rater: Rater, tests: Collection[int]) -> Iterator[Trainee]:
    """Whoever joins the rating of a test later on has to reach its open pass marks too.

    Call it before anyone is given the new cards.
    """
    gates = Calibration.objects.filter(test__in=tests, pass_mark__isnull=False, closed_at=None)
    for calibration in gates:
        dealt = Assignment.objects.filter(
            card__test=calibration.test_id, rater__kind=Rater.Kind.PERSON
        )
        is_newcomer = dealt.exists() and not dealt.filter(rater=rater).exists()
        member = Membership.objects.get(study=rater.study_id, user=rater.user_id)
        languages = calibration.cards.values_list("wording__story_text__language", flat=True)
        if is_newcomer and any(reads(member.languages, language) for language in languages):
            yield Trainee(calibration=calibration, rater=rater)
